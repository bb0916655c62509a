//! The CPU back end.

pub(crate) mod batch;
pub(crate) mod gemm;
pub(crate) mod solve;
