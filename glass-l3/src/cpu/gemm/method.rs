//! The choice between tiles and matrix-vector kernels, for the work of one thread.

use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Isa};
use glass_core::with_simd;

use super::blocked::Blocking;
use super::copies::Copies;
use crate::cpu::kernels::{Geometry, matvec, output};
use crate::cpu::parts::{is_col_major, output_block, panel, steps};
use crate::product::{PANEL, Product};

/// The most columns for a column-major A to stream past, as it is read again from L1 for each.
pub(super) const THIN: usize = 4;
/// Paused chains stay in the L1 cache.
const CHAIN_BYTES: usize = 16 << 10;

/// How one thread computes a product, or any part of it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Method {
    /// Register tiles.
    Tiles(Blocking),
    /// A streams past a few columns of B, `rows` rows at a time. C has any layout.
    Matvec { rows: usize, cols: usize },
}

impl Method {
    /// Also gives the product, or its transpose if the method is for that.
    #[inline(always)]
    pub fn choose<T: Element>(geometry: Geometry, product: &Product<T>) -> (Self, Product<T>) {
        let [m, n, _] = product.sizes();
        if m.min(n) <= THIN.max(geometry.turned_cols) {
            let tall = if m < n { product.t() } else { *product };
            if streams(geometry, &tall) {
                let [m, cols] = [tall.c.rows, matvec::padded_cols(tall.c.cols)];
                let rows = geometry.padded(m.min(CHAIN_BYTES / size_of::<T>() / cols));
                return (Self::Matvec { rows, cols }, tall);
            }
        }
        let mut product = if is_col_major(&product.c) {
            *product
        } else {
            product.t()
        };
        if is_better_transposed(geometry, &product) {
            product = product.t();
        }
        (Self::Tiles(Blocking::choose(geometry, &product)), product)
    }

    /// The elements of scratch memory that [`run`](Self::run) needs.
    #[inline(always)]
    pub fn scratch_len<T: Element>(&self, geometry: Geometry) -> usize {
        match self {
            Self::Tiles(blocking) => blocking.scratch_len::<T>(geometry),
            Self::Matvec { rows, cols } => (rows + PANEL) * cols,
        }
    }

    /// # Safety
    /// `product` is valid and a part of the one that [`choose`](Self::choose) gave, and `scratch`
    /// has [`scratch_len`](Self::scratch_len) elements.
    pub unsafe fn run<T: Element>(
        &self,
        geometry: Geometry,
        product: &Product<T>,
        scratch: *mut T,
    ) {
        // SAFETY: the caller's promises are the ones that each method asks for.
        unsafe {
            match *self {
                Self::Tiles(blocking) => blocking.run(geometry, product, scratch),
                Self::Matvec { rows, .. } => {
                    with_simd!(geometry.level, simd => run_matvec(simd, geometry, product, scratch, rows))
                }
            }
        }
    }
}

/// Whether the matrix-vector kernels are quicker than tiles, for a C of a few columns.
#[inline(always)]
pub(super) fn streams<T: Element>(geometry: Geometry, tall: &Product<T>) -> bool {
    let [m, n, k] = tall.sizes();
    let (lanes, c_is_in_columns) = (geometry.lanes, is_col_major(&tall.c));
    match is_col_major(&tall.a) {
        // Tiles would have to turn a row-major C, which takes longer than these short chains.
        true => {
            m > geometry.tile_rows
                && (n == 1 || (!c_is_in_columns && n <= THIN && (4..128 / n).contains(&k)))
        }
        false if n == 1 => m > 1,
        false if n > geometry.turned_cols => false,
        // Tiles would turn A as they pack it, or else fill few of a vector's lanes.
        false if c_is_in_columns => m >= lanes.max(8 * n) && 2 * k >= n * lanes,
        false => m >= lanes.max(8 * n) && 2 * n <= lanes && k >= 4 * n * n,
    }
}

/// Whether to turn a column-major C on its way out, so that a large row-major operand is read in whole
/// vectors, as it lies (`gemm/rr/4096x32x512` and `32x4096x512`). Costs are in multiply-adds, for each
/// of its elements.
#[inline(always)]
fn is_better_transposed<T: Element>(geometry: Geometry, product: &Product<T>) -> bool {
    const TURNING: usize = 8;
    const NARROW: usize = 128;
    /// From this `k`, turning a wide C costs less than turning both operands (`gemm/rr/512x512x512`).
    const DEEP: usize = 512;
    let [m, n, k] = product.sizes();
    let (large, narrow) = if m < n {
        (&product.b, m)
    } else {
        (&product.a, n)
    };
    if narrow > NARROW {
        return k >= DEEP && !is_col_major(&product.a) && !is_col_major(&product.b);
    }
    if m.max(n) < 2 * narrow || is_col_major(large) {
        return false;
    }
    let [now, transposed] = match m < n {
        true => {
            let turning = usize::from(Copies::choose(geometry, product).packs_b) * TURNING;
            let padding = (geometry.padded(n) - n) * m / n;
            [geometry.padded(m) + turning, m + padding + turning / 2]
        }
        // A tile one vector high waits for its loads.
        false => [
            n + TURNING * 3 / 2,
            geometry.padded(n).max(geometry.lanes * 5 / 4),
        ],
    };
    transposed + 3 * TURNING * geometry.padded(narrow) / k.min(PANEL) < now
}

unsafe fn run_matvec<S: Isa, T: Element>(
    simd: S,
    geometry: Geometry,
    product: &Product<T>,
    chains: *mut T,
    block_rows: usize,
) {
    let [m, n, k] = product.sizes();
    let spare = chains.wrapping_add(block_rows * matvec::padded_cols(n));
    for depth in steps(k, PANEL) {
        let product = panel(product, depth);
        // SAFETY: `block_rows` is whole vectors, so the scratch memory has the padded columns of `ld`
        // chains, and then room for a panel of them.
        unsafe {
            let x = (!is_col_major(&product.a)).then(|| packed_rows(&product.b, spare));
            for rows in steps(m, block_rows) {
                let ld = geometry.padded(rows.len());
                let Product { a, b, c, .. } = output_block(&product, rows, 0..n);
                if let Some(x) = x {
                    matvec::by_rows(simd, &a, x, n, chains, ld);
                } else {
                    chains.write_bytes(0, ld * n);
                    matvec::by_columns(simd, &a, &b, chains, ld);
                }
                output::apply(simd, [product.alpha, product.beta], chains, ld, c);
            }
        }
    }
}

/// The rows of `b`, padded and one after another: where they are, or else copied to `spare`.
unsafe fn packed_rows<T: Copy>(b: &RawMat<T>, spare: *mut T) -> *const T {
    let cols = matvec::padded_cols(b.cols);
    if b.cols == cols && b.row_stride == cols && is_col_major(&b.t()) {
        return b.ptr;
    }
    for col in 0..cols {
        let from = b.at(0, col.min(b.cols - 1));
        for row in 0..b.rows {
            // SAFETY: the caller vouches for `b`, and for spare memory for the padded rows.
            unsafe { *spare.add(row * cols + col) = *from.add(row * b.row_stride) };
        }
    }
    spare
}
