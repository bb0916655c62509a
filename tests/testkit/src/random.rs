//! Seeded properties, and the sizes and values that they draw.

use std::env;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::TestScalar;

/// Runs `property`, which fails by panicking, on `cases` draws, and shrinks a failure.
/// `GLASS_TEST_SEED` changes the draws.
#[track_caller]
pub fn check<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value)) {
    let seed = env::var("GLASS_TEST_SEED").map_or(1, |seed| seed.parse().expect("a whole seed"));
    let mut runner = TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        max_shrink_iters: 100,
        failure_persistence: None,
        ..Config::default()
    });
    let outcome = runner.run(&strategy, |case| {
        property(case);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Sizes up to `most`: 0, 1, primes, each of `edges` and its neighbours, and any other.
pub fn sizes(edges: &[usize], most: usize) -> impl Strategy<Value = usize> + Clone + use<> {
    const SMALL_AND_PRIME: [usize; 14] = [0, 1, 2, 3, 5, 7, 11, 13, 31, 61, 127, 257, 1031, 4099];
    let around = edges
        .iter()
        .flat_map(|&edge| [edge.saturating_sub(1), edge, edge + 1]);
    let notable: Vec<_> = around
        .chain(SMALL_AND_PRIME)
        .filter(|&size| size <= most)
        .collect();
    prop_oneof![2 => proptest::sample::select(notable), 1 => 0..=most]
}

/// Values of alpha and beta: those that code treats specially, and some that round.
pub fn factors() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![2 => Just(0.0), 1 => Just(-0.0), 4 => Just(1.0), 1 => Just(-1.0), 6 => -3.0..3.0]
}

/// What a vector or a matrix is filled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    /// Uniform in (-1, 1), with full mantissas, so that any change of order changes bits.
    Uniform,
    /// Magnitudes from 2^-20 to 2^20.
    Wide,
    /// Zeros of both signs, ones, and numbers whose products are subnormal or round to -0.
    Tiny,
    /// Uniform, with now and then a NaN, an infinity, a huge value or a zero.
    Special,
}

/// Mostly uniform values, and a seed to draw them from.
pub fn values() -> impl Strategy<Value = (Values, u64)> + Clone {
    use Values::*;
    let kinds = proptest::sample::select(vec![Uniform, Uniform, Uniform, Wide, Tiny, Special]);
    (kinds, any::<u64>().no_shrink())
}

/// SplitMix64: operands are too long to draw through proptest one element at a time.
pub struct Rng(pub u64);

impl Rng {
    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number below `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    /// `len` values of one kind.
    pub fn fill<T: TestScalar>(&mut self, len: usize, values: Values) -> Vec<T> {
        (0..len).map(|_| self.value(len, values)).collect()
    }

    fn value<T: TestScalar>(&mut self, len: usize, values: Values) -> T {
        let uniform = T::of(self.bits() as i64 as f64 / 2f64.powi(63));
        let tiny = T::min_positive_value();
        match values {
            Values::Wide => uniform * T::of(2f64.powi(self.below(41) as i32 - 20)),
            Values::Tiny => {
                let scales = [T::zero(), tiny, tiny, tiny.sqrt(), tiny.sqrt()];
                scales
                    .get(self.below(6))
                    .map_or(uniform.signum(), |&scale| uniform * scale)
            }
            Values::Special if self.below(len) < 2 => {
                uniform * [T::nan(), T::infinity(), T::max_value(), T::zero()][self.below(4)]
            }
            Values::Uniform | Values::Special => uniform,
        }
    }
}
