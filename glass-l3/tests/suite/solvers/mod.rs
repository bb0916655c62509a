//! The tests of the batched factorisations and solves.

pub mod case;
mod edges;
mod gpu_header;
mod gpu_kernels;
mod lqr;
mod machine;
pub mod matrices;
mod mistakes;
mod properties;
mod residuals;
mod strides;
