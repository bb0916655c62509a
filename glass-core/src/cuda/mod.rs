//! The CUDA back end, from the bottom up:
//! - `probe`, `api`, `driver` and `stream` load the driver and wrap its calls.
//! - `context` is one GPU, with its `modules`, memory `pool` and `pinned` memory.
//! - `gpu` is one stream. Each operation goes through `order`, which inserts the waits between
//!   streams, and then launches through a `queue`.
//! - `recording` and `graph_exec` turn a `Graph`'s launches into CUDA graphs. `capture` supports
//!   the graphs that the program captures itself.
//! - `context_handle`, `external` and `interop` are the only modules that call cudarc.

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
#[cfg_attr(not(feature = "cuda"), path = "no_context_handle.rs")]
mod context_handle;
mod deferred;
mod driver;
#[cfg(feature = "cuda")]
mod external;
mod gather_scatter;
mod generated;
mod gpu;
mod graph_exec;
#[cfg(feature = "cuda")]
pub mod interop;
pub mod kernel;
mod last_release;
pub mod list;
mod modules;
pub mod order;
pub mod param;
pub mod pinned;
mod pool;
#[cfg(feature = "cuda")]
mod probe;
mod queue;
mod recording;
mod staging;
mod stream;
mod stream_state;
pub mod strided_copy;
mod transfer;
mod wait;
mod work_buffers;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use context::{Context, OpenGpu};
pub use generated::Generated;
pub use gpu::Gpu;
pub use modules::Function;
pub use queue::Queue;
pub use recording::Recording;

/// Ignores poisoning: the state behind each lock here is consistent between any two statements.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
