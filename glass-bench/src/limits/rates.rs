//! A machine's peak rates, and a call's share of them.

use serde::{Deserialize, Serialize};

use crate::suite::{Precision, Workload};

/// The whole device's peak rates.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// Operations per second in f32, counting a multiply-add as two.
    pub f32_flops: f64,
    /// The same in f64.
    pub f64_flops: f64,
    /// By rising footprint, so from the nearest cache to main memory.
    pub bandwidths: Vec<Bandwidth>,
}

/// Bytes per second over memory of one size.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bandwidth {
    /// The bytes that the loop went over again and again.
    pub footprint: usize,
    /// When only reading.
    pub read: f64,
    /// When reading and writing, counting both.
    pub mixed: f64,
}

impl Limits {
    /// The speed of a call as a share of the limit that binds it, and that limit's name.
    ///
    /// Operands are credited with the best bandwidth of any probe that is not much smaller, so a
    /// case that fits a cache is held to that cache.
    pub fn share(&self, case: Workload, seconds: f64) -> (f64, &'static str) {
        let peak = match case.precision {
            Precision::F32 => self.f32_flops,
            Precision::F64 => self.f64_flops,
        };
        let smaller = self
            .bandwidths
            .partition_point(|probe| probe.footprint <= case.footprint());
        let rate = |probe: &Bandwidth| match case.outputs() {
            [] => probe.read,
            _ => probe.read.max(probe.mixed),
        };
        let bandwidth = self.bandwidths[smaller.saturating_sub(1)..]
            .iter()
            .map(rate)
            .fold(0.0, f64::max);
        let (computing, moving) = (case.flops() / peak, case.traffic() / bandwidth);
        if computing >= moving {
            (computing / seconds, "FMA")
        } else {
            (moving / seconds, "bandwidth")
        }
    }
}
