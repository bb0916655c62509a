//! Copies a block of an operand into the column-major strips that the micro-kernel reads best.
//!
//! Element `(i, j)` goes to `(i / height * cols + j) * height + i % height`. A strip's `height`
//! is a multiple of the lane count, so whole vectors are stored, and the rows past the block's
//! last hold nothing of use.

use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Isa, Vector, prefetch_l2};

use super::parts::{block, steps};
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

/// Packs a row-major block that is one strip.
///
/// # Safety
/// As for [`copy`].
pub(super) unsafe fn transpose<T: Element, S: Isa>(from: &RawMat<T>, to: *mut T, height: usize) {
    // SAFETY: the whole squares and the two edges divide `from`, and each goes to its own place.
    unsafe {
        token::<S>().vectorize(
            #[inline(always)]
            move || {
                let (side, row_stride) = (lanes::<T, S>(), from.row_stride);
                let (rows, cols) = (from.rows / side * side, from.cols / side * side);
                for row in (0..rows).step_by(side) {
                    let (source, mut to) = (from.ptr.add(row * row_stride), to.add(row));
                    for col in (0..cols).step_by(side) {
                        for column in &load_square::<T, S>(source.add(col), row_stride)[..side] {
                            column.store(to);
                            to = to.wrapping_add(height);
                        }
                    }
                }
                if cols < from.cols {
                    transpose_edge::<T, S>(
                        &block(from, 0..rows, cols..from.cols),
                        to.add(cols * height),
                        height,
                    );
                }
                if rows < from.rows {
                    transpose_edge::<T, S>(
                        &block(from, rows..from.rows, 0..from.cols),
                        to.add(rows),
                        height,
                    );
                }
            },
        );
    }
}

/// [`transpose`] with masks. Inlined, its set-up would slow small blocks that have no edge.
#[inline(never)]
unsafe fn transpose_edge<T: Element, S: Isa>(from: &RawMat<T>, to: *mut T, height: usize) {
    // SAFETY: each square is cut to `from`, and only its columns are stored.
    unsafe {
        token::<S>().vectorize(
            #[inline(always)]
            move || {
                let side = lanes::<T, S>();
                for rows in steps(from.rows, side) {
                    for cols in steps(from.cols, side) {
                        let source = from.at(rows.start, cols.start);
                        let square =
                            load_edge::<T, S>(source, from.row_stride, rows.len(), cols.len());
                        // A loop of fixed length is unrolled, which keeps the square in registers.
                        for (j, column) in square[..side].iter().enumerate() {
                            if j < cols.len() {
                                column.store(to.add((cols.start + j) * height + rows.start));
                            }
                        }
                    }
                }
            },
        );
    }
}
