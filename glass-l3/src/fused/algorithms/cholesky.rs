//! Left-looking Cholesky factorisation, with the same order of operations as `potrf_batched`.

use crate::Triangle;
use crate::fused::{Int, IntoMat, Mat};

/// The factorisation `a = l * l'` of a symmetric positive definite matrix, from [`Mat::cholesky`].
#[derive(Clone, Copy, Debug)]
pub struct Cholesky<'k> {
    /// Only its lower triangle means anything. A failed pivot's column and all later ones are NaN, which
    /// reaches every element of a solution, as substitution skips no term.
    factor: Mat<'k>,
    status: Int<'k>,
}

impl<'k> Mat<'k> {
    /// Factors the symmetric matrix that has this lower triangle. The factor is bit-identical to that of
    /// [`potrf_batched`](crate::potrf_batched).
    #[track_caller]
    pub fn cholesky(self) -> Cholesky<'k> {
        let (k, n) = (self.k(), self.require_square("cholesky"));
        // Column `j` holds its rows from `j` on.
        let (mut columns, mut are_positive) = (Vec::new(), Vec::new());
        for j in 0..n {
            // This is `L[j.., ..j]`. The closure gives each element's source, row and column.
            let left = Mat(k.rearrange([n - j, j], &columns, |i, col| (col, i + j - col, 0)));
            let rest = self.block(j.., j..=j).minus_product(left, left.row(0).t());
            let is_positive = rest.at(0, 0).gt(0.0);
            let pivot = is_positive.select(rest.at(0, 0), f64::NAN).sqrt();
            columns.push(k.vstack(&[pivot, rest.block(1.., ..) / pivot]).0);
            are_positive.push(is_positive);
        }
        let mut status = k.int(0);
        for (j, is_positive) in (0..n as u32).zip(are_positive).rev() {
            status = is_positive.select(status, j + 1);
        }
        let factor = k.rearrange([n, n], &columns, |i, j| (j, i.saturating_sub(j), 0));
        Cholesky {
            factor: Mat(factor),
            status,
        }
    }
}

impl<'k> Cholesky<'k> {
    /// The lower factor, with structural zeros above its diagonal. If the status is not 0, the lower
    /// triangle is NaN.
    #[track_caller]
    pub fn l(self) -> Mat<'k> {
        let has_passed = self.status.eq(0);
        has_passed.select(self.factor, f64::NAN).lower_triangle()
    }

    /// The `x` for which `a * x = b`, with the bits of [`posv_batched`](crate::posv_batched). It is NaN if
    /// the status is not 0.
    #[track_caller]
    pub fn solve(self, b: impl IntoMat<'k>) -> Mat<'k> {
        let b = b.into_mat(self.factor.k());
        b.require_rows("solve", self.factor.0.shape());
        let y = self.factor.solve_triangle(Triangle::Lower, b);
        self.factor.t().solve_triangle(Triangle::Upper, y)
    }

    /// The solution for the identity.
    #[track_caller]
    pub fn inverse(self) -> Mat<'k> {
        self.solve(self.factor.k().identity(self.factor.nrows()))
    }

    /// 0, or the position, from 1, of the first pivot that is not above zero.
    pub fn status(self) -> Int<'k> {
        self.status
    }
}
