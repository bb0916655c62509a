//! Tests that need the emulator's counters, faults or devices.

mod commands;
mod gpu_check;
mod header;
mod ladder;
mod tiling;
mod timing;
mod tune;
