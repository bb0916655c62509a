//! The CUDA back end. It takes checked views, whose lengths agree, and queues kernels on them.

mod columns;
mod grid;
mod reduce;
mod signs;
mod tiles;
mod update;

pub use columns::{dot_batched, locate_in_columns, summarize_columns};
pub use reduce::{Reduction, asum, dot, extremum, first_extreme, iamax, nrm2, sum};
pub use tiles::{add_tiles, axpy_tiles, copy_tiles, mul_tiles};
pub use update::{Factor, axpy, clamp, clamp_by, copy, div_or_zero, fill, mul, scal, swap};

use glass_core::Result;
use glass_core::backend::Gpu;
use glass_ptx::catalogue::{l1, strided_copy};

/// Does all that a first call would: loads each kernel, and allocates.
#[inline]
pub fn preload(gpu: &Gpu) -> Result<()> {
    let own = l1::SOURCES.iter().copied().flatten();
    gpu.preload(own.chain(strided_copy::ALL).copied())?;
    gpu.prepare()
}
