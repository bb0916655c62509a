//! The CUDA back end. `api` declares the driver's functions, and only `context_handle`, `external` and `interop` call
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

/// Every lock here guards state that is whole between statements, so poisoning means nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
