//! What one case found, as it is stored.

use serde::{Deserialize, Serialize};

use crate::statistics::quantile;
use crate::stopwatch::Stopwatch;

/// What a peer's time is used for. A case's ratio is to the first of these that it has, but for the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Another library that specialises in this work.
    Rival,
    /// Another call of our own, a plain loop, or the driver's own call.
    Baseline,
    /// A kernel that only moves the same bytes.
    Copy,
    /// A library that is timed for interest.
    Other,
}

/// One contender's time for one call.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Timing {
    /// The median of the turns' medians.
    pub seconds: f64,
    /// The turns behind that figure, or 0 if that was not recorded. A peer that is far behind has few.
    pub turns: usize,
    /// Likewise the samples.
    pub samples: usize,
    /// Where each call was timed by itself, the seconds that 99 in 100 stayed within.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub p99: Option<f64>,
}

impl Timing {
    pub(super) fn of(watch: &Stopwatch, has_percentile: bool) -> Self {
        // Further digits are noise, and would triple a compressed report. No clock resolves a picosecond.
        let rounded = |seconds: f64| {
            format!("{:.3e}", seconds.max(1e-12))
                .parse()
                .unwrap_or(seconds)
        };
        Self {
            seconds: rounded(watch.seconds()),
            turns: watch.turns(),
            samples: watch.samples().len(),
            p99: has_percentile.then(|| rounded(quantile(watch.samples().to_vec(), 0.99))),
        }
    }
}

/// How one way of calling one library did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PeerOutcome {
    /// Whose code ran.
    pub library: String,
    /// The call and the threads.
    pub variant: String,
    /// What its time is used for.
    pub role: Role,
    /// Its time.
    pub time: Timing,
    /// The relative difference of its answer from ours, if they were compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difference: Option<f64>,
}

impl PeerOutcome {
    /// The library and the variant.
    pub fn name(&self) -> String {
        peer_name(&self.library, &self.variant)
    }
}

/// A library and a variant, as tables show them.
pub fn peer_name(library: &str, variant: &str) -> String {
    format!("{library} {variant}").trim_end().to_owned()
}

/// The result of one case.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// Its name.
    pub case: String,
    /// The name of the cases that it is summarised with.
    pub group: String,
    /// Our time, unless the case was skipped or failed.
    pub ours: Option<Timing>,
    /// Why the device cannot run it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
    /// What went wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// The seconds of our first call, where that compiles a kernel.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_call: Option<f64>,
    /// Each peer's result.
    pub peers: Vec<PeerOutcome>,
    /// Each peer that failed, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub absent: Vec<String>,
    /// The difference between two answers that rounding can explain.
    pub tolerance: f64,
    /// Whether other programs were using the CPU meanwhile.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disturbed: bool,
    /// Whether every peer disagreed with us, and the near-exact answer showed ours to be right.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub upheld_by_oracle: bool,
}

impl Outcome {
    /// The fastest of the peers that `admit` accepts, and its time over ours.
    pub fn fastest(&self, admit: impl Fn(&PeerOutcome) -> bool) -> Option<(&PeerOutcome, f64)> {
        let admitted = self.peers.iter().filter(|peer| admit(peer));
        let peer = admitted.min_by(|a, b| a.time.seconds.total_cmp(&b.time.seconds))?;
        Some((peer, peer.time.seconds / self.ours?.seconds))
    }

    /// The same of one role.
    pub fn against(&self, role: Role) -> Option<(&PeerOutcome, f64)> {
        self.fastest(|peer| peer.role == role)
    }

    /// The role that its ratio is to.
    pub fn role(&self) -> Option<Role> {
        self.peers
            .iter()
            .map(|peer| peer.role)
            .filter(|&role| role != Role::Other)
            .min()
    }

    /// `f32` or `f64`, or nothing if its name has no type.
    pub fn precision(&self) -> &str {
        self.case
            .split('/')
            .find(|word| matches!(*word, "f32" | "f64"))
            .unwrap_or_default()
    }

    /// The peers whose answers were compared with ours.
    pub fn compared(&self) -> impl Iterator<Item = &PeerOutcome> {
        self.peers.iter().filter(|peer| peer.difference.is_some())
    }

    /// Those that differ by more than rounding should explain.
    pub fn dissenters(&self) -> impl Iterator<Item = &PeerOutcome> {
        self.peers
            .iter()
            .filter(|peer| peer.difference > Some(self.tolerance))
    }

    /// Whether answers were compared, and neither a peer nor the oracle bears ours out.
    pub fn is_refuted(&self) -> bool {
        let dissenters = self.dissenters().count();
        dissenters > 0 && dissenters == self.compared().count() && !self.upheld_by_oracle
    }
}
