//! The reductions that compare: `min`, `max`, and the positions of extremes.

use fearless_simd::prelude::*;
use glass_core::backend::Cpu;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::chunk::Reduction;
use super::operands::Operands;
use super::reduce::reduce;
use super::registers::{vectorized, with_span};
use crate::order::CHUNK;

pub const MIN: Extremum<false> = Extremum;
pub const MAX: Extremum<true> = Extremum;

#[derive(Clone, Copy)]
pub struct Extremum<const GREATEST: bool>;

/// Instruction sets disagree about the `min` and `max` of NaNs and zeros, so those are tracked apart.
#[derive(Clone, Copy)]
pub struct Contest<V> {
    /// The extreme so far. It is right unless there is a NaN, except that a zero may have the wrong sign.
    best: V,
    /// Settles the sign of a zero: a maximum is negative only if every element is, and a minimum if any is.
    sign: V,
    /// Detects a NaN: this sum of magnitudes is NaN only if an element is.
    poison: V,
}

impl<T: Element, const GREATEST: bool> Reduction<T, 1> for Extremum<GREATEST> {
    type Lanes<S: Isa> = Contest<T::Vector<S>>;
    type Value = (T, usize);
    const ORDERED: bool = false;

    #[inline(always)]
    fn padding() -> Option<T> {
        Some(Self::worst())
    }

    #[inline(always)]
    fn start<S: Isa>(simd: S) -> Self::Lanes<S> {
        Contest::of(SimdBase::splat(simd, Self::worst::<T>()))
    }

    #[inline(always)]
    fn take<S: Isa>(self, lanes: Self::Lanes<S>, [x]: [T::Vector<S>; 1]) -> Self::Lanes<S> {
        <Self as Reduction<T, 1>>::join(lanes, Contest::of(x))
    }

    #[inline(always)]
    fn join<S: Isa>(a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S> {
        let (best, sign) = match GREATEST {
            true => (a.best.max(b.best), a.sign.to_bits() & b.sign.to_bits()),
            false => (a.best.min(b.best), a.sign.to_bits() | b.sign.to_bits()),
        };
        let (sign, poison) = (SimdFloat::from_bits(sign), a.poison + b.poison);
        Contest { best, sign, poison }
    }

    #[inline(always)]
    fn finish<S: Isa>(lanes: Self::Lanes<S>) -> (T, usize) {
        let negative = lanes.sign.is_sign_negative();
        let (best, negative) = match GREATEST {
            true => (lanes.best.reduce_max(), negative.all_true()),
            false => (lanes.best.reduce_min(), negative.any_true()),
        };
        let best = match lanes.poison.is_nan().any_true() {
            true => T::nan(),
            false if negative => -best.abs(),
            false => best.abs(),
        };
        (best, 0)
    }

    #[inline(always)]
    fn merge(earlier: (T, usize), (later, start): (T, usize), span: usize) -> (T, usize) {
        let is_no_worse = match GREATEST {
            true => later > earlier.0 || (later == earlier.0 && later.is_sign_positive()),
            false => later < earlier.0 || (later == earlier.0 && later.is_sign_negative()),
        };
        match (is_no_worse || later.is_nan()) && !is_same(later, earlier.0) {
            true => (later, span + start),
            false => earlier,
        }
    }
}

impl<const GREATEST: bool> Extremum<GREATEST> {
    #[inline(always)]
    fn worst<T: Element>() -> T {
        if GREATEST {
            T::neg_infinity()
        } else {
            T::infinity()
        }
    }
}

impl<V> Contest<V> {
    #[inline(always)]
    fn of<S: Isa>(x: V) -> Self
    where
        V: Vector<S>,
    {
        Self {
            best: x,
            sign: x,
            poison: x.abs(),
        }
    }
}

/// Finds the extreme value (the winner), and the start of the first chunk that holds it.
pub trait Search<T: Element>: Reduction<T, 1, Value = (T, usize)> {
    /// Whether the winner is a magnitude, rather than an element.
    const BY_MAGNITUDE: bool;
}

impl<T: Element, const GREATEST: bool> Search<T> for Extremum<GREATEST> {
    const BY_MAGNITUDE: bool = false;
}

/// It takes -0 and +0 to differ, and all NaNs to be alike.
#[inline(always)]
fn is_same<T: Element>(a: T, b: T) -> bool {
    (a == b && a.is_sign_negative() == b.is_sign_negative()) || (a.is_nan() && b.is_nan())
}

/// The greatest magnitude, with NaN above infinity.
#[derive(Clone, Copy)]
pub struct MaxAbs;

impl<T: Element> Search<T> for MaxAbs {
    const BY_MAGNITUDE: bool = true;
}

impl<T: Element> Reduction<T, 1> for MaxAbs {
    type Lanes<S: Isa> = T::Vector<S>;
    type Value = (T, usize);
    const ORDERED: bool = false;

    #[inline(always)]
    fn start<S: Isa>(simd: S) -> T::Vector<S> {
        SimdBase::splat(simd, T::zero())
    }

    #[inline(always)]
    fn take<S: Isa>(self, peak: T::Vector<S>, [x]: [T::Vector<S>; 1]) -> T::Vector<S> {
        <Self as Reduction<T, 1>>::join(peak, x.abs())
    }

    /// Magnitudes compare as their bits do, read as integers.
    #[inline(always)]
    fn join<S: Isa>(a: T::Vector<S>, b: T::Vector<S>) -> T::Vector<S> {
        let (a, b) = (a.to_bits().cast_signed(), b.to_bits().cast_signed());
        SimdFloat::from_bits(a.max(b).cast_unsigned())
    }

    #[inline(always)]
    fn finish<S: Isa>(peak: T::Vector<S>) -> (T, usize) {
        let bits = SimdBase::splat(peak.token(), peak.to_bits().reduce_max());
        (<T::Vector<S>>::from_bits(bits)[0], 0)
    }

    #[inline(always)]
    fn merge(earlier: (T, usize), later: (T, usize), span: usize) -> (T, usize) {
        let stands = earlier.0.is_nan() || earlier.0 >= later.0;
        if stands {
            earlier
        } else {
            (later.0, span + later.1)
        }
    }
}

/// The position of the first NaN, or else of the first element that wins.
///
/// # Safety
/// `x` is readable.
#[inline(always)]
pub unsafe fn locate<T: Element, R: Search<T>>(cpu: Cpu, search: R, x: Operands<T, 1>) -> usize {
    // SAFETY: the caller's promise.
    let (winner, start) = unsafe { reduce(cpu, search, x) };
    let chunk = x.part(start, CHUNK);
    // SAFETY: the chunk is part of `x`.
    start + vectorized!(cpu, simd => unsafe { find::<_, T, R>(simd, chunk, winner) })
}

/// The first position that holds the `winner`.
///
/// # Safety
/// `x` is readable.
#[inline(always)]
unsafe fn find<S: Isa, T: Element, R: Search<T>>(simd: S, x: Operands<T, 1>, winner: T) -> usize {
    let ([vector], len) = (x.vectors, x.len);
    // SAFETY: each is given only positions that start a whole register of `x`.
    let at = unsafe {
        match vector.inc {
            1 => pass_losers::<S, T, R>(
                simd,
                len,
                winner,
                #[inline(always)]
                |at| Vector::load(simd, vector.at(at)),
            ),
            _ => with_span!(
                S,
                x.strides(),
                SPAN => {
                    let [window] = x.windows::<S, SPAN>(simd);
                    pass_losers::<S, T, R>(simd, len, winner, #[inline(always)] |at| { let mut window = window; window.slide(at as isize); window.load(None) })
                },
                0
            ),
        }
    };
    let loses = |x: T| !is_same(if R::BY_MAGNITUDE { x.abs() } else { x }, winner);
    // SAFETY: the positions are below the length.
    at + (at..len)
        .take_while(|&i| loses(unsafe { *vector.at(i) }))
        .count()
}

/// The first position that holds the `winner`, or else the end of the whole registers, which `load` reads.
#[inline(always)]
fn pass_losers<S: Isa, T: Element, R: Search<T>>(
    simd: S,
    len: usize,
    winner: T,
    load: impl Fn(usize) -> T::Vector<S>,
) -> usize {
    let (width, wanted) = (
        <T::Vector<S>>::LEN,
        <T::Vector<S>>::splat(simd, winner).to_bits(),
    );
    let mut at = 0;
    while len - at >= width {
        let lanes = load(at);
        let found = match winner.is_nan() {
            true => lanes.is_nan(),
            false if R::BY_MAGNITUDE => lanes.abs().to_bits().simd_eq(wanted),
            false => lanes.to_bits().simd_eq(wanted),
        };
        if found.any_true() {
            return at + found.to_bitmask().trailing_zeros() as usize;
        }
        at += width;
    }
    at
}
