//! Matrix products, large and batched, with the same bits on CPUs and NVIDIA GPUs.

mod batch;
mod cpu;
mod cuda;
mod gemm;
mod preload;
mod product;

pub use gemm::gemm;
pub use glass_core::*;
pub use preload::preload;
