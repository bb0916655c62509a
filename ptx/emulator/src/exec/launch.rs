//! A launch under way, and the naming of its threads in faults.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::job::{Job, coordinates};
use super::order::{History, Thread};
use super::race::Shadow;
use crate::error::{Error, Status};
use crate::lanes::WARP_SIZE;
use crate::memory::{Heap, Storage};
use crate::report::Counts;

/// The state that all blocks of a launch share.
pub(super) struct Launch<'a> {
    pub job: &'a Job<'a>,
    pub heap: &'a mut Heap,
    pub parameters: Storage,
    pub counts: Counts,
    pub rng: Rng,
    /// Blocks start in the order `(first + step * i) % count`, for `i` from 0.
    pub block_order: (u64, u64),
    pub history: History,
    pub global_shadow: Shadow,
    /// Counts the strong stores that changed memory, which are all that a polling loop can await.
    pub signals: u64,
    /// Whether control can pass from one instruction to another.
    pub reachable: FxHashMap<(usize, usize), bool>,
}

impl Launch<'_> {
    pub fn block_coordinates(&self, number: u32) -> [u64; 3] {
        let (first, step) = self.block_order;
        let index = (first + step * u64::from(number)) % self.job.shape.blocks();
        coordinates(index, self.job.shape.grid)
    }

    pub fn describe(&self, thread: Thread) -> String {
        let [bx, by, bz] = self.block_coordinates(thread.block);
        let index = thread.warp * WARP_SIZE + thread.lane;
        let [x, y, z] = coordinates(index as u64, self.job.shape.block);
        format!("block ({bx}, {by}, {bz}), thread ({x}, {y}, {z})")
    }

    #[cold]
    pub fn fault(&self, status: Status, line: u32, thread: Thread, cause: &str) -> Error {
        let (kernel, thread) = (&self.job.kernel.signature.name, self.describe(thread));
        status.because(format!(
            "kernel `{kernel}`, PTX line {line}, {thread}: {cause}"
        ))
    }
}
