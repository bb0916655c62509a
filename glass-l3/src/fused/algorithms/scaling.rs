//! Exact scaling by powers of two, which keeps intermediate results in range.

use super::elements::{Elements, Format};
use crate::fused::{Int, Mask, Mat};

/// A power of two for each element, as a wrapping exponent. It may be far outside the type's range.
#[derive(Clone, Copy, Debug)]
pub struct Scale<'k>(Int<'k>);

impl<'k> Scale<'k> {
    /// The greatest that is not above `|x|`, or as near as keeps it and its reciprocal normal.
    pub fn of(x: Elements<'k>) -> Self {
        let Format { bias, shift, .. } = x.format();
        let biased = (x.high_word() >> shift) & (2 * bias + 1);
        Self(biased.max(1).min(2 * bias - 1) - bias)
    }

    /// The scale of each column's greatest magnitude, and whether the whole matrix is finite.
    pub fn of_columns(a: Elements<'k>) -> (Self, Mask<'k>) {
        let greatest = a.abs().fold_rows(Elements::max);
        (Self::of(greatest), greatest.0.is_finite().all())
    }

    pub fn times(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    pub fn reciprocal(self) -> Self {
        Self(0 - self.0)
    }

    pub fn t(self) -> Self {
        Self(Int(self.0.0.t()))
    }

    /// About the square root.
    pub fn halved(self) -> Self {
        let bias = Format::of(self.0.0.tracer()).bias;
        Self(((self.0 + 2 * bias) >> 1) - bias)
    }

    /// As a number. The scale is one that [`of`](Self::of) gave, or its reciprocal.
    pub fn factor(self) -> Elements<'k> {
        Elements::from_exponent(self.0 + Format::of(self.0.0.tracer()).bias)
    }

    /// `x` times the scale, which may be anything. Only the result can overflow or underflow, if `x` is of
    /// moderate size.
    pub fn apply(self, x: Elements<'k>) -> Elements<'k> {
        /// Makes signed exponents compare as unsigned.
        const MIDDLE: u32 = 1 << 31;
        let most = 2 * (x.format().bias - 1);
        let exponent = (self.0 + MIDDLE).max(MIDDLE - most).min(MIDDLE + most) - MIDDLE;
        let half = Self(exponent).halved();
        x * half.factor() * Self(exponent - half.0).factor()
    }
}

/// A matrix divided by a power of two, so that its greatest magnitude is about 2^20. Squares and fourth
/// powers of its elements then have room on both sides, even in `f32`.
#[derive(Clone, Copy, Debug)]
pub struct Normalized<'k> {
    pub matrix: Elements<'k>,
    /// What the original was divided by, before the multiplication by [`SIZE`](Self::SIZE).
    pub scale: Scale<'k>,
    /// The second factor, which brings the matrix to about `SIZE`. It is above `SIZE` if the matrix
    /// was subnormal.
    pub boost: Scale<'k>,
    pub is_finite: Mask<'k>,
}

impl<'k> Normalized<'k> {
    pub const SIZE: f64 = 1_048_576.0;

    pub fn new(a: Mat<'k>) -> Self {
        let greatest = Elements(a.abs())
            .fold_rows(Elements::max)
            .t()
            .fold_rows(Elements::max);
        let scale = Scale::of(greatest);
        let reciprocal = scale.reciprocal().factor();
        // The floor only matters for a matrix of zeros.
        let size = (greatest * reciprocal).max(greatest.format().epsilon());
        let boost = Scale::of(size * (1.0 / Self::SIZE)).reciprocal();
        Self {
            matrix: Elements(a) * reciprocal * boost.factor(),
            scale,
            boost,
            is_finite: greatest.0.is_finite(),
        }
    }

    /// What the original is, relative to [`matrix`](Self::matrix).
    pub fn whole_scale(self) -> Scale<'k> {
        self.scale.times(self.boost.reciprocal())
    }
}

/// A number as a significand and a [`Scale`], so that a long product cannot overflow on the way.
#[derive(Clone, Copy)]
pub struct Scaled<'k>(Elements<'k>, Scale<'k>);

impl<'k> Scaled<'k> {
    pub fn of(x: Mat<'k>) -> Self {
        let scale = Scale::of(Elements(x));
        Self(Elements(x) * scale.reciprocal().factor(), scale)
    }

    pub fn times(self, other: Self) -> Self {
        let Self(significand, scale) = Self::of((self.0 * other.0).0);
        Self(significand, scale.times(self.1).times(other.1))
    }

    pub fn value(self) -> Mat<'k> {
        self.1.apply(self.0).0
    }
}
