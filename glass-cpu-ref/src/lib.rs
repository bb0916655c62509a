//! Reference answers for the operations of GLASS-rs, to test kernels against.
