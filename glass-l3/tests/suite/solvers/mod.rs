//! The tests of the batched factorisations and solves.

pub mod case;
mod edges;
mod machine;
pub mod matrices;
mod mistakes;
mod properties;
mod residuals;
