//! Batches with two axes, as one run along an axis for each place on the other.

use glass_core::Scalar;
use glass_core::backend::Cpu;
use glass_core::backend::simd::Element;

use super::schedule;
use crate::batch::Strided;
use crate::cpu::run::Run;

const OUTER: usize = 0;
pub const INNER: usize = 1;

/// An inner axis shorter than this is not worth the cost of starting a run.
const SHORT: usize = 4;
/// Runs along the outer axis take this many members at a time, to stay in the cache between them.
const OUTER_BLOCK: usize = 64;

/// The products along `axis` from the first.
#[inline(always)]
pub fn along<T: Scalar>(batch: &Strided<T>, axis: usize) -> Run<T> {
    let strides = [batch.a_strides, batch.b_strides, batch.c_strides];
    let strides = [strides[0][axis], strides[1][axis], strides[2][axis]];
    Run::strided(&batch.first, strides, batch.counts[axis])
}

/// # Safety
/// The batch's memory is borrowed.
pub unsafe fn multiply<T: Element>(cpu: Cpu, batch: Strided<T>) {
    let (outer, mut inner) = (along(&batch, OUTER), along(&batch, INNER));
    let count = outer.count * inner.count;
    let is_even = |[outer, inner]: [usize; 2]| inner.wrapping_mul(batch.counts[INNER]) == outer;
    if is_even(batch.a_strides) && is_even(batch.b_strides) && is_even(batch.c_strides) {
        inner.count = count;
        // SAFETY: the run has the batch's members.
        return unsafe { schedule::multiply(cpu, &mut inner) };
    }
    inner.lookahead = schedule::lookahead(&inner, count);
    // SAFETY: each run is a part of one line of the batch, and the runs share no member.
    let compute = |cpu, mut run| unsafe { schedule::multiply_here(cpu, &mut run) };

    if inner.count < SHORT.min(outer.count) {
        return schedule::share(cpu, &outer, outer.count, count, &|cpu, places| {
            for start in places.clone().step_by(OUTER_BLOCK) {
                let block = outer.part(start, OUTER_BLOCK.min(places.end - start));
                (0..inner.count).for_each(|i| compute(cpu, block.moved(&inner, i)));
            }
        });
    }
    schedule::share(cpu, &inner, count, count, &|cpu, members| {
        let (mut line, mut start) = (members.start / inner.count, members.start % inner.count);
        let mut left = members.len();
        while left > 0 {
            let run = inner.moved(&outer, line).part(start, left);
            (line, start, left) = (line + 1, 0, left - run.count);
            compute(cpu, run);
        }
    })
}
