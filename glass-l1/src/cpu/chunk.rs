//! Reduces one chunk of the fixed order in SIMD registers.
//!
//! The order has 256 bytes of *lanes*, each an accumulator, whatever the width of a register. At the end they are
//! *folded by halves*: the upper half is added to the lower, and so on until one is left.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Window};

use super::operands::{Operands, Strided};
use super::registers::{elements_to_boundary, load_padded, with_span};
use crate::order::{CHUNK, LANE_BYTES};

/// The registers that a chunk's lanes take, with the narrowest instruction set.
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
    // SAFETY: the caller's promise.
    unsafe { Chunk::<S, T, R, N>::start(simd, op, inputs, len).finish(len) }
}

/// The value of a chunk whose strides are all -1. Each register holds its lanes in reverse order. A fold by
/// halves pairs the same lanes either way, so the bits are the same.
///
/// # Safety
/// Each input has `len` readable elements, from its address down.
#[inline(always)]
pub unsafe fn backward_value<S: Isa, T: Element, R: Reduction<T, N>, const N: usize>(
    simd: S,
    op: R,
    inputs: [*mut T; N],
    len: usize,
) -> R::Value {
    // SAFETY: the caller's promise.
    unsafe { Chunk::<S, T, R, N, true>::start(simd, op, inputs, len).finish(len) }
}

/// The value of a chunk whose strides are not all 1, nor all -1.
///
/// # Safety
/// The inputs are readable.
#[inline(always)]
pub unsafe fn strided_value<S: Isa, T: Element, R: Reduction<T, N>, const N: usize>(
    simd: S,
    op: R,
    inputs: &Operands<T, N>,
    prefetches: bool,
) -> R::Value {
    // SAFETY: the caller's promise. A length of 0 reads nothing.
    unsafe {
        with_span!(
            S,
            inputs.strides(),
            // One input with a stride of 1 or -1 has a faster way, so its windows are not compiled.
            SPAN => if const { N == 1 && SPAN == 1 } {
                unreachable!("a contiguous input needs no window")
            } else {
                Chunk::<S, T, R, N>::start(simd, op, inputs.addresses(), 0)
                    .finish_through(inputs.windows::<S, SPAN>(simd), inputs.len, prefetches)
            },
            gathered_value(simd, op, inputs)
        )
    }
}

/// Those inputs that are not contiguous are gathered, a piece at a time so as to fit a small stack.
///
/// # Safety
/// The inputs are readable.
#[inline(always)]
unsafe fn gathered_value<S: Isa, T: Element, R: Reduction<T, N>, const N: usize>(
    simd: S,
    op: R,
    inputs: &Operands<T, N>,
) -> R::Value {
    /// The elements that are gathered at a time: a multiple of the lanes, with every instruction set.
    const STEPS: usize = 128;
    const PIECE: usize = 2 * STEPS;
    #[repr(align(64))]
    struct Buffer<T>([MaybeUninit<T>; PIECE]);

    let mut buffers = [const { Buffer([const { MaybeUninit::uninit() }; PIECE]) }; N];
    let padding = MaybeUninit::new(R::padding().unwrap_or(T::zero()));
    // SAFETY: a length of 0 reads nothing. Then each input has `padded` elements, in a buffer if need be.
    unsafe {
        let mut chunk = Chunk::<S, T, R, N>::start(simd, op, inputs.addresses(), 0);
        for start in (0..inputs.len).step_by(PIECE) {
            let piece = inputs.part(start, PIECE);
            let padded = piece.len.next_multiple_of(STEPS);
            (chunk.inputs, chunk.at) = (piece.addresses(), 0);
            for (i, buffer) in buffers.iter_mut().enumerate() {
                if piece.vectors[i].inc != 1 || padded != piece.len {
                    gather(piece.vectors[i], &mut buffer.0[..piece.len]);
                    buffer.0[piece.len..padded].fill(padding);
                    chunk.inputs[i] = buffer.0.as_mut_ptr().cast();
                }
            }
            while chunk.take_step(padded) {}
        }
        chunk.folded()
    }
}

/// The values of two whole chunks of one alignment, read side by side.
///
/// # Safety
/// Each input has a chunk of readable elements.
#[inline(always)]
pub unsafe fn two_values<S: Isa, T: Element, R: Reduction<T, N>, const N: usize>(
    simd: S,
    op: R,
    [first, second]: [[*mut T; N]; 2],
) -> [R::Value; 2] {
    // SAFETY: the caller's promise.
    unsafe {
        let mut first = Chunk::<S, T, R, N>::start(simd, op, first, CHUNK);
        let mut second = Chunk::<S, T, R, N>::start(simd, op, second, CHUNK);
        while first.take_step(CHUNK) && second.take_step(CHUNK) {}
        [first.finish(CHUNK), second.finish(CHUNK)]
    }
}

/// A chunk that is being read.
///
/// A fold by halves gives the same bits however the lanes are rotated. So they are kept rotated,
/// such that the next element always goes to the first lane of the first register.
struct Chunk<S: Isa, T: Element, R: Reduction<T, N>, const N: usize, const BACKWARD: bool = false> {
    simd: S,
    op: R,
    inputs: [*mut T; N],
    /// The next element's position.
    at: usize,
    registers: [R::Lanes<S>; MOST_REGISTERS],
}

impl<S: Isa, T: Element, R: Reduction<T, N>, const N: usize, const BACKWARD: bool>
    Chunk<S, T, R, N, BACKWARD>
{
    const WIDTH: usize = <T::Vector<S>>::LEN;
    const REGISTERS: usize = match R::ORDERED {
        true => LANE_BYTES / size_of::<T>() / Self::WIDTH,
        false => 4,
    };

    /// Takes the elements before a register's boundary, so that the loads after them are aligned.
    ///
    /// # Safety
    /// Each input has `len` readable elements.
    #[inline(always)]
    unsafe fn start(simd: S, op: R, inputs: [*mut T; N], len: usize) -> Self {
        let registers = [R::start(simd); MOST_REGISTERS];
        let mut chunk = Self {
            simd,
            op,
            inputs,
            at: 0,
            registers,
        };
        let head = match BACKWARD {
            true => {
                elements_to_boundary::<S, T>(inputs[0].wrapping_add(1)).wrapping_neg() % Self::WIDTH
            }
            false => elements_to_boundary::<S, T>(inputs[0]),
        };
        if head != 0 && len > Self::REGISTERS * Self::WIDTH {
            let (behind, top) = (
                head.wrapping_sub(Self::WIDTH),
                u32::MAX << (Self::WIDTH - head),
            );
            // SAFETY: the top `head` lanes are the first `head` elements, which are fewer than `len`.
            unsafe { chunk.take(Self::REGISTERS - 1, behind, Some(top)) };
            chunk.at = head;
        }
        chunk
    }

    /// Takes the rest, and folds the lanes. The counts are spelled out because a loop over them
    /// leaves the registers in memory.
    ///
    /// # Safety
    /// As for [`start`](Self::start).
    #[inline(always)]
    unsafe fn finish(mut self, len: usize) -> R::Value {
        // SAFETY: the caller's promise; the last lanes are the positions left before `len`.
        unsafe {
            while self.take_step(len) {}
            if const { Self::REGISTERS == MOST_REGISTERS } {
                self.take_registers::<8>(len);
            }
            self.take_registers::<4>(len);
            self.take_registers::<2>(len);
            self.take_registers::<1>(len);
            if self.at != len {
                self.take(0, 0, Some((1 << (len - self.at)) - 1));
            }
        }
        self.folded()
    }

    /// Takes all `len` positions of the windows, and folds the lanes.
    ///
    /// # Safety
    /// Those positions are readable.
    #[inline(always)]
    unsafe fn finish_through<const SPAN: usize>(
        mut self,
        mut windows: [Window<S, T, SPAN>; N],
        len: usize,
        prefetches: bool,
    ) -> R::Value {
        let (width, row) = (Self::WIDTH, Self::REGISTERS * Self::WIDTH);
        // The elements before the first aligned window are loaded as the top lanes of a window that starts earlier.
        let head = if len > row {
            windows[0].positions_to_boundary()
        } else {
            0
        };
        let mut left = len - head;
        // SAFETY: every position that is taken is below `len`.
        unsafe {
            if head != 0 {
                windows
                    .iter_mut()
                    .for_each(|window| window.slide(head as isize - width as isize));
                self.take_window(
                    &mut windows,
                    Self::REGISTERS - 1,
                    Some([width - head, width]),
                );
            }
            let prefetches = prefetches && SPAN > 1;
            while !prefetches && left >= row {
                for register in 0..Self::REGISTERS {
                    self.take_window(&mut windows, register, None);
                }
                left -= row;
            }
            while left >= width {
                if prefetches {
                    windows
                        .iter()
                        .for_each(|window| window.prefetch(window.well_ahead()));
                }
                self.take_window(&mut windows, 0, None);
                self.rotate::<1>();
                left -= width;
            }
            if left > 0 {
                self.take_window(&mut windows, 0, Some([0, left]));
            }
        }
        self.folded()
    }

    /// Adds the windows, or a part of them, to one register, and slides them on.
    ///
    /// # Safety
    /// Those positions are readable.
    #[inline(always)]
    unsafe fn take_window<const SPAN: usize>(
        &mut self,
        windows: &mut [Window<S, T, SPAN>; N],
        register: usize,
        part: Option<[usize; 2]>,
    ) {
        let padding = <T::Vector<S>>::splat(self.simd, R::padding().unwrap_or(T::zero()));
        let mut loaded = [padding; N];
        for (vector, window) in loaded.iter_mut().zip(windows) {
            // SAFETY: the caller's promise.
            *vector = unsafe { window.load(part) };
            window.slide(Self::WIDTH as isize);
            if let Some([start, end]) = part {
                let lanes = (1 << end) - (1 << start);
                let lanes = <T::Vector<S> as SimdBase<S>>::Mask::from_bitmask(self.simd, lanes);
                *vector = lanes.select(*vector, padding);
            }
        }
        self.registers[register] = self.op.take::<S>(self.registers[register], loaded);
    }

    #[inline(always)]
    fn folded(mut self) -> R::Value {
        self.fold::<8>();
        self.fold::<4>();
        self.fold::<2>();
        self.fold::<1>();
        R::finish(self.registers[0])
    }

    /// Takes whole rows of lanes, at least eight registers' worth, if that many lie before `len`.
    ///
    /// # Safety
    /// As for [`start`](Self::start).
    #[inline(always)]
    unsafe fn take_step(&mut self, len: usize) -> bool {
        // SAFETY: the caller's promise.
        unsafe {
            if const { Self::REGISTERS == MOST_REGISTERS } {
                self.take_registers::<MOST_REGISTERS>(len)
            } else {
                self.take_registers::<8>(len)
            }
        }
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
        self.rotate::<COUNT>();
        true
    }

    /// Rotates the registers left by `COUNT`.
    #[inline(always)]
    fn rotate<const COUNT: usize>(&mut self) {
        if const { COUNT < Self::REGISTERS } {
            let before = self.registers;
            for register in 0..Self::REGISTERS {
                self.registers[register] = before[(register + COUNT) % Self::REGISTERS];
            }
        }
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
        let (simd, mut at, mut lanes) = (self.simd, self.at.wrapping_add(offset), lanes);
        if BACKWARD {
            at = at.wrapping_add(Self::WIDTH - 1).wrapping_neg();
            lanes = lanes.map(|bits| bits.reverse_bits() >> (u32::BITS as usize - Self::WIDTH));
        }
        let mut loaded = [<T::Vector<S>>::splat(simd, T::zero()); N];
        for (i, vector) in loaded.iter_mut().enumerate() {
            let from = self.inputs[i].wrapping_add(at);
            // SAFETY: the caller's promise.
            *vector = unsafe { load_padded(simd, from, lanes, R::padding()) };
        }
        self.registers[register] = self.op.take::<S>(self.registers[register], loaded);
    }
}

/// # Safety
/// `from` has as many readable elements as `to`.
#[inline(never)]
unsafe fn gather<T: Copy>(from: Strided<T>, to: &mut [MaybeUninit<T>]) {
    // SAFETY: it is called only for positions of `to`.
    let read = |position| MaybeUninit::new(unsafe { *from.at(position) });
    if from.inc == 0 && !to.is_empty() {
        return to.fill(read(0));
    }
    for (position, element) in to.iter_mut().enumerate() {
        *element = read(position);
    }
}
