//! Tests that need a GPU, real or emulated.

mod reductions;
