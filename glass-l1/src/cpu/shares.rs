//! Dividing a pass over memory among threads.

use std::ops::Range;

use glass_core::backend::{Claim, Cpu, even_share};

/// Below this, handing work over costs more than a second thread saves (`sum`, `axpy`).
pub const THREADED_BYTES: usize = 256 << 10;

/// The threads for one pass, and the tasks that it is best cut into.
pub struct Shares {
    claim: Claim,
    bytes: usize,
    pub tasks: usize,
}

impl Shares {
    /// For a pass over `bytes`.
    #[inline]
    pub fn new(cpu: Cpu, bytes: usize) -> Self {
        /// What one core reads in a nanosecond, from its second-level cache.
        const BYTES_PER_NANOSECOND: usize = 64;
        /// Tasks beyond one for each thread let a fast thread help a slow one, but move data between their
        /// caches, so they are no smaller than a cache (`sum` of 2^22).
        const LONG_BYTES: usize = 1 << 20;
        const MOST_FOR_A_THREAD: usize = 32;
        /// Each further thread delays the rest by a few moves of a cache line, which take about as long as
        /// reading this much. So the best number of threads is the square root of the work over it.
        const JOINING_BYTES: usize = 16 << 10;

        let worthwhile = match bytes < THREADED_BYTES {
            true => 1,
            false => (bytes / (THREADED_BYTES / 2)).min((bytes / JOINING_BYTES).isqrt()),
        };
        let claim = cpu.at_most(worthwhile).claim(bytes / BYTES_PER_NANOSECOND);
        let tasks = match claim.threads() {
            1 => 1,
            threads => threads * (bytes / threads / LONG_BYTES).clamp(1, MOST_FOR_A_THREAD),
        };
        Self {
            claim,
            bytes,
            tasks,
        }
    }

    /// The CPU, with the threads that the pass has.
    #[inline]
    pub fn cpu(&self) -> Cpu {
        *self.claim
    }

    /// Calls `work` on ranges that together are `0..units`, which is not empty. No range is.
    #[inline]
    pub fn for_each(&self, units: usize, work: impl Fn(Range<usize>) + Sync) {
        /// The calling thread gets through about this much while the others hear of the job and report
        /// back, so its share is larger (`sum` and `axpy` of 10^5).
        const HEAD_START_BYTES: usize = 64 << 10;

        let tasks = self.tasks.min(units);
        let head_start = (HEAD_START_BYTES / (self.bytes / units).max(1)).min(units - tasks);
        self.claim.for_each(tasks, move |_, task| {
            let Range { start, end } = even_share(units - head_start, tasks, task);
            work(if task == 0 { 0 } else { head_start + start }..head_start + end)
        });
    }
}
