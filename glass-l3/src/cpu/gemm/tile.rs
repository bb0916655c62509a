//! The micro-kernel: one tile of C, held in registers over one panel of `k`.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, prefetch_l2};

use super::cache::CACHE_LINE;
use super::parts::steps;
use super::vector::{lanes, load, splat, store, token};
use crate::product::Product;

/// The columns in the widest tile of any instruction set.
pub(super) const MOST_COLS: usize = 8;
/// The bytes in a column of the tallest.
pub(super) const MOST_STRIP_BYTES: usize = 256;

/// The width of the tiles that cover a large product on x86-64. Only they prefetch B, which gains
/// 5 to 15% in `gemm/2048x2048x2048`; the others keep the plain loop that small products need.
const PREFETCHING_COLS: usize = 6;

/// The operands of a micro-kernel. Strides are in elements.
///
/// A and C have adjacent rows. B is only ever broadcast, so it may have any layout.
pub(super) struct Tile<T> {
    pub rows: usize,
    pub depth: usize,
    pub alpha: T,
    pub beta: T,
    pub a: *const T,
    pub a_col_stride: usize,
    pub b: *const T,
    pub b_row_stride: usize,
    /// From B's first column to each of the others. Given a stride instead, the compiler finds
    /// each column by adding it to the one before, and that chain is slower than the arithmetic.
    pub b_col_offsets: [usize; MOST_COLS],
    /// From this tile's part of a column-major B to the next tile's, to prefetch it; or 0.
    pub b_ahead: usize,
    pub c: *mut T,
    pub c_col_stride: usize,
}

impl<T: Copy> Tile<T> {
    /// All the rows of C, from its first column, with a column-major `a` in place of the product's.
    #[inline(always)]
    pub fn first(product: &Product<T>, a: *const T, a_col_stride: usize) -> Self {
        let Product { b, c, .. } = product;
        Self {
            rows: c.rows,
            depth: b.rows,
            alpha: product.alpha,
            beta: product.beta,
            a,
            a_col_stride,
            b: b.ptr,
            b_row_stride: b.row_stride,
            b_col_offsets: std::array::from_fn(|j| j.wrapping_mul(b.col_stride)),
            b_ahead: 0,
            c: c.ptr,
            c_col_stride: c.col_stride,
        }
    }
}

/// Computes a tile `VECTORS` vectors tall and `COLS` columns wide.
///
/// When the rows do not fill the vectors, the last vector moves up to overlap the one before it.
/// The shared rows are computed twice, to the same bits, so only a lone vector needs a mask.
///
/// # Safety
/// The CPU supports `S`, the rows need just `VECTORS` vectors, and the pointers are valid for
/// matrices of `rows x depth`, `depth x COLS` and `rows x COLS`.
pub(super) unsafe fn multiply<T: Element, S: Isa, const VECTORS: usize, const COLS: usize>(
    tile: &Tile<T>,
) {
    // SAFETY: the caller vouches for the CPU and for the three matrices.
    unsafe {
        token::<S>().vectorize(
            #[inline(always)]
            move || {
                let chains = if VECTORS == 1 && tile.rows < lanes::<T, S>() {
                    run_chains::<T, S, VECTORS, COLS>(tile, tile.rows)
                } else {
                    run_chains::<T, S, VECTORS, COLS>(tile, lanes::<T, S>())
                };
                update_c::<T, S, VECTORS, COLS>(tile, chains);
            },
        );
    }
}

/// The row at which vector `index` of a tile's column starts.
#[inline(always)]
fn first_row<T: Element, S: Isa, const VECTORS: usize>(index: usize, rows: usize) -> usize {
    if index > 0 && index == VECTORS - 1 {
        rows - lanes::<T, S>()
    } else {
        index * lanes::<T, S>()
    }
}

#[inline(always)]
unsafe fn run_chains<T: Element, S: Isa, const VECTORS: usize, const COLS: usize>(
    tile: &Tile<T>,
    count: usize,
) -> [[T::Vector<S>; VECTORS]; COLS] {
    // SAFETY: every load is within the `rows x depth` of A or the `depth x COLS` of B.
    unsafe {
        let zero = splat::<T, S>(T::zero());
        let mut chains = [[zero; VECTORS]; COLS];
        let (mut a, mut b) = (tile.a, tile.b);
        let prefetches = COLS == PREFETCHING_COLS && tile.b_ahead != 0;
        let run = if prefetches {
            CACHE_LINE / size_of::<T>()
        } else {
            tile.depth
        };
        for depth in steps(tile.depth, run) {
            if prefetches {
                for &offset in &tile.b_col_offsets[..COLS] {
                    prefetch_l2(b.wrapping_add(tile.b_ahead + offset));
                }
            }
            for _ in depth {
                let mut column = [zero; VECTORS];
                for (i, vector) in column.iter_mut().enumerate() {
                    *vector = load::<T, S>(a.add(first_row::<T, S, VECTORS>(i, tile.rows)), count);
                }
                for (j, chains) in chains.iter_mut().enumerate() {
                    let factor =
                        splat::<T, S>(*b.add(if j == 0 { 0 } else { tile.b_col_offsets[j] }));
                    for i in 0..VECTORS {
                        chains[i] = column[i].mul_add_precise(factor, chains[i]);
                    }
                }
                a = a.wrapping_add(tile.a_col_stride);
                b = b.wrapping_add(tile.b_row_stride);
            }
        }
        chains
    }
}

#[inline(always)]
unsafe fn update_c<T: Element, S: Isa, const VECTORS: usize, const COLS: usize>(
    tile: &Tile<T>,
    mut values: [[T::Vector<S>; VECTORS]; COLS],
) {
    let &Tile {
        rows,
        c,
        c_col_stride,
        ..
    } = tile;
    let count = if VECTORS == 1 { rows } else { lanes::<T, S>() };
    // SAFETY: every access is within the `rows x COLS` of C. All loads come before the first
    // store, so overlapping vectors both see the old C.
    unsafe {
        let alpha = splat::<T, S>(tile.alpha);
        if !tile.beta.is_zero() {
            let beta = splat::<T, S>(tile.beta);
            for (j, column) in values.iter_mut().enumerate() {
                for (i, value) in column.iter_mut().enumerate() {
                    let at = c.add(j * c_col_stride + first_row::<T, S, VECTORS>(i, rows));
                    *value = alpha.mul_add_precise(*value, beta * load::<T, S>(at, count));
                }
            }
        } else if !tile.alpha.is_one() {
            for column in &mut values {
                for value in column {
                    *value = alpha * *value;
                }
            }
        }
        for (j, column) in values.iter().enumerate() {
            for (i, &value) in column.iter().enumerate() {
                let at = c.add(j * c_col_stride + first_row::<T, S, VECTORS>(i, rows));
                store::<T, S>(value, at, count);
            }
        }
    }
}
