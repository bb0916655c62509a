//! What the machine can do at best, measured by loops that do nothing else.

mod cpu;
mod gpu;
mod rates;

use anyhow::Result;

use crate::Bench;
pub(crate) use gpu::copy_bandwidth;
pub use rates::{Bandwidth, Limits};

impl Limits {
    /// Measures them.
    pub fn measure(bench: &Bench) -> Result<Self> {
        if bench.is_gpu() {
            gpu::measure(bench)
        } else {
            cpu::measure(&bench.stream)
        }
    }
}
