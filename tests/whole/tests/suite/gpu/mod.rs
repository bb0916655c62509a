//! Tests that need a GPU, real or emulated.

pub mod capture;
mod contexts;
pub mod cudarc;
pub mod memory;
mod mistakes;
mod stalls;
mod streams;
