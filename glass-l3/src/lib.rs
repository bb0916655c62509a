//! Matrix products, large and batched, with the same bits on CPUs and NVIDIA GPUs.

mod batch;
mod product;

pub use glass_core::*;
