//! What the CPU back ends share: a SIMD level, threads and memory.

pub mod block;
mod float_mode;
mod pool;
pub mod scratch;
pub mod simd;
mod team;

use crate::Result;
use scratch::Scratch;
use simd::Level;
pub use team::even_share;

/// How a call on a CPU stream may run.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    level: Level,
    serial: bool,
}

impl Cpu {
    pub(crate) fn new(level: Level, serial: bool) -> Self {
        Self { level, serial }
    }

    /// The instruction set to use.
    #[inline]
    pub fn level(self) -> Level {
        self.level
    }

    /// The same CPU without threads, for the work inside one task.
    #[inline]
    #[must_use]
    pub fn serial(self) -> Self {
        Self::new(self.level, true)
    }

    /// How many threads may work on a call. Asking starts rayon's pool, so a small job must not.
    /// It is 1 if the pool cannot start.
    #[inline]
    pub fn threads(self) -> usize {
        match self.serial {
            true => 1,
            false => pool::threads(),
        }
    }

    /// Calls `work(worker, task)` once for each task below `tasks`, and returns when all are done.
    ///
    /// `worker` is below both [`threads`](Self::threads) and `tasks`, and no two threads have the
    /// same one at once. The caller is worker 0. Each worker starts on its own contiguous share of
    /// the tasks, which keeps data in one cache from call to call, and then helps with the others.
    /// Any task may run on the caller alone, so none may wait for one that has not begun. If there are
    /// several workers, each computes in the default floating-point mode.
    #[inline]
    pub fn for_each(self, tasks: usize, work: impl Fn(usize, usize) + Sync) {
        let workers = if tasks > 1 {
            self.threads().min(tasks)
        } else {
            1
        };
        team::run(workers, tasks, &work);
    }

    /// At least `bytes` of page-aligned memory, holding whatever was left there. The calling thread
    /// keeps it for its next call.
    #[inline]
    pub fn scratch(self, bytes: usize) -> Result<Scratch> {
        Scratch::take(bytes)
    }
}
