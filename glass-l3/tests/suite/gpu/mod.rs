//! Tests that need a GPU, real or emulated.

mod examples;
mod header_products;
mod header_solvers;
mod lists;
pub mod solvers;
pub mod tiles;
pub mod tuning;
