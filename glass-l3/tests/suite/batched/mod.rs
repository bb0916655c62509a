//! The tests of the batched family, its device header and its examples.

pub mod case;
mod chains;
mod edges;
mod emulated_counts;
mod every_call;
mod examples;
mod gpu_header;
mod machine;
mod mistakes;
pub mod pool;
mod properties;
