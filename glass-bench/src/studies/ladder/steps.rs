//! The ladder's five kernels, and the library's own sum beside them.

use anyhow::{Result, bail};
use glass_core::backend::{Backend, Kernel, Launch};
use glass_core::{Slice, SliceMut, Stream};

use crate::catalogue::ladder::{self, BLOCK as THREADS};

/// One way to sum on a GPU.
#[derive(Clone, Copy)]
pub struct Step {
    pub label: &'static str,
    /// `None` is the library.
    kernel: Option<&'static Kernel>,
}

pub const STEPS: [Step; 6] = [
    Step::study("1. an atomic per element", &ladder::ATOMIC_PER_ELEMENT),
    Step::study("2. an atomic per warp", &ladder::ATOMIC_PER_WARP),
    Step::study("3. an atomic per 256 elements", &ladder::ATOMIC_PER_BLOCK),
    Step::study("4. accumulate in registers", &ladder::REGISTER_ACCUMULATION),
    Step::study("5. 128-bit loads", &ladder::VECTOR_LOADS),
    Step {
        label: "glass_l1::sum",
        kernel: None,
    },
];

impl Step {
    const fn study(label: &'static str, kernel: &'static Kernel) -> Self {
        Self {
            label,
            kernel: Some(kernel),
        }
    }

    /// Queues the sum of `x`, which starts a buffer, so that it is aligned. A study kernel adds to
    /// `total`, where the library overwrites it.
    pub fn queue(self, stream: &Stream, x: Slice<'_, f32>, total: SliceMut<'_, f32>) -> Result<()> {
        self.queue_in_blocks_of(THREADS, stream, x, total)
    }

    fn queue_in_blocks_of(
        self,
        threads: u32,
        stream: &Stream,
        x: Slice<'_, f32>,
        total: SliceMut<'_, f32>,
    ) -> Result<()> {
        let Some(kernel) = self.kernel else {
            return Ok(glass_l1::sum_into(stream, x, total)?);
        };
        let (Backend::Cuda(gpu), 1) = (stream.backend(), total.len()) else {
            bail!("the ladder needs a GPU, and one element for the total");
        };
        let kernel = gpu.load(kernel)?;
        let blocks = gpu.sm_count() * kernel.resident_blocks(threads, 0)? * 2;
        let args = (x.raw().ptr, x.len() as u64, total.raw().ptr);
        // SAFETY: each kernel reads `x` and writes the element of `total`.
        Ok(gpu.enqueue(&[x.access(), total.access()], |queue| unsafe {
            queue.launch(kernel, Launch::linear(blocks, threads), args)
        })?)
    }
}

#[cfg(test)]
mod tests {
    use glass_core::Device;
    use glass_emulator::{DeviceOptions, Profile};

    use super::*;

    #[test]
    fn the_last_step_traps_on_another_block_size_on_the_emulator() -> Result<()> {
        let ordinal = glass_emulator::load()?.add_device(DeviceOptions::new(Profile::Rtx3090));
        let stream = Device::cuda(ordinal)?.stream()?;
        let (x, mut total) = (stream.zeros(8)?, stream.zeros(1)?);
        STEPS[4].queue_in_blocks_of(THREADS / 2, &stream, x.slice(..)?, total.slice_mut(..)?)?;
        let error = stream.synchronize().unwrap_err().to_string();
        assert!(error.contains("trap"), "{error}");
        Ok(())
    }
}
