//! `ln`, `ln_1p` and `pow`. With `x = 2^e (1 + f)` and `s = f / (2 + f)`, `ln(1 + f)` is `2 atanh(s)`.

use std::f64::consts::FRAC_1_SQRT_2;

use super::coefficients::{LN, LN_2, LN_EXTENDED, TWO_THIRDS};
use super::exponential::exp_of_sum;
use crate::fused::Mask;
use crate::fused::algorithms::elements::{Elements, Format, power_of_two, select};

/// `e` and `f`, for a positive normal `x`. `1 + f` is between `sqrt(1/2)` and `sqrt(2)`.
fn split(x: Elements<'_>) -> (Elements<'_>, Elements<'_>) {
    let Format { bias, shift, .. } = x.format();
    let least = Elements(x.k().constant(FRAC_1_SQRT_2)).high_word();
    let moved = x.high_word() + ((bias << shift) - least);
    let significand = x.with_high_word((moved & ((1 << shift) - 1)) + least);
    (
        Elements((moved >> shift).to_real()) - f64::from(bias),
        significand - 1.0,
    )
}

/// As [`split`], for a subnormal `x` too.
fn split_any(x: Elements<'_>) -> (Elements<'_>, Elements<'_>) {
    let Format { digits, bias, .. } = x.format();
    let is_subnormal = x.lt(power_of_two(1 - bias as i32));
    let (e, f) = split(x * select(is_subnormal, power_of_two(digits as i32), 1.0));
    (e - select(is_subnormal, f64::from(digits), 0.0), f)
}

/// `e ln(2) + ln(1 + f)`, plus a small correction.
fn combine<'k>(
    (e, f): (Elements<'k>, Elements<'k>),
    correction: Option<Elements<'k>>,
) -> Elements<'k> {
    let (format, s) = (f.format(), f / (f + 2.0));
    let (z, ln_2) = (s * s, format.pick(LN_2));
    let small = correction.map_or_else(|| e * ln_2[1], |correction| e.fma(ln_2[1], correction));
    // As `2 s = f - s f`, the rounding of `s` reaches only the second term.
    let tail = s.fnma(z.fnma(z.polynomial(format.pick(LN)), f), small);
    e.fma(ln_2[0], f + tail)
}

/// For a positive normal `x`.
pub fn ln_of_normal(x: Elements<'_>) -> Elements<'_> {
    combine(split(x), None)
}

fn is_positive_and_normal(x: Elements<'_>) -> Mask<'_> {
    let Format { bias, shift, .. } = x.format();
    (x.high_word() - (1 << shift)).lt((2 * bias) << shift)
}

/// `ln(x)`, given its value for a positive finite `x`.
fn with_special_cases<'k>(x: Elements<'k>, finite: Elements<'k>) -> Elements<'k> {
    let not_positive = select(x.eq(0.0), f64::NEG_INFINITY, f64::NAN);
    select(
        x.gt(0.0),
        select(x.lt(f64::INFINITY), finite, x),
        not_positive,
    )
}

pub fn ln(x: Elements<'_>) -> Elements<'_> {
    let slow = || with_special_cases(x, combine(split_any(x), None));
    x.k()
        .rarely(!is_positive_and_normal(x), ln_of_normal(x), slow)
}

pub fn ln_1p(x: Elements<'_>) -> Elements<'_> {
    let sum = x + 1.0;
    let (e, f) = split(sum);
    // The correction is the sum's rounding error over the sum. That error is often 0, which takes a
    // GPU's slow path for division, so multiply by the reciprocal.
    let correction = (x - (sum - 1.0)) * (1.0 / sum);
    let usual = combine((e, f), Some(correction)).with_sign_of(x);
    x.k().rarely(!is_positive_and_normal(sum), usual, || {
        with_special_cases(sum, usual)
    })
}

/// `ln(x)` as a sum of two numbers, for a positive finite `x`. `pow` multiplies its error by up to 745.
fn ln_extended(x: Elements<'_>) -> (Elements<'_>, Elements<'_>) {
    let (format, (e, f)) = (x.format(), split_any(x));
    let (ln_2, two_thirds) = (format.pick(LN_2), format.pick(TWO_THIRDS));
    let reciprocal = 1.0 / (f + 2.0);
    let s = f * reciprocal;
    let s_low = s.fnma(f, s.fnma(2.0, f)) * reciprocal;

    let (z, z_excess) = s.product_and_excess(s);
    let (cube, cube_excess) = z.product_and_excess(s);
    let cube_excess = z_excess.fma(s, cube_excess);
    let higher = z.fma(z.polynomial(format.pick(LN_EXTENDED)), two_thirds[1]);
    let (factor, factor_low) = Elements(x.k().constant(two_thirds[0])).two_sum(higher);
    let (term, term_excess) = cube.product_and_excess(factor);
    let term_low = cube.fma(factor_low, -cube_excess.fma(factor, term_excess));

    let (sum, first_error) = (e * ln_2[0]).two_sum(s + s);
    let (sum, second_error) = sum.two_sum(term);
    // The slope of `2 atanh` is `2 / (1 - z)`.
    let slope = z.fma(z.fma(2.0, 2.0), 2.0);
    let low = s_low.fma(slope, term_low) + (first_error + second_error);
    sum.two_sum(e.fma(ln_2[1], low))
}

pub fn pow<'k>(x: Elements<'k>, y: Elements<'k>) -> Elements<'k> {
    let (a, infinity) = (x.abs(), f64::INFINITY);
    let (ln, ln_low) = ln_extended(a);
    let (exponent, excess) = y.product_and_excess(ln);
    let tail = select(exponent.abs().lt(1000.0), y.fma(ln_low, -excess), 0.0);
    let usual = exp_of_sum(exponent, Some(tail));

    let is_usual = x.gt(0.0) & x.lt(infinity) & y.0.is_finite();
    x.k().rarely(!is_usual, usual, || {
        let is_whole = |y: Elements<'k>| y.eq(Elements(y.0.floor()));
        let extreme = select(a.eq(0.0) ^ y.lt(0.0), 0.0, infinity);
        let magnitude = select(a.eq(0.0) | a.eq(infinity), extreme, usual);
        let signed = select(
            is_whole(y) & !is_whole(y * 0.5),
            magnitude.with_sign_of(x),
            magnitude,
        );
        let is_nan = x.0.is_nan() | y.0.is_nan() | (x.lt(0.0) & a.lt(infinity) & !is_whole(y));
        let is_one = y.eq(0.0) | x.eq(1.0) | (a.eq(1.0) & y.abs().eq(infinity));
        select(is_one, 1.0, select(is_nan, f64::NAN, signed))
    })
}
