//! Copies a block of A into the column-major strips that tiles read best.
//!
//! Element `(i, j)` goes to `(i / height * cols + j) * height + i % height`. A strip's `height`
//! is a multiple of the lane count, so whole vectors are stored, and the rows past the block's
//! last hold nothing of use.

use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, InstructionSet, Isa, Vector, prefetch_l2};
use glass_core::with_simd;

use super::lanes::lanes;
use super::transpose;
use crate::cpu::parts::{block, is_col_major, steps};

/// Columns copied together: few enough streams for the prefetcher, and long runs in each strip.
const COPIED_COLS: usize = 8;
/// Each column starts a new stream, too short for the hardware to follow (`gemm/f32/cc/heavy`).
const PREFETCHED_COLS: usize = 16;

/// # Safety
/// `from` is valid and in lines, and `to` has room for whole strips.
pub unsafe fn strips<T: Element>(
    level: InstructionSet,
    from: &RawMat<T>,
    to: *mut T,
    height: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        if is_col_major(from) {
            return with_simd!(level, simd => copy(simd, from, to, height));
        }
        for rows in steps(from.rows, height) {
            let to = to.add(rows.start * from.cols);
            transpose::matrix(level, &block(from, rows, 0..from.cols), to, height);
        }
    }
}

unsafe fn copy<S: Isa, T: Element>(simd: S, from: &RawMat<T>, to: *mut T, height: usize) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: loads stay inside `from`, and stores inside the strip that holds their rows.
        move || unsafe {
            let from = *from;
            let ahead = PREFETCHED_COLS.wrapping_mul(from.col_stride);
            for cols in steps(from.cols, COPIED_COLS) {
                for strip in steps(from.rows, height) {
                    let to = to.add(strip.start * from.cols + cols.start * height);
                    for rows in steps(strip.len(), lanes::<S, T>()) {
                        let source = from.at(strip.start + rows.start, cols.start);
                        let to = to.add(rows.start);
                        if rows.len() == lanes::<S, T>() && cols.len() == COPIED_COLS {
                            for j in 0..COPIED_COLS {
                                let source = source.add(j * from.col_stride);
                                prefetch_l2(source.wrapping_add(ahead));
                                T::Vector::<S>::load(simd, source).store(to.add(j * height));
                            }
                        } else {
                            let present = T::Vector::<S>::first(simd, rows.len());
                            for j in 0..cols.len() {
                                T::Vector::<S>::load_lanes(
                                    simd,
                                    source.add(j * from.col_stride),
                                    present,
                                )
                                .store(to.add(j * height));
                            }
                        }
                    }
                }
            }
        },
    );
}
