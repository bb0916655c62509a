//! The PTX modules of `glass-l1`. Their kernels and signatures may change in any release.
