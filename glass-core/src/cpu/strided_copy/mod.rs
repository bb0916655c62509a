//! Copying between any two layouts, on one thread.
//!
//! | The loop nest has | Module | Moves |
//! |---|---|---|
//! | a unit stride on each side, along different axes | [`transpose`] | squares of registers |
//! | long lines with strides from -3 to 3 | [`lines`] | a register at a time |
//! | anything else | [`elements`] | an element at a time |

mod elements;
mod lines;
mod transpose;

use fearless_simd::prelude::*;

use super::simd::{Element, InstructionSet, Isa, Vector};
use crate::loop_nest::LoopNest;
use crate::scalar::Family;
use crate::{Scalar, with_simd};

/// The side of the tiles in which a large transpose is made, so that both its operands stay in L1.
pub const TILE_SIDE: usize = 64;

/// What a copy does to each element of its destination.
#[derive(Clone, Copy)]
pub enum Write<T> {
    /// `to = from`, bit for bit.
    Copy,
    /// `to = alpha * from`.
    Scaled {
        /// The source's factor.
        alpha: T,
    },
    /// `to = fma(alpha, from, beta * to)`.
    Added {
        /// The source's factor.
        alpha: T,
        /// The destination's.
        beta: T,
    },
}

impl<T: Element> Write<T> {
    /// As a product updates C, which is not read if `beta` is 0.
    #[inline(always)]
    pub fn update(alpha: T, beta: T) -> Self {
        match beta.is_zero() {
            true => Self::Scaled { alpha },
            false => Self::Added { alpha, beta },
        }
    }

    /// Whether writing an element twice gives what writing it once does.
    #[inline(always)]
    fn is_idempotent(self) -> bool {
        !matches!(self, Self::Added { .. })
    }

    /// The new values of a register of the destination, whose `old` ones are loaded only if needed.
    #[inline(always)]
    fn apply<S: Isa>(self, from: T::Vector<S>, old: impl FnOnce() -> T::Vector<S>) -> T::Vector<S> {
        match self {
            Self::Copy => from,
            Self::Scaled { alpha } => from * alpha,
            Self::Added { alpha, beta } => from.fma(alpha, old() * beta),
        }
    }

    /// # Safety
    /// `to` has a register of the destination's elements.
    #[inline(always)]
    unsafe fn store<S: Isa>(self, from: T::Vector<S>, to: *mut T) {
        // SAFETY: the caller's promise.
        unsafe {
            self.apply::<S>(
                from,
                #[inline(always)]
                || Vector::load(from.token(), to),
            )
            .store(to)
        }
    }

    /// # Safety
    /// The first `count` lanes at `to` are the destination's elements.
    #[inline(always)]
    unsafe fn store_first<S: Isa>(self, from: T::Vector<S>, to: *mut T, count: usize) {
        let lanes = T::Vector::<S>::first(from.token(), count);
        // SAFETY: the caller's promise.
        unsafe {
            self.apply::<S>(
                from,
                #[inline(always)]
                || Vector::load_lanes(from.token(), to, lanes),
            )
            .store_lanes(to, lanes)
        }
    }
}

/// Writes each element of the nest's first operand to its second.
///
/// # Safety
/// The source is readable. The destination is writable, and overlaps neither itself nor the source.
#[inline]
pub unsafe fn strided_copy<T: Scalar>(isa: InstructionSet, nest: &LoopNest<T, 2>, write: Write<T>) {
    struct Entry;
    impl Family for Entry {
        type Of<T: Scalar> = unsafe fn(InstructionSet, &LoopNest<T, 2>, Write<T>);
    }
    // Not generic, so that they are compiled here and not in each crate that calls them.
    #[inline(never)]
    unsafe fn single(isa: InstructionSet, nest: &LoopNest<f32, 2>, write: Write<f32>) {
        // SAFETY: the promise of `strided_copy`'s caller.
        unsafe { in_tiles(isa, nest, write) }
    }
    #[inline(never)]
    unsafe fn double(isa: InstructionSet, nest: &LoopNest<f64, 2>, write: Write<f64>) {
        // SAFETY: as in `single`.
        unsafe { in_tiles(isa, nest, write) }
    }
    // SAFETY: the caller's promise.
    unsafe { T::pick::<Entry>(single, double)(isa, nest, write) }
}

#[inline(always)]
unsafe fn in_tiles<T: Element>(isa: InstructionSet, nest: &LoopNest<T, 2>, write: Write<T>) {
    let copy = |tile: &LoopNest<T, 2>| {
        // SAFETY: the caller's promise covers each tile.
        unsafe { with_simd!(isa, simd => copy_tile(simd, tile, write)) }
    };
    if nest.elements() <= TILE_SIDE * TILE_SIDE || nest.source_order()[0] == 0 {
        return copy(nest);
    }
    let tiles = nest.tiles([TILE_SIDE; 2]);
    (0..tiles.count()).for_each(|index| copy(&tiles.get(index)));
}

#[inline(never)]
unsafe fn copy_tile<S: Isa, T: Element>(simd: S, nest: &LoopNest<T, 2>, write: Write<T>) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the promise of `strided_copy`'s caller, and each method is given a nest that suits it.
        move || unsafe {
            if let Some(axis) = transpose::source_axis::<S, T>(nest, write) {
                transpose::copy(simd, nest, axis, write);
            } else if !lines::try_copy(simd, nest, write) {
                elements::copy(simd, nest, write);
            }
        },
    );
}
