//! Benchmarks, studies and tuning for GLASS-rs. `docs/performance.md` gives the method.

mod bench;
mod cli;
pub mod gpu;
mod gpu_check;
mod ladder;
pub mod limits;
pub mod machine;
pub mod panda;
pub mod race;
pub mod report;
pub mod statistics;
pub mod suite;
pub mod table;
pub mod tiling;
mod tour;
pub mod tune;

pub use bench::{Bench, DeviceArgs};
pub use cli::Cli;
pub use gpu::{Cublas, EMULATED_TIMES, GpuTimer};
