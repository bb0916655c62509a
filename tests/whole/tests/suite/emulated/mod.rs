//! Tests that need the emulator's counters, faults or devices.

mod costs;
mod failures;
mod far_steps;
mod graphs;
mod machines;
mod memory;
mod out_of_memory;
mod prefetches;
