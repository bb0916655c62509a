//! Batched products on the CPU.
//!
//! Every operation becomes [runs](Run) of products of one shape. [`schedule`] shares them
//! among threads, and sends large members to `gemm` and small ones straight to the kernels.
//!
//! Each function here needs a checked problem whose memory is the host's and is borrowed for the
//! call. That is its whole safety contract. None can fail: with no working memory, a product is only
//! slower, since its neighbours may have been written by then.

mod chain;
mod indexed;
mod nested;
#[cfg(target_arch = "x86_64")]
mod non_temporal;
mod repacked;
mod schedule;

use glass_core::Scalar;
use glass_core::backend::Cpu;
use glass_core::backend::simd::Element;

use super::entries::define_entries;
use super::run::Run;
use crate::batch::{Chain, Indexed, Listed, Strided};

#[inline(always)]
pub(crate) unsafe fn strided<T: Scalar>(cpu: Cpu, batch: &Strided<T>) {
    // SAFETY: the caller's promise.
    unsafe {
        match batch.counts[0] {
            1 => (entries().run)(cpu, &mut nested::along(batch, nested::INNER)),
            _ => (entries().nested)(cpu, *batch),
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn listed<T: Scalar>(cpu: Cpu, batch: &Listed<T>) {
    let mut run = Run::listed(&batch.shape, [batch.a, batch.b, batch.c], batch.count);
    // SAFETY: the caller's promise.
    unsafe { (entries().run)(cpu, &mut run) }
}

#[inline]
pub(crate) unsafe fn indexed<T: Scalar>(cpu: Cpu, batch: &Indexed<T>) {
    // SAFETY: the caller's promise.
    unsafe { (entries().indexed)(cpu, batch) }
}

#[inline]
pub(crate) unsafe fn chain<T: Scalar>(cpu: Cpu, chains: &Chain<T>) {
    // SAFETY: the caller's promise.
    unsafe { (entries().chain)(cpu, chains) }
}

struct Entries<T> {
    run: unsafe fn(Cpu, &mut Run<T>),
    nested: unsafe fn(Cpu, Strided<T>),
    indexed: unsafe fn(Cpu, &Indexed<T>),
    chain: unsafe fn(Cpu, &Chain<T>),
}

impl<T: Element> Entries<T> {
    const NEW: Self = Self {
        run: schedule::multiply,
        nested: nested::multiply,
        indexed: indexed::multiply,
        chain: chain::multiply,
    };
}

define_entries!(Entries);
