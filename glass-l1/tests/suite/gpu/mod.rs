//! Tests that need a GPU, real or emulated.

mod mistakes;
mod reductions;
