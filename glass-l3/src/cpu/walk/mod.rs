//! Moves elements between a batch at any strides and a packed one.
//!
//! [`squares`] takes transposes, [`windows`] long lines with a small step, [`cells`] what else a vector
//! can reach, and [`lines`] all that is left.

mod axes;
mod cells;
mod lines;
mod squares;
mod windows;

use fearless_simd::prelude::*;
use glass_core::backend::fma;
use glass_core::backend::simd::{Element, InstructionSet, Isa, Kind};
use glass_core::backend::{Cpu, RawBatch, even_share};
use glass_core::with_simd;

use axes::{Axis, moved};
pub use axes::{Walk, Way, distinct};
use cells::Cell;
use lines::Rest;

/// Enough for a thread to be worth waking.
const BYTES_PER_TASK: usize = 64 << 10;

impl Walk {
    /// The whole move, on as many threads as it is worth.
    ///
    /// # Safety
    /// The batches are valid for `way`, and apart.
    pub unsafe fn share<T: Element>(
        cpu: Cpu,
        way: Way<T>,
        strided: &RawBatch<T>,
        packed: &RawBatch<T>,
    ) {
        let (walk, start) = (Self::new(strided, packed), || {
            [strided, packed].map(|batch| batch.first.ptr)
        });
        let elements: usize = walk.0.iter().map(|axis| axis.count).product();
        let most_tasks = elements / (BYTES_PER_TASK / size_of::<T>());
        if most_tasks < 2 {
            // SAFETY: the caller's promise.
            return unsafe { walk.run(cpu.instruction_set(), way, &[start()]) };
        }
        let tasks = most_tasks.min(cpu.threads());
        // The cut that leaves the longest stretches, in both batches, to each thread.
        let stretch = |&place: &usize| {
            let Axis {
                count,
                strides: [strided, packed],
            } = walk.0[place];
            count / tasks * strided.abs().min(packed).max(1) as usize
        };
        let cut = (0..4).max_by_key(stretch).unwrap_or(0);
        cpu.for_each(tasks, |_, task| {
            let (mut part, range) = (walk, even_share(walk.0[cut].count, tasks, task));
            part.0[cut].count = range.len();
            // SAFETY: the caller's promise, and the tasks' ranges are disjoint.
            unsafe {
                part.run(
                    cpu.instruction_set(),
                    way,
                    &[moved(start(), &walk.0[cut], range.start)],
                )
            };
        });
    }

    /// Walks from each pair of first elements, strided and packed, in order.
    ///
    /// # Safety
    /// Each pair starts batches like those that the walk was made for, which are valid for `way`.
    #[inline(never)]
    pub unsafe fn run<T: Element>(
        &self,
        level: InstructionSet,
        way: Way<T>,
        starts: &[[*mut T; 2]],
    ) {
        // SAFETY: the caller's promise.
        with_simd!(level, simd => unsafe { self.run_with(simd, way, starts) })
    }

    #[inline(always)]
    unsafe fn run_with<S: Isa, T: Element>(&self, simd: S, way: Way<T>, starts: &[[*mut T; 2]]) {
        simd.vectorize(
            #[inline(always)]
            // SAFETY: the caller's promise covers every pair that the walk visits.
            move || unsafe {
                if self.crosses(T::Vector::<S>::LEN) {
                    return self.by_squares(simd, way, starts);
                }
                if const { matches!(S::KIND, Kind::Avx2 | Kind::Avx512) } {
                    match self.window_span::<S, T>(way) {
                        Some(1) => return self.by_windows::<S, T, 1>(simd, way, starts),
                        Some(2) => return self.by_windows::<S, T, 2>(simd, way, starts),
                        Some(_) => return self.by_windows::<S, T, 3>(simd, way, starts),
                        None => {}
                    }
                }
                let rest = match Cell::of::<S>(self, T::Vector::<S>::LEN) {
                    Some(cell) => self.by_cells(simd, cell, way, starts),
                    None => Rest {
                        walk: *self,
                        axis: Self::UNUSED,
                        skipped: 0,
                    },
                };
                match way {
                    Way::Pack => rest.by_lines(
                        starts,
                        #[inline(always)]
                        |from, to| *to = *from,
                    ),
                    Way::Unpack => rest.by_lines(
                        starts,
                        #[inline(always)]
                        |to, from| *to = *from,
                    ),
                    Way::Update { alpha, beta } => rest.by_lines(
                        starts,
                        #[inline(always)]
                        |c, value| *c = fma(simd, alpha, *value, beta * *c),
                    ),
                }
            },
        );
    }
}
