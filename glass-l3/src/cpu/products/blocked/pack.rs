//! Packing blocks of A and B, from any strides.

use glass_core::backend::simd::{Element, InstructionSet, Isa, Vector, prefetch_l2};
use glass_core::backend::{RawBatch, RawMat, Write};
use glass_core::with_simd;

use crate::cpu::products::lanes::lanes;
use crate::cpu::products::parts::{
    block, col_major, copy_batch, copy_matrix, has_closer_columns, is_row_major, steps,
};
use crate::cpu::products::transpose;
use crate::cpu::products::tuning::Tuning;

/// Columns copied together: few enough streams for the prefetcher, and long runs in each micro-panel.
const COPIED_COLS: usize = 8;

/// Packs a block of A into column-major micro-panels, whose `height` is whole vectors.
///
/// Element `(i, j)` goes to `(i / height * cols + j) * height + i % height`. The rows past the block's last
/// hold nothing of use.
///
/// # Safety
/// `from` is valid, and `to` has room for whole micro-panels.
pub unsafe fn micro_panels<T: Element>(
    isa: InstructionSet,
    from: &RawMat<T>,
    to: *mut T,
    height: usize,
) {
    let packed = |row: usize, rows: usize| {
        col_major(to.wrapping_add(row * from.cols), rows, from.cols, height)
    };
    // SAFETY: the caller's promise.
    unsafe {
        if from.row_stride == 1 {
            return with_simd!(isa, simd => copy(simd, from, to, height));
        }
        // The whole micro-panels of a matrix with general strides are one batch to copy.
        let mut done = 0;
        if !is_row_major(from) {
            let counts = [1, from.rows / height];
            let batch = |first, step| RawBatch {
                first,
                counts,
                strides: [0, step],
            };
            // A few columns at a time are a few long streams, if the columns lie along memory.
            let step = if has_closer_columns(from) {
                from.cols
            } else {
                2 * COPIED_COLS
            };
            for cols in steps(from.cols, step) {
                let [source, copy] =
                    [*from, packed(0, height)].map(|whole| block(&whole, 0..height, cols.clone()));
                copy_batch(
                    isa,
                    [
                        batch(source, from.row_stride.wrapping_mul(height)),
                        batch(copy, height * from.cols),
                    ],
                );
            }
            done = counts[1] * height;
        }
        for start in (done..from.rows).step_by(height) {
            let rows = start..from.rows.min(start + height);
            columns(
                isa,
                &block(from, rows.clone(), 0..from.cols),
                &packed(start, rows.len()),
            );
        }
    }
}

/// Copies a matrix to a column-major one.
///
/// # Safety
/// `from` is valid. `to` has its shape, and its columns are padded to whole vectors, all of which are writable.
pub unsafe fn columns<T: Element>(isa: InstructionSet, from: &RawMat<T>, to: &RawMat<T>) {
    // SAFETY: the caller's promise.
    unsafe {
        match is_row_major(from) {
            true => transpose::matrix(isa, from, to.ptr, to.col_stride),
            false => copy_matrix(isa, *from, *to, Write::Copy),
        }
    }
}

/// [`micro_panels`] for contiguous columns, which may run backwards.
unsafe fn copy<S: Isa, T: Element>(simd: S, from: &RawMat<T>, to: *mut T, height: usize) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: loads stay inside `from`, and stores inside the micro-panel that holds their rows.
        move || unsafe {
            let from = *from;
            let ahead = const { Tuning::of(S::KIND) }
                .packing_prefetch_cols
                .wrapping_mul(from.col_stride);
            for cols in steps(from.cols, COPIED_COLS) {
                for panel in steps(from.rows, height) {
                    let to = to.add(panel.start * from.cols + cols.start * height);
                    for rows in steps(panel.len(), lanes::<S, T>()) {
                        let source = from.at(panel.start + rows.start, cols.start);
                        let to = to.add(rows.start);
                        if rows.len() == lanes::<S, T>() && cols.len() == COPIED_COLS {
                            for j in 0..COPIED_COLS {
                                let source = source.wrapping_add(j.wrapping_mul(from.col_stride));
                                prefetch_l2(source.wrapping_add(ahead));
                                T::Vector::<S>::load(simd, source).store(to.add(j * height));
                            }
                        } else {
                            let present = T::Vector::<S>::first(simd, rows.len());
                            for j in 0..cols.len() {
                                T::Vector::<S>::load_lanes(
                                    simd,
                                    source.wrapping_add(j.wrapping_mul(from.col_stride)),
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
