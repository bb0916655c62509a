//! Tests that need a GPU, real or emulated.

pub mod tuning;
