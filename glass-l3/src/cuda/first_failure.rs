//! Launches the search for the first status that is not 0.

use glass_core::backend::{Gpu, Launch};
use glass_core::{Result, Slice};
use glass_ptx::catalogue::l3::first_failure::FIRST_FAILURE;

/// Enough to fill an SM. With more statuses than threads, each thread reads several.
const BLOCKS_PER_SM: usize = 8;

/// `statuses` is on this GPU, and is not empty.
pub(crate) fn first_failure(gpu: &Gpu, statuses: Slice<'_, u32>) -> Result<Option<(usize, u32)>> {
    let (kernel, len) = (gpu.load(&FIRST_FAILURE)?, statuses.len());
    let blocks = len
        .div_ceil(FIRST_FAILURE.threads as usize)
        .min(BLOCKS_PER_SM * gpu.sm_count() as usize);
    let shape = Launch::linear(blocks as u32, FIRST_FAILURE.threads);
    let [position, status]: [u64; 2] =
        gpu.enqueue_and_read(&[statuses.access()], |queue, out| {
            let args = (statuses.raw().ptr, len as u64, queue.zeros()?, out);
            // SAFETY: the kernel reads the statuses, writes `out`, and leaves the zeros as it found them.
            unsafe { queue.launch(kernel, shape, args) }
        })?;
    Ok((status != 0).then_some((position as usize, status as u32)))
}
