//! Tests that need the emulator's counters, faults or devices.

mod devices;
