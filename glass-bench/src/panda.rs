//! The Panda arm's gradient, call by call.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::Bench;

/// How long one step takes, as a controller sees it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Latency {
    /// The poses in one call.
    pub poses: usize,
    /// Whose code ran.
    pub code: String,
    /// Seconds.
    pub median: f64,
    /// The seconds that 99 in 100 calls stayed within.
    pub p99: f64,
    /// How many calls were timed.
    pub calls: usize,
}

/// Times each implementation at each number of poses.
pub fn measure(_: &Bench, _: bool) -> Result<Vec<Latency>> {
    anyhow::bail!("the library does not have the batched products yet")
}
