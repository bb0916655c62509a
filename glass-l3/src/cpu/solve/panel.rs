//! Factoring one matrix, or one panel of a large one, with SIMD lanes down its columns.
//!
//! The work is done on a copy whose columns are whole registers. Each pass over the trailing columns
//! applies four steps, in order, so the bits are those of one step at a time.

use fearless_simd::prelude::*;
use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::grid::Grid;
use super::number::{Number, Wide, from_bits, nan_rank, to_bits};

use crate::solve::system::Kind;

/// The steps in one pass.
const RANK: usize = 4;

/// The distance between the copy's columns. An odd number of cache lines keeps a row's elements in
/// different sets.
pub fn leading_dimension<T>(n: usize) -> usize {
    let line = 64 / size_of::<T>();
    match n.div_ceil(line) {
        lines if lines > 4 => (lines | 1) * line,
        lines => lines * line,
    }
}

pub fn scratch_bytes<T>(n: usize) -> usize {
    leading_dimension::<T>(n)
        .saturating_mul(n)
        .saturating_mul(size_of::<T>())
}

/// Factors a copy of `a` and returns it. `a` gets the factors too, if the kind writes it.
///
/// # Safety
/// `a` is `n` by `n`, an LU has `n` pivots, and `scratch` has [`scratch_bytes`].
#[inline(never)]
pub unsafe fn factor<S: Isa, T: Element>(
    simd: S,
    kind: Kind,
    a: Grid<T>,
    n: usize,
    pivots: *mut u32,
    scratch: *mut T,
) -> Grid<T> {
    let copy = Grid::by_columns(scratch, leading_dimension::<T>(n));
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the caller's promise.
        move || unsafe {
            let is_cholesky = kind.is_cholesky();
            let matrix = Panel::new(simd, &copy.matrix(n, n));
            matrix.load(a, is_cholesky);
            matrix.factor((!is_cholesky).then_some(pivots));
            if kind.writes_a() {
                matrix.store(a, is_cholesky);
            }
        },
    );
    copy
}

/// Rows from `n` on hold no values, nor does what is above a Cholesky triangle.
#[derive(Clone, Copy)]
pub struct Panel<S, T> {
    simd: S,
    copy: Grid<T>,
    n: usize,
    /// No more than the `n` rows.
    cols: usize,
}

impl<S: Isa, T: Element> Panel<S, T> {
    const WIDTH: usize = Wide::<S, T, 1>::WIDTH;

    /// `copy` is column-major, and its columns are padded to whole registers.
    #[inline(always)]
    pub fn new(simd: S, copy: &RawMat<T>) -> Self {
        Self {
            simd,
            copy: Grid::of(copy),
            n: copy.rows,
            cols: copy.cols,
        }
    }

    /// By LU if there are `pivots`, and otherwise by Cholesky.
    ///
    /// # Safety
    /// The copy is this thread's, padding included, and there is a pivot for each column.
    #[inline(never)]
    pub unsafe fn factor(self, pivots: Option<*mut u32>) {
        self.simd.vectorize(
            #[inline(always)]
            // SAFETY: the caller's promise.
            move || unsafe {
                match pivots {
                    Some(pivots) => self.lu(pivots),
                    None => self.cholesky(),
                }
            },
        );
    }

    /// As [`Number::pivot`], for column `j` from its diagonal down. In a long column, the greatest rank is found
    /// a register at a time, and then its first place.
    #[inline(always)]
    unsafe fn pivot(self, j: usize) -> u32 {
        let (simd, column, width) = (self.simd, Grid::by_columns(self.at(0, j), 0), Self::WIDTH);
        // SAFETY: every register that is loaded lies in rows `j..n`, as the last overlaps its neighbour.
        unsafe {
            if self.n - j < 2 * width {
                return T::pivot(column, j..self.n);
            }
            let nan = T::Vector::<S>::splat(simd, from_bits(nan_rank::<T>()))
                .to_bits()
                .cast_signed();
            let (last, mut top, mut best) = (
                self.n - width,
                j,
                T::Vector::<S>::splat(simd, T::zero())
                    .to_bits()
                    .cast_signed(),
            );
            while top < self.n {
                let magnitudes = T::Vector::<S>::load(simd, self.at(top.min(last), j)).abs();
                (best, top) = (
                    best.max(magnitudes.to_bits().cast_signed().min(nan)),
                    top + width,
                );
            }
            let ranks = T::Vector::<S>::from_bits(best.cast_unsigned());
            let highest = (0..width)
                .map(|lane| to_bits(ranks[lane]))
                .max()
                .unwrap_or(0);
            let wanted = T::Vector::<S>::splat(simd, from_bits(highest))
                .to_bits()
                .cast_signed();
            top = j;
            loop {
                top = top.min(last);
                let magnitudes = T::Vector::<S>::load(simd, self.at(top, j)).abs();
                if magnitudes
                    .to_bits()
                    .cast_signed()
                    .min(nan)
                    .simd_eq(wanted)
                    .any_true()
                {
                    return T::pivot(column, top..top + width);
                }
                top += width;
            }
        }
    }

    #[inline(always)]
    fn at(self, i: usize, j: usize) -> *mut T {
        self.copy
            .first
            .wrapping_add(i)
            .wrapping_offset(self.copy.across.wrapping_mul(j as isize))
    }

    /// The first row of the register that holds `row`.
    #[inline(always)]
    fn register_of(row: usize) -> usize {
        row & !(Self::WIDTH - 1)
    }

    /// The lanes of the register at `top` that are in `first..n`.
    #[inline(always)]
    fn lanes(self, top: usize, first: usize) -> <T::Vector<S> as Vector<S>>::Lanes {
        let bits = (1 << (self.n - top).min(Self::WIDTH)) - 1;
        T::Vector::<S>::lanes(self.simd, bits & (u32::MAX << first.saturating_sub(top)))
    }

    #[inline(always)]
    unsafe fn load(self, a: Grid<T>, is_triangle: bool) {
        for j in 0..self.n {
            let first = if is_triangle { j } else { 0 };
            let mut top = Self::register_of(first);
            while top < self.n {
                // SAFETY: the lanes and the rows are those of `a`, and the copy has whole registers.
                unsafe {
                    match a.down {
                        1 => T::Vector::<S>::load_lanes(
                            self.simd,
                            a.at(top, j),
                            self.lanes(top, first),
                        ),
                        _ => T::Vector::<S>::splat(self.simd, T::zero()),
                    }
                    .store(self.at(top, j));
                }
                top += Self::WIDTH;
            }
            if a.down != 1 {
                // SAFETY: as above.
                (first..self.n).for_each(|i| unsafe { *self.at(i, j) = *a.at(i, j) });
            }
        }
    }

    #[inline(always)]
    unsafe fn store(self, a: Grid<T>, is_triangle: bool) {
        for j in 0..self.n {
            let first = if is_triangle { j } else { 0 };
            if a.down != 1 {
                // SAFETY: the rows are those of `a`.
                (first..self.n).for_each(|i| unsafe { *a.at(i, j) = *self.at(i, j) });
                continue;
            }
            let mut top = Self::register_of(first);
            while top < self.n {
                // SAFETY: the lanes are those of `a`.
                unsafe {
                    let register = T::Vector::<S>::load(self.simd, self.at(top, j));
                    register.store_lanes(a.at(top, j), self.lanes(top, first));
                }
                top += Self::WIDTH;
            }
        }
    }

    #[inline(always)]
    unsafe fn cholesky(self) {
        for start in (0..self.cols).step_by(RANK) {
            let end = self.cols.min(start + RANK);
            // SAFETY: every row and column is below `n`.
            unsafe {
                for j in start..end {
                    let pivot = (*self.at(j, j)).root();
                    self.divide(j, pivot, pivot);
                    for k in j + 1..end {
                        self.subtract::<1, false>(k, k, j, [*self.at(k, j)]);
                    }
                }
                for k in end..self.cols {
                    let mut u = [T::zero(); RANK];
                    for (step, u) in u.iter_mut().enumerate() {
                        *u = *self.at(k, start + step);
                    }
                    self.subtract::<RANK, false>(k, k, start, u);
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn lu(self, pivots: *mut u32) {
        let Self { copy, n, cols, .. } = self;
        for start in (0..cols).step_by(RANK) {
            let end = cols.min(start + RANK);
            // SAFETY: every row and column is below `n`.
            unsafe {
                for j in start..end {
                    let row = self.pivot(j);
                    *pivots.add(j) = row;
                    T::swap(copy, cols, j, row, j..n);
                    let pivot = *self.at(j, j);
                    self.divide(j, pivot, pivot.or_one());
                    for k in j + 1..end {
                        self.subtract::<1, true>(j + 1, k, j, [*self.at(j, k)]);
                    }
                }
                for k in end..cols {
                    let mut u = [T::zero(); RANK];
                    for i in 0..RANK {
                        u[i] = *self.at(start + i, k);
                        for step in 0..i {
                            u[i] = u[i].less(self.simd, *self.at(start + i, start + step), u[step]);
                        }
                    }
                    self.subtract::<RANK, true>(end, k, start, u);
                    for (i, &u) in u.iter().enumerate().skip(1) {
                        *self.at(start + i, k) = u;
                    }
                }
            }
        }
    }

    /// Which lanes of the register at `top` are above `row`.
    #[inline(always)]
    fn above(self, top: usize, row: usize) -> <T::Vector<S> as SimdBase<S>>::Mask {
        SimdMask::from_bitmask(self.simd, (1 << (row - top)) - 1)
    }

    /// Sets `(j, j)` to `pivot`, and divides what is below it.
    #[inline(always)]
    unsafe fn divide(self, j: usize, pivot: T, divisor: T) {
        let mut top = Self::register_of(j);
        // SAFETY: the copy has whole registers.
        unsafe {
            let old = T::Vector::<S>::load(self.simd, self.at(top, j));
            let kept = self
                .above(top, j)
                .select(old, SimdBase::splat(self.simd, pivot));
            self.above(top, j + 1)
                .select(kept, old / divisor)
                .store(self.at(top, j));
            top += Self::WIDTH;
            while top < self.n {
                (T::Vector::<S>::load(self.simd, self.at(top, j)) / divisor).store(self.at(top, j));
                top += Self::WIDTH;
            }
        }
    }

    /// From `row` down, takes the `R` columns from `start` on, each times its `u`, from column `k`.
    /// Unless `KEEPS`, the rows just above may change too.
    #[inline(always)]
    unsafe fn subtract<const R: usize, const KEEPS: bool>(
        self,
        row: usize,
        k: usize,
        start: usize,
        u: [T; R],
    ) {
        let mut top = Self::register_of(row);
        while top < self.n {
            // SAFETY: the copy has whole registers.
            unsafe {
                let old = T::Vector::<S>::load(self.simd, self.at(top, k));
                let mut new = old;
                for (step, &u) in u.iter().enumerate() {
                    let l = T::Vector::<S>::load(self.simd, self.at(top, start + step));
                    new = (-l).fma(u, new);
                }
                if KEEPS && top < row {
                    new = self.above(top, row).select(old, new);
                }
                new.store(self.at(top, k));
            }
            top += Self::WIDTH;
        }
    }
}
