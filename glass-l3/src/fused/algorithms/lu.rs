//! LU with partial pivoting, with the same order of operations as `getrf_batched`.
//!
//! A swap is a select for each element, so only the rows that are still being eliminated are swapped.
//! A solve then alternates swaps with elimination, which gives each element the same terms in the same
//! order as swapping first.

use super::scaling::Scaled;
use crate::Triangle;
use crate::fused::{Int, IntoMat, Mat};

/// The LU factorisation of a square matrix with row swaps, from [`Mat::lu`].
#[derive(Clone, Copy, Debug)]
pub struct Lu<'k> {
    /// U, and below the diagonal each step's multipliers, which no later step has swapped.
    factors: Mat<'k>,
    /// A column: how far below its own row each step found its pivot.
    pivots: Int<'k>,
    status: Int<'k>,
}

impl<'k> Mat<'k> {
    /// Factors a square matrix, with the bits of [`getrf_batched`](crate::getrf_batched).
    #[track_caller]
    pub fn lu(self) -> Lu<'k> {
        let (k, n) = (self.k(), self.require_square("lu"));
        // Step `j` leaves a row of U from column `j` on, and a column of multipliers from row `j + 1` on.
        let (mut rest, mut parts, mut pivots, mut status) =
            (self, Vec::new(), Vec::new(), k.int(0));
        for j in 0..n {
            let distance = rest.col(0).first_greatest();
            let (top, below) = rest.with_row_on_top(distance);
            let pivot = top.at(0, 0);
            let multipliers = below.col(0) / pivot.eq(0.0).select(1.0, pivot);
            rest = below
                .block(.., 1..)
                .minus_product(multipliers, top.block(.., 1..));
            let is_first_failure = status.eq(0) & !pivot.abs().gt(0.0);
            status = is_first_failure.select(j as u32 + 1, status);
            parts.extend([top.0, multipliers.0]);
            pivots.push(distance.0);
        }
        let factors = k.rearrange([n, n], &parts, |i, j| match i <= j {
            true => (2 * i, 0, j - i),
            false => (2 * j + 1, i - j - 1, 0),
        });
        Lu {
            factors: Mat(factors),
            pivots: Int(k.stack(0, &pivots)),
            status,
        }
    }

    /// The position in a column of its first NaN, or else of its first element of greatest magnitude.
    fn first_greatest(self) -> Int<'k> {
        let first = (self.at(0, 0).abs(), self.k().int(0));
        let (_, position) = (1..self.nrows()).fold(first, |best, i| {
            let magnitude = self.at(i, 0).abs();
            let stays = best.0.is_nan() | magnitude.le(best.0);
            stays.select(best, (magnitude, i as u32))
        });
        position
    }

    /// Swaps row 0 with row `chosen`, and returns the first row and the others.
    fn with_row_on_top(self, chosen: Int<'k>) -> (Self, Self) {
        let (k, (rows, cols), first) = (self.k(), self.shape(), self.row(0));
        let (mut top, mut others) = (first, Vec::new());
        for i in 1..rows {
            let (is_chosen, row) = (chosen.eq(i as u32), self.row(i));
            top = is_chosen.select(row, top);
            others.push(is_chosen.select(first, row).0);
        }
        (
            top,
            Self(k.rearrange([rows - 1, cols], &others, |i, j| (i, 0, j))),
        )
    }
}

impl<'k> Lu<'k> {
    /// The `x` for which `a * x = b`, with the bits of [`gesv_batched`](crate::gesv_batched). It is NaN if
    /// the status is not 0.
    #[track_caller]
    pub fn solve(self, b: impl IntoMat<'k>) -> Mat<'k> {
        let (k, n) = (self.factors.k(), self.factors.nrows());
        let b = b.into_mat(k);
        self.factors.require_square("solve");
        if !b.require_rows("solve", [n, n]) || n == 0 {
            return b;
        }
        let (mut rest, mut found) = (b, Vec::new());
        for j in 0..n {
            let (top, below) = rest.with_row_on_top(self.pivot(j));
            rest = below.minus_product(self.factors.block(j + 1.., j..=j), top);
            found.push(top);
        }
        // Every unknown has a term for the last one, so one NaN spreads to them all.
        let has_passed = self.status.eq(0);
        let last = has_passed.select(self.factors.at(n - 1, n - 1), f64::NAN);
        let u = k.rearrange([n, n], &[self.factors.0, last.0], |i, j| {
            (usize::from(i.min(j) == n - 1), i, j)
        });
        Mat(u).solve_triangle(Triangle::Upper, k.vstack(&found))
    }

    /// The solution for the identity, with the bits of [`inv_batched`](crate::inv_batched).
    #[track_caller]
    pub fn inverse(self) -> Mat<'k> {
        self.solve(self.factors.k().identity(self.factors.nrows()))
    }

    /// The determinant: the product of the pivots in order, negated for each swap. The exponents are added
    /// apart, so only the result can overflow or underflow.
    #[doc(alias = "determinant")]
    #[track_caller]
    pub fn det(self) -> Mat<'k> {
        let mut product = Scaled::of(self.factors.k().constant(1.0));
        for j in 0..self.factors.require_square("det") {
            let pivot = self.factors.at(j, j);
            product = product.times(Scaled::of(self.pivot(j).eq(0).select(pivot, -pivot)));
        }
        product.value()
    }

    /// The upper factor, with structural zeros below its diagonal.
    #[track_caller]
    pub fn u(self) -> Mat<'k> {
        self.factors.upper_triangle()
    }

    /// 0, or the position, from 1, of the first pivot that is zero or NaN.
    pub fn status(self) -> Int<'k> {
        self.status
    }

    fn pivot(self, step: usize) -> Int<'k> {
        Int(self.pivots.0.block(step..step + 1, 0..1))
    }
}
