//! Lengths and positions that a narrow counter or sum would get wrong.

use glass_l1::{self as l1, Device, Stream, VecRef};
use glass_testkit::Rng;

use crate::portable::edge_cases::{NAN, assert_gives};

fn cpu() -> Stream {
    Device::cpu().stream().unwrap()
}

#[test]
fn a_strided_sum_counts_past_2_to_the_24() {
    let len = (1 << 24) + 2;
    let memory = [1.0, NAN].repeat(len);
    assert_gives(
        &memory,
        |s, x| l1::sum(s, VecRef::strided(&*x, len, 2)?),
        16_777_218.0,
    );
}

#[test]
fn iamax_finds_a_position_past_2_to_the_31_in_a_huge_vector() {
    let (stream, at) = (cpu(), (1 << 31) + 12_345);
    // Pages that are never written take no memory.
    let mut x = stream.zeros::<f32>(at + 100).unwrap();
    x.as_mut_slice().unwrap()[at] = -1.0;
    assert_eq!(l1::iamax(&stream, &x), Ok(Some(at)));
}

#[test]
fn a_huge_sum_may_be_longer_than_2_to_the_32() {
    let len = (1 << 32) + (1 << 20) + 1024;
    let ones = VecRef::strided(&[1.0f32], len, 0).unwrap();
    assert_eq!(l1::sum(&cpu(), ones), Ok(len as f32));
}

#[test]
fn a_huge_f32_sum_is_within_one_part_in_a_million() {
    let (mut rng, mut total) = (Rng(28), 0);
    let unit = 0.5f32.powi(24);
    let draw = |_| {
        let steps = rng.bits() >> 40;
        total += steps;
        steps as i32 as f32 * unit
    };
    let x: Vec<_> = (0..1 << 28).map(draw).collect();
    let (got, exact) = (
        f64::from(l1::sum(&cpu(), &x).unwrap()),
        total as f64 * f64::from(unit),
    );
    assert!((got - exact).abs() < 1e-6 * exact, "{got} is not {exact}");
}
