//! What the CPU back ends share: an instruction set, threads and memory.

pub mod block;
mod claim;
mod float_mode;
mod fma;
pub mod non_temporal;
pub mod pool;
pub mod scratch;
pub mod simd;
pub mod strided_copy;
mod sync;
mod team;
pub mod workspace;

use crate::Result;
pub use claim::Claim;
pub use fma::{fma, software_fma};
use scratch::Scratch;
use simd::InstructionSet;
pub use team::even_share;

/// The bytes in a cache line.
pub const CACHE_LINE: usize = 64;
/// The bytes in a page, which is as far as a hardware prefetcher looks.
pub const PAGE: usize = 4096;

/// How a call on a CPU stream may run.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    instruction_set: InstructionSet,
    most_threads: u32,
    /// Whether its threads are already this call's, and need no waking.
    is_awake: bool,
}

impl Cpu {
    pub(crate) fn new(instruction_set: InstructionSet, serial: bool) -> Self {
        // WebAssembly may have no clock and no threads. A failed attempt to start rayon's pool would
        // also cost the program rayon's own single-threaded fallback.
        let is_alone = serial || cfg!(target_family = "wasm");
        let most_threads = if is_alone { 1 } else { u32::MAX };
        Self {
            instruction_set,
            most_threads,
            is_awake: false,
        }
    }

    /// The same CPU, which takes its threads to be awake and free.
    pub(crate) fn awake(self) -> Self {
        Self {
            is_awake: true,
            ..self
        }
    }

    /// The instruction set to use.
    #[inline]
    pub fn instruction_set(self) -> InstructionSet {
        self.instruction_set
    }

    /// The same CPU without threads, for the work inside one task.
    #[inline]
    #[must_use]
    pub fn serial(self) -> Self {
        self.at_most(1)
    }

    /// The same CPU with no more than `threads`, for a job that is not worth them all.
    #[inline]
    #[must_use]
    pub fn at_most(self, threads: usize) -> Self {
        let most_threads = threads.clamp(1, self.most_threads as usize) as u32;
        Self {
            most_threads,
            ..self
        }
    }

    /// How many threads may work on a call. Asking starts rayon's pool, so a small job must not.
    /// It is 1 if the pool cannot start.
    #[inline]
    pub fn threads(self) -> usize {
        match self.most_threads {
            1 => 1,
            most => pool::threads().min(most as usize),
        }
    }

    /// Calls `work(worker, task)` once for each task below `tasks`, and returns when all are done.
    ///
    /// `worker` is below both [`threads`](Self::threads) and `tasks`, and no two threads have the
    /// same one at once. The caller is worker 0. Each worker starts on its own contiguous share of
    /// the tasks, which keeps data in one cache from call to call, and then helps with the others.
    /// Any task may run on the caller alone, so none may wait for one that has not begun. If there are
    /// several workers, each computes in the default floating-point mode. A task's panic reaches the
    /// caller, once no other task is running.
    #[inline]
    pub fn for_each(self, tasks: usize, work: impl Fn(usize, usize) + Sync) {
        let workers = if tasks > 1 {
            self.threads().min(tasks)
        } else {
            1
        };
        team::run(workers, tasks, &work);
    }

    /// At least `bytes` of page-aligned memory, holding whatever was left there. It is kept for the
    /// calling thread's next call, within one bound for the whole process.
    #[inline]
    pub fn scratch(self, bytes: usize) -> Result<Scratch> {
        Scratch::take(bytes)
    }
}
