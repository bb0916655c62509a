//! Matrix products on the CPU.
//!
//! Every call becomes [runs](Run) of products of one shape. [`plan`] decides everything about a run, from
//! the numbers in [`tuning`], and [`execute`] follows the plan. No decision changes a bit of the result.
//!
//! | Kernel family | For | Holds in registers |
//! |---|---|---|
//! | [`blocked`] | large products | an MR x NR micro-tile of C, fed from packed blocks |
//! | [`small`] | products whose A fits in L1, and batches of them | A itself, or a micro-tile |
//! | [`gemv`] | a large matrix times a few vectors | a few columns of the matrix, which is read once |
//! | [`compact`] | batches with a tiny C and a long `k` | the same element of 16 members |
//!
//! Each entry point needs a checked problem whose memory is the host's and is borrowed for the call. That
//! is its whole safety contract. It fails only if there is no scratch memory, and has then written nothing.

pub(super) mod blocked;
mod chain;
mod compact;
mod execute;
mod gemv;
mod indexed;
pub mod inspect;
mod kernel_table;
mod lanes;
mod mode;
mod nested;
mod opaque;
pub(super) mod parts;
mod plan;
mod rows;
mod run;
mod sequence;
mod small;
mod split;
mod transpose;
pub(super) mod tuning;
mod update;

use glass_core::backend::Cpu;
use glass_core::backend::simd::Element;
use glass_core::{Result, Scalar};

use super::entries::define_entries;
use crate::batch::{Chain, Indexed, Listed, Strided};
use crate::product::Product;
use run::Run;

#[inline(always)]
pub(crate) unsafe fn gemm<T: Scalar>(cpu: Cpu, product: &Product<T>) -> Result<()> {
    if product.c.rows == 0 || product.c.cols == 0 {
        return Ok(());
    }
    // SAFETY: the caller's promise, and C is not empty.
    unsafe { (entries().run)(cpu, &mut Run::lone(product)) }
}

#[inline(always)]
pub(crate) unsafe fn strided<T: Scalar>(cpu: Cpu, batch: &Strided<T>) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        match batch.counts[0] {
            1 => (entries().run)(cpu, &mut nested::along(batch, nested::INNER)),
            _ => (entries().nested)(cpu, *batch),
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn listed<T: Scalar>(cpu: Cpu, batch: &Listed<T>) -> Result<()> {
    let mut run = Run::listed(&batch.shape, [batch.a, batch.b, batch.c], batch.count);
    // SAFETY: the caller's promise.
    unsafe { (entries().run)(cpu, &mut run) }
}

#[inline]
pub(crate) unsafe fn indexed<T: Scalar>(cpu: Cpu, batch: &Indexed<T>) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { (entries().indexed)(cpu, batch) }
}

#[inline]
pub(crate) unsafe fn chain<T: Scalar>(cpu: Cpu, chains: &Chain<T>) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { (entries().chain)(cpu, chains) }
}

struct Entries<T> {
    run: unsafe fn(Cpu, &mut Run<T>) -> Result<()>,
    nested: unsafe fn(Cpu, Strided<T>) -> Result<()>,
    indexed: unsafe fn(Cpu, &Indexed<T>) -> Result<()>,
    chain: unsafe fn(Cpu, &Chain<T>) -> Result<()>,
    forced: unsafe fn(Cpu, &mut Run<T>, inspect::Force) -> Result<Option<plan::Plan>>,
}

impl<T: Element> Entries<T> {
    const NEW: Self = Self {
        run: execute::multiply,
        nested: nested::multiply,
        indexed: indexed::multiply,
        chain: chain::multiply,
        forced: execute::multiply_forced,
    };
}

define_entries!(Entries);
