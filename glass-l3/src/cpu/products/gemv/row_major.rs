//! gemv with a row-major matrix. The fixed order forbids spreading one row's sum over lanes, so each lane
//! takes a row, and A is transposed in registers a square at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use glass_core::backend::CACHE_LINE;
use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Isa, Vector};

use crate::cpu::products::lanes::lanes;
use crate::cpu::products::parts::steps;
use crate::cpu::products::transpose::{load_block, load_square};
use crate::cpu::products::tuning::Tuning;

/// The vectors of rows in flight for one column. Half as many suffice when each is a whole cache line.
const MOST_GROUPS: usize = 4;

/// The columns that [`sum`] computes to give `cols` of them.
pub const fn padded_cols(cols: usize) -> usize {
    if cols == 1 {
        1
    } else {
        cols.next_multiple_of(2)
    }
}

/// Writes `a` times `cols` vectors to `sums`, in columns `ld` apart.
///
/// # Safety
/// `a` is valid, and `cols` is at most [`Tuning::row_major_vectors`]. `x` has a
/// packed row of [`padded_cols`] for each column of `a`, and `sums` has that many columns. `ld` is
/// `a.rows`, rounded up to whole vectors.
pub unsafe fn sum<S: Isa, T: Element>(
    simd: S,
    a: &RawMat<T>,
    x: *const T,
    cols: usize,
    sums: *mut T,
    ld: usize,
) {
    let kernel = match cols {
        7.. if const { Tuning::of(S::KIND).row_major_vectors::<T>() >= 8 } => bands::<S, T, 8>,
        5.. if const { Tuning::of(S::KIND).row_major_vectors::<T>() >= 6 } => bands::<S, T, 6>,
        3.. if const { Tuning::of(S::KIND).row_major_vectors::<T>() >= 4 } => bands::<S, T, 4>,
        2.. if const { Tuning::of(S::KIND).row_major_vectors::<T>() >= 2 } => bands::<S, T, 2>,
        _ => bands::<S, T, 1>,
    };
    // SAFETY: the caller's promise.
    unsafe { kernel(simd, a, x, sums, ld) }
}

/// The vectors of rows in a band: enough that no multiply-add waits for the one before it.
const fn groups<S: Isa, T: Element>(cols: usize) -> usize {
    match (size_of::<T::Vector<S>>(), cols) {
        (CACHE_LINE, 1) => MOST_GROUPS / 2,
        _ => MOST_GROUPS.div_ceil(cols),
    }
}

unsafe fn bands<S: Isa, T: Element, const COLS: usize>(
    simd: S,
    a: &RawMat<T>,
    x: *const T,
    sums: *mut T,
    ld: usize,
) {
    simd.vectorize(
        #[inline(always)]
        move || {
            for rows in steps(a.rows, groups::<S, T>(COLS) * lanes::<S, T>()) {
                // SAFETY: the bands are parts of A.
                unsafe { run_band::<S, T, COLS>(simd, *a, rows, x, sums, ld) };
            }
        },
    );
}

/// The whole squares of a band's groups together, then the columns after them. A's last group ends at its
/// last row and overlaps the one before, where both give the same sums.
#[inline(always)]
unsafe fn run_band<S: Isa, T: Element, const COLS: usize>(
    simd: S,
    a: RawMat<T>,
    rows: Range<usize>,
    x: *const T,
    sums: *mut T,
    ld: usize,
) {
    let (side, most) = (lanes::<S, T>(), groups::<S, T>(COLS));
    let (height, groups) = (side.min(a.rows), rows.len().div_ceil(side));
    let top = |group: usize| (rows.start + group * side).min(a.rows - height);
    let squares = usize::from(height == side) * (a.cols / side);
    let lag =
        (const { Tuning::of(S::KIND) }.gemv_lag_bytes / size_of::<T::Vector<S>>()).min(squares / 8);
    // SAFETY: each square is cut to A, and extends the sums of its own rows.
    unsafe {
        let mut running = [[T::Vector::<S>::splat(simd, T::zero()); COLS]; MOST_GROUPS];
        for step in 0..squares + lag * (groups - 1) {
            let [first, second, third, fourth] = &mut running;
            let square = |group: usize| {
                let square = step.wrapping_sub(group * lag);
                (group < most && group < groups && square < squares)
                    .then(|| [top(group), square * side])
            };
            // The compiler would not unroll a loop of these, and would keep the sums in memory.
            extend_by_square(first, &a, x, square(0));
            extend_by_square(second, &a, x, square(1));
            extend_by_square(third, &a, x, square(2));
            extend_by_square(fourth, &a, x, square(3));
        }
        for (group, mut running) in (0..groups.min(most)).zip(running) {
            let offset = |row: usize| row.min(height - 1) * a.row_stride;
            for cols in steps(a.cols - squares * side, side) {
                let (col, present) = (
                    squares * side + cols.start,
                    T::Vector::<S>::first(simd, cols.len()),
                );
                let columns = load_block::<S, T, 1>(simd, a.at(top(group), col), offset, present);
                extend::<S, T, COLS>(&mut running, &columns, cols.len(), x.add(col * COLS));
            }
            for (j, sum) in running.iter().enumerate() {
                sum.store(sums.add(j * ld + top(group)));
            }
        }
    }
}

#[inline(always)]
unsafe fn extend_by_square<S: Isa, T: Element, const COLS: usize>(
    sums: &mut [T::Vector<S>; COLS],
    a: &RawMat<T>,
    x: *const T,
    corner: Option<[usize; 2]>,
) {
    let Some([row, col]) = corner else {
        return;
    };
    // SAFETY: the caller vouches for the square, and for `x`.
    unsafe {
        let columns = load_square(sums[0].token(), a.at(row, col), a.row_stride);
        extend::<S, T, COLS>(sums, &columns, lanes::<S, T>(), x.add(col * COLS));
    }
}

#[inline(always)]
unsafe fn extend<S: Isa, T: Element, const COLS: usize>(
    sums: &mut [T::Vector<S>; COLS],
    columns: &[T::Vector<S>],
    count: usize,
    x: *const T,
) {
    for (i, column) in columns[..lanes::<S, T>()].iter().enumerate() {
        if i < count {
            for (j, sum) in sums.iter_mut().enumerate() {
                // SAFETY: the caller vouches for `count` rows of `x`.
                *sum = column.fma(unsafe { *x.add(i * COLS + j) }, *sum);
            }
        }
    }
}
