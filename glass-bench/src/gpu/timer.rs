//! Timing queued work with CUDA events.

use std::cell::RefCell;
use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::sys::{CUdevice_attribute, CUevent_flags};
use cudarc::driver::{CudaEvent, CudaSlice, CudaStream};
use glass_core::{Buffer, Stream};

use super::copy_baseline::{Depth, Region, move_bytes, padded};
use crate::statistics::quantile;

const WARM_UPS: usize = 3;
const RUNS: usize = 20;

/// Reading this much takes even a fast GPU longer than the host needs to queue a call.
const LEAST_READ: usize = 256 << 20;
/// The emulator has no cache, and would take seconds over the real size.
const EMULATED_READ: usize = 1 << 10;

/// What empties the L2 cache before a run. It also keeps the GPU busy while the host queues the
/// work, so the events do not time the host.
enum Eviction {
    /// At least four times the cache's size, which leaves it clean.
    Read(Buffer<u8>),
    /// Twice the cache's size, which leaves dirty lines for the timed work to write back.
    Write(RefCell<CudaSlice<u8>>),
}

/// Times work on one stream, each run starting from a cold L2 cache.
pub struct GpuTimer<'s> {
    stream: &'s Stream,
    queue: Arc<CudaStream>,
    eviction: Eviction,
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
        let bytes = match crate::bench::is_emulated(stream) {
            true => EMULATED_READ,
            false => LEAST_READ.max(4 * l2_bytes(stream)?),
        };
        Self::with(stream, Eviction::Read(stream.zeros(bytes)?))
    }

    /// A timer that evicts by writing, as the reduction ladder's published method does.
    pub(crate) fn evicting_by_writes(stream: &'s Stream) -> Result<Self> {
        let flush = stream
            .as_cudarc()?
            .alloc_zeros(2 * l2_bytes(stream)?.max(1))?;
        Self::with(stream, Eviction::Write(flush.into()))
    }

    fn with(stream: &'s Stream, eviction: Eviction) -> Result<Self> {
        let queue = Arc::clone(stream.as_cudarc()?);
        let context = queue.context();
        let event = || context.new_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
        let (warm_ups, runs) = if crate::bench::is_emulated(stream) {
            (1, 1)
        } else {
            (WARM_UPS, RUNS)
        };
        Ok(Self {
            stream,
            eviction,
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
    pub fn seconds(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
        self.evict()?;
        self.start.record(&self.queue)?;
        work()?;
        self.end.record(&self.queue)?;
        Ok(f64::from(self.start.elapsed_ms(&self.end)?) / 1e3)
    }

    fn evict(&self) -> Result<()> {
        match &self.eviction {
            Eviction::Write(flush) => Ok(self.queue.memset_zeros(&mut *flush.borrow_mut())?),
            Eviction::Read(zeros) => {
                let region = Region {
                    address: self.stream.kernel_arg(zeros)?.address(),
                    bytes: zeros.len(),
                };
                // SAFETY: the region is a whole buffer of zeros, which has just been ordered after the stream.
                unsafe { move_bytes(self.stream, padded([region]), padded([]), Depth::Four) }
            }
        }
    }

    /// The median of the runs that follow the warm-ups.
    pub fn median_seconds(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
        for _ in 0..self.warm_ups {
            work()?;
        }
        let times: Result<_> = (0..self.runs).map(|_| self.seconds(work)).collect();
        Ok(quantile(times?, 0.5))
    }
}

fn l2_bytes(stream: &Stream) -> Result<usize> {
    let context = stream.as_cudarc()?.context();
    Ok(context
        .attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?
        .try_into()?)
}
