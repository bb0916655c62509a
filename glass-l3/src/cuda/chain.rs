//! Chains: one launch for small matrices, and a batch of products for each link of larger ones.

use glass_core::backend::{Access, Gpu, RawBatch};
use glass_core::{Result, Scalar};

use super::arguments::Operand;
use super::job::Job;
use super::{elements, plan, repacked, small, tiled};
use crate::batch::Chain;

pub(crate) unsafe fn chain<T: Scalar>(
    gpu: &Gpu,
    accesses: &[Access<'_>],
    chains: &Chain<T>,
) -> Result<()> {
    let counts @ [_, length] = chains.out.counts;
    // A chain's suffixes are the transposed prefixes of its transposed links, taken backwards.
    let operand = |batch: RawBatch<T>| match chains.from_end {
        false => Operand::strided(batch.first, batch.strides),
        true => Operand {
            inner_stride: -(batch.strides[1] as i64),
            ..Operand::strided(batch.at(0, length - 1).t(), batch.strides)
        },
    };
    let (links, out, sizes) = (
        operand(chains.links),
        operand(chains.out),
        [chains.out.first.rows; 3],
    );
    let job = |[links, out]: [Operand; 2]| {
        Job::new([T::one(), T::zero()], sizes, [out, links, out], counts)
    };
    let whole = job([links, out]);
    // SAFETY: the caller's promise, and the copies are of the chains' own batches.
    unsafe {
        if small::holds_chains::<T>(gpu, sizes[0]) && small::reaches(&whole) {
            small::run_chains(gpu, accesses, whole)
        } else if whole.has_unit_stride() {
            link_by_link(gpu, accesses, &whole)
        } else {
            let batches = [whole.matrices(1), whole.matrices(2)];
            repacked::run::<T, 2>(gpu, accesses, batches, |accesses, copies| {
                link_by_link(gpu, accesses, &job(copies))
            })
        }
    }
}

/// The job's B is the links and its C the prefixes, with the chains on their outer axes.
unsafe fn link_by_link<T: Scalar>(gpu: &Gpu, accesses: &[Access<'_>], job: &Job<T>) -> Result<()> {
    let ([_, links, out], [count, length]) = (job.batch.operands, job.matrices(2).counts);
    let at = |operand: Operand, link: usize| Operand {
        address: operand
            .address
            .wrapping_add_signed(operand.inner_stride * (link * size_of::<T>()) as i64),
        inner_stride: operand.outer_stride,
        ..operand
    };
    let step = |operands| {
        Job::new([job.alpha, job.beta], job.sizes(), operands, [1, count]).with_col_major_c()
    };
    let first = step([at(links, 0), at(links, 0), at(out, 0)]);
    tiled::reserve(gpu, &first)?;
    let mut copy = first.batch;
    copy.operands[1] = Operand::default();
    // SAFETY: each launch takes one position of every chain, and writes no matrix that it reads.
    unsafe {
        elements::copy::<T>(gpu, accesses, copy, Default::default())?;
        (1..length).try_for_each(|link| {
            plan::run(
                gpu,
                accesses,
                &step([at(out, link - 1), at(links, link), at(out, link)]),
            )
        })
    }
}
