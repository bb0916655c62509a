//! Matrix products, large and batched, with the same bits on CPUs and NVIDIA GPUs.

mod batch;
mod cuda;
mod preload;
mod product;

pub use glass_core::*;
pub use preload::preload;
