//! A near-exact value, and how far from it rounding may carry a result.

use crate::Real;
use crate::fma::fma;

/// A near-exact answer with its error bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    value: f64,
    /// What rounding `value` to `f64` left out.
    residue: f64,
    bound: f64,
}

impl Estimate {
    /// The answer, rounded to `f64`.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The most that a result in the library's order can differ from the answer. It is infinite if
    /// a partial result could overflow.
    pub fn bound(&self) -> f64 {
        self.bound
    }

    /// Whether `result` is within the bound. Where NaN or infinite operands make the answer NaN,
    /// only NaN is; where they make it infinite, only that infinity or NaN is.
    pub fn admits<T: Real>(&self, result: T) -> bool {
        let result: f64 = result.into();
        match self.value.is_finite() {
            true => {
                self.bound.is_infinite() || (result - self.value - self.residue).abs() <= self.bound
            }
            false => result == self.value || result.is_nan(),
        }
    }
}

/// A sum of products in double-double arithmetic, and the sum of their magnitudes.
#[derive(Clone, Copy, Default)]
pub(crate) struct DoubleDoubleSum {
    high: f64,
    low: f64,
    magnitude: f64,
    /// The sum of the terms that have a NaN or infinite factor.
    special: f64,
}

impl DoubleDoubleSum {
    pub fn of(x: f64, y: f64) -> Self {
        let high = x * y;
        match x.is_finite() && y.is_finite() {
            true => Self {
                high,
                low: fma(x, y, -high),
                magnitude: high.abs(),
                special: 0.0,
            },
            false => Self {
                special: high,
                ..Self::default()
            },
        }
    }

    pub fn plus(self, other: Self) -> Self {
        let (high, lost) = two_sum(self.high, other.high);
        Self {
            high,
            low: self.low + (other.low + lost),
            magnitude: self.magnitude + other.magnitude,
            special: self.special + other.special,
        }
    }

    pub fn times(self, factor: f64) -> Self {
        let scaled = Self::of(self.high, factor).plus(Self::of(self.low, factor));
        Self {
            magnitude: self.magnitude * factor.abs(),
            // A rounded sum may be 0, or of the other sign, so an infinite factor predicts nothing.
            special: match self.special == 0.0 && !factor.is_nan() {
                true => 0.0,
                false => self.special * factor,
            },
            ..scaled
        }
    }

    /// Whether some partial sum in `T` could overflow.
    pub fn may_overflow<T: Real>(&self) -> bool {
        self.magnitude.is_nan() || self.magnitude > T::max_value().into() / 2.0
    }

    /// The square root of a finite sum of squares, times `scale`.
    pub fn root(self, scale: f64) -> Self {
        let high = (self.high + self.low).sqrt();
        let left = self.plus(Self::of(high, -high));
        let low = if high > 0.0 {
            (left.high + left.low) / (2.0 * high)
        } else {
            0.0
        };
        Self {
            high: high * scale,
            low: low * scale,
            magnitude: high * scale,
            special: self.special,
        }
    }

    /// Each term passes through at most `roundings` roundings in `T`, and underflow may lose up to
    /// `underflows` of the smallest subnormal.
    pub fn estimate<T: Real>(self, roundings: usize, underflows: f64) -> Estimate {
        let epsilon: f64 = T::epsilon().into();
        let growth = (roundings as f64 * (epsilon / 2.0).ln_1p()).exp_m1();
        let smallest = T::min_positive_value().into() * epsilon;
        let (value, residue) = two_sum(self.high, self.low);
        let (value, residue, bound) = match self {
            Self { special, .. } if special != 0.0 => (special, 0.0, 0.0),
            _ if self.may_overflow::<T>() => (finite(value), 0.0, f64::INFINITY),
            _ => (
                value,
                residue,
                growth * self.magnitude + underflows * smallest,
            ),
        };
        Estimate {
            value,
            residue,
            bound,
        }
    }

    pub fn unbounded(self) -> Self {
        Self {
            magnitude: f64::INFINITY,
            ..self
        }
    }
}

fn finite(value: f64) -> f64 {
    if value.is_finite() {
        value
    } else {
        f64::MAX.copysign(value)
    }
}

/// Knuth's TwoSum: the rounded sum, and its exact error.
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}
