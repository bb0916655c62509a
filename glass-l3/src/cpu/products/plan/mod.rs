//! Deciding how a run of products is computed.
//!
//! [`Planner::plan`] is a pure function of the run's shape, strides and count, of the threads, and of the
//! machine's numbers. It reads no element; of the addresses it uses only their alignment. In order:
//!
//! 1. Members that share an input are [merged](Merge) into wide products, if they can be.
//! 2. [`family`] picks the kernel family, and whether to compute `Cᵀ = Bᵀ * Aᵀ`, which has the same bits.
//! 3. [`split`] divides the work among the threads.
//! 4. [`small`] or [`blocking`] sizes the blocks for one task.

mod blocking;
mod family;
mod orientation;
mod small;
mod split;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;

use glass_core::Scalar;
use glass_core::backend::Region;
use glass_core::backend::simd::Kind;

use super::blocked::Blocking;
use super::compact;
use super::gemv::Gemv;
use super::inspect::{Family, Force, SpecialPath};
use super::parts::has_general_strides;
use super::run::Run;
use super::small::Small;
use super::split::Split;
use super::tuning::Tuning;
use crate::cpu::caches::{l2_bytes, l3_bytes};
use orientation::{Merge, Orientation};
pub use small::{tiny, transposing_a};

/// All that is decided about a run. It also serves for the same run with fewer members, unless it
/// merges them as rows, and for a listed run on one thread with any number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub(super) orientation: Orientation,
    pub(super) kernel: Kernel,
    pub(super) split: Split,
    pub(super) threads: usize,
    /// How many members ahead to prefetch, or 0 not to.
    pub(super) lookahead: usize,
}

/// What one thread does with its part of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    /// There are no terms, so `C = beta * C`.
    Scale,
    Small(Small),
    Gemv(Gemv),
    Compact {
        scratch_len: usize,
    },
    Blocked(Blocking),
}

impl Plan {
    /// The elements of scratch memory that all the workers share, and that each needs for itself.
    pub(super) fn scratch_lens<T>(&self) -> [usize; 2] {
        let own = match self.kernel {
            Kernel::Scale => 0,
            Kernel::Small(small) => small
                .staging
                .map_or(0, |staging| staging.scratch_len::<T>()),
            Kernel::Gemv(gemv) => Region::<T>::total(gemv.regions),
            Kernel::Compact { scratch_len } => scratch_len,
            Kernel::Blocked(blocking) => Region::<T>::total(blocking.regions),
        };
        let [shared, least_own] = self.split.scratch_lens();
        [shared, own.max(least_own)]
    }
}

/// The machine that plans are made for, and any decisions that a test has made already.
#[derive(Clone, Copy)]
pub struct Planner<T> {
    pub tuning: &'static Tuning,
    pub l2_bytes: usize,
    pub l3_bytes: usize,
    /// Batches of this many bytes are prefetched.
    pub prefetched_from_bytes: usize,
    /// How many members ahead they are prefetched, if the call knows best.
    pub lookahead: Option<usize>,
    pub force: Force,
    element: PhantomData<T>,
}

impl<T: Scalar> Planner<T> {
    /// For this machine's caches.
    #[inline]
    pub fn new(instruction_set: Kind) -> Self {
        let tuning = Tuning::of(instruction_set);
        Self {
            tuning,
            l2_bytes: l2_bytes(),
            l3_bytes: l3_bytes(),
            prefetched_from_bytes: tuning.prefetched_from_bytes,
            lookahead: None,
            force: Force::default(),
            element: PhantomData,
        }
    }

    /// The plan for a run that is one of a call's `products`. There is none only if what is forced cannot be done.
    pub fn plan(&self, given: &Run<T>, products: usize, threads: usize) -> Option<Plan> {
        let mut run = *given;
        if self.force == Force::default()
            && let Some((orientation, kernel)) = tiny(self.tuning, &mut run, products)
        {
            let small = match kernel {
                Some(kernel) => Small {
                    kernel,
                    staging: None,
                },
                None => transposing_a(self.tuning, &mut run, products > 1, None),
            };
            return Some(Plan {
                orientation,
                kernel: Kernel::Small(small),
                split: Split::No,
                threads: 1,
                lookahead: 0,
            });
        }
        let merge = self.merge(&run);
        let (is_batch, lookahead) = (products > 1, self.members_ahead(&run, products));
        merge.apply(&mut run);
        let (family, is_transposed) = self.family(&run, is_batch, threads)?;
        run.orient(is_transposed);
        run.lookahead = if is_batch && !merge.is_exchange() {
            lookahead
        } else {
            0
        };
        let (split, kernel) = match family {
            Family::Scale => (self.by_members(&run, threads, 1), Kernel::Scale),
            Family::Compact => {
                let scratch_len = compact::scratch_len(self.tuning, &run);
                let granule = if run.count >= 4 * compact::GROUP * threads {
                    compact::GROUP
                } else {
                    1
                };
                (
                    self.by_compact_groups(&run, threads, granule),
                    Kernel::Compact { scratch_len },
                )
            }
            Family::Small => {
                let split = self.split_small(&run, threads);
                (split, Kernel::Small(self.small(&mut run, is_batch)))
            }
            Family::Gemv | Family::Blocked => {
                let (split, mut kernel) = self.split_large(&run, family, threads);
                if let Kernel::Blocked(blocking) = &mut kernel {
                    blocking.prefetches_c = !blocking.buffers_c && self.is_store_bound(&run);
                }
                (split, kernel)
            }
        };
        self.force.admits(&split).then_some(Plan {
            orientation: Orientation {
                merge,
                is_transposed,
            },
            kernel,
            split,
            threads: if split == Split::No { 1 } else { threads },
            lookahead: run.lookahead,
        })
    }

    /// Roughly the nanoseconds that one core takes for that many products like the run's.
    pub fn nanos(&self, run: &Run<T>, products: usize) -> usize {
        /// What bringing in a vector of the larger input costs, in multiply-adds.
        const LOAD: usize = 4;
        let (tuning, shape) = (self.tuning, run.shape());
        let (long, short) = (run.m.max(run.n), run.m.min(run.n));
        let shares_larger_input =
            products > 1 && (run.a.step == 0 || (run.b.step == 0 && run.n >= run.m));
        let loads = if shares_larger_input { 0 } else { LOAD };
        // Only with a shallow A do short columns share a vector.
        let [rows, cols] = match run.k <= tuning.stationary_depths[1] {
            true if short > 1 && long <= tuning.lanes::<T>() => [short.max(4), long + loads],
            true => [long.max(4), short + loads],
            false => [tuning.padded::<T>(long), short + loads],
        };
        let depth = if run.has_terms() { run.k } else { 0 };
        let factors = [rows, cols, depth.saturating_add(2), size_of::<T>()];
        let copied = [shape.a, shape.b, shape.c]
            .into_iter()
            .filter(has_general_strides);
        let copies =
            copied.map(|matrix| (matrix.rows * matrix.cols).saturating_mul(tuning.copy_cost));
        let member = copies.fold(
            factors.into_iter().fold(1, usize::saturating_mul),
            usize::saturating_add,
        );
        member.saturating_mul(products) / tuning.bytes_per_nanosecond
    }

    /// [`nanos`](Self::nanos), less what sharing the call among threads costs.
    pub fn nanos_to_share(&self, run: &Run<T>, products: usize) -> usize {
        match self.nanos(run, products) {
            nanos if products == 1 => nanos.saturating_sub(self.tuning.lone_sharing_nanos),
            nanos => nanos,
        }
    }

    /// How many members ahead a call of `products` like the run's prefetches.
    pub fn members_ahead(&self, run: &Run<T>, products: usize) -> usize {
        let bytes = run.member_bytes();
        match bytes.saturating_mul(products) < self.prefetched_from_bytes
            || bytes > self.tuning.small_a_bytes
        {
            true => 0,
            false => self
                .lookahead
                .unwrap_or(self.tuning.lookahead_bytes.div_ceil(bytes)),
        }
    }

    /// Whether the micro-kernel should prefetch the C that it is about to store. Stores that miss the cache, and
    /// above all those that cross its lines, would otherwise wait for one line after another.
    fn is_store_bound(&self, run: &Run<T>) -> bool {
        let (tuning, bytes) = (
            self.tuning,
            (run.m * run.n)
                .saturating_mul(run.count)
                .saturating_mul(size_of::<T>()),
        );
        let offsets =
            (run.c.col_stride.wrapping_mul(size_of::<T>())) | run.c.step | run.c.at.addr();
        let is_misaligned = run.listed || !offsets.is_multiple_of(tuning.vector_bytes);
        run.k <= tuning.store_bound_depth
            && run.m >= tuning.lanes::<T>()
            && bytes
                >= if is_misaligned {
                    tuning.store_bound_from_bytes
                } else {
                    self.l2_bytes
                }
    }

    #[inline(always)]
    fn allows(&self, path: SpecialPath) -> bool {
        self.force.without != Some(path)
    }

    /// The elements in that many sixteenths of the L2 cache.
    #[inline(always)]
    fn l2_share(&self, sixteenths: usize) -> usize {
        sixteenths * (self.l2_bytes / 16) / size_of::<T>()
    }
}
