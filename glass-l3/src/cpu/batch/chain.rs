//! Running products. One link of many chains is a strided run whose members are independent.

use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, RawBatch, RawMat};

use super::{repacked, schedule};
use crate::batch::Chain;
use crate::cpu::copy::{pack, packed_len, packed_like, room_for, unpack};
use crate::cpu::run::Run;
use crate::product::Product;

/// Chains advance in blocks of about this many bytes, which stay in L1 from link to link.
const BLOCK_BYTES: usize = 16 << 10;
/// Enough chains in a block to hide the wait for each one's previous product.
const FEWEST_CHAINS: usize = 8;

/// # Safety
/// The chains' memory is borrowed.
pub unsafe fn multiply<T: Element>(cpu: Cpu, chains: &Chain<T>) {
    let [count, length] = chains.links.counts;
    let any_step = step(chains, 0, 0);
    let chain_bytes = any_step.member_bytes().saturating_mul(length);
    // Copies are made once for a block, and may need a cache line's worth of chains.
    let has_unit_stride = any_step.has_unit_stride();
    let fewest = if has_unit_stride {
        FEWEST_CHAINS
    } else {
        2 * FEWEST_CHAINS
    };
    let block = (BLOCK_BYTES / chain_bytes).max(fewest);
    let prefetches = schedule::lookahead(&any_step, count * length) != 0;
    let lookahead = if prefetches { block } else { 0 };
    schedule::share(cpu, &any_step, count, count * length, &|cpu, range| {
        for start in range.clone().step_by(block) {
            let counts = [block.min(range.end - start), length];
            let part = |batch: RawBatch<T>| RawBatch {
                first: batch.at(start, 0),
                counts,
                ..batch
            };
            let part = Chain {
                links: part(chains.links),
                out: part(chains.out),
                ..*chains
            };
            // SAFETY: these chains are in the batches, and no other thread has them.
            unsafe {
                if has_unit_stride || !advance_copies(cpu, &part) {
                    advance(cpu, &part, lookahead);
                }
            }
        }
    });
}

/// Takes all of the chains through each link in turn.
///
/// # Safety
/// The chains' memory is borrowed, and no other thread has their outputs.
unsafe fn advance<T: Element>(cpu: Cpu, chains: &Chain<T>, lookahead: usize) {
    let [count, length] = chains.links.counts;
    // The link that comes `turn`th.
    let link = |turn: usize| match chains.from_end {
        true => length - 1 - turn,
        false => turn,
    };
    // SAFETY: the caller's promise, and each step reads an output other than the one that it writes.
    unsafe {
        for chain in 0..count {
            copy(
                chains.links.at(chain, link(0)),
                chains.out.at(chain, link(0)),
            );
        }
        for turn in 1..length {
            let mut run = step(chains, link(turn - 1), link(turn));
            (run.count, run.lookahead) = (count, lookahead);
            schedule::multiply_here(cpu, &mut run);
        }
    }
}

/// [`advance`] with a copy of each batch that the kernels cannot read, made once and not at each
/// step. It returns false, having done nothing, if there is no memory for that.
#[inline(never)]
unsafe fn advance_copies<T: Element>(cpu: Cpu, chains: &Chain<T>) -> bool {
    let batches = [chains.links, chains.out];
    let lengths =
        batches.map(|batch| usize::from(!batch.first.has_unit_stride()) * packed_len(&batch));
    let Ok((_memory, places)) = room_for(cpu, lengths) else {
        return false;
    };
    let [a, b, c] = [chains.links.first, chains.links.first, chains.out.first];
    let (alpha, beta) = (T::one(), T::zero());
    let in_rows = repacked::prefers_rows(&Product {
        alpha,
        beta,
        a,
        b,
        c,
    });
    let [links, out] = [0, 1].map(|i| match lengths[i] {
        0 => batches[i],
        _ => packed_like(&batches[i], places[i], in_rows),
    });
    // SAFETY: the caller's promise, and each copy has its room.
    unsafe {
        if lengths[0] > 0 {
            pack(cpu, &chains.links, &links);
        }
        advance(
            cpu,
            &Chain {
                links,
                out,
                ..*chains
            },
            0,
        );
        if lengths[1] > 0 {
            unpack(cpu, &chains.out, &out);
        }
    }
    true
}

/// The product that extends the output at `previous` by `link`, as a run across the chains.
#[inline(always)]
fn step<T: Element>(chains: &Chain<T>, previous: usize, link: usize) -> Run<T> {
    let Chain { links, out, .. } = chains;
    let so_far = (out.at(0, previous), out.strides[0]);
    let next = (links.at(0, link), links.strides[0]);
    let ((a, a_stride), (b, b_stride)) = match chains.from_end {
        true => (next, so_far),
        false => (so_far, next),
    };
    let first = Product {
        alpha: T::one(),
        beta: T::zero(),
        a,
        b,
        c: out.at(0, link),
    };
    Run::strided(&first, [a_stride, b_stride, out.strides[0]], 1)
}

/// # Safety
/// `from` is readable, and `to` is writable, has the same square shape and does not overlap it.
#[inline(always)]
unsafe fn copy<T: Element>(from: RawMat<T>, to: RawMat<T>) {
    let size = to.rows;
    let strides = |matrix: RawMat<T>| [matrix.row_stride, matrix.col_stride];
    let is_packed = strides(to) == [1, size] || strides(to) == [size, 1];
    // SAFETY: the caller's promise; packed matrices have no element that is not their own.
    unsafe {
        if is_packed && strides(from) == strides(to) {
            return from.ptr.copy_to_nonoverlapping(to.ptr, size * size);
        }
        for column in 0..size {
            for row in 0..size {
                *to.at(row, column) = *from.at(row, column);
            }
        }
    }
}
