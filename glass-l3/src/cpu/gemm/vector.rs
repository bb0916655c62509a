//! Vector operations for kernels that are called through a table, and so carry no token.
//!
//! Every unsafe function here requires a CPU that supports `S`.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Vector};

const MOST_LANES: usize = 16;

/// The proof that the CPU supports `S`, which the caller saw when it chose the table.
#[inline(always)]
pub(super) unsafe fn token<S: Isa>() -> S {
    const { assert!(size_of::<S>() == 0) };
    // SAFETY: a token has no bytes, and the caller vouches for what it stands for.
    unsafe { std::mem::zeroed() }
}

pub(super) const fn lanes<T: Element, S: Isa>() -> usize {
    T::Vector::<S>::LEN
}

#[inline(always)]
pub(super) unsafe fn splat<T: Element, S: Isa>(value: T) -> T::Vector<S> {
    // SAFETY: the caller vouches for the CPU.
    T::Vector::<S>::splat(unsafe { token() }, value)
}

/// Loads `count` elements, with a mask only if they are fewer than a vector's.
#[inline(always)]
pub(super) unsafe fn load<T: Element, S: Isa>(from: *const T, count: usize) -> T::Vector<S> {
    // SAFETY: the caller vouches for `count` elements, and no more are read.
    unsafe {
        let simd = token();
        if count < lanes::<T, S>() {
            T::Vector::<S>::load_lanes(simd, from, T::Vector::<S>::first(simd, count))
        } else {
            T::Vector::<S>::load(simd, from)
        }
    }
}

/// Stores `count` elements, with a mask only if they are fewer than a vector's.
#[inline(always)]
pub(super) unsafe fn store<T: Element, S: Isa>(value: T::Vector<S>, to: *mut T, count: usize) {
    // SAFETY: the caller vouches for `count` elements, and no more are written.
    unsafe {
        if count < lanes::<T, S>() {
            value.store_lanes(to, T::Vector::<S>::first(token(), count));
        } else {
            value.store(to);
        }
    }
}

/// The columns of a square of a row-major matrix, in the first [`lanes`] entries.
#[inline(always)]
pub(super) unsafe fn load_square<T: Element, S: Isa>(
    from: *const T,
    row_stride: usize,
) -> [T::Vector<S>; MOST_LANES] {
    // SAFETY: the caller vouches for the square.
    unsafe {
        let mut square = [splat::<T, S>(T::zero()); MOST_LANES];
        Vector::load_transposed(token(), from, row_stride, &mut square);
        square
    }
}

/// [`load_square`] at an edge: the last of `rows` is repeated, and columns past `cols` are zero.
#[inline(always)]
pub(super) unsafe fn load_edge<T: Element, S: Isa>(
    mut from: *const T,
    row_stride: usize,
    rows: usize,
    cols: usize,
) -> [T::Vector<S>; MOST_LANES] {
    // SAFETY: `from` stops at the last of `rows`, and `cols` elements are read from each.
    unsafe {
        let mut square = [splat::<T, S>(T::zero()); MOST_LANES];
        for (i, row) in square[..lanes::<T, S>()].iter_mut().enumerate() {
            *row = load::<T, S>(from, cols);
            from = from.add(if i + 1 < rows { row_stride } else { 0 });
        }
        Vector::transpose(&mut square[..lanes::<T, S>()]);
        square
    }
}
