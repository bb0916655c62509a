//! Reductions and vector updates with the same bits on CPUs and NVIDIA GPUs.

pub use glass_core::*;
