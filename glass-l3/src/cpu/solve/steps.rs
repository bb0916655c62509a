//! The factorisations and substitutions, for any [`Number`].
//!
//! # Safety
//! For every function here: `a` is `n` by `n`, `b` is `n` by `columns`, and there are `n` pivots.

use glass_core::backend::simd::Isa;

use super::grid::Grid;
use super::number::{Number, keep_loop_plain};
use crate::solve::system::{Kind, Triangle};

/// An element of a triangle, as a factor for the lanes of `N`.
pub trait Factor<N>: Copy {
    fn beside(self, lanes: N) -> N;
}

impl<N: Number> Factor<N> for N {
    #[inline(always)]
    fn beside(self, _: N) -> N {
        self
    }
}

/// The first `R` rows of `b`'s first column, less their rows of `a` times the first `terms` of `x`.
#[inline(always)]
unsafe fn remainders<N: Number, F: Factor<N>, const R: usize>(
    simd: impl Isa,
    b: Grid<N>,
    a: Grid<F>,
    x: Grid<N>,
    terms: usize,
) -> [N; R] {
    // SAFETY: the caller's promise.
    unsafe {
        let mut rests = [*b.first; R];
        for (i, rest) in rests.iter_mut().enumerate().skip(1) {
            *rest = *b.at(i, 0);
        }
        for k in 0..terms {
            let known = *x.at(k, 0);
            for (i, rest) in rests.iter_mut().enumerate() {
                *rest = rest.less(simd, (*a.at(i, k)).beside(known), known);
            }
        }
        rests
    }
}

/// A pivot that fails leaves zero or NaN on the diagonal.
#[inline(always)]
pub unsafe fn cholesky<N: Number>(simd: impl Isa, a: Grid<N>, n: usize) {
    for j in 0..n {
        let (row, mut i) = (a.from(j, 0).t(), j + 1);
        // SAFETY: the caller's promise, and every element is in the lower triangle.
        unsafe {
            let [rest] = remainders(simd, a.from(j, j), a.from(j, 0), row, j);
            let pivot = rest.root();
            *a.at(j, j) = pivot;
            while i < n && (N::ROWS == 1 || !(n - i).is_multiple_of(4)) {
                let [rest] = remainders(simd, a.from(i, j), a.from(i, 0), row, j);
                *a.at(i, j) = rest.over(pivot);
                i += 1;
            }
            while N::ROWS == 4 && i < n {
                let rests = remainders::<N, N, 4>(simd, a.from(i, j), a.from(i, 0), row, j);
                for (step, rest) in rests.into_iter().enumerate() {
                    *a.at(i + step, j) = rest.over(pivot);
                }
                i += 4;
            }
        }
    }
}

#[inline(always)]
pub unsafe fn lu<N: Number>(simd: impl Isa, a: Grid<N>, n: usize, pivots: *mut N::Row) {
    for j in 0..n {
        // SAFETY: the caller's promise.
        unsafe {
            let row = N::pivot(a.from(0, j), j..n);
            *pivots.add(j) = row;
            N::swap(a, n, j, row, j + 1..n);
            let (divisor, mut i) = ((*a.at(j, j)).or_one(), j + 1);
            while i < n && (N::ROWS == 1 || !(n - i).is_multiple_of(4)) {
                eliminate::<N, 1>(simd, a.from(i, j), a.from(j, j), n - j, divisor);
                i += 1;
            }
            while N::ROWS == 4 && i < n {
                eliminate::<N, 4>(simd, a.from(i, j), a.from(j, j), n - j, divisor);
                i += 4;
            }
        }
    }
}

/// Replaces the first column of `R` rows by multipliers, and takes `pivot_row` from the others.
#[inline(always)]
unsafe fn eliminate<N: Number, const R: usize>(
    simd: impl Isa,
    rows: Grid<N>,
    pivot_row: Grid<N>,
    columns: usize,
    divisor: N,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let mut multipliers = [divisor; R];
        for (i, multiplier) in multipliers.iter_mut().enumerate() {
            *multiplier = (*rows.at(i, 0)).over(divisor);
            *rows.at(i, 0) = *multiplier;
        }
        for k in 1..columns {
            keep_loop_plain();
            let u = *pivot_row.at(0, k);
            for (i, &l) in multipliers.iter().enumerate() {
                *rows.at(i, k) = (*rows.at(i, k)).less(simd, l, u);
            }
        }
    }
}

/// How many row swaps `b` takes before the substitutions, in rising order, and after them, in falling order.
#[inline(always)]
pub fn swaps(kind: Kind, n: usize) -> [usize; 2] {
    match kind {
        Kind::Getrs | Kind::Gesv | Kind::Inv => [n, 0],
        Kind::GetrsTransposed => [0, n],
        Kind::Potrf | Kind::Potrs | Kind::Posv | Kind::Trsm(_) | Kind::Getrf => [0, 0],
    }
}

/// The substitutions that a call of this kind ends with, between its [`swaps`].
#[inline(always)]
pub unsafe fn substitute<N: Number, F: Factor<N>>(
    simd: impl Isa,
    kind: Kind,
    a: Grid<F>,
    b: Grid<N>,
    n: usize,
    columns: usize,
) {
    let [mut next, mut last] = passes(kind, a);
    while let Some((triangle, a)) = next {
        // SAFETY: the caller's promise.
        unsafe { pass(simd, triangle, a, b, n, columns) };
        next = last.take();
    }
}

/// The one or two triangles that a call solves with.
#[inline(always)]
pub fn passes<F: Copy>(kind: Kind, a: Grid<F>) -> [Option<(Triangle, Grid<F>)>; 2] {
    match kind {
        Kind::Trsm(triangle) => [Some((triangle, a)), None],
        Kind::GetrsTransposed => [
            Some((Triangle::Lower, a.t())),
            Some((Triangle::UnitUpper, a.t())),
        ],
        _ if kind.is_cholesky() => [Some((Triangle::Lower, a)), Some((Triangle::Upper, a.t()))],
        _ => [Some((Triangle::UnitLower, a)), Some((Triangle::Upper, a))],
    }
}

#[inline(always)]
pub unsafe fn pass<N: Number, F: Factor<N>>(
    simd: impl Isa,
    triangle: Triangle,
    a: Grid<F>,
    b: Grid<N>,
    n: usize,
    columns: usize,
) {
    // An upper triangle is a lower one, read from its other end.
    let (a, b) = match triangle.is_lower() {
        true => (a, b),
        false => (a.upside_down(n).t().upside_down(n).t(), b.upside_down(n)),
    };
    let (singles, is_unit) = (if N::ROWS == 1 { n } else { n % 4 }, triangle.is_unit());
    // SAFETY: the caller's promise.
    unsafe {
        for i in 0..singles {
            forward_rows::<N, F, 1>(simd, a, b, i, columns, is_unit);
        }
        if N::ROWS == 4 {
            for block in 0..n / 4 {
                forward_rows::<N, F, 4>(simd, a, b, singles + 4 * block, columns, is_unit);
            }
        }
    }
}

/// Finds the `R` unknowns from `first` on, in each column.
#[inline(always)]
unsafe fn forward_rows<N: Number, F: Factor<N>, const R: usize>(
    simd: impl Isa,
    a: Grid<F>,
    b: Grid<N>,
    first: usize,
    columns: usize,
    is_unit: bool,
) {
    let corner = a.from(first, first);
    for column in 0..columns {
        keep_loop_plain();
        let unknowns = b.from(first, column);
        // SAFETY: the caller's promise, and every element of `a` is in the triangle.
        unsafe {
            let mut x =
                remainders::<N, F, R>(simd, unknowns, a.from(first, 0), b.from(0, column), first);
            for k in 0..R {
                if !is_unit {
                    x[k] = x[k].over((*corner.at(k, k)).beside(x[k]));
                }
                *unknowns.at(k, 0) = x[k];
                for i in k + 1..R {
                    x[i] = x[i].less(simd, (*corner.at(i, k)).beside(x[k]), x[k]);
                }
            }
        }
    }
}
