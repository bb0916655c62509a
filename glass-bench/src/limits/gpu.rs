//! A GPU's limits: a kernel of multiply-adds alone, and the driver's own copy.

use anyhow::{Result, bail};
use glass_core::Scalar;
use glass_core::backend::{Backend, Launch};

use super::{Bandwidth, Limits};
use crate::Bench;
use crate::catalogue::limits::{FMAS_PER_ROUND, MULTIPLY_ADDS};
use crate::gpu::GpuTimer;

const THREADS: u32 = 256;

pub(super) fn measure(bench: &Bench) -> Result<Limits> {
    let timer = GpuTimer::new(&bench.stream)?;
    let bytes = if bench.is_emulated() {
        1 << 20
    } else {
        (bench.free_gpu_bytes()? / 4).min(1 << 29)
    };
    // Every timed run starts with a flushed L2 cache, so there is one roof.
    let (footprint, rate) = (2 * bytes, copy_bandwidth(&timer, bytes)?);
    Ok(Limits {
        f32_flops: peak::<f32>(bench, &timer)?,
        f64_flops: peak::<f64>(bench, &timer)?,
        bandwidths: vec![Bandwidth {
            footprint,
            read: rate,
            mixed: rate,
        }],
    })
}

/// The bytes that the driver's copy of `bytes` reads and writes in a second.
pub(crate) fn copy_bandwidth(timer: &GpuTimer<'_>, bytes: usize) -> Result<f64> {
    let queue = timer.stream().as_cudarc()?;
    let from = queue.alloc_zeros::<u8>(bytes)?;
    let mut to = queue.alloc_zeros::<u8>(bytes)?;
    let seconds = timer.median_seconds(&mut || Ok(queue.memcpy_dtod(&from, &mut to)?))?;
    Ok(2.0 * bytes as f64 / seconds)
}

fn peak<T: Scalar>(bench: &Bench, timer: &GpuTimer<'_>) -> Result<f64> {
    let Backend::Cuda(gpu) = bench.stream.backend() else {
        bail!("{} is not a GPU", bench.device);
    };
    let kernel = gpu.load(MULTIPLY_ADDS.of::<T>())?;
    let (blocks, rounds) = match bench.is_emulated() {
        true => (gpu.sm_count(), 1),
        false => (gpu.sm_count() * kernel.resident_blocks(THREADS, 0)?, 256),
    };
    let mut totals = bench.stream.zeros::<T>((blocks * THREADS) as usize)?;
    let out = totals.slice_mut(..)?;
    let (shape, args) = (
        Launch::linear(blocks, THREADS),
        (out.raw().ptr, T::epsilon(), rounds),
    );
    let seconds = timer.median_seconds(&mut || {
        // SAFETY: each thread writes its own element of `out`.
        Ok(gpu.enqueue(&[out.access()], |queue| unsafe {
            queue.launch(kernel, shape, args)
        })?)
    })?;
    Ok(2.0 * f64::from(FMAS_PER_ROUND * rounds) * f64::from(blocks * THREADS) / seconds)
}
