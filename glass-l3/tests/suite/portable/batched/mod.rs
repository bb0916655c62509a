//! Batches and chains of products.

mod chains;
mod coincidences;
pub mod edges;
pub mod examples;
#[cfg(unix)]
mod fences;
mod machine;
mod mistakes;
mod properties;
pub mod sweeps;
