//! What every measurement on a GPU shares.

mod cublas;
mod timer;

pub use cublas::{Cublas, CublasElement};
pub use timer::GpuTimer;

/// The label that goes with every time from the emulator.
pub const EMULATED_TIMES: &str =
    "Emulated: these times are a function of the emulator's counts, not any GPU's speed.";
