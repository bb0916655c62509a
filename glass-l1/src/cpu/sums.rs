//! The reductions that add.

use fearless_simd::prelude::*;
use glass_core::backend::Cpu;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::chunk::Reduction;
use super::operands::Operands;
use super::reduce::reduce;
use crate::order::Rescaling;

/// What a sum adds for each position of its `N` vectors.
pub trait Term<T, const N: usize>: Copy + Sync {
    fn add_to<S: Isa, V: Vector<S, Element = T>>(self, total: V, inputs: [V; N]) -> V;
}

/// The sum of a [`Term`] over all positions.
#[derive(Clone, Copy)]
pub struct Total<F>(pub F);

impl<T: Element, F: Term<T, N>, const N: usize> Reduction<T, N> for Total<F> {
    type Lanes<S: Isa> = T::Vector<S>;
    type Value = T;
    const ORDERED: bool = true;

    #[inline(always)]
    fn start<S: Isa>(simd: S) -> T::Vector<S> {
        SimdBase::splat(simd, T::zero())
    }

    #[inline(always)]
    fn take<S: Isa>(self, total: T::Vector<S>, inputs: [T::Vector<S>; N]) -> T::Vector<S> {
        self.0.add_to(total, inputs)
    }

    #[inline(always)]
    fn join<S: Isa>(a: T::Vector<S>, b: T::Vector<S>) -> T::Vector<S> {
        a + b
    }

    #[inline(always)]
    fn finish<S: Isa>(total: T::Vector<S>) -> T {
        // By 16-byte blocks and then by scalars, whose shuffles are the quickest.
        let width = 16 / size_of::<T>();
        let block = |i: usize| -> <T::Vector<S> as SimdBase<S>>::Block {
            SimdBase::from_slice(total.token(), &total.as_slice()[i * width..][..width])
        };
        let last = match <T::Vector<S>>::LEN / width {
            4 => (block(0) + block(2)) + (block(1) + block(3)),
            2 => block(0) + block(1),
            _ => block(0),
        };
        match width {
            4 => (last[0] + last[2]) + (last[1] + last[3]),
            _ => last[0] + last[1],
        }
    }

    #[inline(always)]
    fn merge(earlier: T, later: T, _: usize) -> T {
        earlier + later
    }
}

#[derive(Clone, Copy)]
pub struct Plain;

impl<T> Term<T, 1> for Plain {
    #[inline(always)]
    fn add_to<S: Isa, V: Vector<S, Element = T>>(self, total: V, [x]: [V; 1]) -> V {
        total + x
    }
}

#[derive(Clone, Copy)]
pub struct Absolute;

impl<T> Term<T, 1> for Absolute {
    #[inline(always)]
    fn add_to<S: Isa, V: Vector<S, Element = T>>(self, total: V, [x]: [V; 1]) -> V {
        total + x.abs()
    }
}

/// The term of `sum` or of `asum`, chosen at run time so that long code is compiled once. It clears the bits
/// that this value has set: none for +0, and the sign for -0.
#[derive(Clone, Copy)]
pub struct ClearBits<T>(pub T);

impl<T: Element> Term<T, 1> for ClearBits<T> {
    #[inline(always)]
    fn add_to<S: Isa, V: Vector<S, Element = T>>(self, total: V, [x]: [V; 1]) -> V {
        total + V::from_bits(x.to_bits() & !V::splat(x.token(), self.0).to_bits())
    }
}

#[derive(Clone, Copy)]
pub struct Product;

impl<T> Term<T, 2> for Product {
    #[inline(always)]
    fn add_to<S: Isa, V: Vector<S, Element = T>>(self, total: V, [x, y]: [V; 2]) -> V {
        x.fma(y, total)
    }
}

#[derive(Clone, Copy)]
struct Square;

impl<T> Term<T, 1> for Square {
    #[inline(always)]
    fn add_to<S: Isa, V: Vector<S, Element = T>>(self, total: V, [x]: [V; 1]) -> V {
        x.fma(x, total)
    }
}

#[derive(Clone, Copy)]
pub struct ScaledSquare<T>(pub T);

impl<T: Element> Term<T, 1> for ScaledSquare<T> {
    #[inline(always)]
    fn add_to<S: Isa, V: Vector<S, Element = T>>(self, total: V, [x]: [V; 1]) -> V {
        Square.add_to(total, [x * self.0])
    }
}

/// # Safety
/// `x` is readable.
#[inline(always)]
pub unsafe fn norm<T: Element + Rescaling>(cpu: Cpu, x: Operands<T, 1>) -> T {
    // SAFETY: the caller's promise.
    let squares = unsafe { reduce(cpu, Total(Square), x) };
    let scale = if squares.is_infinite() {
        T::FACTOR.recip()
    } else if squares < T::LEAST_SQUARES {
        T::FACTOR
    } else {
        return squares.sqrt();
    };
    // SAFETY: the caller's promise.
    unsafe { reduce(cpu, Total(ScaledSquare(scale)), x) }.sqrt() / scale
}
