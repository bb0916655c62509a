//! The singular value decomposition, by one-sided Jacobi.

use super::elements::{Elements, select};
use super::jacobi::{
    finished, leading_signs, null_threshold, orthogonalize, sort_columns, status_and_poison,
};
use super::scaling::{Normalized, Scale};
use crate::fused::trace::{describe, mistake};
use crate::fused::{Int, IntoMat, Mask, Mat};

/// The limits of `eigh`, `svd` and `qr`: the smaller dimension, the larger, and their product.
pub const MOST_RANK: usize = 64;
const MOST_LENGTH: usize = 256;
const MOST_ELEMENTS: usize = 8192;

/// `a = u * diag(values) * v'`, from [`Mat::svd`].
#[derive(Clone, Copy, Debug)]
pub struct Svd<'k> {
    u: Mat<'k>,
    v: Mat<'k>,
    /// A row, which is to be multiplied by `scale`.
    scaled_values: Elements<'k>,
    scale: Scale<'k>,
    status: Int<'k>,
}

/// Why a matrix is too large to decompose, if it is.
pub fn beyond_limits([rows, cols]: [usize; 2]) -> Option<String> {
    let is_within = rows.min(cols) <= MOST_RANK
        && rows.max(cols) <= MOST_LENGTH
        && rows * cols <= MOST_ELEMENTS;
    (!is_within).then(|| {
        let shape = describe([rows, cols]);
        format!(
            "a {shape} matrix is too large: its smaller dimension may be up to {MOST_RANK} and its larger up \
             to {MOST_LENGTH}, with up to {MOST_ELEMENTS} elements"
        )
    })
}

impl<'k> Mat<'k> {
    /// As [`require`](Self::require), for the limits of the decompositions.
    #[track_caller]
    pub(super) fn require_decomposable(self, operation: &str) -> (usize, usize) {
        if let Some(why) = beyond_limits(self.0.shape()) {
            self.k().refuse(mistake!(Shape, "{operation}: {why}"));
        }
        self.require(operation, "a matrix", |_| true)
    }

    /// The thin singular value decomposition, within [the limits](crate::fused#limits).
    #[doc(alias("gesvd", "gesvj"))]
    #[track_caller]
    pub fn svd(self) -> Svd<'k> {
        let (m, n) = self.require_decomposable("svd");
        if m >= n {
            return tall_svd(self.block(..m, ..n));
        }
        let transposed = tall_svd(self.t());
        Svd {
            u: transposed.v,
            v: transposed.u,
            ..transposed
        }
    }

    /// The rotation that is nearest to this square matrix in the Frobenius norm: orthogonal, with
    /// determinant +1. It is NaN if the matrix is not finite.
    ///
    /// For the sum of `q * p'` over pairs of centred points, it is the rotation that best takes each `p` to
    /// its `q`, as in Kabsch's algorithm.
    #[doc(alias("kabsch", "procrustes"))]
    #[track_caller]
    pub fn nearest_rotation(self) -> Self {
        let n = self.require_square("nearest_rotation");
        let (Svd { u, v, .. }, Some(last)) = (self.svd(), n.checked_sub(1)) else {
            return self;
        };
        let orthogonal = u.product(v.t());
        // A reflection is undone along the direction that costs least.
        let twice = orthogonal.lu().det().lt(0.0).select(2.0, 0.0);
        orthogonal.minus_product(u.col(last) * twice, v.col(last).t())
    }
}

fn tall_svd(a: Mat<'_>) -> Svd<'_> {
    let (k, (m, n), normalized) = (a.k(), a.shape(), Normalized::new(a));
    if n == 0 {
        let (v, scaled_values, scale) = (k.zeros(0, 0), Elements(k.zeros(1, 0)), normalized.scale);
        return Svd {
            u: a,
            v,
            scaled_values,
            scale,
            status: k.int(0),
        };
    }
    let (both, is_done) = orthogonalize(k.vstack(&[normalized.matrix.0, k.identity(n)]), m);
    let (status, poison) = status_and_poison(normalized.is_finite, is_done);
    let (columns, v) = (Elements(both.block(..m, ..)), Elements(both.block(m.., ..)));
    let squares = columns.column_dots(columns);
    let (values, is_null) = (squares.sqrt(), squares.le(null_threshold(columns.format())));
    let u = completed(columns * select(is_null, 0.0, 1.0 / values), is_null);
    let signs = leading_signs(u) * poison;
    let (minus_values, [u, v]) = sort_columns(-values, [finished(u, signs), finished(v, signs)]);
    Svd {
        u,
        v,
        scaled_values: -minus_values * poison,
        scale: normalized.whole_scale(),
        status,
    }
}

/// Replaces the null columns, which are zeros, so that all are orthonormal. Each starts as the
/// axis that the others cover least, and is orthogonalised against them twice. A matrix of full rank takes no trips.
fn completed<'k>(u: Elements<'k>, is_null: Mask<'k>) -> Elements<'k> {
    let k = u.k();
    let nulls = select(is_null, 1.0, 0.0).0.sum().to_int();
    // A one-hot mask of the first minimum of a row.
    let at_least = |row: Elements<'k>| {
        let (row, len) = (row.0, row.0.ncols());
        let (_, position) = (1..len).fold((row.at(0, 0), k.int(0)), |best, i| {
            row.at(0, i)
                .lt(best.0)
                .select((row.at(0, i), i as u32), best)
        });
        k.from_fn(1, len, |_, j| j as f64).to_ints().eq(position)
    };
    let (u, _) = k.repeat(nulls, (u, select(is_null, 0.0, 1.0)), |_, (u, filled)| {
        let axis = select(at_least(u.t().column_dots(u.t())), 1.0, 0.0).0.t();
        let fresh = k.repeat(2, axis, |_, x| {
            x.minus_product(u.0, x.t().product(u.0).t()).normalize()
        });
        let is_next = at_least(filled);
        (
            select(is_next, Elements(fresh), u),
            select(is_next, 1.0, filled),
        )
    });
    u
}

impl<'k> Svd<'k> {
    /// The left singular vectors, as orthonormal columns: as many as the matrix's smaller dimension.
    ///
    /// In each column of `u`, or of `v` if the matrix is wide, the first element of greatest magnitude is positive.
    pub fn u(self) -> Mat<'k> {
        self.u
    }

    /// The singular values, as a column, in falling order.
    #[doc(alias = "singular_values")]
    #[track_caller]
    pub fn values(self) -> Mat<'k> {
        self.scale.apply(self.scaled_values).0.t()
    }

    /// The right singular vectors, as orthonormal columns.
    pub fn v(self) -> Mat<'k> {
        self.v
    }

    /// The `x` of least norm among those that bring `a * x` nearest to `b`. A singular value counts as zero
    /// unless it is above the greatest times the type's epsilon times the matrix's larger dimension.
    #[doc(alias = "pseudo_inverse")]
    #[track_caller]
    pub fn solve(self, b: impl IntoMat<'k>) -> Mat<'k> {
        let (k, (m, n)) = (self.u.k(), (self.u.nrows(), self.v.nrows()));
        let (b, values) = (b.into_mat(k), self.scaled_values.t());
        if !b.require_rows("solve", [m, n]) || m.min(n) == 0 {
            return k.zeros(n, b.ncols());
        }
        let cutoff = values.row(0) * (m.max(n) as f64 * values.format().epsilon());
        let (b_scale, _) = Scale::of_columns(Elements(b));
        let projected = self
            .u
            .t()
            .product((Elements(b) * b_scale.reciprocal().factor()).0);
        let weighted = select(values.le(cutoff), 0.0, Elements(projected) / values);
        b_scale
            .times(self.scale.reciprocal())
            .apply(Elements(self.v.product(weighted.0)))
            .0
    }

    /// 0; or 1 if the matrix is not finite, or 2 if it did not converge. All the results are then NaN.
    pub fn status(self) -> Int<'k> {
        self.status
    }
}
