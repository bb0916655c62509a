//! Benchmarks, studies and tuning for GLASS-rs.
