//! Tests that run anywhere, under valgrind and qemu too.

pub mod batched;
pub mod conjugate_gradient;
pub mod edge_cases;
pub mod k_means;
mod matrices;
mod mistakes;
pub mod reductions;
mod transfers;
mod updates;
