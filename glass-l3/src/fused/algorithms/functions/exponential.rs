//! `exp`, `exp_m1` and `tanh`, by `x = n ln(2) + r` and a polynomial in `r`.

use std::f64::consts::LOG2_E;

use super::coefficients::{EXP, EXP_M1, LN_2, TANH};
use crate::fused::Int;
use crate::fused::algorithms::elements::{Elements, power_of_two, select};

/// Past these, `exp` is 0 and infinity.
const LOWEST: [f64; 2] = [-104.5, -746.0];
const HIGHEST: [f64; 2] = [89.0, 710.0];
/// Past this, `1 + exp(-x)` rounds to 1.
const NEGLIGIBLE: [f64; 2] = [20.0, 40.0];

/// Rounds `x * factor` to an integer, by adding a constant whose ulp is 1. Returns it as a real,
/// and plus `offset` in the low bits of an `Int`.
pub fn nearest_whole<'k>(x: Elements<'k>, factor: f64, offset: u32) -> (Elements<'k>, Int<'k>) {
    let magic = 1.5 * power_of_two(x.format().digits as i32 - 1) + f64::from(offset);
    let shifted = x.fma(factor, magic);
    (shifted - magic, shifted.low_word())
}

/// `exp(x + tail)` as a significand near 1, and the power of two plus `offset`.
fn exp_parts<'k>(
    x: Elements<'k>,
    tail: Option<Elements<'k>>,
    offset: u32,
) -> (Elements<'k>, Int<'k>) {
    let (format, (n, exponent)) = (x.format(), nearest_whole(x, LOG2_E, offset));
    let ln_2 = format.pick(LN_2);
    let exact = n.fnma(ln_2[0], x);
    let r = match tail {
        None => n.fnma(ln_2[1], exact),
        Some(tail) => exact + n.fnma(ln_2[1], tail),
    };
    (
        r.polynomial(format.pick(EXP)).fma(r, 1.0).fma(r, 1.0),
        exponent,
    )
}

/// `exp(x + tail)`, for a small tail. The power of two is applied in halves, each of which is normal.
pub fn exp_of_sum<'k>(x: Elements<'k>, tail: Option<Elements<'k>>) -> Elements<'k> {
    let format = x.format();
    let x = x.max(format.pick(LOWEST)).min(format.pick(HIGHEST));
    let (significand, exponents) = exp_parts(x, tail, 2 * format.bias);
    let half = exponents >> 1;
    significand * Elements::from_exponent(half) * Elements::from_exponent(exponents - half)
}

pub fn exp(x: Elements<'_>) -> Elements<'_> {
    exp_of_sum(x, None)
}

pub fn exp_m1(x: Elements<'_>) -> Elements<'_> {
    let format = x.format();
    let (within, ln_2) = (
        x.max(-format.pick(NEGLIGIBLE)).min(format.pick(HIGHEST)),
        format.pick(LN_2),
    );
    // It works with half of the result, as the whole power of two may overflow.
    let (n, exponent) = nearest_whole(within, LOG2_E, format.bias - 1);
    let (exact, rest) = (n.fnma(ln_2[0], within), n * -ln_2[1]);
    let r = exact + rest;
    let tail = (r * r).fma(r.polynomial(format.pick(EXP_M1)), rest);
    let power = Elements::from_exponent(exponent);
    let half = power.fma(tail, power.fma(exact, power - 0.5));
    select(x.abs().lt(format.epsilon() / 4.0), x, half + half)
}

pub fn tanh(x: Elements<'_>) -> Elements<'_> {
    let (format, a) = (x.format(), x.abs());
    let z = a * a;
    let near_zero = (a * z).fma(z.polynomial(format.pick(TANH)), a);
    let (significand, exponent) =
        exp_parts((a + a).min(format.pick(NEGLIGIBLE)), None, format.bias);
    let far = 1.0 - 2.0 / significand.fma(Elements::from_exponent(exponent), 1.0);
    select(a.lt(0.55), near_zero, far).with_sign_of(x)
}

/// `tanh`'s derivative. `1 - tanh²` would lose every digit as `tanh` nears 1.
pub fn sech_squared(x: Elements<'_>) -> Elements<'_> {
    let small = Elements((x.abs() * -2.0).0.exp());
    4.0 * small / ((small + 1.0) * (small + 1.0))
}
