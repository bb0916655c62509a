//! Vectors that are long enough for prefetches and non-temporal stores.

use glass_cpu_ref::ordered;
use glass_l1::{self as l1, Result};
use glass_testkit::{Rng, Values, cpu_streams};

use crate::operands::Placed;
use crate::portable::reductions::{assert_results, oracle, waited};

#[test]
fn vectors_too_long_for_the_cache_match_the_oracle() {
    let x = &Rng(6).fill::<f64>(6_400_003, Values::Uniform)[1..];
    let expected = oracle(x, x);
    for stream in &cpu_streams() {
        assert_results(
            &waited(stream, x.into(), x.into()).unwrap(),
            &expected,
            stream,
        );
    }
}

#[test]
fn updates_too_long_for_the_cache_match_the_oracle() -> Result<()> {
    let len = 3_200_011;
    let x = Rng(4).fill::<f32>(len, Values::Uniform);
    let tripled = ordered::axpy(2.0, &x, &x).unwrap();
    for (offset, stream) in cpu_streams().iter().enumerate() {
        let mut y = Placed::new(stream, &vec![0.0; len], (offset, 1));
        l1::copy(stream, &x, y.view_mut())?;
        l1::axpy(stream, 2.0, &x, y.view_mut())?;
        y.assert_holds(&tripled, "copy, then axpy");
    }
    Ok(())
}
