//! Makes the emulator the process's driver.

use std::fmt;
use std::path::PathBuf;
use std::sync::OnceLock;

#[cfg(target_os = "linux")]
use super::library::open;
use super::{Controls, Emulator};

/// Why the emulator could not be loaded.
#[derive(Clone, Debug)]
pub struct LoadError(String);

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot load the emulator: {}", self.0)
    }
}

impl std::error::Error for LoadError {}

/// Makes the emulator this process's CUDA driver. Call it before anything opens `libcuda.so`.
///
/// It uses the emulator that `LD_PRELOAD` has loaded, if any, and otherwise the
/// `libglass_emulator.so` that Cargo has built for the running test, doctest, example or program.
/// Later calls give the same answer.
///
/// # Errors
/// If the library is not there, another CUDA driver is already loaded, or this is not Linux.
///
/// ```no_run
/// let emulator = glass_emulator::load()?;
/// let ((), reports) = emulator.launches(|| { /* use cudarc as on a GPU */ });
/// for report in reports {
///     println!("{}: {} sectors", report.kernel, report.counts.global_load_sectors);
/// }
/// # Ok::<(), glass_emulator::LoadError>(())
/// ```
pub fn load() -> Result<Emulator, LoadError> {
    static LOADED: OnceLock<Result<(&Controls, PathBuf), LoadError>> = OnceLock::new();
    match LOADED.get_or_init(|| open().map_err(LoadError)) {
        Ok((controls, path)) => Ok(Emulator { controls, path }),
        Err(error) => Err(error.clone()),
    }
}

#[cfg(not(target_os = "linux"))]
fn open() -> Result<(&'static Controls, PathBuf), String> {
    Err("only Linux lets a loaded library answer to the driver's name".to_owned())
}
