//! A wavefront, for a gemv whose column-major A fits the threads' caches together, but has its columns a large
//! power of two apart.
//!
//! A thread that kept one block of rows would use the same few sets of its cache in every column, and split-k
//! may only cut between panels. So a panel's columns are cut into stages, and after each stage a block's
//! accumulators pass to the next thread. Each thread then reads different rows in each stage.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use glass_core::backend::simd::Element;
use glass_core::backend::{CACHE_LINE, Cpu, PAGE, Region};
use glass_core::with_simd;

use crate::cpu::products::gemv::col_major;
use crate::cpu::products::parts::{nth_step, output_block, panel};
use crate::cpu::products::update;
use crate::product::{PANEL, Product};

const SPINS_BEFORE_YIELDING: u32 = 4096;

/// Each panel has as many tasks as blocks of rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wavefront {
    /// The rows in a block, which are whole vectors.
    pub rows: usize,
    pub stages: usize,
    /// The scratch elements for all the blocks.
    pub len: usize,
}

impl Wavefront {
    /// A cache line for a block's [`Progress`], and then its accumulators, on pages of their own.
    pub fn block_len<T>(rows: usize, cols: usize) -> usize {
        (CACHE_LINE / size_of::<T>() + rows * cols).next_multiple_of(PAGE / size_of::<T>())
    }

    /// # Safety
    /// `product` is valid, and its A is column-major.
    #[inline(never)]
    pub unsafe fn multiply<T: Element>(self, cpu: Cpu, product: &Product<T>, scratch: Region<T>) {
        let (Self { rows, stages, .. }, [m, n, k], isa) =
            (self, product.sizes(), cpu.instruction_set());
        let (blocks, block_len) = (m.div_ceil(rows), Self::block_len::<T>(rows, n));
        let parts = k.div_ceil(PANEL) * blocks;
        let part = |index: usize| {
            let panel = panel(product, nth_step(k, PANEL, index / blocks));
            output_block(&panel, nth_step(m, rows, index % blocks), 0..n)
        };
        let start = |index: usize| {
            scratch
                .ptr(parts * block_len)
                .wrapping_add(index * block_len)
        };
        let progress = |index: usize| start(index).cast::<Progress>();
        let sums = |index: usize| start(index).wrapping_byte_add(CACHE_LINE);
        // SAFETY: each part has aligned memory for its progress and its accumulators. Until `for_each` returns,
        // only the thread that is running one of its stages touches those accumulators.
        unsafe {
            (0..parts).for_each(|index| progress(index).write(Progress::default()));
            let run_stage = |index: usize, stage: usize| {
                let (part, sums) = (part(index), sums(index));
                let edge = |stage: usize| part.a.cols * stage / stages;
                let Product { a, b, .. } = panel(&part, edge(stage)..edge(stage + 1));
                if stage == 0 {
                    sums.write_bytes(0, rows * n);
                }
                with_simd!(isa, simd => col_major::accumulate(simd, &a, &b, sums, rows));
            };
            cpu.for_each(parts, |_, task| {
                for stage in 0..stages {
                    let index = task / blocks * blocks + (task + stage) % blocks;
                    (*progress(index)).run_through(stage, |stage| run_stage(index, stage));
                }
            });
            for index in 0..parts {
                let Product { alpha, beta, c, .. } = part(index);
                update::apply(isa, [alpha, beta], sums(index), rows, c);
            }
        }
    }
}

/// Twice the stages that are done, and one more while a thread is on the next.
#[derive(Default)]
struct Progress(AtomicUsize);

impl Progress {
    /// Sees that `last` and the stages before it are each run once, in order. It runs any that nobody has
    /// begun, as the task that would run them may be this very thread's next.
    fn run_through(&self, last: usize, run_stage: impl Fn(usize)) {
        let mut spins = 0;
        loop {
            let state = self.0.load(Relaxed);
            if state > 2 * last {
                return;
            }
            let take = || self.0.compare_exchange(state, state + 1, Acquire, Relaxed);
            if state.is_multiple_of(2) && take().is_ok() {
                let abandon = AbandonOnDrop(self);
                run_stage(state / 2);
                std::mem::forget(abandon);
                self.0.store(state + 2, Release);
            } else if spins < SPINS_BEFORE_YIELDING {
                spins += 1;
                std::hint::spin_loop();
            } else {
                std::thread::yield_now();
            }
        }
    }
}

/// If a stage panics, this marks every stage as done, so that no other thread waits for it for ever.
struct AbandonOnDrop<'b>(&'b Progress);

impl Drop for AbandonOnDrop<'_> {
    fn drop(&mut self) {
        self.0.0.store(usize::MAX, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::Progress;

    #[test]
    fn nobody_waits_for_a_stage_that_panicked() {
        let progress = Progress::default();
        let fail = |_| std::panic::resume_unwind(Box::new(()));
        assert!(std::panic::catch_unwind(|| progress.run_through(0, fail)).is_err());
        progress.run_through(3, |stage| panic!("stage {stage} ran after the failure"));
    }

    #[test]
    fn each_stage_is_run_once_and_in_order_whoever_comes_first() {
        for round in 0..200 {
            let (progress, stages) = (Progress::default(), Mutex::new(Vec::new()));
            let run_stage = |stage| {
                std::thread::yield_now();
                stages.lock().unwrap().push(stage);
            };
            std::thread::scope(|scope| {
                for task in 0..5 {
                    let (progress, last) = (&progress, (task * 3 + round) % 5);
                    scope.spawn(move || progress.run_through(last, run_stage));
                }
            });
            assert_eq!(*stages.lock().unwrap(), [0, 1, 2, 3, 4]);
        }
    }
}
