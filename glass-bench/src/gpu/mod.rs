//! What every measurement on a GPU shares.

pub(crate) mod copy_baseline;
pub(crate) mod harness;
mod timer;

pub use timer::GpuTimer;

/// The label that goes with every time from the emulator.
pub const EMULATED_TIMES: &str =
    "Emulated: these times are a function of the emulator's counts, not any GPU's speed.";

/// Makes one call each time that it is called.
pub(crate) type Call<'a> = Box<dyn FnMut() -> anyhow::Result<()> + 'a>;
