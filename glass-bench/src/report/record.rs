//! Everything that a run found, as it is stored.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::limits::Limits;
use crate::machine::Machine;
use crate::panda::Latency;
use crate::race::Outcome;
use crate::statistics::geometric_mean;
use crate::suite::{Target, targets};

/// Rises whenever a field changes its meaning or goes away.
pub const FORMAT: u32 = 1;

/// One run of the report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// The version of this layout.
    pub format: u32,
    /// Where it ran.
    pub machine: Machine,
    /// Whether it ran every case and every peer that it found, at full length.
    pub complete: bool,
    /// Not measured in a quick run.
    pub limits: Option<Limits>,
    /// One for each case.
    pub outcomes: Vec<Outcome>,
    /// The Panda gradient.
    pub panda: Vec<Latency>,
}

/// How the cases of one target did.
pub struct Verdict {
    /// What was asked for.
    pub target: Target,
    /// How many of its cases were raced against a rival.
    pub raced: usize,
    /// The geometric mean of their ratios.
    pub mean: f64,
    /// The least of them.
    pub least: f64,
}

impl Verdict {
    /// `met`, `missed`, or `partial` when the cases that ran do not settle it.
    pub fn word(&self) -> &'static str {
        let whole = self.raced == self.target.cases.len();
        verdict_word(
            whole,
            self.mean < self.target.mean,
            self.least < self.target.floor,
        )
    }
}

pub(crate) fn verdict_word(whole: bool, low_mean: bool, below_floor: bool) -> &'static str {
    if below_floor || (whole && low_mean) {
        "missed"
    } else if whole {
        "met"
    } else {
        "partial"
    }
}

impl Report {
    /// Reads what [`serde_json`] wrote.
    ///
    /// # Errors
    /// If the text is damaged or of another version.
    pub fn from_json(text: &str) -> Result<Self> {
        super::reading::parse(text, FORMAT)
    }

    /// The targets that the run touched. They are the CPU's, so a GPU has none of them.
    pub fn verdicts(&self) -> Vec<Verdict> {
        self.verdicts_on(targets())
    }

    pub(super) fn verdicts_on(&self, targets: Vec<Target>) -> Vec<Verdict> {
        let judge = |target: Target| {
            let own = self
                .outcomes
                .iter()
                .filter(|outcome| target.cases.contains(&outcome.case));
            let ratios: Vec<_> = own.filter_map(Outcome::ratio).collect();
            let least = ratios.iter().copied().reduce(f64::min)?;
            Some(Verdict {
                target,
                raced: ratios.len(),
                mean: geometric_mean(&ratios),
                least,
            })
        };
        targets
            .into_iter()
            .filter(|_| !self.machine.gpu)
            .filter_map(judge)
            .collect()
    }
}
