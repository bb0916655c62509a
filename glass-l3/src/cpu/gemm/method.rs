//! The choice between tiles and matrix-vector kernels, for the work of one thread.

use glass_core::backend::RawMat;
use glass_core::backend::simd::Element;

use super::blocked::Blocking;
use super::kernels::Kernels;
use super::parts::{is_col_major, output_block, panel, steps};
use crate::product::{PANEL, Product};

/// The most columns for the matrix-vector kernels, which reread A from L1 for each of them.
const THIN: usize = 4;
/// Paused chains stay in the L1 cache.
const CHAIN_BYTES: usize = 16 << 10;

/// How one thread computes a product, or any part of it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Method {
    /// Register tiles. C is column-major.
    Tiles(Blocking),
    /// A streams past a few columns of B, `rows` rows at a time. C has any layout.
    Matvec { rows: usize, cols: usize },
}

impl Method {
    /// Also gives the product, or its transpose if the method is for that.
    #[inline(always)]
    pub fn choose<T: Element>(kernels: &Kernels<T>, product: &Product<T>) -> (Self, Product<T>) {
        let [m, n, _] = product.sizes();
        if m.min(n) <= THIN {
            let tall = if m < n { product.t() } else { *product };
            let [m, n, _] = tall.sizes();
            let streams = if is_col_major(&tall.a) {
                m > kernels.tile_rows()
            } else {
                n == 1 && m > 1
            };
            if streams {
                let rows = kernels.padded(m.min(CHAIN_BYTES / size_of::<T>() / n));
                return (Self::Matvec { rows, cols: n }, tall);
            }
        }
        let product = if is_col_major(&product.c) {
            *product
        } else {
            product.t()
        };
        (Self::Tiles(Blocking::choose(kernels, &product)), product)
    }

    /// The elements of scratch memory that [`run`](Self::run) needs.
    #[inline(always)]
    pub fn scratch_len<T: Element>(&self, kernels: &Kernels<T>) -> usize {
        match self {
            Self::Tiles(blocking) => blocking.scratch_len(kernels),
            Self::Matvec { rows, cols } => rows * cols + PANEL,
        }
    }

    /// # Safety
    /// `product` is valid and a part of the one that [`choose`](Self::choose) gave, and `scratch`
    /// has [`scratch_len`](Self::scratch_len) elements.
    pub unsafe fn run<T: Element>(
        &self,
        kernels: &Kernels<T>,
        product: &Product<T>,
        scratch: *mut T,
    ) {
        // SAFETY: the caller's promises are the ones that each method asks for.
        unsafe {
            match *self {
                Self::Tiles(blocking) => blocking.run(kernels, product, scratch),
                Self::Matvec { rows, .. } => run_matvec(kernels, product, scratch, rows),
            }
        }
    }
}

unsafe fn run_matvec<T: Element>(
    kernels: &Kernels<T>,
    product: &Product<T>,
    chains: *mut T,
    block_rows: usize,
) {
    let [m, n, k] = product.sizes();
    for rows in steps(m, block_rows) {
        let ld = kernels.padded(rows.len());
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
                    (kernels.by_columns)(&a, &b, chains, ld);
                } else {
                    (kernels.by_rows)(&a, contiguous(&b, chains.add(ld)), chains);
                }
                (kernels.apply)(alpha, chains, ld, beta, &c);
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
