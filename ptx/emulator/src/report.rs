//! What a launch did, in counts. None of them is a time.

use std::fmt::Write;

/// The work of one launch. Counts are of PTX instructions, and per warp unless stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(C)]
pub struct Counts {
    /// Instructions issued, including those whose guard was false in every lane.
    pub instructions: u64,
    /// Floating-point multiply-adds with at least one active lane.
    pub fma_instructions: u64,
    /// The active lanes of those multiply-adds.
    pub fma_lanes: u64,
    /// Loads from global memory.
    pub global_loads: u64,
    /// Stores to global memory.
    pub global_stores: u64,
    /// Loads from shared memory.
    pub shared_loads: u64,
    /// Stores to shared memory.
    pub shared_stores: u64,
    /// Arrivals at a block's barrier.
    pub barriers: u64,
    /// Shuffles.
    pub shuffles: u64,
    /// The bytes that threads asked of global loads, per thread.
    pub global_load_bytes: u64,
    /// The distinct 32-byte sectors of each global load, summed.
    pub global_load_sectors: u64,
    /// The distinct 32-byte sectors of each global store, summed.
    pub global_store_sectors: u64,
    /// Extra passes over the banks by shared loads and stores: an n-way conflict adds n - 1.
    pub shared_bank_conflicts: u64,
    /// Atomic operations, per thread.
    pub atomics: u64,
}

/// One finished launch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaunchReport {
    /// The kernel's name.
    pub kernel: String,
    /// Blocks along x, y and z.
    pub grid: [u32; 3],
    /// Threads per block along x, y and z.
    pub block: [u32; 3],
    /// The shared memory that the launch asked for, beyond the kernel's own variables.
    pub dynamic_shared_bytes: u32,
    /// What it did.
    pub counts: Counts,
}

impl LaunchReport {
    /// A kernel's name holds no character that JSON must escape.
    pub(crate) fn json_line(&self) -> String {
        let Self {
            kernel,
            grid,
            block,
            counts,
            ..
        } = self;
        let mut line =
            format!(r#"{{"version":1,"kernel":"{kernel}","grid":{grid:?},"block":{block:?}"#);
        for (name, count) in [
            ("dynamic_shared_bytes", self.dynamic_shared_bytes.into()),
            ("instructions", counts.instructions),
            ("fma_instructions", counts.fma_instructions),
            ("fma_lanes", counts.fma_lanes),
            ("global_loads", counts.global_loads),
            ("global_stores", counts.global_stores),
            ("shared_loads", counts.shared_loads),
            ("shared_stores", counts.shared_stores),
            ("barriers", counts.barriers),
            ("shuffles", counts.shuffles),
            ("global_load_bytes", counts.global_load_bytes),
            ("global_load_sectors", counts.global_load_sectors),
            ("global_store_sectors", counts.global_store_sectors),
            ("shared_bank_conflicts", counts.shared_bank_conflicts),
            ("atomics", counts.atomics),
        ] {
            let _ = write!(line, r#","{name}":{count}"#);
        }
        line + "}\n"
    }
}
