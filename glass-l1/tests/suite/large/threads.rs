//! The number of threads changes no bit.

use glass_cpu_ref::ordered;
use glass_l1::{self as l1, Device};
use glass_testkit::{Rng, Values, assert_same_bits, in_pool};

#[test]
fn a_sum_has_one_bit_pattern_on_one_to_seven_threads() {
    let x = Rng(7).fill::<f32>(1_300_021, Values::Uniform);
    let (stream, expected) = (Device::cpu().stream().unwrap(), ordered::sum(&x));
    for threads in 1..=7 {
        let sums = in_pool(threads, || {
            [(); 100].map(|()| l1::sum(&stream, &x).unwrap())
        });
        assert_same_bits(&sums, &[expected; 100], format_args!("{threads} threads"));
    }
}
