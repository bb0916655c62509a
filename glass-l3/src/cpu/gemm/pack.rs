//! Copies a block of an operand into the column-major strips that the micro-kernel reads best.
//!
//! Element `(i, j)` goes to `(i / height * cols + j) * height + i % height`. A strip's `height`
//! is a multiple of the lane count, so whole vectors are stored, and the rows past the block's
//! last hold nothing of use.

use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::parts::steps;
use super::vector::{lanes, load, splat, token};

/// The most lanes in any vector.
pub(super) const MAX_LANES: usize = 16;

/// Columns copied together: few enough streams for the prefetcher, and long runs in each strip.
const COPIED_COLS: usize = 8;

/// Packs a column-major block.
///
/// # Safety
/// The CPU supports `S`, `from` is valid, and `to` has room for whole strips.
pub(super) unsafe fn copy<T: Element, S: Isa>(from: &RawMat<T>, to: *mut T, height: usize) {
    let from = *from;
    // SAFETY: loads stay inside `from`, and stores inside the strip that holds their rows.
    unsafe {
        token::<S>().vectorize(
            #[inline(always)]
            move || {
                for cols in steps(from.cols, COPIED_COLS) {
                    for strip in steps(from.rows, height) {
                        let to = to.add(strip.start * from.cols + cols.start * height);
                        for rows in steps(strip.len(), lanes::<T, S>()) {
                            let source = from.at(strip.start + rows.start, cols.start);
                            let copy_vector = |j: usize, count| {
                                load::<T, S>(source.add(j * from.col_stride), count)
                                    .store(to.add(j * height + rows.start));
                            };
                            if rows.len() == lanes::<T, S>() && cols.len() == COPIED_COLS {
                                (0..COPIED_COLS).for_each(|j| copy_vector(j, lanes::<T, S>()));
                            } else {
                                (0..cols.len()).for_each(|j| copy_vector(j, rows.len()));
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
    let from = *from;
    // SAFETY: loads stay inside `from`, and stores inside the strip that holds their rows.
    unsafe {
        token::<S>().vectorize(
            #[inline(always)]
            move || {
                for strip in steps(from.rows, height) {
                    for rows in steps(strip.len(), lanes::<T, S>()) {
                        let source = from.at(strip.start + rows.start, 0);
                        let to = to.add(strip.start * from.cols + rows.start);
                        for_each_column::<T, S>(
                            source,
                            from.row_stride,
                            rows.len(),
                            from.cols,
                            #[inline(always)]
                            |j, column| column.store(to.add(j * height)),
                        );
                    }
                }
            },
        );
    }
}

/// Visits, in order, the columns of a row-major block of at most a vector's rows. The lanes past
/// `rows` repeat the last row.
#[inline(always)]
pub(super) unsafe fn for_each_column<T: Element, S: Isa>(
    from: *const T,
    row_stride: usize,
    rows: usize,
    cols: usize,
    mut visit: impl FnMut(usize, T::Vector<S>),
) {
    // SAFETY: each square is cut to the block's rows and columns.
    unsafe {
        let mut start = 0;
        while rows == lanes::<T, S>() && start + lanes::<T, S>() <= cols {
            let square = load_transposed::<T, S>(
                from.add(start),
                row_stride,
                lanes::<T, S>(),
                lanes::<T, S>(),
            );
            for j in 0..lanes::<T, S>() {
                visit(start + j, square[j]);
            }
            start += lanes::<T, S>();
        }
        while start < cols {
            let width = lanes::<T, S>().min(cols - start);
            let square = load_transposed::<T, S>(from.add(start), row_stride, rows, width);
            for j in 0..lanes::<T, S>() {
                if j < width {
                    visit(start + j, square[j]);
                }
            }
            start += width;
        }
    }
}

#[inline(always)]
unsafe fn load_transposed<T: Element, S: Isa>(
    mut from: *const T,
    row_stride: usize,
    rows: usize,
    cols: usize,
) -> [T::Vector<S>; MAX_LANES] {
    // SAFETY: `from` stops at the last of `rows`, and `cols` elements are read from each.
    unsafe {
        let mut square = [splat::<T, S>(T::zero()); MAX_LANES];
        for (i, row) in square[..lanes::<T, S>()].iter_mut().enumerate() {
            *row = load::<T, S>(from, cols);
            from = from.add(if i + 1 < rows { row_stride } else { 0 });
        }
        Vector::transpose(&mut square[..lanes::<T, S>()]);
        square
    }
}
