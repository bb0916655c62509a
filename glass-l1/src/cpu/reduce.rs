//! Reduces a whole vector: the fixed tree over its [chunks](super::chunk), cut into subtrees for threads.

use std::mem::MaybeUninit;
use std::slice;

use glass_core::backend::Cpu;
use glass_core::backend::simd::Element;

use super::chunk::{self, Reduction};
use super::operands::{Operands, Strided};
use super::registers::{PREFETCHED_BYTES, vectorized};
use super::shares::Shares;
use crate::order::CHUNK;

/// The most subtrees whose values one call keeps on its stack, in 64-bit words. Longer vectors recurse.
const FAN: usize = 512;
/// The shortest subtree that is worth a call of its own.
const LEAST_SUBTREE: usize = 64 * CHUNK;
/// Subtrees are made shorter than that if each task needs it to have this many, which evens out the tasks.
const SUBTREES_FOR_A_TASK: usize = 8;
/// One input this long comes from memory, where two streams far apart are faster than one, with or
/// without prefetching (`sum` of 2^28). Two inputs are two streams already.
const TWO_STREAM_BYTES: usize = 48 << 20;

/// # Safety
/// The inputs are readable.
#[inline(always)]
pub unsafe fn reduce<T: Element, R: Reduction<T, N>, const N: usize>(
    cpu: Cpu,
    op: R,
    inputs: Operands<T, N>,
) -> R::Value {
    // SAFETY: the caller's promise.
    unsafe {
        match (inputs.len <= CHUNK, inputs.contiguous()) {
            (true, Some(addresses)) => contiguous_chunk(cpu, op, addresses, inputs.len),
            (true, None) => any_chunk(cpu, op, &{ inputs }, false),
            (false, _) => tree(cpu, op, &{ inputs }, inputs.bytes()),
        }
    }
}

/// The value of a subtree that is not empty, in a call that reads `footprint` bytes.
///
/// # Safety
/// As for [`reduce`].
#[inline(never)]
unsafe fn tree<T: Element, R: Reduction<T, N>, const N: usize>(
    cpu: Cpu,
    op: R,
    inputs: &Operands<T, N>,
    footprint: usize,
) -> R::Value {
    const { assert!(align_of::<R::Value>() <= align_of::<u64>()) };
    let fan = const { FAN / size_of::<R::Value>().div_ceil(size_of::<u64>()) };
    let shares = Shares::new(cpu, inputs.bytes());
    let tasks = shares.tasks;
    let worthwhile = match tasks > 1 && footprint < TWO_STREAM_BYTES {
        true => {
            1 << (inputs.len / (tasks * SUBTREES_FOR_A_TASK))
                .clamp(1, LEAST_SUBTREE)
                .ilog2()
        }
        false => LEAST_SUBTREE,
    };
    let mut subtree = match inputs.len <= fan * CHUNK {
        true => CHUNK,
        false => inputs.len.div_ceil(fan).next_power_of_two().max(worthwhile),
    };
    let count = inputs.len.div_ceil(subtree);
    let mut words = [const { MaybeUninit::<u64>::uninit() }; FAN];
    // SAFETY: `count` is at most `fan`, and the words have the room and the alignment for that many.
    let values: &mut [MaybeUninit<R::Value>] =
        unsafe { slice::from_raw_parts_mut(words.as_mut_ptr().cast(), count) };
    match tasks.min(count) {
        // SAFETY: the caller's promise, and there are `count` subtrees.
        1 => unsafe { fill(cpu, op, inputs, subtree, footprint, values) },
        _ => {
            let (all, inputs) = (
                Strided {
                    first: values.as_mut_ptr(),
                    inc: 1,
                },
                *inputs,
            );
            shares.for_each(count, move |share| {
                let inputs = inputs.part(share.start * subtree, share.len() * subtree);
                // SAFETY: tasks have disjoint ranges of the values, and of the caller's inputs.
                unsafe {
                    let values = slice::from_raw_parts_mut(all.at(share.start), share.len());
                    fill(cpu, op, &inputs, subtree, footprint, values);
                }
            });
        }
    }

    // SAFETY: `fill` has been given each of the values, and writes all it is given.
    let mut level = unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), count) };
    while level.len() > 1 {
        let (pairs, above) = (level.len() / 2, level.len().div_ceil(2));
        for pair in 0..pairs {
            level[pair] = R::merge(level[2 * pair], level[2 * pair + 1], subtree);
        }
        if pairs < above {
            level[pairs] = level[2 * pairs];
        }
        (level, subtree) = (&mut level[..above], 2 * subtree);
    }
    level[0]
}

/// Writes the value of each run of `subtree` elements, on this thread; the last may be shorter.
///
/// # Safety
/// As for [`reduce`], and there is one of `values` for each run.
#[inline(never)]
unsafe fn fill<T: Element, R: Reduction<T, N>, const N: usize>(
    cpu: Cpu,
    op: R,
    inputs: &Operands<T, N>,
    subtree: usize,
    footprint: usize,
    values: &mut [MaybeUninit<R::Value>],
) {
    let mut pairs = 0;
    if const { N == 1 }
        && footprint >= TWO_STREAM_BYTES
        && subtree == CHUNK
        && inputs.contiguous().is_some()
    {
        pairs = inputs.len / CHUNK / 2;
        for run in 0..pairs {
            let chunks = [run, pairs + run].map(|run| inputs.part(run * CHUNK, CHUNK).addresses());
            // SAFETY: both are whole chunks of the caller's inputs, which are contiguous.
            let pair = vectorized!(cpu, simd => unsafe { chunk::two_values(simd, op, chunks) });
            values[run].write(pair[0]);
            values[pairs + run].write(pair[1]);
        }
    }
    for (run, value) in values.iter_mut().enumerate().skip(2 * pairs) {
        let part = inputs.part(run * subtree, subtree);
        // SAFETY: these inputs are part of the caller's.
        value.write(unsafe {
            match part.contiguous() {
                _ if subtree > CHUNK => tree(cpu.serial(), op, &part, footprint),
                Some(addresses) => contiguous_chunk(cpu, op, addresses, part.len),
                None => any_chunk(cpu, op, &part, footprint >= N * PREFETCHED_BYTES),
            }
        });
    }
}

/// # Safety
/// As for [`reduce`].
#[inline(never)]
unsafe fn any_chunk<T: Element, R: Reduction<T, N>, const N: usize>(
    cpu: Cpu,
    op: R,
    inputs: &Operands<T, N>,
    prefetches: bool,
) -> R::Value {
    if inputs.strides() == [-1; N] {
        let (addresses, len) = (inputs.addresses(), inputs.len);
        // SAFETY: the caller's promise, and reversed inputs have the same elements.
        return unsafe {
            if const { R::ORDERED } {
                vectorized!(cpu, simd => chunk::backward_value(simd, op, addresses, len))
            } else {
                contiguous_chunk(cpu, op, inputs.reversed().addresses(), len)
            }
        };
    }
    // SAFETY: the caller's promise.
    vectorized!(cpu, simd => unsafe { chunk::strided_value(simd, op, inputs, prefetches) })
}

/// # Safety
/// Each input has `len` readable elements.
#[inline(always)]
unsafe fn contiguous_chunk<T: Element, R: Reduction<T, N>, const N: usize>(
    cpu: Cpu,
    op: R,
    inputs: [*mut T; N],
    len: usize,
) -> R::Value {
    // SAFETY: the caller's promise.
    vectorized!(cpu, simd => unsafe { chunk::value(simd, op, inputs, len) })
}
