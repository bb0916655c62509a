//! The SIMD half of the reduction engine: the values of contiguous chunks.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Kind, Vector};

use crate::order::{CHUNK, LANE_BYTES};

/// The registers that a chunk's lanes take at the narrowest level.
const MOST_REGISTERS: usize = LANE_BYTES / 16;

/// A reduction of `N` vectors, as its effect on one register's worth of lanes.
pub trait Reduction<T: Element, const N: usize>: Copy + Sync {
    /// The running state of one register's lanes.
    type Lanes<S: Isa>: Copy;
    /// The outcome of a chunk, or of a run of them.
    type Value: Copy + Send;
    /// Whether the result depends on which lane an element goes to.
    const ORDERED: bool;

    /// An element that changes no result, bar the sign of a zero sum. `None` stands for +0.
    #[inline(always)]
    fn padding() -> Option<T> {
        None
    }

    fn start<S: Isa>(simd: S) -> Self::Lanes<S>;
    fn take<S: Isa>(self, lanes: Self::Lanes<S>, inputs: [T::Vector<S>; N]) -> Self::Lanes<S>;
    /// Combines two registers lane by lane.
    fn join<S: Isa>(a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    /// Folds the last register of the chunk that starts at `position`.
    fn finish<S: Isa>(lanes: Self::Lanes<S>, position: usize) -> Self::Value;
    fn merge(earlier: Self::Value, later: Self::Value) -> Self::Value;
}

/// The value of one chunk of `len` elements, which starts at `position` in its vector.
///
/// # Safety
/// Each input has `len` readable elements.
#[inline(always)]
pub unsafe fn one<S: Isa, T: Element, R: Reduction<T, N>, const N: usize>(
    simd: S,
    op: R,
    inputs: [*const T; N],
    position: usize,
    len: usize,
) -> R::Value {
    // SAFETY: the caller's promise.
    let [lanes] = unsafe { Chunks::<S, T, R, N, 1>::reduce(simd, op, inputs, [0], len) };
    R::finish(lanes, position)
}

/// Writes the value of each of `values.len()` whole chunks, the first of which is at `position`.
///
/// # Safety
/// Each input has that many chunks of readable elements.
#[inline(always)]
pub unsafe fn many<S: Isa, T: Element, R: Reduction<T, N>, const N: usize>(
    simd: S,
    op: R,
    inputs: [*const T; N],
    position: usize,
    values: &mut [MaybeUninit<R::Value>],
) {
    // Two streams, far apart, read faster than one from L2 and from memory (`sum`).
    let has_two_streams = const { N == 1 && matches!(S::KIND, Kind::Avx512) };
    let half = if has_two_streams { values.len() / 2 } else { 0 };
    for chunk in 0..half {
        let starts = [chunk * CHUNK, (half + chunk) * CHUNK];
        // SAFETY: both chunks are among those that the caller vouches for.
        let lanes = unsafe { Chunks::<S, T, R, N, 2>::reduce(simd, op, inputs, starts, CHUNK) };
        values[chunk].write(R::finish(lanes[0], position + starts[0]));
        values[half + chunk].write(R::finish(lanes[1], position + starts[1]));
    }
    for (chunk, value) in values.iter_mut().enumerate().skip(2 * half) {
        let start = chunk * CHUNK;
        // SAFETY: as above.
        let [lanes] = unsafe { Chunks::<S, T, R, N, 1>::reduce(simd, op, inputs, [start], CHUNK) };
        value.write(R::finish(lanes, position + start));
    }
}

/// `K` chunks of one length and alignment, being read side by side.
struct Chunks<S: Isa, T: Element, R: Reduction<T, N>, const N: usize, const K: usize> {
    simd: S,
    op: R,
    inputs: [*const T; N],
    starts: [usize; K],
    registers: [[R::Lanes<S>; MOST_REGISTERS]; K],
}

impl<S: Isa, T: Element, R: Reduction<T, N>, const N: usize, const K: usize> Chunks<S, T, R, N, K> {
    const WIDTH: usize = <T::Vector<S>>::LEN;
    const REGISTERS: usize = match R::ORDERED {
        true => LANE_BYTES / size_of::<T>() / Self::WIDTH,
        false => 4,
    };

    /// # Safety
    /// Each input has `len` readable elements from each of `starts` on.
    #[inline(always)]
    unsafe fn reduce(
        simd: S,
        op: R,
        inputs: [*const T; N],
        starts: [usize; K],
        len: usize,
    ) -> [R::Lanes<S>; K] {
        let (width, row) = (Self::WIDTH, Self::WIDTH * Self::REGISTERS);
        let registers = [[R::start(simd); MOST_REGISTERS]; K];
        let mut chunks = Self {
            simd,
            op,
            inputs,
            starts,
            registers,
        };

        // To keep loads aligned, the elements before the first boundary go to the top of the last
        // register. That rotates the lanes, which a fold by halves does not notice.
        let mut at = match len > row {
            true => elements_to_boundary::<S, T>(inputs[0]),
            false => 0,
        };
        // SAFETY: every lane that is loaded is one of the positions 0..len.
        unsafe {
            if at != 0 {
                let head = Some(u32::MAX << (width - at));
                chunks.take(Self::REGISTERS - 1, at.wrapping_sub(width), head);
            }
            while len - at >= row {
                for register in 0..Self::REGISTERS {
                    chunks.take(register, at + register * width, None);
                }
                at += row;
            }
            for register in 0..Self::REGISTERS {
                let left = (len - at).saturating_sub(register * width);
                if left >= width {
                    chunks.take(register, at + register * width, None);
                } else if left != 0 {
                    chunks.take(register, at + register * width, Some((1 << left) - 1));
                }
            }
        }
        chunks.fold()
    }

    /// Adds the elements from `at` on to one register of each chunk: all, or those in `lanes`.
    ///
    /// # Safety
    /// Those elements are readable.
    #[inline(always)]
    unsafe fn take(&mut self, register: usize, at: usize, lanes: Option<u32>) {
        let simd = self.simd;
        for (registers, start) in self.registers.iter_mut().zip(self.starts) {
            let mut loaded = [<T::Vector<S>>::splat(simd, T::zero()); N];
            for (vector, input) in loaded.iter_mut().zip(self.inputs) {
                let from = input.wrapping_add(start).wrapping_add(at);
                // SAFETY: the caller's promise.
                *vector = unsafe { load(simd, from, lanes) };
                if let (Some(lanes), Some(padding)) = (lanes, R::padding()) {
                    let mask =
                        <T::Vector<S> as SimdBase<S>>::Mask::from_bitmask(simd, lanes.into());
                    *vector = mask.select(*vector, SimdBase::splat(simd, padding));
                }
            }
            registers[register] = self.op.take::<S>(registers[register], loaded);
        }
    }

    #[inline(always)]
    fn fold(mut self) -> [R::Lanes<S>; K] {
        let mut folded = [self.registers[0][0]; K];
        for (folded, registers) in folded.iter_mut().zip(&mut self.registers) {
            for level in (0..const { Self::REGISTERS.ilog2() }).rev() {
                for low in 0..1 << level {
                    registers[low] = R::join(registers[low], registers[low + (1 << level)]);
                }
            }
            *folded = registers[0];
        }
        folded
    }
}

/// How many elements lie between `address` and the next multiple of a register's size. It is 0
/// at levels that have no masked loads to reach the boundary with.
#[inline(always)]
pub fn elements_to_boundary<S: Isa, T: Element>(address: *const T) -> usize {
    match S::KIND {
        Kind::Avx2 | Kind::Avx512 => {
            address.addr().wrapping_neg() / size_of::<T>() % <T::Vector<S>>::LEN
        }
        Kind::Scalar | Kind::Neon => 0,
    }
}

/// A whole register, or the lanes whose bits are set and +0 in the others.
///
/// # Safety
/// Those lanes are readable.
#[inline(always)]
pub unsafe fn load<S: Isa, V: Vector<S>>(
    simd: S,
    from: *const V::Element,
    lanes: Option<u32>,
) -> V {
    // SAFETY: the caller's promise.
    unsafe {
        match lanes {
            None => V::load(simd, from),
            Some(bits) => V::load_lanes(simd, from, V::lanes(simd, bits)),
        }
    }
}
