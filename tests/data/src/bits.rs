//! Comparing results with the oracle's.

use std::fmt::Display;

use glass_core::Scalar;
use glass_cpu_ref::{Estimate, Real, same_bits};

/// A type that both the library and the oracle compute in.
pub trait TestScalar: Scalar + Real {
    /// The nearest value.
    fn of(value: f64) -> Self;
}

impl TestScalar for f32 {
    fn of(value: f64) -> Self {
        value as f32
    }
}

impl TestScalar for f64 {
    fn of(value: f64) -> Self {
        value
    }
}

/// Fails at the first element whose bits differ. Any NaN equals any NaN.
#[track_caller]
pub fn assert_same_bits<T: Real>(got: &[T], expected: &[T], what: impl Display) {
    assert_eq!(got.len(), expected.len(), "{what}: lengths");
    for (i, (&got, &expected)) in got.iter().zip(expected).enumerate() {
        assert!(
            same_bits(got, expected),
            "{what}: element {i} is {got:?}, not {expected:?}"
        );
    }
}

/// Fails at the first element that is outside its error bound.
#[track_caller]
pub fn assert_admitted<T: Real>(got: &[T], expected: &[Estimate], what: impl Display) {
    assert_eq!(got.len(), expected.len(), "{what}: lengths");
    for (i, (&got, expected)) in got.iter().zip(expected).enumerate() {
        assert!(
            expected.admits(got),
            "{what}: element {i} is {got:?}, outside {expected:?}"
        );
    }
}
