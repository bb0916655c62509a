//! The PTX modules of `glass-l3`. Their kernels and signatures may change in any release.
