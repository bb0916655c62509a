//! The prebuilt PTX kernels and the CUDA device header of GLASS-rs.
//!
//! Every module is a constant, so a binary holds only the PTX that it can launch.

#[doc(hidden)]
pub mod l1;
#[doc(hidden)]
pub mod l3;
