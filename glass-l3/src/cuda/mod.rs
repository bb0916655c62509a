//! The CUDA back end: choosing kernels and launching them. They are in `ptx/kernels/l3`.
//!
//! # Safety
//! For every function here: the products are made of views on this GPU whose shapes and counts
//! agree, their outputs overlap nothing, and `accesses` covers all of their memory.

mod arguments;
mod chain;
mod direct;
mod elements;
mod first_failure;
mod job;
mod operation;
mod plan;
mod repacked;
mod small;
pub(crate) mod solve;
mod speeds;
mod tiled;
mod tuned;
mod whole_operands;

use glass_core::backend::{Access, Gpu};
use glass_core::{Result, Scalar};
use glass_ptx::catalogue::l3;
use glass_ptx::catalogue::strided_copy::COPY_TILES;

use crate::batch::{Indexed, Listed, Strided};
use crate::product::Product;
pub(crate) use chain::chain;
pub(crate) use first_failure::first_failure;
use job::Job;
pub use operation::Operation;
pub use plan::{Estimate, tuning_candidates, tuning_estimate};
pub use speeds::Speeds;

pub(crate) unsafe fn gemm<T: Scalar>(
    gpu: &Gpu,
    accesses: &[Access<'_>],
    product: &Product<T>,
) -> Result<()> {
    let job = Job::single(product);
    let [m, n, k] = job.sizes();
    if m == 0 || n == 0 || (k == 0 && product.beta.is_one()) {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    unsafe { plan::run(gpu, accesses, &job) }
}

pub(crate) unsafe fn strided<T: Scalar>(
    gpu: &Gpu,
    accesses: &[Access<'_>],
    batch: &Strided<T>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { plan::run(gpu, accesses, &Job::strided(batch)) }
}

pub(crate) unsafe fn listed<T: Scalar>(
    gpu: &Gpu,
    accesses: &[Access<'_>],
    batch: &Listed<T>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { plan::run(gpu, accesses, &Job::listed(batch)) }
}

pub(crate) unsafe fn indexed<T: Scalar>(
    gpu: &Gpu,
    accesses: &[Access<'_>],
    batch: &Indexed<T>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { plan::run(gpu, accesses, &Job::indexed(batch)) }
}

/// Loads every kernel that a call can launch on this GPU.
pub(crate) fn preload(gpu: &Gpu) -> Result<()> {
    tiled::prepare_tiles()?;
    let tiles = [4, 8]
        .into_iter()
        .flat_map(|bytes| tiled::tiles(gpu, bytes));
    let others = [
        &[COPY_TILES.0, COPY_TILES.1][..],
        l3::direct::ALL,
        l3::elements::ALL,
        l3::first_failure::ALL,
        l3::small::ALL,
        l3::solve::ALL,
        l3::invert::ALL,
        l3::blocked::ALL,
    ];
    let others = others.into_iter().flatten().copied();
    let updates = [4, 8].map(|bytes| tiled::update_kernels(gpu, bytes));
    let tiles = tiles.flat_map(|tile| tile.kernels());
    gpu.preload(tiles.chain(updates.into_iter().flatten()).chain(others))?;
    gpu.prepare()
}
