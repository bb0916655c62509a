//! The race on a GPU.

use anyhow::{Context, Result, ensure};
use glass_core::{Device, Layout, MatRef, Stream};
use glass_peers::{BatchForm, Dims, VectorOp, Work};

use super::gpu_turns::{Entrant, GpuPace, take_turns};
use super::{GpuOutcome, OURS, Outcome, PeerOutcome, difference, peer_name};
use crate::gpu::{CUBLAS, Call, Cub, Cublas, GpuTimer, PeerCall, Status};
use crate::suite::{Case, Element, GpuCase, Job, Precision, SharedJob, Twist};

const COPY: &str = "copy";

/// Fails unless the GPU's answer has the CPU's bits.
pub fn compare_with_cpu(gpu: &Stream, case: Case) -> Result<()> {
    compare_gpu_case_with_cpu(gpu, case.into())
}

/// As [`compare_with_cpu`], for any case that a GPU runs.
pub fn compare_gpu_case_with_cpu(gpu: &Stream, case: GpuCase) -> Result<()> {
    fn answer_in<T: Element>(stream: &Stream, case: GpuCase) -> Result<Vec<f64>> {
        Job::<T>::for_case(stream, case)?.answer(&mut |job| job.ours_for(case)?(1))
    }
    let answer = |stream| match case.base.precision {
        Precision::F32 => answer_in::<f32>(stream, case),
        Precision::F64 => answer_in::<f64>(stream, case),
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

/// Times the library, and each of cuBLAS's calls for the operation if that is there.
pub fn race_on_gpu(
    timer: &mut GpuTimer<'_>,
    cublas: Option<&Cublas<'_>>,
    case: Case,
    rounds: usize,
) -> Result<Outcome> {
    let pace = GpuPace {
        rounds,
        ..GpuPace::new(crate::bench::is_emulated(timer.stream()), false)
    };
    let race = GpuRace {
        cublas,
        cub: None,
        admit: &|_, _| true,
        pace,
    };
    Ok(race.run(timer, case.into())?.of_base())
}

/// Who takes part, and for how long.
pub(crate) struct GpuRace<'a> {
    pub cublas: Option<&'a Cublas<'a>>,
    pub cub: Option<&'a Cub<'a>>,
    /// Given a peer's name, and whether it is a rival.
    pub admit: &'a dyn Fn(&str, bool) -> bool,
    pub pace: GpuPace,
}

impl GpuRace<'_> {
    pub fn run(&self, timer: &mut GpuTimer<'_>, case: GpuCase) -> Result<GpuOutcome> {
        match case.base.precision {
            Precision::F32 => self.run_in::<f32>(timer, case),
            Precision::F64 => self.run_in::<f64>(timer, case),
        }
    }

    fn run_in<T: Element>(&self, timer: &mut GpuTimer<'_>, case: GpuCase) -> Result<GpuOutcome> {
        let mut job = Job::<T>::for_case(timer.stream(), case)?;
        let dot_batched = self.time_dot_batched(timer, &mut job, case)?;
        let sum = self.time_sum(timer, &mut job, case)?;
        let (mut call, shared) = job.share(case)?;
        let ours = shared.answer(&mut call)?;
        let (mut field, mut peers) = (vec![Entrant::new(OURS, call)], Vec::new());
        for mut peer in self.peer_calls(&shared)? {
            let mut theirs = match shared.answer(&mut peer.call) {
                Err(error) if error.downcast_ref() == Some(&Status::NOT_SUPPORTED) => continue,
                other => other.with_context(|| peer_name(peer.library, peer.variant))?,
            };
            if peer.library == CUBLAS && matches!(case.base.work, Work::Vector(VectorOp::Iamax, _))
            {
                // BLAS counts from 1.
                theirs[0] -= 1.0;
            }
            peers.push((peer.variant, peer.rival, difference(&ours, &theirs)));
            field.push(Entrant::new(peer.library, peer.call));
        }
        for mut copy in shared.copies()? {
            copy()?;
            field.push(Entrant::new(COPY, copy));
        }
        take_turns(timer, &mut field, self.pace)?;

        let peer_outcome =
            |((variant, rival, difference), entrant): ((&str, _, _), &Entrant<'_>)| PeerOutcome {
                library: entrant.library.to_owned(),
                variant: variant.to_owned(),
                rival,
                seconds: entrant.watch.seconds(),
                turns: entrant.watch.turns(),
                difference,
            };
        let copies = field.iter().filter(|entrant| entrant.library == COPY);
        let mut outcome = GpuOutcome {
            case,
            seconds: field[0].watch.seconds(),
            peers: peers
                .into_iter()
                .zip(&field[1..])
                .map(peer_outcome)
                .collect(),
            upheld_by_oracle: false,
            copy: copies.map(|copy| copy.watch.seconds()).reduce(f64::min),
            dot_batched,
            sum,
        };
        drop(field);
        outcome.upheld_by_oracle = outcome.of_base().arbitrated(&job, &ours)?.upheld_by_oracle;
        Ok(outcome)
    }

    fn peer_calls<'j, T: Element>(&'j self, job: &SharedJob<'j, T>) -> Result<Vec<PeerCall<'j>>> {
        let mut calls = Vec::new();
        if let Some(cub) = self.cub {
            // SAFETY: the job's buffers are borrowed for as long as the call lives.
            calls.extend(unsafe { cub.call(job.case, job.at) }?);
        }
        if let Some(cublas) = self.cublas {
            // SAFETY: as above.
            calls.extend(unsafe { cublas.calls(job.case, job.at) }?);
        }
        calls.retain(|peer| (self.admit)(&peer_name(peer.library, peer.variant), peer.rival));
        Ok(calls)
    }

    fn time_dot_batched<T: Element>(
        &self,
        timer: &mut GpuTimer<'_>,
        job: &mut Job<'_, T>,
        case: GpuCase,
    ) -> Result<Option<f64>> {
        let (
            Work::Batch(Dims { m: 1, n: 1, k }, BatchForm::Strided, count),
            Twist::None | Twist::Layouts(_),
        ) = (case.base.work, case.twist)
        else {
            return Ok(None);
        };
        let (stream, [a, b, c], columns) =
            (job.stream, &mut job.buffers, Layout::col_major(k, count));
        let (x, y) = (MatRef::new(&*a, columns)?, MatRef::new(&*b, columns)?);
        self.time_alone(
            timer,
            Box::new(|| Ok(glass_l1::dot_batched(stream, x, y, &mut *c)?)),
        )
    }

    fn time_sum<T: Element>(
        &self,
        timer: &mut GpuTimer<'_>,
        job: &mut Job<'_, T>,
        case: GpuCase,
    ) -> Result<Option<f64>> {
        if !matches!(case.twist, Twist::Columns { .. }) {
            return Ok(None);
        }
        let (stream, [x, y, _], mut out) = (job.stream, &job.buffers, job.value.slice_mut(..1)?);
        let call = || match y.is_empty() {
            true => Ok(glass_l1::sum_into(stream, x, &mut out)?),
            false => Ok(glass_l1::dot_into(stream, x, y, &mut out)?),
        };
        self.time_alone(timer, Box::new(call))
    }

    fn time_alone(&self, timer: &mut GpuTimer<'_>, mut call: Call<'_>) -> Result<Option<f64>> {
        call()?;
        let mut alone = [Entrant::new(OURS, call)];
        take_turns(timer, &mut alone, self.pace)?;
        Ok(Some(alone[0].watch.seconds()))
    }
}
