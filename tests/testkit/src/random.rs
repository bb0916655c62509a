//! Seeded properties, and the sizes and values that they draw.

use std::env;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::Values;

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

/// Mostly uniform values, and a seed to draw them from.
pub fn values() -> impl Strategy<Value = (Values, u64)> + Clone {
    use Values::*;
    let kinds = proptest::sample::select(vec![Uniform, Uniform, Uniform, Wide, Tiny, Special]);
    (kinds, any::<u64>().no_shrink())
}
