//! Inputs that other numeric libraries got wrong, with their answers written out.

use glass_l1::{self as l1, Buffer, Result, Stream};
use glass_testkit::{assert_same_bits, streams};

pub const NAN: f32 = f32::NAN;
const INFINITY: f32 = f32::INFINITY;

/// Checks what `call` makes of `x`, on every stream.
#[track_caller]
pub fn assert_gives(
    x: &[f32],
    call: impl Fn(&Stream, &mut Buffer<f32>) -> Result<f32>,
    expected: f32,
) {
    for stream in streams() {
        let got = call(&stream, &mut stream.upload(x).unwrap()).unwrap();
        assert_same_bits(&[got], &[expected], format_args!("{stream:?}"));
    }
}

fn min(stream: &Stream, x: &mut Buffer<f32>) -> Result<f32> {
    l1::min(stream, &*x).map(Option::unwrap)
}

fn max(stream: &Stream, x: &mut Buffer<f32>) -> Result<f32> {
    l1::max(stream, &*x).map(Option::unwrap)
}

fn iamax(stream: &Stream, x: &mut Buffer<f32>) -> Result<f32> {
    l1::iamax(stream, &*x).map(|index| index.unwrap() as f32)
}

fn nrm2(stream: &Stream, x: &mut Buffer<f32>) -> Result<f32> {
    l1::nrm2(stream, &*x)
}

#[test]
fn a_sum_may_start_off_alignment() {
    assert_gives(&[1.0; 5], |s, x| l1::sum(s, x.slice(1..)?), 4.0);
}

#[test]
fn sums_of_nothing_are_zero_and_extremes_are_none() {
    assert_gives(&[], |s, x| l1::sum(s, &*x), 0.0);
    assert_gives(&[], |s, x| l1::asum(s, &*x), 0.0);
    assert_gives(&[], |s, x| l1::dot(s, &*x, &*x), 0.0);
    assert_gives(&[], nrm2, 0.0);
    for s in &streams() {
        let x = &s.zeros::<f32>(0).unwrap();
        assert_eq!(
            (l1::min(s, x), l1::max(s, x), l1::iamax(s, x)),
            (Ok(None), Ok(None), Ok(None))
        );
    }
}

#[test]
fn a_sum_that_underflows_from_below_is_positive_zero() {
    let x = [[-1e-30; 64], [1e-30; 64]].concat();
    assert_gives(&x, |s, x| l1::dot(s, x.slice(..64)?, x.slice(64..)?), 0.0);
}

#[test]
fn nrm2_neither_overflows_nor_underflows() {
    assert_gives(&[2e20], nrm2, 2e20);
    assert_gives(&[2e-28], nrm2, 2e-28);
    assert_gives(&[f32::MAX], nrm2, f32::MAX);
    assert_gives(&[1e-45], nrm2, 1e-45);
}

#[test]
fn nrm2_of_infinities_is_infinite_unless_there_is_a_nan() {
    assert_gives(&[INFINITY, INFINITY], nrm2, INFINITY);
    assert_gives(&[INFINITY, NAN], nrm2, NAN);
}

#[test]
fn iamax_takes_the_first_of_equals() {
    assert_gives(&[1.0, -7.0, 7.0], iamax, 1.0);
}

#[test]
fn argmin_and_argmax_take_the_first_nan_or_else_the_first_of_equals() -> Result<()> {
    let low_nan = f32::from_bits(0xff80_0001);
    for (pattern, least, greatest) in [
        ([0.0, -0.0, 0.0, -0.0], 1, 0),
        ([-0.0, 0.0, -0.0, 0.0], 0, 1),
        ([1.0, -7.0, 7.0, 7.0], 1, 2),
        ([INFINITY; 4], 0, 0),
        ([-INFINITY; 4], 0, 0),
        ([INFINITY, -INFINITY, low_nan, NAN], 2, 2),
        ([INFINITY, NAN, -INFINITY, low_nan], 1, 1),
    ] {
        for (s, run) in streams().iter().flat_map(|s| [(s, 1), (s, 5003)]) {
            let x = &s.upload(&pattern.map(|value| vec![value; run]).concat())?;
            let expected = (Some(least * run), Some(greatest * run));
            assert_eq!(
                (l1::argmin(s, x)?, l1::argmax(s, x)?),
                expected,
                "{pattern:?} on {s:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_nan_anywhere_wins_whatever_its_sign_and_payload() {
    for first in [0, 1, 17, 2047, 2048, 16_384, 19_998] {
        let mut x = vec![-1.0; 20_000];
        (x[5], x[9000]) = (INFINITY, -INFINITY);
        x[first] = f32::from_bits(0xff80_0001);
        assert_gives(&x, min, NAN);
        assert_gives(&x, max, NAN);
        for later in [first + 1, 19_999] {
            x[later] = f32::from_bits(0x7fff_ffff);
        }
        assert_gives(&x, iamax, first as f32);
    }
}

#[test]
fn negative_zero_is_below_positive_zero_in_either_order() {
    for (most, one) in [(0.0, -0.0), (-0.0, 0.0)] {
        for (len, at) in [(2, 0), (2, 1), (5000, 70), (5000, 4999)] {
            let mut x = vec![most; len];
            x[at] = one;
            assert_gives(&x, min, -0.0);
            assert_gives(&x, max, 0.0);
        }
    }
}

#[test]
fn axpy_by_zero_ignores_a_nan_in_x() {
    for is_stored in [false, true] {
        let axpy = |s: &Stream, memory: &mut Buffer<f32>| {
            let (x, y) = memory.slice_mut(..)?.split_at_mut(1)?;
            match is_stored {
                true => l1::axpy_by(s, &s.zeros(1)?, &x, y)?,
                false => l1::axpy(s, 0.0, &x, y)?,
            }
            Ok(s.download(&*memory)?[1])
        };
        assert_gives(&[NAN, -0.0], axpy, -0.0);
    }
}

#[test]
fn scal_by_zero_keeps_a_nan() {
    assert_gives(
        &[NAN],
        |s, x| l1::scal(s, 0.0, &mut *x).and(Ok(s.download(&*x)?[0])),
        NAN,
    );
}

#[test]
fn only_a_zero_divisor_gives_zero() {
    let divide = |s: &Stream, x: &mut Buffer<f32>| {
        let mut out = s.upload(&[9.0])?;
        l1::div_or_zero(s, x.slice(..1)?, x.slice(1..)?, &mut out)?;
        Ok(s.download(&out)?[0])
    };
    assert_gives(&[0.0, 0.0], divide, 0.0);
    assert_gives(&[NAN, -0.0], divide, 0.0);
    assert_gives(&[1e-45, 1e-45], divide, 1.0);
    assert_gives(&[1.0, NAN], divide, NAN);
}
