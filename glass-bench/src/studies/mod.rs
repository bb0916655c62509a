//! Two studies of how a kernel gets its speed, step by step. `docs/gpu-studies.md` has their results.

pub mod ladder;
pub mod tiling;
