//! The other half of the reduction engine: the tree over the chunks, threads, and strides.

use std::mem::MaybeUninit;
use std::slice;

use glass_core::backend::Cpu;
use glass_core::backend::simd::Element;

use super::chunk::{self, Reduction};
use super::operands::{Operands, Strided};
use super::registers::vectorized;
use super::shares::{for_each_share, tasks};
use crate::order::CHUNK;

/// The most subtrees whose values one call keeps on its stack.
const FAN: usize = 512;
/// The shortest subtree that is worth a call of its own.
const LEAST_SUBTREE: usize = 64 * CHUNK;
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
            (true, None) => any_chunk(cpu, op, &{ inputs }),
            (false, _) => tree(cpu, op, &{ inputs }, inputs.bytes() >= TWO_STREAM_BYTES),
        }
    }
}

/// The value of a subtree that is not empty.
///
/// # Safety
/// As for [`reduce`].
#[inline(never)]
unsafe fn tree<T: Element, R: Reduction<T, N>, const N: usize>(
    cpu: Cpu,
    op: R,
    inputs: &Operands<T, N>,
    is_long: bool,
) -> R::Value {
    let mut subtree = match inputs.len <= FAN * CHUNK {
        true => CHUNK,
        false => inputs
            .len
            .div_ceil(FAN)
            .next_power_of_two()
            .max(LEAST_SUBTREE),
    };
    let count = inputs.len.div_ceil(subtree);
    let mut values = [const { MaybeUninit::<R::Value>::uninit() }; FAN];
    match tasks(cpu, inputs.bytes()).min(count) {
        // SAFETY: the caller's promise, and there are `count` subtrees.
        1 => unsafe { fill(cpu, op, inputs, subtree, is_long, &mut values[..count]) },
        tasks => {
            let (all, inputs) = (
                Strided {
                    first: values.as_mut_ptr(),
                    inc: 1,
                },
                *inputs,
            );
            for_each_share(cpu, tasks, count, inputs.bytes(), move |share| {
                let inputs = inputs.part(share.start * subtree, share.len() * subtree);
                // SAFETY: tasks have disjoint ranges of the values, and of the caller's inputs.
                unsafe {
                    let values = slice::from_raw_parts_mut(all.at(share.start), share.len());
                    fill(cpu, op, &inputs, subtree, is_long, values);
                }
            });
        }
    }

    // SAFETY: `fill` has been given each of the first `count` values, and writes all it is given.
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
    is_long: bool,
    values: &mut [MaybeUninit<R::Value>],
) {
    let mut pairs = 0;
    if const { N == 1 } && is_long && subtree == CHUNK && inputs.contiguous().is_some() {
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
                _ if subtree > CHUNK => tree(cpu.serial(), op, &part, is_long),
                Some(addresses) => contiguous_chunk(cpu, op, addresses, part.len),
                None => any_chunk(cpu, op, &part),
            }
        });
    }
}

/// The value of one chunk, whose strided inputs are gathered first.
///
/// # Safety
/// As for [`reduce`].
#[inline(never)]
unsafe fn any_chunk<T: Element, R: Reduction<T, N>, const N: usize>(
    cpu: Cpu,
    op: R,
    inputs: &Operands<T, N>,
) -> R::Value {
    #[repr(align(64))]
    struct Buffer<T>([MaybeUninit<T>; CHUNK]);

    let mut buffers = [const { Buffer([const { MaybeUninit::uninit() }; CHUNK]) }; N];
    let mut addresses = inputs.addresses();
    for (i, buffer) in buffers.iter_mut().enumerate() {
        if inputs.vectors[i].inc != 1 {
            // SAFETY: the caller's promise.
            unsafe { gather(inputs.vectors[i], &mut buffer.0[..inputs.len]) };
            addresses[i] = buffer.0.as_mut_ptr().cast();
        }
    }
    // SAFETY: each input is now contiguous, and the buffers outlive the call.
    unsafe { contiguous_chunk(cpu, op, addresses, inputs.len) }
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
