//! Dividing a run among threads.

use glass_core::Scalar;
use glass_core::backend::CACHE_LINE;

use super::{Kernel, Planner};
use crate::cpu::products::blocked::{Blocking, PackedB, packed_b_ld};
use crate::cpu::products::compact::{self, GROUP};
use crate::cpu::products::inspect::{Family, SpecialPath, SplitKind};
use crate::cpu::products::parts::{is_col_major, output_block, panel, unscaled};
use crate::cpu::products::run::Run;
use crate::cpu::products::split::{Grid, Split, SplitK, Wavefront, panels_as_members};
use crate::product::{PANEL, Product};

/// Whether that many equal tasks keep the threads busy for three quarters of the time.
fn shares_evenly(tasks: usize, threads: usize) -> bool {
    tasks >= 4 * threads || 4 * tasks >= 3 * tasks.next_multiple_of(threads)
}

impl<T: Scalar> Planner<T> {
    /// Tasks of whole members, in multiples of `granule`.
    pub(super) fn by_members(&self, run: &Run<T>, threads: usize, granule: usize) -> Split {
        match self
            .member_tasks(self.nanos(run, run.count), threads)
            .min(run.count / granule)
        {
            ..=1 => Split::No,
            tasks => Split::Members { tasks, granule },
        }
    }

    /// The same for a compact batch, whose tasks are long enough to fill their groups.
    pub(super) fn by_compact_groups(&self, run: &Run<T>, threads: usize, granule: usize) -> Split {
        match self.by_members(run, threads, granule) {
            Split::Members { tasks, granule: 1 } => Split::Members {
                tasks: tasks.min(threads),
                granule,
            },
            split => split,
        }
    }

    /// How many tasks to cut independent products into, if they take `nanos` in all.
    pub fn member_tasks(&self, nanos: usize, threads: usize) -> usize {
        let per_thread = nanos / threads / self.tuning.member_task_nanos;
        match threads {
            1 => 1,
            _ => threads * per_thread.clamp(1, self.tuning.most_tasks_per_thread),
        }
    }

    /// Whether threads do better to share each of `units` independent pieces of work, which take `nanos` in all.
    pub fn cuts_within(&self, units: usize, nanos: usize, threads: usize) -> bool {
        threads > 1
            && !shares_evenly(units, threads)
            && nanos / units >= 2 * self.tuning.least_block_nanos
    }

    /// How many blocks to cut each member into, if the run as a whole is best cut into `tasks`.
    fn blocks_per_member(&self, run: &Run<T>, threads: usize, tasks: usize) -> usize {
        let (nanos, is_forced) = (
            self.nanos(run, run.count),
            self.force.split == Some(SplitKind::Blocks),
        );
        match run.count {
            _ if is_forced => threads.max(2),
            1 => tasks,
            count if self.cuts_within(count, nanos, threads) => {
                let fitting = (nanos / count / self.tuning.least_block_nanos).min(4 * threads);
                let is_even = |&blocks: &usize| shares_evenly(count * blocks, threads);
                (tasks.div_ceil(count).min(fitting)..fitting)
                    .find(is_even)
                    .unwrap_or(fitting)
            }
            _ => 1,
        }
    }

    /// The small kernels are chosen for one `m`, so only columns are cut.
    pub(super) fn split_small(&self, run: &Run<T>, threads: usize) -> Split {
        let tasks = self.member_tasks(self.nanos(run, run.count), threads);
        match self.blocks_per_member(run, threads, tasks).min(run.n) {
            // Interleaved members share cache lines, which two threads should not write.
            1 if run.interleaved()[2] => self.by_members(
                run,
                threads,
                (CACHE_LINE / size_of::<T>()).min(run.count.div_ceil(2)),
            ),
            1 => self.by_members(run, threads, 1),
            blocks => {
                // Wide blocks end on cache lines of C.
                let cols = run.n.div_ceil(blocks);
                let unit = if cols >= 64 {
                    CACHE_LINE / size_of::<T>()
                } else {
                    1
                };
                Split::Blocks(Grid {
                    rows: run.m,
                    cols: cols.next_multiple_of(unit),
                })
            }
        }
    }

    /// For gemv and the blocked family, whose kernels take any part of a product.
    pub(super) fn split_large(
        &self,
        run: &Run<T>,
        family: Family,
        threads: usize,
    ) -> (Split, Kernel) {
        let (product, tuning) = (&run.shape(), self.tuning);
        let kernel_for = |product: &Product<T>| match family {
            Family::Gemv => Kernel::Gemv(self.gemv(product)),
            _ => Kernel::Blocked(self.blocking(product)),
        };
        if let Some(wavefront) = self.wavefront(run, threads) {
            return (
                Split::Wavefront(wavefront),
                Kernel::Gemv(self.gemv(product)),
            );
        }
        if let Some((group, blocks)) = self.panel_tasks(run, family, threads) {
            let (first, ld) = (panel(product, 0..PANEL), tuning.padded::<T>(run.m));
            let first = unscaled(&first, std::ptr::null_mut(), ld);
            let (kernel, result_len) = (kernel_for(&first), ld * run.n);
            let room = threads * self.l2_share(tuning.split_k_shares[1]);
            let groups = run
                .count
                .saturating_mul(run.k.div_ceil(PANEL).div_ceil(group));
            let groups_per_round = (room / (group * result_len)).clamp(1, groups);
            let split = SplitK {
                group,
                grid: self.grid(&kernel, &first, [1, blocks], blocks),
                groups_per_round,
                results_len: groups_per_round * group * result_len,
                compact_len: if group > 1 {
                    compact::scratch_len(tuning, run)
                } else {
                    0
                },
            };
            return (Split::K(split), kernel);
        }

        let (kernel, most_tasks) = (kernel_for(product), tuning.most_tasks_per_thread);
        let tasks_for = |nanos: usize| match family {
            Family::Blocked if threads > 1 => {
                threads
                    * (nanos / threads / (tuning.block_task_nanos / threads.min(most_tasks)))
                        .clamp(1, most_tasks)
            }
            _ => threads,
        };
        if let Kernel::Blocked(blocking) = kernel
            && self.shares_packed_b(run, &blocking, threads)
        {
            let (blocking, cols) = self.blocking_over_packed_b(product, 1);
            let largest = output_block(&panel(product, 0..run.k.min(PANEL)), 0..run.m, 0..cols);
            let (kernel, tasks) = (
                Kernel::Blocked(blocking),
                tasks_for(self.nanos(&Run::lone(&largest), 1)),
            );
            let grid = self.grid(&kernel, &largest, [1, tasks], threads);
            let len = packed_b_ld::<T>(largest.a.cols) * cols;
            return (Split::SharedB { grid, cols, len }, kernel);
        }
        let (split, rows) =
            match self.blocks_per_member(run, threads, tasks_for(self.nanos(run, run.count))) {
                1 => (self.by_members(run, threads, 1), run.m),
                blocks => {
                    let grid = self.grid(&kernel, product, [run.count, blocks], threads);
                    (Split::Blocks(grid), grid.rows)
                }
            };
        match family {
            Family::Gemv => (split, kernel),
            _ => (
                split,
                Kernel::Blocked(self.blocking_for_tasks(product, rows, threads)),
            ),
        }
    }

    /// Whether one packed copy of B serves all the threads, where each block of A would pack it again.
    fn shares_packed_b(&self, run: &Run<T>, blocking: &Blocking, threads: usize) -> bool {
        let most_blocks = 1 + usize::from(threads >= self.tuning.many_threads);
        let pays =
            threads > 1 && run.m > most_blocks * blocking.mc && self.allows(SpecialPath::SharedB);
        run.count == 1
            && blocking.packed_b != PackedB::No
            && self.force.decides(SplitKind::SharedB, pays)
    }

    /// The cut of each of `count` members into up to `blocks` that the threads finish soonest, counting what
    /// each block must read again.
    fn grid(
        &self,
        kernel: &Kernel,
        product: &Product<T>,
        [count, blocks]: [usize; 2],
        threads: usize,
    ) -> Grid {
        let (tuning, [m, n, k]) = (self.tuning, product.sizes());
        let Kernel::Blocked(blocking) = kernel else {
            return Grid {
                rows: tuning.padded::<T>(m.div_ceil(blocks)),
                cols: n,
            };
        };
        let (mr, lanes, [reading, packing, transposing]) =
            (tuning.mr::<T>(), tuning.lanes::<T>(), tuning.operand_costs);
        let cost = |packs: bool| if packs { packing } else { reading };
        let a_cost = if is_col_major(&product.a) {
            cost(blocking.packs_a)
        } else {
            transposing
        };
        let b_cost = cost(blocking.packed_b != PackedB::No) + tuning.shared_line_cost * lanes / k;
        let time = |grid: &Grid| {
            let a_blocks = grid.rows.min(m).div_ceil(blocking.mc);
            let task = (grid.rows as u64) * (grid.cols + a_cost) as u64
                + grid.cols as u64 * (a_blocks * b_cost) as u64;
            (count * grid.blocks(m, n)).div_ceil(threads) as u64 * task
        };
        let cut = |row_parts: usize| {
            let rows = m.div_ceil(row_parts);
            // Whole micro-tiles are fastest, but would cut a short C too unevenly.
            let unit = if rows > 2 * mr { mr } else { lanes };
            Grid {
                rows: rows.next_multiple_of(unit),
                cols: n.div_ceil(blocks / row_parts),
            }
        };
        (1..=blocks)
            .map(cut)
            .min_by_key(time)
            .unwrap_or(Grid { rows: m, cols: n })
    }

    /// For split-k: the panels that one task takes as a compact batch, or 1; and the blocks of one panel.
    ///
    /// Panels make better tasks than blocks of a small C, as no part of A or B is read twice, and a
    /// column-major A is read in longer runs.
    fn panel_tasks(&self, run: &Run<T>, family: Family, threads: usize) -> Option<(usize, usize)> {
        let (tuning, Run { m, n, k, count, .. }, product) = (self.tuning, *run, run.shape());
        let is_small =
            tuning.padded::<T>(m).saturating_mul(n) <= self.l2_share(tuning.split_k_shares[0]);
        if k <= PANEL
            || !self
                .force
                .decides(SplitKind::K, is_small && self.allows(SpecialPath::SplitK))
        {
            return None;
        }
        let (whole, panels) = (k / PANEL, count.saturating_mul(k.div_ceil(PANEL)));
        let group = whole.div_ceil(threads.div_ceil(count)).min(GROUP);
        if self.suits_compact(&panels_as_members(&product, group), group) {
            return Some((group, 1));
        }
        if self.force.split == Some(SplitKind::K) {
            return Some((1, threads.min(2)));
        }
        if shares_evenly(count, threads) {
            return None;
        }
        let tiles = m.div_ceil(tuning.mr::<T>()) * n.div_ceil(tuning.nr());
        // A short last panel is a task too, but leaves its thread idle.
        let is_even = |&blocks: &usize| {
            let slots = panels
                .saturating_mul(blocks)
                .div_ceil(threads)
                .saturating_mul(threads);
            slots.saturating_mul(PANEL) / blocks / count <= k.saturating_add(k / 4)
        };
        let most = match family {
            Family::Gemv if is_col_major(&product.a) => tiles.min(threads / 2).max(1),
            _ => 1,
        };
        let too_few_tiles = tiles.saturating_mul(count) < threads.min(panels);
        Some((1, (1..=most).find(is_even).or(too_few_tiles.then_some(1))?))
    }

    /// A wavefront pays if A fits the threads' caches together, but a block of its rows would use only a few
    /// sets of one thread's.
    fn wavefront(&self, run: &Run<T>, threads: usize) -> Option<Wavefront> {
        let (tuning, Run { m, n, k, .. }) = (self.tuning, *run);
        let (panels, depth) = (k.div_ceil(PANEL), k.min(PANEL));
        let can = run.count == 1 && n <= tuning.gemv_col_major_cols && is_col_major(&run.shape().a);
        if !can
            || self.force.family == Some(Family::Blocked)
            || m <= tuning.mr::<T>()
            || threads / 2 < panels
        {
            return None;
        }
        let rows = tuning.padded::<T>(m.div_ceil(threads / panels));
        let (blocks, bytes) = (m.div_ceil(rows), rows * size_of::<T>());
        let stride = run.a.col_stride.wrapping_mul(size_of::<T>());
        // A block uses one in this many sets.
        let sparseness = (1 << (stride | tuning.l2_way_bytes).trailing_zeros()) / bytes;
        let block_bytes = bytes.saturating_mul(depth);
        let stages = sparseness
            .min(blocks)
            .min(block_bytes / tuning.least_stage_bytes);
        let pays = stages > 1
            && 4 * blocks * k >= 3 * threads * depth
            && block_bytes <= self.l2_bytes
            && block_bytes * sparseness > self.l2_bytes
            && self.allows(SpecialPath::Wavefront);
        self.force
            .decides(SplitKind::Wavefront, pays)
            .then(|| Wavefront {
                rows,
                stages: stages.max(2),
                len: panels * blocks * Wavefront::block_len::<T>(rows, n),
            })
    }
}
