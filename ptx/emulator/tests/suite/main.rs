//! The emulator's tests, which drive it through cudarc as a user would.

mod async_copies;
mod choices;
mod control;
mod counters;
mod driver;
mod environment;
mod gpu;
mod isa;
mod kernels;
mod memory_checks;
mod parser;
mod pools;
mod races;
mod snippet;
mod streams;
mod synchronization;
