//! What the steps compute with: one element, or the same element of many systems, a lane for each.

use std::ops::Range;

use fearless_simd::prelude::*;
use glass_core::backend::fma;
use glass_core::backend::simd::{Element, Isa, Kind, Vector};

use super::grid::Grid;

pub trait Number: Copy {
    /// The position of a row.
    type Row: Copy;
    /// How many rows to work on together, 1 or 4, so that the multipliers have independent work.
    const ROWS: usize;

    /// `self - l * u`, rounded once.
    fn less(self, simd: impl Isa, l: Self, u: Self) -> Self;
    fn over(self, pivot: Self) -> Self;
    fn root(self) -> Self;
    /// Dividing by this divides by `self`, unless that is zero.
    fn or_one(self) -> Self;

    /// The first of `rows` with a NaN, or else the first with the greatest magnitude.
    ///
    /// # Safety
    /// `rows` is not empty, and the grid's first column has them.
    unsafe fn pivot(column: Grid<Self>, rows: Range<usize>) -> Self::Row;

    /// Swaps rows `j` and `other`, which is `j` or one of `candidates`.
    ///
    /// # Safety
    /// The grid has these rows and columns.
    unsafe fn swap(
        grid: Grid<Self>,
        columns: usize,
        j: usize,
        other: Self::Row,
        candidates: Range<usize>,
    );
}

impl<T: Element> Number for T {
    type Row = u32;
    const ROWS: usize = 4;

    #[inline(always)]
    fn less(self, simd: impl Isa, l: T, u: T) -> T {
        fma(simd, -l, u, self)
    }

    #[inline(always)]
    fn over(self, pivot: T) -> T {
        self / pivot
    }

    #[inline(always)]
    fn root(self) -> T {
        self.sqrt()
    }

    #[inline(always)]
    fn or_one(self) -> T {
        if self.is_zero() { T::one() } else { self }
    }

    #[inline(always)]
    unsafe fn pivot(column: Grid<T>, rows: Range<usize>) -> u32 {
        let (mut chosen, mut best) = (rows.start, 0);
        for i in rows {
            keep_loop_plain();
            // SAFETY: the caller's promise.
            let magnitude = to_bits(unsafe { *column.at(i, 0) }) & (to_bits(T::neg_zero()) - 1);
            let rank = magnitude.min(nan_rank::<T>());
            (chosen, best) = (if rank > best { i } else { chosen }, best.max(rank));
        }
        chosen as u32
    }

    #[inline(always)]
    unsafe fn swap(grid: Grid<T>, columns: usize, j: usize, other: u32, _: Range<usize>) {
        for k in 0..if other as usize == j { 0 } else { columns } {
            keep_loop_plain();
            let (one, other) = (grid.at(j, k), grid.at(other as usize, k));
            // SAFETY: the caller's promise.
            unsafe { (*one, *other) = (*other, *one) };
        }
    }
}

/// `G` registers of lanes. A row's position is held in the bits of a lane.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Wide<S: Isa, T: Element, const G: usize>(pub [T::Vector<S>; G]);

/// The `Wide` whose register `g` is the expression. A closure might not be inlined, and would then
/// be compiled without the instructions.
macro_rules! each {
    ($like:expr, $g:ident => $register:expr) => {{
        let mut wide = $like;
        for $g in 0..G {
            wide.0[$g] = $register;
        }
        wide
    }};
}

impl<S: Isa, T: Element, const G: usize> Wide<S, T, G> {
    pub const WIDTH: usize = <T::Vector<S> as SimdBase<S>>::LEN;
    pub const LANES: usize = G * Self::WIDTH;
    /// The portable code's multiply-add is so long that unrolling it only makes work for the compiler.
    pub const IS_NATIVE: bool = !matches!(S::KIND, Kind::Scalar);

    #[inline(always)]
    pub fn splat(simd: S, value: T) -> Self {
        Self([T::Vector::<S>::splat(simd, value); G])
    }

    /// Whether no lane is zero or NaN.
    #[inline(always)]
    pub fn are_all_pivots(self) -> bool {
        let mut all = self.0[0].abs().simd_gt(T::zero());
        for register in &self.0[1..] {
            all &= register.abs().simd_gt(T::zero());
        }
        all.all_true()
    }

    /// Swaps row `j` with row `self`, in the lanes where that is one of the `R` from `first` on.
    #[inline(always)]
    unsafe fn swap_among<const R: usize>(
        self,
        grid: Grid<Self>,
        columns: usize,
        j: usize,
        first: usize,
    ) {
        let mut any = SimdMask::splat(self.0[0].token(), false);
        let mut swaps = [[any; G]; R];
        for (i, swaps) in swaps.iter_mut().enumerate() {
            let row = self.filled((first + i) as u64).to_bits();
            for (swaps, other) in swaps.iter_mut().zip(&self.0) {
                *swaps = other.to_bits().simd_eq(row);
                any |= *swaps;
            }
        }
        for k in 0..if any.any_true() { columns } else { 0 } {
            // SAFETY: the grid has these rows and columns.
            unsafe {
                let old = *grid.at(j, k);
                let mut new = old;
                for (i, swaps) in swaps.iter().enumerate() {
                    let candidate = *grid.at(first + i, k);
                    new = each!(new, g => swaps[g].select(candidate.0[g], new.0[g]));
                    *grid.at(first + i, k) =
                        each!(old, g => swaps[g].select(old.0[g], candidate.0[g]));
                }
                *grid.at(j, k) = new;
            }
        }
    }

    #[inline(always)]
    fn filled(self, bits: u64) -> T::Vector<S> {
        T::Vector::<S>::splat(self.0[0].token(), from_bits(bits))
    }
}

impl<S: Isa, T: Element, const G: usize> Number for Wide<S, T, G> {
    type Row = Self;
    const ROWS: usize = if G == 1 && Self::IS_NATIVE { 4 } else { 1 };

    #[inline(always)]
    fn less(self, _: impl Isa, l: Self, u: Self) -> Self {
        each!(self, g => (-l.0[g]).fma(u.0[g], self.0[g]))
    }

    #[inline(always)]
    fn over(self, pivot: Self) -> Self {
        each!(self, g => self.0[g] / pivot.0[g])
    }

    #[inline(always)]
    fn root(self) -> Self {
        each!(self, g => self.0[g].sqrt())
    }

    #[inline(always)]
    fn or_one(self) -> Self {
        let one = self.filled(to_bits(T::one()));
        each!(self, g => self.0[g].simd_eq(T::zero()).select(one, self.0[g]))
    }

    #[inline(always)]
    unsafe fn pivot(column: Grid<Self>, rows: Range<usize>) -> Self {
        // SAFETY: the caller's promise.
        let first = unsafe { *column.at(rows.start, 0) };
        let nan = first.filled(nan_rank::<T>()).to_bits().cast_signed();
        let (mut chosen, mut best) = (Self([first.filled(rows.start as u64); G]), [nan; G]);
        for (best, first) in best.iter_mut().zip(&first.0) {
            *best = first.abs().to_bits().cast_signed().min(nan);
        }
        for i in rows.start + 1..rows.end {
            // SAFETY: the caller's promise.
            let (next, row) = (unsafe { *column.at(i, 0) }, first.filled(i as u64));
            for (g, best) in best.iter_mut().enumerate() {
                let rank = next.0[g].abs().to_bits().cast_signed().min(nan);
                chosen.0[g] = rank.simd_gt(*best).select(row, chosen.0[g]);
                *best = best.max(rank);
            }
        }
        chosen
    }

    #[inline(always)]
    unsafe fn swap(
        grid: Grid<Self>,
        columns: usize,
        j: usize,
        other: Self,
        candidates: Range<usize>,
    ) {
        let Range { start: mut i, end } = candidates;
        // SAFETY: the caller's promise.
        unsafe {
            while i < end && (Self::ROWS == 1 || !(end - i).is_multiple_of(4)) {
                other.swap_among::<1>(grid, columns, j, i);
                i += 1;
            }
            while Self::ROWS == 4 && i < end {
                other.swap_among::<4>(grid, columns, j, i);
                i += 4;
            }
        }
    }
}

/// Stops the compiler from vectorising the loop that this is in. The loops here are so short that the
/// tests of strides and overlaps in front of a vectorised one cost more than it saves.
#[inline(always)]
pub fn keep_loop_plain() {
    std::hint::black_box(());
}

/// Magnitudes are in the order of their bits. Every NaN's are at least these, and no number's are.
#[inline(always)]
pub fn nan_rank<T: Element>() -> u64 {
    to_bits(T::infinity()) + 1
}

#[inline(always)]
pub fn to_bits<T: Element>(value: T) -> u64 {
    match T::IS_F64 {
        true => bytemuck::cast(value),
        false => bytemuck::cast::<T, u32>(value).into(),
    }
}

#[inline(always)]
pub fn from_bits<T: Element>(bits: u64) -> T {
    match T::IS_F64 {
        true => bytemuck::cast(bits),
        false => bytemuck::cast(bits as u32),
    }
}
