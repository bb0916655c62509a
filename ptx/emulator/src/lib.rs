//! A CUDA driver that runs PTX on the CPU and checks it, so that GPU code is tested with no GPU.
//!
//! The crate builds `libglass_emulator.so`, which exports the driver's C functions. A program gets
//! it in place of `libcuda.so` by calling [`load`], or unchanged by `LD_PRELOAD`. Bad addresses,
//! never-written memory, races, divergent barriers and deadlocks become launch errors that name the
//! kernel, the PTX line and the thread. Each launch yields [`Counts`] of its work, never a speed.
//!
//! It runs on 64-bit Linux.

mod abi;
mod control;
mod decode;
mod driver;
mod error;
mod exec;
mod lanes;
mod memory;
mod profile;
mod program;
mod report;
mod signature;
mod syntax;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use control::{DeviceOptions, Emulator, Live, LoadError, Usage, load};
pub use decode::signatures;
pub use profile::Profile;
pub use report::{Counts, LaunchReport};
pub use signature::{Parameter, Signature};
pub use syntax::PtxError;

/// A panic in a driver call aborts, so no lock is ever seen poisoned.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
