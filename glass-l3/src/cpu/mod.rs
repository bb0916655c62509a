//! The CPU back end.

pub(crate) mod batch;
pub(crate) mod gemm;
