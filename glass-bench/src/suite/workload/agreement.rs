//! Whether two libraries, or two devices, computed the same thing.

use anyhow::{Result, ensure};
use glass_core::{Device, Stream};
use glass_cpu_ref::exact;
use glass_peers::{VectorOp, Work};

use super::{Job, Workload};
use crate::suite::{Element, Precision, for_type};

/// Rounding can in theory ruin a long sum, but such an answer does not count as agreeing.
const LOOSEST: f64 = 1e-3;

impl Workload {
    /// The relative difference that rounding can explain, given that no term is negative.
    pub fn tolerance(self) -> f64 {
        let roundings = match self.work {
            Work::Vector(VectorOp::Sum | VectorOp::Asum | VectorOp::Dot | VectorOp::Nrm2, len) => {
                len + 2
            }
            Work::Vector(VectorOp::Axpy, _) => 2,
            Work::Vector(..) => 0,
            Work::Gemm(dims, _) | Work::Batch(dims, ..) => dims.k + 1,
        };
        let epsilon = match self.precision {
            Precision::F32 => f32::EPSILON.into(),
            Precision::F64 => f64::EPSILON,
        };
        (roundings as f64 * epsilon).min(LOOSEST)
    }
}

/// Whether the job is a sum of some kind, and `value` is within the library's error bound of it.
pub fn oracle_admits<T: Element>(job: &Job<'_, T>, value: f64) -> Result<bool> {
    let vector = |operand: usize| {
        // A vector at an offset is the end of its buffer.
        let (buffer, len) = (&job.buffers[operand], job.workload.work.lens()[operand]);
        job.stream
            .download(buffer.slice(buffer.len().saturating_sub(len)..)?)
    };
    let estimate = match job.workload.work {
        Work::Vector(VectorOp::Sum | VectorOp::Asum, _) => exact::sum(&vector(0)?),
        Work::Vector(VectorOp::Dot, _) => exact::dot(&vector(0)?, &vector(1)?)?,
        Work::Vector(VectorOp::Nrm2, _) => exact::nrm2(&vector(0)?),
        _ => return Ok(false),
    };
    Ok(estimate.admits(value))
}

/// Fails unless the GPU's answer has the CPU's bits.
pub fn compare_with_cpu(gpu: &Stream, workload: Workload) -> Result<()> {
    fn answer_in<T: Element>(stream: &Stream, workload: Workload) -> Result<Vec<f64>> {
        Job::<T>::new(stream, workload)?.answer_of(&mut |job| job.ours()?(1))
    }
    let answer = |stream| for_type!(workload.precision, answer_in(stream, workload));
    let cpu = Device::cpu().stream()?;
    for (at, (on_gpu, on_cpu)) in answer(gpu)?.into_iter().zip(answer(&cpu)?).enumerate() {
        ensure!(
            on_gpu.to_bits() == on_cpu.to_bits(),
            "value {at} is {on_gpu:e} on the GPU but {on_cpu:e} on the CPU"
        );
    }
    Ok(())
}
