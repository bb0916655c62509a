//! Launches that take matrices element by element: scaling and copying.

use glass_core::backend::{Access, Gpu, Launch};
use glass_core::{Result, Scalar};
use glass_ptx::catalogue::l3::elements::{COMBINE, COPIED_COLS, COPY_MATRICES, FROM_LIST, TO_LIST};

use super::arguments::{Batch, grid_length};
use super::job::Job;

const THREADS: usize = 128;
const MOST_BLOCK_Z: usize = 64;
const MOST_GRID_YZ: usize = 65_535;

/// The shape that `for_each_element` in `elements.cu` takes.
pub fn shape(batch: &Batch) -> Result<Launch> {
    let ([m, n, _], count) = (batch.sizes.map(|size| size as usize), batch.count as usize);
    let rows = m.min(THREADS);
    let cols = n.min(THREADS / rows);
    let members = count.min(THREADS / (rows * cols)).min(MOST_BLOCK_Z);
    let [down, across] =
        [m.div_ceil(rows), n.div_ceil(cols)].map(|blocks| blocks.min(MOST_GRID_YZ) as u32);
    Ok(Launch {
        grid: [grid_length(count.div_ceil(members))?, down, across],
        block: [rows, cols, members].map(|threads| threads as u32),
        shared_bytes: 0,
    })
}

/// Scales C by beta, which is all that a product with no terms does.
///
/// # Safety
/// As for this crate's back end.
pub unsafe fn scale<T: Scalar>(gpu: &Gpu, accesses: &[Access<'_>], job: &Job<T>) -> Result<()> {
    let (kernel, shape) = (gpu.load(COMBINE.of::<T>())?, shape(&job.batch)?);
    // SAFETY: the kernel guards every edge, and the caller vouches for the operands.
    gpu.enqueue(accesses, |queue| unsafe {
        queue.launch(
            kernel,
            shape,
            (job.batch, std::ptr::null::<T>(), 0u32, job.alpha, job.beta),
        )
    })
}

/// Which ends of a copy are lists.
#[derive(Clone, Copy, Default)]
pub struct Lists {
    pub from: bool,
    pub to: bool,
}

/// Copies each A of `batch` to its C. If B has an address, it gets a table of the Cs.
///
/// # Safety
/// As for this crate's back end.
pub unsafe fn copy<T: Scalar>(
    gpu: &Gpu,
    accesses: &[Access<'_>],
    batch: Batch,
    lists: Lists,
) -> Result<()> {
    let mut by_thread = batch;
    by_thread.sizes[1] = batch.sizes[1].div_ceil(COPIED_COLS.into());
    let (kernel, shape) = (gpu.load(COPY_MATRICES.of::<T>())?, shape(&by_thread)?);
    let lists = u32::from(lists.from) * FROM_LIST + u32::from(lists.to) * TO_LIST;
    // SAFETY: the kernel guards every edge, and the caller vouches for the operands.
    gpu.enqueue(accesses, |queue| unsafe {
        queue.launch(kernel, shape, (batch, lists))
    })
}
