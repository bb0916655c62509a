//! Running products. One link of many chains is a strided run whose members are independent.

use glass_core::Result;
use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, RawMat};

use super::run::Run;
use super::schedule;
use crate::batch::Chain;
use crate::product::Product;

/// Chains advance in blocks of about this many bytes, which stay in L1 from link to link.
const BLOCK_BYTES: usize = 16 << 10;
/// Enough chains in a block to hide the wait for each one's previous product.
const FEWEST_CHAINS: usize = 8;

/// # Safety
/// The chains' memory is borrowed.
pub unsafe fn multiply<T: Element>(cpu: Cpu, chains: &Chain<T>) -> Result<()> {
    let [count, length] = chains.links.counts;
    let any_step = step(chains, 0, 0, 0);
    let chain_bytes = any_step.member_bytes().saturating_mul(length);
    let block = (BLOCK_BYTES / chain_bytes).max(FEWEST_CHAINS);
    let prefetches = schedule::lookahead(&any_step, count * length) != 0;
    // The link that comes `turn`th.
    let link = |turn: usize| match chains.from_end {
        true => length - 1 - turn,
        false => turn,
    };
    schedule::share(cpu, &any_step, count, count * length, &|cpu, range| {
        for start in range.clone().step_by(block) {
            let end = range.end.min(start + block);
            // SAFETY: these members are in the batches, no other thread has these chains, and each
            // step reads an output other than the one that it writes.
            unsafe {
                for chain in start..end {
                    copy(
                        chains.links.at(chain, link(0)),
                        chains.out.at(chain, link(0)),
                    );
                }
                for turn in 1..length {
                    let mut run = step(chains, start, link(turn - 1), link(turn));
                    run.count = end - start;
                    run.lookahead = if prefetches { block } else { 0 };
                    schedule::multiply_here(cpu, &mut run)?;
                }
            }
        }
        Ok(())
    })
}

/// The product that extends the output at `previous` by `link`, as a run that starts at `chain`.
#[inline(always)]
fn step<T: Element>(chains: &Chain<T>, chain: usize, previous: usize, link: usize) -> Run<T> {
    let Chain { links, out, .. } = chains;
    let so_far = (out.at(chain, previous), out.strides[0]);
    let next = (links.at(chain, link), links.strides[0]);
    let ((a, a_stride), (b, b_stride)) = match chains.from_end {
        true => (next, so_far),
        false => (so_far, next),
    };
    let first = Product {
        alpha: T::one(),
        beta: T::zero(),
        a,
        b,
        c: out.at(chain, link),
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
