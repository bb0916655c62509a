//! Benchmarks, studies and tuning for GLASS-rs. `docs/cpu-benchmarks.md` and
//! `docs/gpu-benchmarks.md` give the method.
//!
//! `suite` names the cases and sets them up, `compare` times one, and `report` runs many and writes
//! what they found. Without the feature `suite`, only the [`tour`] is built.

#![cfg_attr(
    not(feature = "suite"),
    allow(dead_code, reason = "the suite uses the rest")
)]

mod bench;
mod gpu;
pub mod inputs;
pub mod machine;
mod panda;
pub mod statistics;
pub mod stopwatch;
mod table;
pub mod tour;

#[cfg(feature = "suite")]
mod cli;
#[cfg(feature = "suite")]
pub mod compare;
#[cfg(feature = "suite")]
mod gpu_check;
#[cfg(feature = "suite")]
pub mod limits;
#[cfg(feature = "suite")]
pub mod report;
#[cfg(feature = "suite")]
mod studies;
#[cfg(feature = "suite")]
pub mod suite;
#[cfg(feature = "suite")]
pub mod tune;
#[cfg(feature = "suite")]
mod vendors;

/// The kernels of the studies and the baselines.
#[allow(dead_code, reason = "the generator lists more than is used")]
mod catalogue {
    include!("../kernels/prebuilt/catalogue.rs");
}

pub use bench::Bench;
pub use gpu::{EMULATED_TIMES, GpuTimer};
#[cfg(feature = "suite")]
pub use {
    cli::{Cli, DeviceArgs},
    studies::tiling,
    vendors::Cublas,
};
