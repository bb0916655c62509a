//! The result of one case on a GPU.

use serde::{Deserialize, Serialize};

use super::{Outcome, PeerOutcome};
use crate::gpu::{CUB, CUBLAS};
use crate::suite::{Against, GpuCase};

/// An [`Outcome`], with the yardsticks' times.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GpuOutcome {
    /// The benchmark.
    pub case: GpuCase,
    /// The library's time for one call.
    pub seconds: f64,
    /// Each peer's result.
    pub peers: Vec<PeerOutcome>,
    /// Whether every peer disagreed with us, and the near-exact answer showed ours to be right.
    pub upheld_by_oracle: bool,
    /// The time of a kernel that only moves the same bytes.
    pub copy: Option<f64>,
    /// The time of `dot_batched`, where the products are of a row and a column.
    pub dot_batched: Option<f64>,
    /// The time of one `sum` or `dot` of all the elements, where the case reduces their columns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sum: Option<f64>,
}

impl GpuOutcome {
    /// The race, under the name of the case's base.
    pub fn of_base(&self) -> Outcome {
        Outcome {
            case: self.case.base,
            seconds: self.seconds,
            peers: self.peers.clone(),
            disturbed: false,
            upheld_by_oracle: self.upheld_by_oracle,
        }
    }

    /// Our speed as a multiple of another's, if that was timed.
    pub fn ratio(&self, against: Against) -> Option<f64> {
        let best_of = |library| {
            let calls = self
                .peers
                .iter()
                .filter(|peer| peer.rival && peer.library == library);
            calls.map(|peer| peer.seconds).reduce(f64::min)
        };
        let theirs = match against {
            Against::Copy => self.copy,
            Against::Cublas | Against::CusolverOrCublas => best_of(CUBLAS),
            Against::Cub => best_of(CUB),
            Against::CubOrCublas => [CUB, CUBLAS]
                .into_iter()
                .filter_map(best_of)
                .reduce(f64::min),
            Against::Sum => self.sum,
            Against::DotBatched => self.dot_batched,
        };
        Some(theirs? / self.seconds)
    }
}
