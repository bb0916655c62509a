//! The other half of the reduction engine: the tree over the chunks, threads, and strides.

use std::mem::MaybeUninit;
use std::slice;

use fearless_simd::Simd;
use glass_core::backend::simd::{Element, Isa};
use glass_core::backend::{Cpu, RawVec};
use glass_core::with_simd;

use super::chunk::{self, Reduction};
use super::{are_contiguous, part, tasks};
use crate::order::CHUNK;

/// The most subtrees whose values one call keeps on its stack.
const FAN: usize = 512;
/// The shortest subtree that gets a call of its own, so that its two streams are far apart.
const LEAST_SUBTREE: usize = 64 * CHUNK;

/// # Safety
/// The inputs are readable, and have one length.
#[inline(always)]
pub unsafe fn reduce<T: Element, R: Reduction<T, N>, const N: usize>(
    cpu: Cpu,
    op: R,
    inputs: [RawVec<T>; N],
) -> R::Value {
    // SAFETY: the caller's promise.
    unsafe {
        if inputs[0].len <= CHUNK && are_contiguous(&inputs) {
            contiguous_chunk(cpu, op, addresses(inputs), 0, inputs[0].len)
        } else {
            tree(cpu, op, inputs, 0)
        }
    }
}

/// The value of a subtree, which starts at `position` in the whole vector and is not empty.
///
/// # Safety
/// As for [`reduce`].
#[inline(never)]
unsafe fn tree<T: Element, R: Reduction<T, N>, const N: usize>(
    cpu: Cpu,
    op: R,
    inputs: [RawVec<T>; N],
    position: usize,
) -> R::Value {
    let len = inputs[0].len;
    let subtree = match len <= FAN * CHUNK {
        true => CHUNK,
        false => len.div_ceil(FAN).next_power_of_two().max(LEAST_SUBTREE),
    };
    let mut values = [MaybeUninit::<R::Value>::uninit(); FAN];
    let count = len.div_ceil(subtree);
    let all = RawVec {
        ptr: values.as_mut_ptr(),
        len: count,
        inc: 1,
    };
    let tasks = tasks::<T>(cpu, len.saturating_mul(N)).min(count);

    cpu.for_each(tasks, move |_, task| {
        let (first, end) = (count * task / tasks, count * (task + 1) / tasks);
        let start = first * subtree;
        let inputs = part(inputs, start, (end * subtree).min(len) - start);
        // SAFETY: tasks have disjoint ranges of the values, and their inputs are part of the whole.
        unsafe {
            let values = slice::from_raw_parts_mut(all.at(first), end - first);
            fill(cpu.serial(), op, inputs, position + start, subtree, values);
        }
    });

    // SAFETY: the tasks' ranges cover `0..count`, and `fill` writes every value that it is given.
    let mut level = unsafe { slice::from_raw_parts_mut(all.ptr.cast::<R::Value>(), count) };
    while level.len() > 1 {
        let (pairs, above) = (level.len() / 2, level.len().div_ceil(2));
        for pair in 0..pairs {
            level[pair] = R::merge(level[2 * pair], level[2 * pair + 1]);
        }
        if pairs < above {
            level[pairs] = level[2 * pairs];
        }
        level = &mut level[..above];
    }
    level[0]
}

/// Writes the value of each run of `subtree` elements; the last may be shorter.
///
/// # Safety
/// As for [`reduce`], and there is one of `values` for each run.
#[inline(always)]
unsafe fn fill<T: Element, R: Reduction<T, N>, const N: usize>(
    cpu: Cpu,
    op: R,
    inputs: [RawVec<T>; N],
    position: usize,
    subtree: usize,
    values: &mut [MaybeUninit<R::Value>],
) {
    let len = inputs[0].len;
    let in_bulk = subtree == CHUNK && are_contiguous(&inputs);
    let (whole, rest) = values.split_at_mut(if in_bulk { len / CHUNK } else { 0 });
    let (first, done) = (addresses(inputs), whole.len());
    with_simd!(cpu.level(), simd => simd.vectorize(
        #[inline(always)]
        // SAFETY: the inputs are contiguous and hold `whole.len()` chunks, unless that is none.
        || unsafe { chunk::many(simd, op, first, position, whole) },
    ));
    for (run, value) in (done..).zip(rest) {
        let start = run * subtree;
        let inputs = part(inputs, start, subtree.min(len - start));
        // SAFETY: these inputs are part of the caller's.
        value.write(unsafe {
            match subtree {
                CHUNK => any_chunk(cpu, op, inputs, position + start),
                _ => tree(cpu, op, inputs, position + start),
            }
        });
    }
}

/// The value of one chunk, whose strided inputs are gathered first.
///
/// # Safety
/// As for [`reduce`], and the length is at most [`CHUNK`].
#[inline(never)]
unsafe fn any_chunk<T: Element, R: Reduction<T, N>, const N: usize>(
    cpu: Cpu,
    op: R,
    mut inputs: [RawVec<T>; N],
    position: usize,
) -> R::Value {
    let mut buffers = [const { Gathered([MaybeUninit::<T>::uninit(); CHUNK]) }; N];
    for (input, buffer) in inputs.iter_mut().zip(&mut buffers) {
        if input.inc != 1 {
            // SAFETY: the caller's promise.
            *input = unsafe { buffer.gather(*input) };
        }
    }
    // SAFETY: each input is now contiguous, and the buffers outlive the call.
    unsafe { contiguous_chunk(cpu, op, addresses(inputs), position, inputs[0].len) }
}

/// # Safety
/// Each input has `len` readable elements.
#[inline(always)]
unsafe fn contiguous_chunk<T: Element, R: Reduction<T, N>, const N: usize>(
    cpu: Cpu,
    op: R,
    inputs: [*const T; N],
    position: usize,
    len: usize,
) -> R::Value {
    /// One copy of the kernel serves every caller.
    #[inline(always)]
    unsafe fn at_level<S: Isa, T: Element, R: Reduction<T, N>, const N: usize>(
        simd: S,
        op: R,
        inputs: [*const T; N],
        position: usize,
        len: usize,
    ) -> R::Value {
        simd.vectorize(
            #[inline(always)]
            // SAFETY: the promise of `contiguous_chunk`'s caller.
            move || unsafe { chunk::one(simd, op, inputs, position, len) },
        )
    }
    // SAFETY: the caller's promise.
    with_simd!(cpu.level(), simd => unsafe { at_level(simd, op, inputs, position, len) })
}

#[inline(always)]
fn addresses<T, const N: usize>(inputs: [RawVec<T>; N]) -> [*const T; N] {
    inputs.map(|input| input.ptr.cast_const())
}

#[repr(align(64))]
struct Gathered<T>([MaybeUninit<T>; CHUNK]);

impl<T: Copy> Gathered<T> {
    /// Copies the vector here, and returns the copy.
    ///
    /// # Safety
    /// It is readable, and not empty.
    unsafe fn gather(&mut self, from: RawVec<T>) -> RawVec<T> {
        let to = &mut self.0[..from.len];
        // SAFETY: every position that is read is below the vector's length.
        let read = |i| MaybeUninit::new(unsafe { *from.at(i) });
        match from.inc {
            0 => to.fill(read(0)),
            _ => (0..).zip(&mut *to).for_each(|(i, to)| *to = read(i)),
        }
        RawVec {
            ptr: to.as_mut_ptr().cast(),
            len: from.len,
            inc: 1,
        }
    }
}
