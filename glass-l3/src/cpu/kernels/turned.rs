//! Small products whose A lies in rows, which are turned into columns on the stack.

use std::mem::MaybeUninit;

use glass_core::backend::simd::{Element, Isa};

use super::lanes::lanes;
use super::transpose::{self, Turn};
use crate::cpu::parts::{CACHE_LINE, output_block, steps};
use crate::cpu::run::{Operand, Run};

/// The copies: a quarter of the stack that a call may use.
pub const MOST_BYTES: usize = 8 << 10;
/// A vector of rows of this depth fills them.
pub const MOST_DEPTH: usize = MOST_BYTES / CACHE_LINE;
/// Enough of the smallest members to hide what starting a kernel costs.
const MOST_MEMBERS: usize = 128;
/// Turning has no arithmetic to hide its loads behind, so from this size up the kernels prefetch for it.
const PREFETCHED_FROM_BYTES: usize = 512 << 10;

#[repr(align(64))]
struct Copies {
    _columns: [u8; MOST_BYTES + CACHE_LINE],
}

/// Gives `compute` the run in parts, each with copies in place of A.
///
/// # Safety
/// The run suits the [kernels](super), but that A's rows are contiguous. `k` is at most [`MOST_DEPTH`].
#[inline(always)]
pub unsafe fn multiply<S: Isa, T: Element>(
    simd: S,
    run: &mut Run<T>,
    compute: unsafe fn(S, &mut Run<T>),
) {
    let is_long = run.count > 1 && run.member_bytes() * run.count >= PREFETCHED_FROM_BYTES;
    let prefetches = !run.listed && (run.lookahead != 0 || is_long);
    // SAFETY: the caller's promise.
    unsafe {
        match run.m.next_multiple_of(lanes::<S, T>()) * run.k <= MOST_BYTES / size_of::<T>() {
            true => multiply_whole(simd, run, prefetches, compute),
            false => multiply_strips(simd, run, prefetches, compute),
        }
    }
}

#[inline(never)]
unsafe fn multiply_strips<S: Isa, T: Element>(
    simd: S,
    run: &Run<T>,
    prefetches: bool,
    compute: unsafe fn(S, &mut Run<T>),
) {
    let (lanes, room) = (lanes::<S, T>(), MOST_BYTES / size_of::<T>());
    let strips = run.m.div_ceil(room / run.k / lanes * lanes);
    let height = run.m.div_ceil(strips).next_multiple_of(lanes);
    // SAFETY: the caller vouches for the run, and each strip is a part of a member that fits the copies.
    unsafe {
        // A shared A is turned once, for all the members.
        let count = if run.a.step == 0 { run.count } else { 1 };
        for member in run.members().take(run.count / count) {
            for rows in steps(run.m, height) {
                let strip = output_block(&run.product(member), rows, 0..run.n);
                let mut strip = Run::strided(&strip, [0; 3], count);
                // With one member, the steps only lead the prefetches to the next.
                [strip.a.step, strip.b.step, strip.c.step] = [run.a.step, run.b.step, run.c.step];
                multiply_whole(simd, &mut strip, prefetches, compute);
            }
        }
    }
}

#[inline(never)]
unsafe fn multiply_whole<S: Isa, T: Element>(
    simd: S,
    run: &mut Run<T>,
    prefetches: bool,
    compute: unsafe fn(S, &mut Run<T>),
) {
    let mut storage = MaybeUninit::<Copies>::uninit();
    let (copies, lanes) = (storage.as_mut_ptr().cast::<T>(), lanes::<S, T>());
    let ld = match run.m <= lanes / 2 {
        true => run.m,
        false => run.m.next_multiple_of(lanes),
    };
    let (count, is_shared) = (run.count, run.a.step == 0);
    // A copy of several blocks is made in two passes, and the later must not spoil the next copy.
    let size = ld * run.k + usize::from(ld < lanes && run.k > lanes) * lanes;
    let members = match is_shared || count == 1 {
        true => count,
        false => MOST_MEMBERS.min(MOST_BYTES / size_of::<T>() / size),
    };
    let mut turn = Turn::one(run.a, copies, ld);
    (turn.listed, turn.to_step) = (run.listed, size);
    let mut table = [MaybeUninit::<*mut T>::uninit(); MOST_MEMBERS];
    (run.a.row_stride, run.a.col_stride, run.following) = (1, ld, 0);
    if run.listed {
        for (index, entry) in table[..members.min(count)].iter_mut().enumerate() {
            entry.write(copies.wrapping_add(index * size));
        }
        run.a.at = table.as_mut_ptr().cast();
    } else {
        (run.a.at, run.a.step) = (copies, usize::from(!is_shared) * size * size_of::<T>());
    }
    let lookahead = run.lookahead.max(members.min(count));
    for part in steps(count, members) {
        let after = |operand: Operand<T>| operand.moved(part.len()).at;
        let next = [after(turn.from), after(run.b), after(run.c)];
        (run.count, turn.count) = (part.len(), if is_shared { 1 } else { part.len() });
        if prefetches && !is_shared {
            let ahead = |operand: Operand<T>| operand.moved(lookahead).at.addr();
            (run.lookahead, run.a_detour) =
                (lookahead, ahead(turn.from).wrapping_sub(ahead(run.a)));
        }
        // SAFETY: the part is valid, and its copies fit the storage with a vector to spare. A listed
        // run has no shared A, so `table` has all of its members.
        unsafe {
            transpose::members(simd, &turn, [run.m, run.k]);
            compute(simd, run);
        }
        [turn.from.at, run.b.at, run.c.at] = next;
    }
}
