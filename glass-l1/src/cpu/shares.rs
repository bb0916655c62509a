//! Sharing a call out among threads.

use std::ops::Range;

use glass_core::backend::{Cpu, even_share};

/// Below this, handing work over costs more than a second thread saves (`sum`, `axpy`).
pub const THREADED_BYTES: usize = 256 << 10;

/// How many tasks to share out a pass over `bytes` in.
pub fn tasks(cpu: Cpu, bytes: usize) -> usize {
    /// Tasks beyond one a thread let a fast thread help a slow one, but move data between their
    /// caches, so they are no smaller than one of those (`sum` of 2^22).
    const LONG_BYTES: usize = 1 << 20;
    const MOST_FOR_A_THREAD: usize = 32;
    /// Each thread that joins in delays the rest by a few moves of a cache line, which are reckoned to
    /// take as long as reading this much. So the best number is the root of the work over it.
    const JOINING_BYTES: usize = 16 << 10;

    if bytes < THREADED_BYTES {
        return 1;
    }
    let worthwhile = (bytes / (THREADED_BYTES / 2)).min((bytes / JOINING_BYTES).isqrt());
    match cpu.threads() {
        1 => 1,
        threads if worthwhile < threads => worthwhile,
        threads => threads * (bytes / threads / LONG_BYTES).clamp(1, MOST_FOR_A_THREAD),
    }
}

/// Calls `work` on `tasks` ranges that together are `0..units`, for a pass over `bytes`. There are
/// at least as many units as tasks, and no range is empty.
#[inline]
pub fn for_each_share(
    cpu: Cpu,
    tasks: usize,
    units: usize,
    bytes: usize,
    work: impl Fn(Range<usize>) + Sync,
) {
    /// The calling thread gets through about this much while the others hear of the job and report
    /// back, so its share is larger (`sum` and `axpy` of 10^5).
    const HEAD_START_BYTES: usize = 64 << 10;

    let head_start = (HEAD_START_BYTES / (bytes / units).max(1)).min(units - tasks);
    cpu.for_each(tasks, move |_, task| {
        let Range { start, end } = even_share(units - head_start, tasks, task);
        work(if task == 0 { 0 } else { head_start + start }..head_start + end)
    });
}
