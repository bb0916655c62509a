//! Random systems with the oracle's answers, to run through any solver on any stream.

pub mod case;
pub mod matrices;
