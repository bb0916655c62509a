//! The SIMD half of the reduction engine: the value of one contiguous chunk.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa};

use super::registers::{elements_to_boundary, load};
use crate::order::LANE_BYTES;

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
    fn finish<S: Isa>(lanes: Self::Lanes<S>) -> Self::Value;
    /// Combines neighbouring subtrees, the earlier of which has `span` elements.
    fn merge(earlier: Self::Value, later: Self::Value, span: usize) -> Self::Value;
}

/// # Safety
/// Each input has `len` readable elements.
#[inline(always)]
pub unsafe fn value<S: Isa, T: Element, R: Reduction<T, N>, const N: usize>(
    simd: S,
    op: R,
    inputs: [*mut T; N],
    len: usize,
) -> R::Value {
    let (width, count) = (Chunk::<S, T, R, N>::WIDTH, Chunk::<S, T, R, N>::REGISTERS);
    let registers = [R::start(simd); MOST_REGISTERS];
    let mut chunk = Chunk {
        simd,
        op,
        inputs,
        at: 0,
        registers,
    };
    // SAFETY: each step takes no more elements than are left.
    unsafe {
        let head = elements_to_boundary::<S, T>(inputs[0]);
        if head != 0 && len > count * width {
            chunk.take_head(head);
        }
        // The counts are spelled out because a loop over them leaves the registers in memory.
        if const { Chunk::<S, T, R, N>::REGISTERS == MOST_REGISTERS } {
            while chunk.take_registers::<MOST_REGISTERS>(len) {}
            chunk.take_registers::<8>(len);
        } else {
            while chunk.take_registers::<8>(len) {}
        }
        chunk.take_registers::<4>(len);
        chunk.take_registers::<2>(len);
        chunk.take_registers::<1>(len);
        if chunk.at != len {
            chunk.take(0, 0, Some((1 << (len - chunk.at)) - 1));
        }
    }
    chunk.fold::<8>();
    chunk.fold::<4>();
    chunk.fold::<2>();
    chunk.fold::<1>();
    R::finish(chunk.registers[0])
}

/// A chunk that is being read.
///
/// A fold by halves gives the same bits however the lanes are rotated. So they are kept rotated to
/// where the next element belongs in the first lane of the first register.
struct Chunk<S: Isa, T: Element, R: Reduction<T, N>, const N: usize> {
    simd: S,
    op: R,
    inputs: [*mut T; N],
    /// The next element's position.
    at: usize,
    registers: [R::Lanes<S>; MOST_REGISTERS],
}

impl<S: Isa, T: Element, R: Reduction<T, N>, const N: usize> Chunk<S, T, R, N> {
    const WIDTH: usize = <T::Vector<S>>::LEN;
    const REGISTERS: usize = match R::ORDERED {
        true => LANE_BYTES / size_of::<T>() / Self::WIDTH,
        false => 4,
    };

    /// Starts with less than a register, so that the loads after it are aligned.
    ///
    /// # Safety
    /// `count` elements are left.
    #[inline(always)]
    unsafe fn take_head(&mut self, count: usize) {
        let (behind, top) = (
            count.wrapping_sub(Self::WIDTH),
            u32::MAX << (Self::WIDTH - count),
        );
        // SAFETY: the top `count` lanes are the next `count` elements.
        unsafe { self.take(Self::REGISTERS - 1, behind, Some(top)) };
        self.at += count;
    }

    /// Takes `COUNT` registers' worth of elements, and says so, if that many lie before `len`.
    ///
    /// # Safety
    /// Each input has `len` readable elements.
    #[inline(always)]
    unsafe fn take_registers<const COUNT: usize>(&mut self, len: usize) -> bool {
        if len - self.at < COUNT * Self::WIDTH {
            return false;
        }
        for register in 0..COUNT {
            // SAFETY: these positions were just compared with `len`.
            unsafe { self.take(register % Self::REGISTERS, register * Self::WIDTH, None) };
        }
        self.at += COUNT * Self::WIDTH;
        if const { COUNT < Self::REGISTERS } {
            let before = self.registers;
            for register in 0..Self::REGISTERS {
                self.registers[register] = before[(register + COUNT) % Self::REGISTERS];
            }
        }
        true
    }

    /// Joins each of the first `HALF` registers with the one `HALF` further on, if there is one.
    #[inline(always)]
    fn fold<const HALF: usize>(&mut self) {
        if const { HALF < Self::REGISTERS } {
            for low in 0..HALF {
                self.registers[low] = R::join(self.registers[low], self.registers[low + HALF]);
            }
        }
    }

    /// Adds the elements at a wrapping offset to one register: all of them, or those in `lanes`.
    ///
    /// # Safety
    /// Those elements are readable.
    #[inline(always)]
    unsafe fn take(&mut self, register: usize, offset: usize, lanes: Option<u32>) {
        let (simd, at) = (self.simd, self.at.wrapping_add(offset));
        let mut loaded = [<T::Vector<S>>::splat(simd, T::zero()); N];
        for (i, vector) in loaded.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            *vector = unsafe { load(simd, self.inputs[i].wrapping_add(at), lanes) };
            if let (Some(lanes), Some(padding)) = (lanes, R::padding()) {
                let mask = <T::Vector<S> as SimdBase<S>>::Mask::from_bitmask(simd, lanes.into());
                *vector = mask.select(*vector, SimdBase::splat(simd, padding));
            }
        }
        self.registers[register] = self.op.take::<S>(self.registers[register], loaded);
    }
}
