//! What every measurement on a GPU shares.

mod cublas;
mod timer;

use anyhow::{Context, Result};
pub use cublas::{Cublas, CublasElement};
pub use timer::GpuTimer;

/// The label that goes with every time from the emulator.
pub const EMULATED_TIMES: &str =
    "Emulated: these times are a function of the emulator's counts, not any GPU's speed.";

/// Loads the emulator that cargo built beside this program, so that it answers as the driver.
pub(crate) fn load_emulator() -> Result<()> {
    let program = std::env::current_exe()?;
    let places = ["deps/libglass_emulator.so", "libglass_emulator.so"]
        .map(|file| program.with_file_name(file));
    let path = places
        .iter()
        .find(|path| path.exists())
        .context("libglass_emulator.so is not beside this program")?;
    // SAFETY: the emulator's initialisers ask nothing of the caller, and it is never unloaded.
    std::mem::forget(unsafe { libloading::Library::new(path) }?);
    Ok(())
}
