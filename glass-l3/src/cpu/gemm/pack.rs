//! Copies a block of an operand into the column-major strips that the micro-kernel reads best.
//!
//! Element `(i, j)` goes to `(i / height * cols + j) * height + i % height`. A strip's `height`
//! is a multiple of the lane count, so whole vectors are stored, and the rows past the block's
//! last hold nothing of use.

use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Isa, Vector, prefetch_l2};

use super::parts::steps;
use super::vector::{lanes, load, load_edge, load_square, token};

/// Columns copied together: few enough streams for the prefetcher, and long runs in each strip.
const COPIED_COLS: usize = 8;
/// Each column starts a new stream, too short for the hardware to follow (`gemm/f32/cc/heavy`).
const PREFETCHED_COLS: usize = 16;

/// Packs a column-major block.
///
/// # Safety
/// The CPU supports `S`, `from` is valid, and `to` has room for whole strips.
pub(super) unsafe fn copy<T: Element, S: Isa>(from: &RawMat<T>, to: *mut T, height: usize) {
    // SAFETY: loads stay inside `from`, and stores inside the strip that holds their rows.
    unsafe {
        token::<S>().vectorize(
            #[inline(always)]
            move || {
                let from = *from;
                let ahead = PREFETCHED_COLS.wrapping_mul(from.col_stride);
                for cols in steps(from.cols, COPIED_COLS) {
                    for strip in steps(from.rows, height) {
                        let to = to.add(strip.start * from.cols + cols.start * height);
                        for rows in steps(strip.len(), lanes::<T, S>()) {
                            let source = from.at(strip.start + rows.start, cols.start);
                            let to = to.add(rows.start);
                            if rows.len() == lanes::<T, S>() && cols.len() == COPIED_COLS {
                                for j in 0..COPIED_COLS {
                                    let source = source.add(j * from.col_stride);
                                    prefetch_l2(source.wrapping_add(ahead));
                                    load::<T, S>(source, lanes::<T, S>()).store(to.add(j * height));
                                }
                            } else {
                                for j in 0..cols.len() {
                                    load::<T, S>(source.add(j * from.col_stride), rows.len())
                                        .store(to.add(j * height));
                                }
                            }
                        }
                    }
                }
            },
        );
    }
}

/// Packs a row-major block.
///
/// # Safety
/// As for [`copy`].
pub(super) unsafe fn transpose<T: Element, S: Isa>(from: &RawMat<T>, to: *mut T, height: usize) {
    // SAFETY: each square is stored inside the strip that holds its rows.
    unsafe {
        token::<S>().vectorize(
            #[inline(always)]
            move || {
                let (from, side) = (*from, lanes::<T, S>());
                for strip in steps(from.rows, height) {
                    for rows in steps(strip.len(), side) {
                        let mut source = from.at(strip.start + rows.start, 0);
                        let mut to = to.add(strip.start * from.cols + rows.start);
                        let mut left = from.cols;
                        while rows.len() == side && left >= side {
                            let square = load_square::<T, S>(source, from.row_stride);
                            store_columns::<T, S>(&square, side, &mut to, height);
                            (source, left) = (source.add(side), left - side);
                        }
                        for cols in steps(left, side) {
                            let source = source.add(cols.start);
                            let square =
                                load_edge::<T, S>(source, from.row_stride, rows.len(), cols.len());
                            store_columns::<T, S>(&square, cols.len(), &mut to, height);
                        }
                    }
                }
            },
        );
    }
}

/// Stores the first `count` vectors, `height` apart, and moves `to` past them.
#[inline(always)]
unsafe fn store_columns<T: Element, S: Isa>(
    square: &[T::Vector<S>],
    count: usize,
    to: &mut *mut T,
    height: usize,
) {
    // A loop of fixed length is unrolled, which keeps the square in registers.
    for (j, column) in square[..lanes::<T, S>()].iter().enumerate() {
        if j < count {
            // SAFETY: the caller vouches for `count` vectors.
            unsafe { column.store(*to) };
            *to = to.wrapping_add(height);
        }
    }
}
