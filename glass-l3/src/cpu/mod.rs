//! The CPU back end.

pub(crate) mod batch;
mod copy;
pub(crate) mod gemm;
pub(crate) mod solve;
mod walk;
