//! The reductions that compare.

use fearless_simd::prelude::*;
use glass_core::backend::Cpu;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::chunk::Reduction;
use super::operands::Operands;
use super::reduce::reduce;
use super::registers::vectorized;
use crate::order::CHUNK;

pub const MIN: Extremum<false> = Extremum;
pub const MAX: Extremum<true> = Extremum;

#[derive(Clone, Copy)]
pub struct Extremum<const GREATEST: bool>;

/// Instruction sets disagree about the `min` and `max` of NaNs and zeros, so those are tracked apart.
#[derive(Clone, Copy)]
pub struct Contest<V> {
    /// Right, bar the sign of a zero, unless there is a NaN.
    best: V,
    /// A maximum is negative only if every element is, and a minimum if any is.
    sign: V,
    /// A sum of magnitudes, which only a NaN can make NaN.
    poison: V,
}

impl<T: Element, const GREATEST: bool> Reduction<T, 1> for Extremum<GREATEST> {
    type Lanes<S: Isa> = Contest<T::Vector<S>>;
    type Value = T;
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
    fn finish<S: Isa>(lanes: Self::Lanes<S>) -> T {
        let negative = lanes.sign.is_sign_negative();
        let (best, negative) = match GREATEST {
            true => (lanes.best.reduce_max(), negative.all_true()),
            false => (lanes.best.reduce_min(), negative.any_true()),
        };
        match lanes.poison.is_nan().any_true() {
            true => T::nan(),
            false if negative => -best.abs(),
            false => best.abs(),
        }
    }

    #[inline(always)]
    fn merge(earlier: T, later: T, _: usize) -> T {
        let later_wins = match GREATEST {
            true => later > earlier || (later == earlier && later.is_sign_positive()),
            false => later < earlier || (later == earlier && later.is_sign_negative()),
        };
        if later_wins || later.is_nan() {
            later
        } else {
            earlier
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

/// Finds the greatest magnitude, with NaN above infinity, and where the first chunk that holds it starts.
#[derive(Clone, Copy)]
struct Peak;

impl<T: Element> Reduction<T, 1> for Peak {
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

    /// Magnitudes are in the order of their bits.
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

/// The position of the first NaN, or else of the first element of the greatest magnitude.
///
/// # Safety
/// `x` is readable.
#[inline(always)]
pub unsafe fn first_largest<T: Element>(cpu: Cpu, x: Operands<T, 1>) -> usize {
    // SAFETY: the caller's promise.
    let (peak, start) = unsafe { reduce(cpu, Peak, x) };
    let chunk = x.part(start, CHUNK);
    // SAFETY: the chunk is part of `x`.
    start + vectorized!(cpu, simd => unsafe { find(simd, chunk, peak) })
}

/// The first position that holds a NaN or has the magnitude `peak`.
///
/// # Safety
/// `x` is readable.
#[inline(always)]
unsafe fn find<S: Isa, T: Element>(simd: S, x: Operands<T, 1>, peak: T) -> usize {
    let (width, Operands { vectors: [x], len }) = (<T::Vector<S>>::LEN, x);
    // No magnitude is above the peak, so what is not below it is a match.
    let below = |x: T| x.abs() < peak || (peak.is_nan() && !x.is_nan());
    let mut at = 0;
    while x.inc == 1 && len - at >= width {
        // SAFETY: the register's positions were just compared with the length.
        let lanes = unsafe { <T::Vector<S>>::load(simd, x.first.add(at)) };
        let found = match peak.is_nan() {
            true => lanes.is_nan(),
            false => lanes.abs().simd_eq(peak),
        };
        if found.any_true() {
            return at + found.to_bitmask().trailing_zeros() as usize;
        }
        at += width;
    }
    // SAFETY: the positions are below the length.
    at + (at..len)
        .take_while(|&i| below(unsafe { *x.at(i) }))
        .count()
}
