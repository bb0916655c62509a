//! Triangular solves, with the same order of operations as `trsm_batched`.

use crate::Triangle;
use crate::fused::ir::Op;
use crate::fused::trace::{Zeros, describe, mistake};
use crate::fused::{IntoMat, Mat};

impl<'k> Mat<'k> {
    /// The `x` for which `t * x = b`, where `t` is a triangle of this square matrix. It has the bits of
    /// [`trsm_batched`](crate::trsm_batched), so a zero on the diagonal divides.
    #[track_caller]
    pub fn solve_triangle(self, triangle: Triangle, b: impl IntoMat<'k>) -> Self {
        let (k, b) = (self.k(), b.into_mat(self.k()));
        let n = self.require_square("solve_triangle");
        if !b.require_rows("solve_triangle", self.0.shape()) {
            return b;
        }
        let is_lower = matches!(triangle, Triangle::Lower | Triangle::UnitLower);
        let is_unit = matches!(triangle, Triangle::UnitLower | Triangle::UnitUpper);
        // The row that is found at each step, and also the step at which each row is found.
        let row_at = |step: usize| if is_lower { step } else { n - 1 - step };
        let (mut found, cols) = (Vec::new(), b.ncols());
        for step in 0..n {
            let i = row_at(step);
            let factors = k.rearrange([1, step], &[self.0], |_, term| (0, i, row_at(term)));
            let known = k.rearrange([step, cols], &found, |term, col| (term, 0, col));
            let rest = b.row(i).minus_product(Self(factors), Self(known));
            found.push(if is_unit { rest } else { rest / self.at(i, i) }.0);
        }
        Self(k.rearrange([n, cols], &found, |i, col| (row_at(i), 0, col)))
    }

    /// `self - a * b`, with one rounding for each term in order, and no term skipped.
    pub(super) fn minus_product(self, a: Self, b: Self) -> Self {
        Self(self.0.accumulate(Op::Fnma, Zeros::Ordinary, a.0, b.0))
    }

    /// Refuses right-hand sides that do not have as many rows as a matrix of this shape. Returns whether
    /// the kernel is still valid.
    #[track_caller]
    pub(super) fn require_rows(self, operation: &str, shape: [usize; 2]) -> bool {
        self.require(operation, "right-hand sides", |_| true);
        if self.nrows() != shape[0] {
            let (a, b) = (describe(shape), describe(self.0.shape()));
            let mistake = mistake!(Shape, "{operation}: the matrix is {a} but b is {b}");
            self.k().refuse(mistake);
        }
        !self.k().has_failed()
    }
}
