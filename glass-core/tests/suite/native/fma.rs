//! Every multiply-add against the oracle's. That is the CPU's instruction if it has one, and
//! otherwise a software routine that shares no code with the library's.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, InstructionSet, Isa, Vector};
use glass_core::backend::{fma, software_fma};
use glass_core::with_simd;
use glass_cpu_ref::{ordered, same_bits};
use glass_testkit::{Rng, TestScalar};

const DRAWS: usize = 400_000;

/// The bits in a fraction, and the greatest exponent of a finite number.
fn format<T: TestScalar>() -> (usize, i32) {
    if T::IS_F64 { (52, 1023) } else { (23, 127) }
}

/// `x * 2^exponent`, where the power itself may be out of range.
fn scaled<T: TestScalar>(x: f64, exponent: i32) -> T {
    let power = |exponent: i32| f64::from_bits(((exponent.clamp(-1022, 1023) + 1023) as u64) << 52);
    T::of(x * power(exponent / 2) * power(exponent - exponent / 2))
}

/// In ±[1, 2). Half have long runs of equal bits, which make ties and long carries.
fn significand<T: TestScalar>(rng: &mut Rng) -> f64 {
    let (bits, _) = format::<T>();
    let mut fraction = rng.bits();
    if rng.below(2) == 0 {
        fraction = (0..rng.below(4)).fold(0, |runs, _| runs ^ (u64::MAX << rng.below(bits + 1)));
    }
    f64::from_bits(rng.bits() << 63 | 1023 << 52 | fraction << (64 - bits) >> 12)
}

/// Two numbers whose product is just above or below 1, by far less than an ulp.
fn nearly_reciprocal<T: TestScalar>(rng: &mut Rng) -> [f64; 2] {
    let half = format::<T>().0 / 2;
    let x = scaled::<f64>([1.0, -1.0][rng.below(2)], -((half - rng.below(4)) as i32));
    [1.0 + x, 1.0 - x + x * x]
}

fn draw<T: TestScalar>(rng: &mut Rng) -> [T; 3] {
    let (bits, most) = format::<T>();
    let mut within = |bound: i32| rng.below(2 * bound as usize + 1) as i32 - bound;
    let (edge, reach) = (within(bits as i32 + 3), bits as i32 + 1);
    let products = [
        edge,
        edge - most,
        edge - most - reach,
        edge + most,
        within(2 * most),
    ];
    let gaps = [
        0,
        within(2),
        reach + within(2),
        within(3 * reach),
        within(most),
    ];
    let splits = [within(3), within(most / 2), within(most)];
    let (product, gap) = (products[rng.below(5)], gaps[rng.below(5)]);
    let first = product / 2 + splits[rng.below(3)];
    let [x, y] = match rng.below(3) {
        0 => nearly_reciprocal::<T>(rng),
        _ => [significand::<T>(rng), significand::<T>(rng)],
    };
    let (a, b) = (scaled::<T>(x, first), scaled::<T>(y, product - first));
    match rng.below(8) {
        0 => [a, b, -(a * b)],
        _ => [a, b, scaled(significand::<T>(rng), product + gap)],
    }
}

fn specials<T: TestScalar>() -> Vec<[T; 3]> {
    let least = T::min_positive_value() * T::epsilon();
    let (one, normal) = (T::one(), T::min_positive_value());
    let sizes = [
        T::zero(),
        least,
        normal,
        one / T::of(2.0),
        one,
        T::max_value(),
        T::infinity(),
        T::nan(),
    ];
    let values = sizes.map(|x| [x, -x]).concat();
    let len = values.len();
    let triple = |i: usize| [i / len / len, i / len % len, i % len].map(|digit| values[digit]);
    (0..len.pow(3)).map(triple).collect()
}

fn scalar_and_vector<S: Isa, T: Element>(simd: S, [a, b, c]: [T; 3]) -> [T; 2] {
    let splat = |x| T::Vector::<S>::splat(simd, x);
    [fma(simd, a, b, c), splat(a).fma(b, splat(c))[1]]
}

fn assert_all_round_once<T: TestScalar + Element>() {
    let (rng, levels) = (&mut Rng(1), Vec::from_iter(InstructionSet::available()));
    for operands @ [a, b, c] in (0..DRAWS).map(|_| draw::<T>(rng)).chain(specials()) {
        // `axpy` skips an alpha of zero, whose product is exact.
        let expected = match a.is_zero() {
            true => a * b + c,
            false => ordered::axpy(a, &[b], &[c]).unwrap()[0],
        };
        let on_each = levels
            .iter()
            .flat_map(|&level| with_simd!(level, simd => scalar_and_vector(simd, operands)));
        for got in on_each.chain([software_fma(a, b, c)]) {
            assert!(
                same_bits(got, expected),
                "{a:?} * {b:?} + {c:?} is {got:?}, not {expected:?}"
            );
        }
    }
}

#[test]
fn every_multiply_add_rounds_once_in_f32() {
    assert_all_round_once::<f32>();
}

#[test]
fn every_multiply_add_rounds_once_in_f64() {
    assert_all_round_once::<f64>();
}
