//! Timing every choice for one case, through the library's public calls.

use anyhow::{Result, ensure};
use glass_core::backend::tuning::{Choice, Operation, Problem};
use glass_peers::{BatchForm, Dims, Work};

use crate::suite::{Case, Element, Job, Precision};
use crate::{Bench, GpuTimer};

/// What a table calls this case, if it is one that can be tuned.
pub fn problem_of(case: Case) -> Option<Problem> {
    let (operation, Dims { m, n, k }, count) = match case.work {
        Work::Vector(..) => return None,
        Work::Gemm(dims, _) => (Operation::Gemm, dims, 1),
        Work::Batch(dims, BatchForm::Strided, count) => (Operation::Strided, dims, count),
        Work::Batch(dims, BatchForm::Shared, count) => (Operation::Shared, dims, count),
        Work::Batch(dims, BatchForm::List, count) => (Operation::List, dims, count),
    };
    Some(Problem {
        operation,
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
    pub fn run(bench: &Bench, case: Case, problem: Problem) -> Result<Self> {
        match case.precision {
            Precision::F32 => Self::run_in::<f32>(bench, case, problem),
            Precision::F64 => Self::run_in::<f64>(bench, case, problem),
        }
    }

    fn run_in<T: Element>(bench: &Bench, case: Case, problem: Problem) -> Result<Self> {
        let mut job = Job::<T>::new(&bench.stream, case)?;
        let mut timer = GpuTimer::new(&bench.stream)?;
        let mut table = bench.device.empty_tuning()?;
        let mut answer_and_time = |table| -> Result<_> {
            bench.device.set_tuning(table);
            let answer: Vec<_> = job.our_answer()?.into_iter().map(f64::to_bits).collect();
            let mut call = job.ours()?;
            Ok((answer, timer.median_seconds(&mut || call(1).map(drop))?))
        };

        let (expected, built_in) = answer_and_time(table.clone())?;
        let mut candidates = Vec::new();
        for choice in glass_l3::tuning_candidates(&problem) {
            table.insert(problem, choice.clone());
            let (answer, seconds) = answer_and_time(table.clone())?;
            ensure!(
                answer == expected,
                "`{choice}` changes the result's bits, which is a bug: please report it"
            );
            candidates.push((choice, seconds));
        }
        Ok(Self {
            built_in,
            candidates,
        })
    }

    /// The quickest choice and its time; of equals, the first.
    pub fn fastest(&self) -> Option<(&Choice, f64)> {
        let (choice, seconds) = self.candidates.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((choice, *seconds))
    }
}
