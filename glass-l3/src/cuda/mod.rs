//! The CUDA back end: choosing kernels and launching them.

pub(crate) mod batch;
pub(crate) mod gemm;

pub(crate) use gemm::gemm;
