//! Timing every choice for one case, through the library's public calls.

use anyhow::{Context, Result, ensure};
use glass_core::backend::tuning::{Choice, Problem};
use glass_l3::Operation;
use glass_peers::{BatchForm, Dims, Work};

use crate::stopwatch::{Pace, Stopwatch};
use crate::suite::{Element, Job, Precision, Workload};
use crate::{Bench, GpuTimer};

/// A choice that is this many times slower than the best gets no more turns.
const FAR_BEHIND: f64 = 1.5;

/// What a table calls this case, if it is one that can be tuned.
pub fn problem_of(case: Workload) -> Option<Problem> {
    let (operation, Dims { m, n, k }, count) = match case.work {
        Work::Vector(..) => return None,
        Work::Gemm(dims, _) => (Operation::Gemm, dims, 1),
        Work::Batch(dims, BatchForm::Strided, count) => (Operation::Strided, dims, count),
        Work::Batch(dims, BatchForm::Shared, count) => (Operation::Shared, dims, count),
        Work::Batch(dims, BatchForm::List, count) => (Operation::List, dims, count),
    };
    Some(Problem {
        operation: operation.word(),
        element_bytes: case.precision.bytes(),
        shape: [m, n, k],
        count,
    })
}

/// Median seconds.
#[derive(Debug)]
pub struct Trial {
    /// With no table.
    pub built_in: f64,
    /// With each choice.
    pub candidates: Vec<(Choice, f64)>,
}

impl Trial {
    /// Times the case with each choice, which replaces the device's tuning table.
    ///
    /// # Errors
    /// If a choice fails, or changes a bit of the result.
    pub fn run(bench: &Bench, case: Workload, problem: Problem) -> Result<Self> {
        let pace = Pace::on_gpu(bench.is_emulated(), false);
        Self::at_pace(bench, &GpuTimer::new(&bench.stream)?, case, problem, pace)
    }

    pub(super) fn at_pace(
        bench: &Bench,
        timer: &GpuTimer<'_>,
        case: Workload,
        problem: Problem,
        pace: Pace,
    ) -> Result<Self> {
        match case.precision {
            Precision::F32 => Self::run_in::<f32>(bench, timer, case, problem, pace),
            Precision::F64 => Self::run_in::<f64>(bench, timer, case, problem, pace),
        }
    }

    fn run_in<T: Element>(
        bench: &Bench,
        timer: &GpuTimer<'_>,
        case: Workload,
        problem: Problem,
        pace: Pace,
    ) -> Result<Self> {
        let mut job = Job::<T>::new(&bench.stream, case)?;
        let (mut call, shared) = job.share()?;
        let choices = glass_l3::tuning_candidates(&bench.stream, &problem);
        // The first table is empty, for the built-in choice.
        let mut tables = vec![bench.device.empty_tuning()?; 1 + choices.len()];
        bench.device.set_tuning(tables[0].clone());
        let expected = shared.fingerprint(&mut call)?;
        for (table, choice) in tables[1..].iter_mut().zip(&choices) {
            table.insert(problem, choice.clone());
            bench.device.set_tuning(table.clone());
            ensure!(
                shared
                    .fingerprint(&mut call)
                    .with_context(|| format!("`{choice}`"))?
                    == expected,
                "`{choice}` changes the result's bits, which is a bug: please report it"
            );
        }

        let mut watches = vec![Stopwatch::default(); tables.len()];
        for round in 0..pace.rounds {
            let leader = watches
                .iter()
                .map(Stopwatch::seconds)
                .fold(f64::INFINITY, f64::min);
            for (at, (table, watch)) in tables.iter().zip(&mut watches).enumerate() {
                if round == 0 || at == 0 || watch.seconds() < FAR_BEHIND * leader {
                    bench.device.set_tuning(table.clone());
                    watch.take_turn(pace, &mut |_| timer.seconds(&mut call))?;
                }
            }
        }
        Ok(Self {
            built_in: watches[0].seconds(),
            candidates: choices
                .into_iter()
                .zip(watches[1..].iter().map(Stopwatch::seconds))
                .collect(),
        })
    }

    /// The quickest choice and its time; of equals, the first.
    pub fn fastest(&self) -> Option<(&Choice, f64)> {
        let (choice, seconds) = self.candidates.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((choice, *seconds))
    }
}
