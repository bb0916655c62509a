//! The CUDA back end. It takes checked views, whose lengths agree, and queues kernels on them.

mod batched;
mod kernels;
mod reduce;
mod update;

pub use batched::{dot_batched, nrm2_batched};
pub use kernels::preload;
pub use reduce::{Reduction, asum, dot, iamax, max, min, nrm2, sum};
pub use update::{Factor, axpy, clamp, clamp_by, copy, div_or_zero, scal, swap};

use glass_core::Result;
use glass_core::backend::{Gpu, Kernel, Launch};

/// The threads in every block. Must match `BLOCK` in `ptx/kernels/l1/operand.cuh`.
const BLOCK: u32 = 128;
/// The half-warps in a block, each of which reduces a run of chunks.
const TEAMS: usize = BLOCK as usize / 16;

/// How many blocks of this kernel the whole GPU runs at once.
fn capacity<A>(gpu: &Gpu, kernel: &Kernel<A>) -> Result<usize> {
    Ok(gpu.sm_count() as usize * gpu.resident_blocks(kernel, BLOCK, 0)? as usize)
}

/// The launch of a kernel that strides over its work: `wanted` blocks, or as many as run at once.
fn striding<A>(gpu: &Gpu, kernel: &Kernel<A>, wanted: usize) -> Result<Launch> {
    Ok(blocks(wanted.min(capacity(gpu, kernel)?)))
}

fn blocks(count: usize) -> Launch {
    Launch::linear(count as u32, BLOCK)
}
