//! Running products. One link of many chains is a strided run whose members are independent.

use glass_core::Result;
use glass_core::backend::simd::{Element, InstructionSet};
use glass_core::backend::{Cpu, RawBatch, Region};

use super::parts::{col_major, copy_batch, has_general_strides, is_col_major, is_row_major};
use super::plan::Planner;
use super::run::Run;
use super::sequence::{Sequence, Work, Worker};
use crate::batch::Chain;
use crate::product::Product;

/// Chains advance a block at a time. A batch with general strides is copied once for the block, not at each
/// link.
///
/// # Safety
/// The chains' memory is borrowed.
pub unsafe fn multiply<T: Element>(cpu: Cpu, chains: &Chain<T>) -> Result<()> {
    let (isa, [count, length]) = (cpu.instruction_set(), chains.links.counts);
    let (mut planner, size) = (Planner::new(isa.kind()), chains.out.first.rows.pow(2));
    let (tuning, chain_bytes) = (
        planner.tuning,
        step(chains, 0, 0).member_bytes().saturating_mul(length),
    );
    let fitting = tuning.most_chain_bytes / chain_bytes;
    let is_copied =
        [chains.links, chains.out].map(|batch| fitting > 0 && has_general_strides(&batch.first));
    // Interleaved chains are copied a cache line's worth at a time.
    let fewest = tuning.fewest_chains << usize::from(is_copied != [false; 2]);
    let most = if is_copied == [false; 2] {
        count
    } else {
        count.min(fitting)
    };
    let block = (tuning.chain_block_bytes / chain_bytes)
        .max(fewest)
        .min(most);
    let lens =
        is_copied.map(|is_copied| usize::from(is_copied) * (size * length).saturating_mul(block));

    // Some chains, with copies at these addresses in place of the batches that need them.
    let packed = |part: &Chain<T>, starts: [*mut T; 2]| {
        let (batches, side) = ([part.links, part.out], part.out.first.rows);
        let is_by_rows = batches
            .iter()
            .any(|batch| is_row_major(&batch.first) && !is_col_major(&batch.first));
        let [links, out] =
            [0, 1].map(
                |i| match (is_copied[i], col_major(starts[i], side, side, side)) {
                    (false, _) => batches[i],
                    (true, first) => RawBatch {
                        first: if is_by_rows { first.t() } else { first },
                        counts: batches[i].counts,
                        strides: [size * length, size],
                    },
                },
            );
        Chain {
            links,
            out,
            ..*part
        }
    };
    let work = Work {
        runs: [Run {
            count: block,
            ..step(&packed(chains, [std::ptr::null_mut(); 2]), 0, 0)
        }],
        units: count,
        products: count * length,
        scratch_lens: [0, Region::<T>::total(lens)],
    };
    planner.lookahead = Some(block).filter(|_| is_copied == [false; 2]);
    Sequence::new(cpu, &planner, &work)?.for_each(|worker, range| {
        let rooms = worker.scratch.split(lens);
        for start in range.clone().step_by(block) {
            let counts = [block.min(range.end - start), length];
            let [links, out] = [chains.links, chains.out].map(|batch| RawBatch {
                first: batch.at(start, 0),
                counts,
                ..batch
            });
            let part = Chain {
                links,
                out,
                ..*chains
            };
            let copies = packed(&part, [0, 1].map(|i| rooms[i].ptr(lens[i])));
            // SAFETY: these chains are in the batches, no other thread has them, and the copies have their room.
            unsafe {
                if is_copied[0] {
                    copy_batch(isa, [links, copies.links]);
                }
                advance(isa, worker, &copies);
                if is_copied[1] {
                    copy_batch(isa, [copies.out, out]);
                }
            }
        }
    });
    Ok(())
}

/// Takes all of the chains through each link in order.
///
/// # Safety
/// The chains' memory is borrowed, no other thread has their outputs, and the worker's plan is for their steps.
unsafe fn advance<T: Element>(isa: InstructionSet, worker: &Worker<'_, T, 1>, chains: &Chain<T>) {
    let [count, length] = chains.links.counts;
    let nth_link = |n: usize| if chains.from_end { length - 1 - n } else { n };
    // SAFETY: the caller's promise, and each step reads an output other than the one that it writes.
    unsafe {
        let first_links = |batch: RawBatch<T>| RawBatch {
            first: batch.at(0, nth_link(0)),
            counts: [1, count],
            strides: [0, batch.strides[0]],
        };
        copy_links(isa, [chains.links, chains.out].map(first_links));
        for n in 1..length {
            worker.multiply(
                0,
                Run {
                    count,
                    ..step(chains, nth_link(n - 1), nth_link(n))
                },
            );
        }
    }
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

/// [`copy_batch`], with a shorter way for packed matrices of one layout.
#[inline(always)]
unsafe fn copy_links<T: Element>(isa: InstructionSet, batches @ [from, to]: [RawBatch<T>; 2]) {
    let (size, [given, wanted]) = (
        to.first.rows,
        batches.map(|batch| [batch.first.row_stride, batch.first.col_stride]),
    );
    // SAFETY: the caller's promise; packed matrices have no element that is not their own.
    unsafe {
        if given != wanted || (wanted != [1, size] && wanted != [size, 1]) || size < 3 {
            return copy_batch(isa, batches);
        }
        for index in 0..to.count() {
            from.at(0, index)
                .ptr
                .copy_to_nonoverlapping(to.at(0, index).ptr, size * size);
        }
    }
}
