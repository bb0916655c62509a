//! A report with a GPU's results in full, and the verdicts on them.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::record::{FORMAT, Report, verdict_word};
use crate::gpu_solvers::{self, race::SolverOutcome};
use crate::race::{GpuOutcome, Outcome};
use crate::solver::SolverTick;
use crate::statistics::geometric_mean;
use crate::suite::{GpuCase, GpuTarget, gpu_targets};

/// All that `report.json` holds. A reader that knows only [`Report`] finds the plain cases there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FullReport {
    /// Everything that a CPU's run has too.
    #[serde(flatten)]
    pub report: Report,
    /// On a GPU, one for each case, plain or not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gpu_outcomes: Vec<GpuOutcome>,
    /// The conjugate-gradient solve.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) solver: Vec<SolverTick>,
    /// A GPU's factorisations and solves.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) gpu_solvers: Vec<SolverOutcome>,
}

/// How the cases of one of a GPU's targets did.
pub struct GpuVerdict {
    /// What was asked for.
    pub target: GpuTarget,
    /// How many of its cases have a ratio.
    pub raced: usize,
    /// The geometric mean of those.
    pub mean: f64,
    /// The least of them.
    pub least: f64,
    /// The case that has it.
    pub worst: GpuCase,
}

impl GpuVerdict {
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

impl From<Report> for FullReport {
    fn from(report: Report) -> Self {
        Self {
            report,
            gpu_outcomes: Vec::new(),
            solver: Vec::new(),
            gpu_solvers: Vec::new(),
        }
    }
}

impl FullReport {
    /// Reads what [`serde_json`] wrote, of this type or of [`Report`].
    ///
    /// # Errors
    /// If the text is damaged or of another version.
    pub fn from_json(text: &str) -> Result<Self> {
        // A flattened part loses its place in the text, so it is read alone first.
        Report::from_json(text)?;
        super::reading::parse(text, FORMAT)
    }

    /// Its tables, with no plots.
    pub fn to_markdown(&self) -> String {
        super::text::markdown(self, "", &[])
    }

    /// Each case's name and its race.
    pub(super) fn races(&self) -> Vec<(String, Outcome)> {
        if self.gpu_outcomes.is_empty() {
            let named = |outcome: &Outcome| (outcome.case.to_string(), outcome.clone());
            return self.report.outcomes.iter().map(named).collect();
        }
        let named = |outcome: &GpuOutcome| (outcome.case.to_string(), outcome.of_base());
        self.gpu_outcomes.iter().map(named).collect()
    }

    /// The GPU's targets that the run touched. The emulator's times are not speeds, so it has none.
    pub fn gpu_verdicts(&self) -> Vec<GpuVerdict> {
        let judge = |target: GpuTarget| {
            let own = self
                .gpu_outcomes
                .iter()
                .filter(|outcome| target.cases.contains(&outcome.case));
            let (cases, ratios): (Vec<_>, Vec<_>) = own
                .filter_map(|outcome| Some((outcome.case, outcome.ratio(target.against)?)))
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
        let targets = gpu_targets()
            .into_iter()
            .filter(|_| !self.report.machine.emulated);
        targets.filter_map(judge).collect()
    }

    /// The table of the solvers' targets, which the emulator has none of either.
    pub(super) fn solver_verdicts(&self) -> String {
        match self.report.machine.emulated {
            true => String::new(),
            false => gpu_solvers::text::verdicts(&self.gpu_solvers),
        }
    }
}
