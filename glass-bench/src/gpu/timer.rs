//! Timing queued work with CUDA events.

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::sys::{CUdevice_attribute, CUevent_flags};
use cudarc::driver::{CudaEvent, CudaSlice, CudaStream};
use glass_core::Stream;

use crate::statistics::quantile;

const WARM_UPS: usize = 3;
const RUNS: usize = 20;

/// Times work on one stream, each run starting from a cold L2 cache.
pub struct GpuTimer<'s> {
    stream: &'s Stream,
    queue: Arc<CudaStream>,
    /// Twice the size of the L2 cache. Clearing it also keeps the GPU busy while the host queues
    /// the work, so the events do not time the host.
    flush: CudaSlice<u8>,
    start: CudaEvent,
    end: CudaEvent,
    warm_ups: usize,
    runs: usize,
}

impl<'s> GpuTimer<'s> {
    /// A timer that takes 3 warm-ups and 20 runs. The emulator, where each run is slow and takes
    /// the same time as the last, gets one of each.
    ///
    /// # Errors
    /// If the stream is not a GPU's.
    pub fn new(stream: &'s Stream) -> Result<Self> {
        let queue = Arc::clone(stream.as_cudarc()?);
        let context = queue.context();
        let l2_bytes = context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?;
        let event = || context.new_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
        let (warm_ups, runs) = if crate::bench::is_emulated(stream) {
            (1, 1)
        } else {
            (WARM_UPS, RUNS)
        };
        Ok(Self {
            stream,
            flush: queue.alloc_zeros(2 * usize::try_from(l2_bytes)?.max(1))?,
            start: event()?,
            end: event()?,
            queue,
            warm_ups,
            runs,
        })
    }

    /// The same timer with other numbers of untimed and timed runs.
    #[must_use]
    pub fn with_runs(self, warm_ups: usize, runs: usize) -> Self {
        Self {
            warm_ups,
            runs,
            ..self
        }
    }

    /// The stream that the timed work must go to.
    pub fn stream(&self) -> &'s Stream {
        self.stream
    }

    /// The seconds between events queued before and after one run of `work`.
    pub fn seconds(&mut self, work: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
        self.queue.memset_zeros(&mut self.flush)?;
        self.start.record(&self.queue)?;
        work()?;
        self.end.record(&self.queue)?;
        Ok(f64::from(self.start.elapsed_ms(&self.end)?) / 1e3)
    }

    /// The median of the runs that follow the warm-ups.
    pub fn median_seconds(&mut self, work: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
        for _ in 0..self.warm_ups {
            work()?;
        }
        let times: Result<_> = (0..self.runs).map(|_| self.seconds(work)).collect();
        Ok(quantile(times?, 0.5))
    }
}
