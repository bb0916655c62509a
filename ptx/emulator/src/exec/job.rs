//! What a launch is asked to do.

use crate::memory::Snapshot;
use crate::program::Kernel;

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
}

impl Shape {
    pub fn blocks(&self) -> u64 {
        self.grid.iter().map(|&extent| u64::from(extent)).product()
    }

    pub fn threads(&self) -> u32 {
        self.block.into_iter().fold(1, u32::saturating_mul)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Checks {
    pub races: bool,
    pub unwritten: bool,
    /// Warp instructions after which a block counts as a runaway.
    pub instruction_limit: u64,
}

pub(crate) struct Job<'a> {
    pub kernel: &'a Kernel,
    pub shape: Shape,
    pub arguments: &'a Snapshot,
    /// The addresses of the module's variables.
    pub globals: &'a [u64],
    pub checks: Checks,
    pub multiprocessors: u32,
    /// How many blocks the device holds at once.
    pub resident_blocks: usize,
    pub seed: u64,
    pub reorders_mma: bool,
}

pub(super) fn coordinates(index: u64, extents: [u32; 3]) -> [u64; 3] {
    let [x, y, _] = extents.map(u64::from);
    [index % x, index / x % y, index / x / y]
}
