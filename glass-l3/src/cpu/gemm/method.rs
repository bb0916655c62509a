//! The choice between tiles and matrix-vector kernels, for the work of one thread.

use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Isa};
use glass_core::with_simd;

use super::blocked::Blocking;
use crate::cpu::kernels::{Geometry, matvec, output};
use crate::cpu::parts::{is_col_major, output_block, panel, steps};
use crate::product::{PANEL, Product};

/// The most columns for the matrix-vector kernels, which reread A from L1 for each of them.
const THIN: usize = 4;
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
        if m.min(n) <= THIN {
            let tall = if m < n { product.t() } else { *product };
            let [m, n, _] = tall.sizes();
            let streams = if is_col_major(&tall.a) {
                m > geometry.tile_rows
            } else {
                n == 1 && m > 1
            };
            if streams {
                let rows = geometry.padded(m.min(CHAIN_BYTES / size_of::<T>() / n));
                return (Self::Matvec { rows, cols: n }, tall);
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
            Self::Matvec { rows, cols } => rows * cols + PANEL,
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

/// Whether to turn a narrow column-major C on its way out, and so not a large row-major operand on its
/// way in (`gemm/rr/4096x32x512` and `32x4096x512`). Costs are in multiply-adds, for each of its elements.
#[inline(always)]
fn is_better_transposed<T: Element>(geometry: Geometry, product: &Product<T>) -> bool {
    const TURNING: usize = 8;
    const NARROW: usize = 128;
    let [m, n, k] = product.sizes();
    let (large, narrow, [now, transposed]) = match m < n {
        true => (&product.b, m, [geometry.padded(m), m + TURNING / 2]),
        false => (&product.a, n, [n, geometry.padded(n)]),
    };
    let is_turned = || m >= n || Blocking::choose(geometry, product).packs_b;
    (geometry.lanes..=NARROW).contains(&narrow)
        && m.max(n) >= 4 * narrow
        && !is_col_major(large)
        && transposed + 3 * TURNING * narrow / k.min(PANEL) < now + TURNING
        && is_turned()
}

unsafe fn run_matvec<S: Isa, T: Element>(
    simd: S,
    geometry: Geometry,
    product: &Product<T>,
    chains: *mut T,
    block_rows: usize,
) {
    let [m, n, k] = product.sizes();
    for rows in steps(m, block_rows) {
        let ld = geometry.padded(rows.len());
        let product = output_block(product, rows, 0..n);
        for depth in steps(k, PANEL) {
            let Product {
                alpha,
                beta,
                a,
                b,
                c,
            } = panel(&product, depth);
            // SAFETY: `block_rows` is whole vectors, so the scratch memory has `n` columns of `ld`,
            // and then room for a panel of B, which is one column if A is row-major.
            unsafe {
                if is_col_major(&a) {
                    chains.write_bytes(0, ld * n);
                    matvec::by_columns(simd, &a, &b, chains, ld);
                } else {
                    matvec::by_rows(simd, &a, contiguous(&b, chains.add(ld)), chains);
                }
                output::apply(simd, [alpha, beta], chains, ld, c);
            }
        }
    }
}

/// The elements of `column`, side by side: where they are, or else copied to `spare`.
unsafe fn contiguous<T: Copy>(column: &RawMat<T>, spare: *mut T) -> *const T {
    if is_col_major(column) {
        return column.ptr;
    }
    for row in 0..column.rows {
        // SAFETY: the caller vouches for the column and for as many spare elements.
        unsafe { *spare.add(row) = *column.at(row, 0) };
    }
    spare
}
