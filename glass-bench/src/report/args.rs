//! The command's arguments.

use std::path::PathBuf;

use anyhow::Result;

use crate::suite::{Case, DEFAULT_SEED, FUSED, MANY_CORES, Options, Platform, select};
use crate::{Bench, DeviceArgs};

/// Time the library beside its peers, and check that their answers agree
#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// Words joined by `/` that a case must all have, such as `gemm/f32/cc` or `sum,dot/light`
    ///
    /// A word is part of a case's name, a group's name, `light` (a few milliseconds at most) or
    /// `heavy`; `a,b` is either. A whole name may be outside the suite: `gemm/f64/rc/100x200x300`
    /// (m x n x k, with A row-major and B column-major), `strided/f32/rcr/4x4x4/1000` (the layouts of
    /// A, B and C), or `solvers/gesv/f64/20x3/5000` (5,000 systems, in which B is 20x3).
    ///
    /// Any case but a level-1 call or a product must be asked for by its first word or its group, as
    /// in `solvers/posv,inv/f32`, `fused/eigh/6x6`, `cliffs/ld` or `panda`. `many-cores` is the work
    /// that a CPU's threads share, against the rivals only.
    pub filters: Vec<String>,
    /// Take fewer and shorter turns, against the rivals only, and skip the machine's limits
    #[arg(long, short)]
    pub quick: bool,
    /// Time only the libraries' calls that have this in their names, such as `MKL` or `JIT, 2 threads`
    #[arg(long, value_name = "TEXT")]
    pub peer: Option<String>,
    /// Print every peer's time
    #[arg(long, short)]
    pub verbose: bool,
    /// Print the cases' names and run nothing
    #[arg(long)]
    pub list: bool,
    /// What a GPU's group `random` draws its shapes from [default: 1]
    #[arg(long)]
    pub seed: Option<u32>,
    /// Where the JSON, the Markdown and the plots go [default: target/report, for a whole run]
    ///
    /// The JSON is also written every few seconds, so a run that is cut off keeps what it had found.
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    /// Publish the run: the marked part of this page, a folder of its name, and the overview beside it
    #[arg(long, value_name = "PAGE", conflicts_with_all = ["filters", "quick", "peer", "emulator"])]
    pub docs: Option<PathBuf>,
    /// Take the figures from an earlier run's report.json, which may be gzipped
    #[arg(long, value_name = "JSON", conflicts_with_all = ["filters", "quick", "peer", "emulator", "list"])]
    pub from: Option<PathBuf>,
    /// Time the fused jobs against JAX and PyTorch too, which this interpreter has
    #[arg(long, value_name = "PYTHON")]
    pub python: Option<PathBuf>,
    /// Give each problem of the fused Kalman steps, functions and jobs this many of a GPU's lanes
    #[arg(long, value_name = "COUNT")]
    pub lanes: Option<u32>,
    #[command(flatten)]
    #[allow(missing_docs)]
    pub device: DeviceArgs,
}

impl Args {
    /// The cases that the filters name.
    pub fn cases(&self, bench: &Bench) -> Result<Vec<Case>> {
        select(Platform::of(bench), &self.filters, self.seed())
    }

    pub(super) fn seed(&self) -> u32 {
        self.seed.unwrap_or(DEFAULT_SEED)
    }

    /// Whether it asks for a whole suite at full length, and so may be published.
    pub(super) fn is_whole(&self) -> bool {
        let is_a_suite =
            self.filters.is_empty() || self.filters == [MANY_CORES] || self.filters == [FUSED];
        is_a_suite && !self.quick && self.peer.is_none() && self.lanes.is_none()
    }

    pub(super) fn is_many_cores(&self) -> bool {
        self.filters
            .iter()
            .any(|filter| filter.split('/').any(|word| word == MANY_CORES))
    }

    pub(super) fn options(&self) -> Options {
        Options {
            quick: self.quick,
            rivals_only: self.quick || self.is_many_cores(),
            peer: self.peer.clone(),
            python: self.python.clone(),
            lanes: self.lanes,
        }
    }
}
