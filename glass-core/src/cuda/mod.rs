//! The CUDA back end. `api` declares the driver's functions, and only `entrance`, `foreign` and `interop` call
//! cudarc.

pub mod allocation;
#[cfg_attr(
    not(feature = "cuda"),
    allow(dead_code, reason = "no driver is ever loaded")
)]
mod api;
mod capture;
mod commands;
mod compiler;
mod context;
mod driver;
#[cfg_attr(not(feature = "cuda"), path = "no_entrance.rs")]
mod entrance;
#[cfg(feature = "cuda")]
mod foreign;
mod generated;
mod gpu;
#[cfg(feature = "cuda")]
pub mod interop;
pub mod kernel;
mod last_release;
pub mod members;
mod modules;
pub mod order;
pub mod param;
pub mod pinned;
mod plan;
mod pool;
mod postponed;
#[cfg(feature = "cuda")]
mod probe;
mod queue;
mod ring;
mod stream;
pub mod strided_copy;
mod tape;
mod tools;
mod track;
mod transfer;
mod wait;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use context::{Context, Opened};
pub use generated::Generated;
pub use gpu::Gpu;
pub use modules::Function;
pub use queue::Queue;
pub use tape::Tape;

/// Every lock here guards state that is whole between statements, so poisoning means nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
