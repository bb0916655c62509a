//! Moves matrices between operands and slots.
//!
//! In an operand a problem's elements are usually adjacent, and in a slot an element's problems are. So
//! the usual move transposes squares in registers. Anything irregular goes an element at a time.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Isa, MOST_LANES, Vector};

use super::code::{Slot, Transfer};
use super::interpreter::{Frames, Job, splat};
use crate::fused::binding::Binding;
use crate::fused::ir::Real;
use crate::fused::operands::Element;

/// Fewer adjacent elements than this are quicker to move one by one.
const SHORTEST_RUN: usize = 3;

/// One operand's matrix, and its slots.
struct Matrix<'a> {
    binding: &'a Binding,
    rows: usize,
    cols: usize,
    slots: &'a [Slot],
}

impl<'a> Matrix<'a> {
    #[inline(always)]
    fn of(job: &Job<'a>, what: &Transfer) -> Self {
        let [rows, cols] = job.operands[what.operand].shape;
        Self {
            binding: &job.bindings[what.operand],
            rows,
            cols,
            slots: &job.code.slots[what.at..][..rows * cols],
        }
    }

    #[inline(always)]
    fn offset(&self, row: usize, col: usize) -> usize {
        let binding = self.binding;
        (row.wrapping_mul(binding.row_stride)).wrapping_add(col.wrapping_mul(binding.col_stride))
    }

    /// Calls `visit(slot, offset)` for each element.
    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(Slot, usize)) {
        for col in 0..self.cols {
            for row in 0..self.rows {
                visit(self.slots[row + col * self.rows], self.offset(row, col));
            }
        }
    }

    /// How the elements lie in runs of adjacent ones, unless those are too short. Only floating-point operands have them.
    #[inline(always)]
    fn runs(&self) -> Option<Runs> {
        let (rows, cols, binding) = (self.rows, self.cols, self.binding);
        let (inner, outer, slot_steps) = match (binding.row_stride, binding.col_stride) {
            (1, stride) if rows > 1 => (rows, (cols, stride), [1, rows]),
            (stride, 1) => (cols, (rows, stride), [rows, 1]),
            _ => return None,
        };
        let (len, (count, stride)) = match outer {
            (count, stride) if count == 1 || stride == inner => (rows * cols, (1, 0)),
            _ => (inner, outer),
        };
        (len >= SHORTEST_RUN && binding.element == Element::Real).then_some(Runs {
            len,
            count,
            stride,
            inner,
            slot_steps,
        })
    }
}

/// `count` runs of `len` elements, `stride` apart. In memory order, the slot of the next element is
/// `slot_steps[0]` further on, and every `inner` elements make one step of `slot_steps[1]`.
#[derive(Clone, Copy)]
struct Runs {
    len: usize,
    count: usize,
    stride: usize,
    inner: usize,
    slot_steps: [usize; 2],
}

impl Runs {
    /// Calls `visit(offset, slots)` for each piece of up to `most` adjacent elements.
    #[inline(always)]
    fn for_each_piece(self, slots: &[Slot], most: usize, mut visit: impl FnMut(usize, &[Slot])) {
        let (mut reordered, mut place) = ([0; MOST_LANES], [0, 0]);
        for run in 0..self.count {
            for start in (0..self.len).step_by(most) {
                let len = most.min(self.len - start);
                let piece = if self.slot_steps[0] == 1 {
                    &slots[run * self.len + start..][..len]
                } else {
                    for slot in &mut reordered[..len] {
                        *slot = slots[place[0] * self.slot_steps[0] + place[1]];
                        place = match place[0] + 1 == self.inner {
                            true => [0, place[1] + 1],
                            false => [place[0] + 1, place[1]],
                        };
                    }
                    &reordered[..len]
                };
                visit(run.wrapping_mul(self.stride).wrapping_add(start), piece);
            }
        }
    }
}

/// The offset of the pass's first member, if every problem has one, and each is
/// [`Binding::problem_stride`] after the last.
///
/// # Safety
/// The transfer is of the code that the frames are for.
#[inline(always)]
unsafe fn regular_start<T: Real>(
    binding: &Binding,
    frames: &Frames<T>,
    what: &Transfer,
) -> Option<usize> {
    let mut index = 0;
    if let Some(slot) = what.index {
        let none = T::Word::from(0);
        // SAFETY: the caller's promise.
        let read = |frame: usize, slot: Slot| unsafe { *frames.line(frame, slot) };
        let (first, mut differences) = (read(0, slot).as_ref()[0], splat::<T>(none));
        for frame in 0..frames.len {
            let indices = read(frame, slot);
            let masks = what
                .mask
                .map_or(splat::<T>(!none), |mask| read(frame, mask));
            for (lane, difference) in differences.as_mut().iter_mut().enumerate() {
                *difference =
                    *difference | (indices.as_ref()[lane] ^ first) | !masks.as_ref()[lane];
            }
        }
        index = Into::<u64>::into(first) as u32;
        if differences.as_ref().iter().fold(none, |a, &b| a | b) != none || index >= binding.limit {
            return None;
        }
    }
    let start = || binding.member_offset(index as usize, frames.problems.start);
    binding.nesting.is_none().then(start)
}

/// The offset of one lane's member, unless its index is out of range or its mask is false.
///
/// # Safety
/// As [`regular_start`], and the frame is one of them.
#[inline(always)]
unsafe fn member<T: Real>(
    binding: &Binding,
    frames: &Frames<T>,
    what: &Transfer,
    frame: usize,
    lane: usize,
) -> Option<usize> {
    let read = |slot: Slot| {
        // SAFETY: the caller's promise.
        Into::<u64>::into(unsafe { (*frames.line(frame, slot)).as_ref()[lane] }) as u32
    };
    let (index, (first, len)) = (what.index.map_or(0, read), frames.span(frame));
    let is_there = index < binding.limit && what.mask.is_none_or(|mask| read(mask) != 0);
    is_there.then(|| binding.member_offset(index as usize, first + lane.min(len - 1)))
}

/// # Safety
/// The element at `offset` is in the operand.
#[inline(always)]
unsafe fn read<T: Real>(binding: &Binding, offset: usize) -> T::Word {
    let address = binding.address;
    // SAFETY: the caller's promise.
    unsafe {
        match binding.element {
            Element::Real => *address.cast::<T::Word>().wrapping_add(offset),
            Element::U32 => (*address.cast::<u32>().wrapping_add(offset)).into(),
            Element::U64 => {
                let wide = *address.cast::<u64>().wrapping_add(offset);
                u32::try_from(wide).unwrap_or(u32::MAX).into()
            }
        }
    }
}

/// # Safety
/// The element at `offset` is in the operand, which is an output.
#[inline(always)]
unsafe fn write<T: Real>(binding: &Binding, offset: usize, word: T::Word) {
    let address = binding.address;
    // SAFETY: the caller's promise, and an output is never of `u64`.
    unsafe {
        match binding.element {
            Element::Real => *address.cast::<T::Word>().wrapping_add(offset) = word,
            _ => *address.cast::<u32>().wrapping_add(offset) = Into::<u64>::into(word) as u32,
        }
    }
}

/// Whether an element in memory is a whole word.
#[inline(always)]
fn is_word<T: Real>(binding: &Binding) -> bool {
    binding.element == Element::Real || (binding.element == Element::U32 && !T::IS_F64)
}

/// # Safety
/// The job is valid, the frames are for its problems, and the transfer is one of its code's loads.
#[inline(never)]
pub unsafe fn load<S: Isa, T: Real>(simd: S, job: &Job<'_>, frames: &Frames<T>, what: &Transfer) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the slots are the code's, and a `Bound` has each element of each member in range.
        || unsafe {
            let (matrix, lanes) = (Matrix::of(job, what), Frames::<T>::LANES);
            let (binding, mut done) = (matrix.binding, 0);
            if let Some(start) = regular_start(binding, frames, what) {
                let (stride, whole) = (binding.problem_stride, frames.problems.len() / lanes);
                let first = binding.address.cast::<T>().wrapping_add(start);
                if stride == 0 {
                    return broadcast(&matrix, start, frames);
                } else if stride == 1 && is_word::<T>(binding) {
                    matrix.for_each(|slot, offset| {
                        let from = first.wrapping_add(offset).cast::<T::Line>();
                        (0..whole).for_each(|frame| *frames.line(frame, slot) = *from.add(frame));
                    });
                    done = whole;
                } else if let Some(runs) = matrix.runs() {
                    for frame in 0..whole {
                        let from = first.wrapping_add((frame * lanes).wrapping_mul(stride));
                        load_runs(simd, &matrix, runs, from, frames.frame(frame));
                    }
                    done = whole;
                }
            }
            (done..frames.len).for_each(|frame| gather(&matrix, frames, what, frame));
        },
    );
}

/// One matrix, or one plain number, for every problem.
///
/// # Safety
/// As [`load`], and `start` is the offset of their member.
#[inline(always)]
unsafe fn broadcast<T: Real>(matrix: &Matrix<'_>, start: usize, frames: &Frames<T>) {
    let binding = matrix.binding;
    // SAFETY: the caller's promise.
    matrix.for_each(|slot, offset| unsafe {
        let line = splat::<T>(match binding.value {
            None => read::<T>(binding, start.wrapping_add(offset)),
            Some(bits) if binding.element == Element::Real => T::word(bits),
            Some(bits) => ((bits >> (32 * offset)) as u32).into(),
        });
        for frame in 0..frames.len {
            *frames.line(frame, slot) = line;
        }
    });
}

/// # Safety
/// As [`load`], and the frame is one of them.
#[inline(always)]
unsafe fn gather<T: Real>(matrix: &Matrix<'_>, frames: &Frames<T>, what: &Transfer, frame: usize) {
    let (binding, (_, len)) = (matrix.binding, frames.span(frame));
    let missing = match binding.element {
        Element::Real => bytemuck::cast(T::nan()),
        Element::U32 | Element::U64 => T::Word::from(u32::MAX),
    };
    // The last problem goes first, into every lane, so that the spare ones repeat it.
    for lane in (0..len).rev() {
        // SAFETY: the caller's promise.
        unsafe {
            let member = member(binding, frames, what, frame, lane);
            matrix.for_each(|slot, offset| {
                let word = member.map_or(missing, |at| read::<T>(binding, at.wrapping_add(offset)));
                match lane == len - 1 {
                    true => *frames.line(frame, slot) = splat::<T>(word),
                    false => *frames.line(frame, slot).cast::<T::Word>().add(lane) = word,
                }
            });
        }
    }
}

/// # Safety
/// `from` is the first of a frame's regular members, whose elements are words and lie in these runs.
#[inline(always)]
unsafe fn load_runs<S: Isa, T: Real>(
    simd: S,
    matrix: &Matrix<'_>,
    runs: Runs,
    from: *const T,
    frame: *mut u8,
) {
    let (len, stride) = (T::Vector::<S>::LEN, matrix.binding.problem_stride);
    for lane in (0..Frames::<T>::LANES).step_by(len) {
        let from = from.wrapping_add(lane.wrapping_mul(stride));
        runs.for_each_piece(
            matrix.slots,
            len,
            #[inline(always)]
            // SAFETY: the caller's promise. Only the piece's elements are read, in each of `len` members.
            |offset, slots| unsafe {
                let mut square = [T::Vector::<S>::splat(simd, T::zero()); MOST_LANES];
                let from = from.wrapping_add(offset);
                let to = |slot: Slot| frame.add(slot as usize).cast::<T>().add(lane);
                if slots.len() == len && stride as isize >= 0 {
                    Vector::load_transposed(simd, from, stride, &mut square);
                } else {
                    let lanes = T::Vector::<S>::first(simd, slots.len());
                    for (i, row) in square[..len].iter_mut().enumerate() {
                        let from = from.wrapping_add(i.wrapping_mul(stride));
                        *row = Vector::load_lanes(simd, from, lanes);
                    }
                    Vector::transpose(&mut square);
                }
                // A loop of constant length keeps the square in registers.
                for (i, column) in square[..len].iter().enumerate() {
                    if let Some(&slot) = slots.get(i) {
                        column.store(to(slot));
                    }
                }
            },
        );
    }
}

/// # Safety
/// As [`load`], for a store.
#[inline(never)]
pub unsafe fn store<S: Isa, T: Real>(simd: S, job: &Job<'_>, frames: &Frames<T>, what: &Transfer) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: as in `load`, and the members are of this job's problems, which no other has.
        || unsafe {
            let (matrix, lanes) = (Matrix::of(job, what), Frames::<T>::LANES);
            let (binding, mut done) = (matrix.binding, 0);
            if let Some(start) = regular_start(binding, frames, what) {
                let (stride, whole) = (binding.problem_stride, frames.problems.len() / lanes);
                let first = binding.address.cast::<T>().wrapping_add(start);
                if stride == 1 && is_word::<T>(binding) {
                    matrix.for_each(|slot, offset| {
                        let to = first.wrapping_add(offset).cast::<T::Line>();
                        (0..whole).for_each(|frame| *to.add(frame) = *frames.line(frame, slot));
                    });
                    done = whole;
                } else if let Some(runs) = matrix.runs() {
                    for frame in 0..whole {
                        let to = first.wrapping_add((frame * lanes).wrapping_mul(stride));
                        store_runs(simd, &matrix, runs, to, frames.frame(frame));
                    }
                    done = whole;
                }
            }
            (done..frames.len).for_each(|frame| scatter(&matrix, frames, what, frame));
        },
    );
}

/// # Safety
/// As [`store`], and the frame is one of them.
#[inline(always)]
unsafe fn scatter<T: Real>(matrix: &Matrix<'_>, frames: &Frames<T>, what: &Transfer, frame: usize) {
    for lane in 0..frames.span(frame).1 {
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(member) = member(matrix.binding, frames, what, frame, lane) {
                matrix.for_each(|slot, offset| {
                    let word = *frames.line(frame, slot).cast::<T::Word>().add(lane);
                    write::<T>(matrix.binding, member.wrapping_add(offset), word);
                });
            }
        }
    }
}

/// # Safety
/// As [`load_runs`], for an output.
#[inline(always)]
unsafe fn store_runs<S: Isa, T: Real>(
    simd: S,
    matrix: &Matrix<'_>,
    runs: Runs,
    to: *mut T,
    frame: *mut u8,
) {
    let (len, stride) = (T::Vector::<S>::LEN, matrix.binding.problem_stride);
    for lane in (0..Frames::<T>::LANES).step_by(len) {
        let to = to.wrapping_add(lane.wrapping_mul(stride));
        runs.for_each_piece(
            matrix.slots,
            len,
            #[inline(always)]
            // SAFETY: the caller's promise. Only the piece's elements are written, in each of `len` members.
            |offset, slots| unsafe {
                let mut square = [T::Vector::<S>::splat(simd, T::zero()); MOST_LANES];
                for (i, column) in square[..len].iter_mut().enumerate() {
                    if let Some(&slot) = slots.get(i) {
                        *column =
                            Vector::load(simd, frame.add(slot as usize).cast::<T>().add(lane));
                    }
                }
                Vector::transpose(&mut square);
                let lanes = T::Vector::<S>::first(simd, slots.len());
                for (i, row) in square[..len].iter().enumerate() {
                    let to = to.wrapping_add(offset.wrapping_add(i.wrapping_mul(stride)));
                    match slots.len() == len {
                        true => row.store(to),
                        false => row.store_lanes(to, lanes),
                    }
                }
            },
        );
    }
}
