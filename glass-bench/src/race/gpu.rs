//! The race on a GPU.

use anyhow::{Result, ensure};
use glass_core::{Device, Stream};

use super::{Outcome, PeerOutcome, Stopwatch, difference};
use crate::gpu::{Cublas, GpuTimer};
use crate::suite::{Case, Element, Job, Precision};

/// Fails unless the GPU's answer has the CPU's bits.
pub fn compare_with_cpu(gpu: &Stream, case: Case) -> Result<()> {
    let answer = |stream| match case.precision {
        Precision::F32 => Job::<f32>::new(stream, case)?.our_answer(),
        Precision::F64 => Job::<f64>::new(stream, case)?.our_answer(),
    };
    let cpu = Device::cpu().stream()?;
    for (at, (on_gpu, on_cpu)) in answer(gpu)?.into_iter().zip(answer(&cpu)?).enumerate() {
        ensure!(
            on_gpu.to_bits() == on_cpu.to_bits(),
            "value {at} is {on_gpu:e} on the GPU but {on_cpu:e} on the CPU"
        );
    }
    Ok(())
}

/// Times the library, and cuBLAS if that is there and has the operation.
pub fn race_on_gpu(
    timer: &mut GpuTimer<'_>,
    cublas: Option<&Cublas<'_>>,
    case: Case,
    rounds: usize,
) -> Result<Outcome> {
    match case.precision {
        Precision::F32 => race::<f32>(timer, cublas, case, rounds),
        Precision::F64 => race::<f64>(timer, cublas, case, rounds),
    }
}

fn race<T: Element>(
    timer: &mut GpuTimer<'_>,
    mut cublas: Option<&Cublas<'_>>,
    case: Case,
    rounds: usize,
) -> Result<Outcome> {
    let mut job = Job::<T>::new(timer.stream(), case)?;
    let ours = job.our_answer()?;

    let theirs = job.answer(&mut |job| {
        match cublas
            .map(|cublas| cublas.bind(case.work, &mut job.buffers, &mut job.value))
            .transpose()?
            .flatten()
        {
            Some(mut call) => call()?,
            None => cublas = None,
        }
        Ok(0.0)
    })?;

    let (mut our_watch, mut their_watch) = (Stopwatch::default(), Stopwatch::default());
    for _ in 0..rounds {
        let mut repeat = job.ours()?;
        our_watch.record(vec![timer.median_seconds(&mut || repeat(1).map(drop))?]);
        drop(repeat);
        if let Some(cublas) = cublas
            && let Some(mut call) = cublas.bind(case.work, &mut job.buffers, &mut job.value)?
        {
            their_watch.record(vec![timer.median_seconds(&mut call)?]);
        }
    }
    let peer = cublas.map(|_| PeerOutcome {
        library: "cuBLAS".to_owned(),
        variant: String::new(),
        rival: true,
        seconds: their_watch.seconds(),
        turns: their_watch.turns(),
        difference: difference(&ours, &theirs),
    });
    let outcome = Outcome {
        case,
        seconds: our_watch.seconds(),
        peers: peer.into_iter().collect(),
        disturbed: false,
        upheld_by_oracle: false,
    };
    outcome.arbitrated(&job, &ours)
}
