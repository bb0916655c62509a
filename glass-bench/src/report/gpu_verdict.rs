//! Judging a GPU's results by its targets.

use super::gpu_record::FullReport;
use super::record::verdict_word;
use crate::gpu_solvers::case::{self as solver_case, SolverCase};
use crate::statistics::geometric_mean;
use crate::suite::{Against, GpuCase, GpuTarget, gpu_targets};

/// How the cases of one of a GPU's targets did.
pub struct GpuVerdict<C = GpuCase> {
    /// What was asked for.
    pub target: GpuTarget<C>,
    /// How many of its cases have a ratio.
    pub raced: usize,
    /// The geometric mean of those.
    pub mean: f64,
    /// The least of them.
    pub least: f64,
    /// The case that has it.
    pub worst: C,
}

impl<C> GpuVerdict<C> {
    /// As [`Verdict::word`](super::Verdict::word).
    pub fn word(&self) -> &'static str {
        let target = &self.target;
        verdict_word(
            self.raced == target.cases.len(),
            self.mean < target.mean,
            self.least < target.floor,
        )
    }
}

impl FullReport {
    /// The GPU's targets that the run touched. The emulator's times are not speeds, so it has none.
    pub fn gpu_verdicts(&self) -> Vec<GpuVerdict> {
        self.judge(gpu_targets(), &self.gpu_outcomes, |outcome, against| {
            Some((outcome.case, outcome.ratio(against)?))
        })
    }

    /// The same of its solvers'.
    pub(super) fn solver_verdicts(&self) -> Vec<GpuVerdict<SolverCase>> {
        self.judge(
            solver_case::targets(),
            &self.gpu_solvers,
            |outcome, against| Some((outcome.case, outcome.ratio(against)?)),
        )
    }

    fn judge<C: Copy + PartialEq, O>(
        &self,
        targets: Vec<GpuTarget<C>>,
        outcomes: &[O],
        case_and_ratio: impl Fn(&O, Against) -> Option<(C, f64)>,
    ) -> Vec<GpuVerdict<C>> {
        let judge = |target: GpuTarget<C>| {
            let (cases, ratios): (Vec<_>, Vec<_>) = outcomes
                .iter()
                .filter_map(|outcome| case_and_ratio(outcome, target.against))
                .filter(|(case, _)| target.cases.contains(case))
                .unzip();
            let (worst, &least) = cases
                .into_iter()
                .zip(&ratios)
                .min_by(|a, b| a.1.total_cmp(b.1))?;
            Some(GpuVerdict {
                target,
                raced: ratios.len(),
                mean: geometric_mean(&ratios),
                least,
                worst,
            })
        };
        let is_timed = !self.report.machine.emulated;
        targets
            .into_iter()
            .filter(|_| is_timed)
            .filter_map(judge)
            .collect()
    }
}
