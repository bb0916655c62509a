//! The prebuilt PTX kernels and the CUDA device header of GLASS-rs.
