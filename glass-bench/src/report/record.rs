//! Everything that a run found, as it is stored.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::compare::Outcome;
use crate::limits::Limits;
use crate::machine::Machine;

/// Rises whenever a field changes its meaning or goes away. `format_1` reads the first.
pub const FORMAT: u32 = 2;

/// One run of the report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// The version of this layout.
    pub format: u32,
    /// Where it ran.
    pub machine: Machine,
    /// What the command line asked for; nothing means every case.
    pub filters: Vec<String>,
    /// What the random products were drawn from, if there are any.
    pub seed: Option<u32>,
    /// Whether it set out to run a whole suite, with every peer that it found, at full length.
    pub whole: bool,
    /// The cases that it had not reached when this was written.
    pub unreached: usize,
    /// Not measured in a quick run.
    pub limits: Option<Limits>,
    /// One for each case.
    pub outcomes: Vec<Outcome>,
}

impl Report {
    /// Fails if some case failed, or in one neither a peer nor the oracle bears us out.
    pub fn check(&self) -> Result<()> {
        for outcome in &self.outcomes {
            match &outcome.failure {
                Some(failure) => bail!("{}: {failure}", outcome.case),
                None if outcome.is_refuted() => {
                    bail!("{}: no peer agrees with our answer", outcome.case)
                }
                None => {}
            }
        }
        Ok(())
    }
}
