//! Batches with two axes, as one run along an axis for each place on the other.

use glass_core::backend::Cpu;
use glass_core::backend::simd::Element;
use glass_core::{Result, Scalar};

use super::execute;
use super::plan::Planner;
use super::run::Run;
use super::sequence::{Sequence, Work};
use crate::batch::Strided;

const OUTER: usize = 0;
pub const INNER: usize = 1;

/// The products along `axis` from the first.
#[inline(always)]
pub fn along<T: Scalar>(batch: &Strided<T>, axis: usize) -> Run<T> {
    let strides = [batch.a_strides, batch.b_strides, batch.c_strides];
    let strides = [strides[0][axis], strides[1][axis], strides[2][axis]];
    Run::strided(&batch.first, strides, batch.counts[axis])
}

/// # Safety
/// The batch's memory is borrowed.
pub unsafe fn multiply<T: Element>(cpu: Cpu, batch: Strided<T>) -> Result<()> {
    let (outer, mut inner) = (along(&batch, OUTER), along(&batch, INNER));
    let products = outer.count * inner.count;
    let is_even = |[outer, inner]: [usize; 2]| inner.wrapping_mul(batch.counts[INNER]) == outer;
    if is_even(batch.a_strides) && is_even(batch.b_strides) && is_even(batch.c_strides) {
        inner.count = products;
        // SAFETY: the run has the batch's members.
        return unsafe { execute::multiply(cpu, &mut inner) };
    }
    let planner = Planner::new(cpu.instruction_set().kind());
    let sequence = |run: Run<T>, units: usize| {
        Sequence::new(
            cpu,
            &planner,
            &Work {
                runs: [run],
                units,
                products,
                scratch_lens: [0; 2],
            },
        )
    };
    if inner.count < planner.tuning.shortest_run.min(outer.count) {
        let most = planner.tuning.outer_run;
        sequence(outer.part(0, most), outer.count)?.for_each(|worker, places| {
            for start in places.clone().step_by(most) {
                let block = outer.part(start, most.min(places.end - start));
                // SAFETY: each run is a part of one line of the batch, and the runs share no member.
                (0..inner.count)
                    .for_each(|i| unsafe { worker.multiply(0, block.advanced(&inner, i)) });
            }
        });
        return Ok(());
    }
    sequence(inner, products)?.for_each(|worker, members| {
        let (mut line, mut start) = (members.start / inner.count, members.start % inner.count);
        let mut left = members.len();
        while left > 0 {
            let run = inner.advanced(&outer, line).part(start, left);
            (line, start, left) = (line + 1, 0, left - run.count);
            // SAFETY: as above.
            unsafe { worker.multiply(0, run) };
        }
    });
    Ok(())
}
