//! The reductions that add.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Vector};
use glass_core::backend::{Cpu, RawVec};

use super::chunk::Reduction;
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
    fn finish<S: Isa>(mut total: T::Vector<S>, _: usize) -> T {
        const COUNTING: [u32; 24] = [
            0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
        ];
        for half in [8, 4, 2, 1] {
            if half < <T::Vector<S>>::LEN {
                total += total.permute(<T::Vector<S>>::permutation(
                    total.token(),
                    &COUNTING[half..],
                ));
            }
        }
        total[0]
    }

    #[inline(always)]
    fn merge(earlier: T, later: T) -> T {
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

#[derive(Clone, Copy)]
pub struct Product;

impl<T> Term<T, 2> for Product {
    #[inline(always)]
    fn add_to<S: Isa, V: Vector<S, Element = T>>(self, total: V, [x, y]: [V; 2]) -> V {
        x.mul_add_precise(y, total)
    }
}

#[derive(Clone, Copy)]
struct Square;

impl<T> Term<T, 1> for Square {
    #[inline(always)]
    fn add_to<S: Isa, V: Vector<S, Element = T>>(self, total: V, [x]: [V; 1]) -> V {
        x.mul_add_precise(x, total)
    }
}

#[derive(Clone, Copy)]
struct ScaledSquare<T>(T);

impl<T: Element> Term<T, 1> for ScaledSquare<T> {
    #[inline(always)]
    fn add_to<S: Isa, V: Vector<S, Element = T>>(self, total: V, [x]: [V; 1]) -> V {
        Square.add_to(total, [x * self.0])
    }
}

/// # Safety
/// `x` is readable.
#[inline(always)]
pub unsafe fn norm<T: Element + Rescaling>(cpu: Cpu, x: RawVec<T>) -> T {
    // SAFETY: the caller's promise.
    let squares = unsafe { reduce(cpu, Total(Square), [x]) };
    let scale = if squares.is_infinite() {
        T::FACTOR.recip()
    } else if squares < T::LEAST_SQUARES {
        T::FACTOR
    } else {
        return squares.sqrt();
    };
    // SAFETY: the caller's promise.
    unsafe { reduce(cpu, Total(ScaledSquare(scale)), [x]) }.sqrt() / scale
}
