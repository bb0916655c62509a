//! The launches that a [blocked](super::blocked) solver is made of, and how much each can take.
//! The thresholds come from timing the alternatives on an H100, from 33 to 4,000 rows.

use std::ops::Range;

use glass_core::backend::{Kernel, Launch};
use glass_core::{Result, Scalar};
use glass_ptx::catalogue::l3::blocked::{
    CHOLESKY_PANEL, GROUP_COLS, LU_IN_PLACE, LU_PANEL, MARK_FAILURE, PANEL_START, SUBSTITUTE_GROUP,
    SUBSTITUTE_MANY, SUBSTITUTE_ONE, SWAP_ROWS, SWAPPED_COLS, SWAPPED_IDENTITY,
};
use glass_ptx::catalogue::l3::solve::{self, READS_STATUS};

use super::arguments::{PerMember, Step, Swaps};
use super::launcher::Launcher;
use super::task::Task;
use crate::cuda::arguments::{Batch, Divisor, Operand, WARP, grid_length};
use crate::cuda::tiled::Tiles;

const QUAD: usize = solve::QUAD as usize;
/// Every GPU gives a block this much shared memory.
const LEAST_SHARED_BYTES: usize = 48 << 10;

/// An LU of up to this many rows is quicker as one panel than as two.
const MOST_ROWS_IN_ONE_PANEL: usize = 80;
const BUSY_WARPS_PER_SM: usize = 32;

/// The elements of C that an update writes. The values are the kernel's.
#[derive(Clone, Copy)]
pub enum Part {
    All = 0,
    Lower = 1,
}

pub struct Steps<'s, 'a, 'q, T> {
    pub to: &'s mut Launcher<'a, 'q, T>,
    pub task: &'s Task,
}

impl<T: Scalar> Steps<'_, '_, '_, T> {
    /// `c -= a * b`, at sizes `[m, n, k]`.
    pub fn update(
        &mut self,
        [mut a, mut b, mut c]: [Operand; 3],
        [mut m, mut n, k]: [usize; 3],
        part: Part,
    ) -> Result<()> {
        // Only the order of k matters, and tiles are quickest on a C that is column-major with rising rows.
        let mut triangle = part as i32;
        if !c.is_col_major() && !c.rows_reversed::<T>(m).is_col_major() {
            (a, b, c, m, n, triangle) = (b.t(), a.t(), c.t(), n, m, -triangle);
        }
        if triangle == 0 && c.row_stride < 0 {
            [a, c] = [a, c].map(|operand| operand.rows_reversed::<T>(m));
        }
        let batch = Batch {
            sizes: [m, n, k].map(|size| size as u64),
            count: self.task.count() as u64,
            operands: [a, b, c],
            ..Batch::default()
        };
        let [large, small] = self.to.updates;
        let area = |kernel: &Kernel| {
            let [rows, cols] = kernel.tile.map(|size| size as usize);
            m.next_multiple_of(rows) * n.next_multiple_of(cols)
        };
        let large_tiles =
            area(large) / (large.tile[0] * large.tile[1]) as usize * self.task.count();
        // The large tile needs enough blocks to fill the GPU, and may pad C by only a quarter more.
        let is_large = large_tiles >= 2 * self.sms() && 4 * area(large) <= 5 * area(small);
        let kernel = if is_large { large } else { small };
        let (tiles, shape) = Tiles::of(kernel, &batch)?;
        let inner_count = Divisor::<31>::new(self.task.counts[1]);
        self.to
            .launch(kernel, shape, (batch, tiles, inner_count, triangle))
    }

    /// Factors up to 32 columns, from the diagonal down to the row that it returns.
    pub fn cholesky_panel(&mut self, cols: Range<usize>) -> Result<usize> {
        let (kernel, all) = (CHOLESKY_PANEL.of::<T>(), self.task.n - cols.start);
        let bytes = |rows: usize| triangle_bytes::<T>() + (rows - 1) / WARP * staged_bytes::<T>(0);
        let fits = all <= kernel.threads as usize && bytes(all) <= self.panel_room();
        let rows = if fits { all } else { cols.len() };
        self.panel(kernel, &cols, rows, bytes(rows))?;
        Ok(cols.start + rows)
    }

    /// The most columns in an LU panel of this many rows, all of which one block must search for pivots.
    pub fn lu_width(&self, rows: usize) -> usize {
        let fits = |&cols: &usize| self.panel_bytes(rows, cols) <= self.panel_room();
        let whole = (rows <= MOST_ROWS_IN_ONE_PANEL).then_some(rows);
        whole
            .into_iter()
            .chain([64, 32, 16, 8])
            .find(fits)
            .unwrap_or(QUAD)
    }

    /// Factors these columns from the diagonal down, and swaps rows only within them.
    pub fn lu_panel(&mut self, cols: Range<usize>) -> Result<()> {
        let rows = self.task.n - cols.start;
        match self.panel_bytes(rows, cols.len()) {
            bytes if bytes <= self.panel_room() => {
                self.panel(LU_PANEL.of::<T>(), &cols, rows, bytes)
            }
            _ => self.panel(LU_IN_PLACE.of::<T>(), &cols, rows, PANEL_START as usize),
        }
    }

    fn panel(
        &mut self,
        kernel: &'static Kernel,
        cols: &Range<usize>,
        rows: usize,
        bytes: usize,
    ) -> Result<()> {
        let step = Step {
            pivots: self.task.pivots,
            info: self.task.info,
            first: cols.start as u32,
            ..step_on(
                self.task.a.from::<T>(cols.start, cols.start),
                [rows, cols.len()],
            )
        };
        let threads = rows.next_multiple_of(WARP).min(kernel.threads as usize);
        let (shape, step) = self.spread(step, [1, threads, bytes])?;
        self.to.launch(kernel, shape, (step,))
    }

    /// As `blocked/lu_panel.cuh` lays a panel out.
    fn panel_bytes(&self, rows: usize, cols: usize) -> usize {
        let elements = (rows.next_multiple_of(QUAD) + 1) * cols.next_multiple_of(QUAD);
        PANEL_START as usize + elements * size_of::<T>()
    }

    fn panel_room(&self) -> usize {
        LU_PANEL
            .of::<T>()
            .shared_bytes
            .min(self.to.gpu.shared_limit()) as usize
    }

    /// The most rows that [`substitute`](Self::substitute) takes with this many right-hand sides.
    pub fn substitution_rows(&self, cols: usize) -> usize {
        let warps = SUBSTITUTE_ONE.of::<T>().threads as usize / WARP;
        let room =
            self.panel_room().max(LEAST_SHARED_BYTES) / staged_bytes::<T>(GROUP_COLS as usize);
        match self.are_few(cols) {
            true => WARP << warps.min(room).ilog2(),
            false => WARP,
        }
    }

    /// Whether so many right-hand sides would leave the GPU idle, or most of a warp, at a thread each.
    fn are_few(&self, cols: usize) -> bool {
        let groups = cols.div_ceil(GROUP_COLS as usize) * self.task.count();
        cols <= 2 * GROUP_COLS as usize || groups * size_of::<T>() <= 16 * self.sms()
    }

    /// Solves with a lower triangle of up to [`substitution_rows`](Self::substitution_rows).
    pub fn substitute(
        &mut self,
        triangle: Operand,
        is_unit: bool,
        b: Operand,
        sizes @ [rows, cols]: [usize; 2],
    ) -> Result<()> {
        let (kernel, blocks, warps, bytes) = if self.are_few(cols) && (rows > WARP || cols < WARP) {
            let (kernel, group) = match cols == 1 || cols * self.task.count() <= self.sms() {
                true => (SUBSTITUTE_ONE, 1),
                false => (SUBSTITUTE_GROUP, GROUP_COLS as usize),
            };
            let warps = rows.div_ceil(WARP);
            (
                kernel,
                cols.div_ceil(group),
                warps,
                warps * staged_bytes::<T>(group),
            )
        } else {
            let most = SUBSTITUTE_MANY.of::<T>().threads as usize;
            let blocks = cols.div_ceil(most);
            let warps = cols.div_ceil(blocks * WARP);
            (
                SUBSTITUTE_MANY,
                blocks,
                warps,
                triangle_bytes::<T>() + warps * staged_bytes::<T>(0),
            )
        };
        let step = Step {
            triangle,
            ..step_on(b, sizes)
        };
        let (shape, step) = self.spread(step, [blocks, warps * WARP, bytes])?;
        self.to
            .launch(kernel.of::<T>(), shape, (step, u32::from(is_unit)))
    }

    /// Makes a panel's row swaps in A's other columns.
    pub fn swap_beside_panel(&mut self, cols: Range<usize>) -> Result<()> {
        let Task { a, n, .. } = *self.task;
        if cols.len() == n {
            return Ok(());
        }
        let step = Step {
            first: cols.start as u32,
            ..step_on(a, [n, n - cols.len()])
        };
        self.swap(
            step,
            Swaps {
                end: cols.end as u32,
                skipped: cols.len() as u32,
                ..Swaps::default()
            },
        )
    }

    /// Makes all the row swaps in B, or undoes them. A member with no solution gets NaN.
    pub fn swap_b(&mut self, undoes: bool) -> Result<()> {
        let swaps = Swaps {
            end: self.task.n as u32,
            undoes: undoes.into(),
            ..Swaps::default()
        };
        self.swap(self.step_on_b(), swaps)
    }

    fn swap(&mut self, step: Step, swaps: Swaps) -> Result<()> {
        let (kernel, cols, least) = (
            SWAP_ROWS.of::<T>(),
            step.cols as usize,
            SWAPPED_COLS as usize,
        );
        // Each warp works out the permutation for itself, so it takes more columns once the GPU is full.
        let groups = cols.div_ceil(least);
        let each = (groups * self.task.count() / (BUSY_WARPS_PER_SM * self.sms())).clamp(1, 8);
        let warps = groups.div_ceil(each);
        let blocks = warps.div_ceil(kernel.threads as usize / WARP);
        let step = Step {
            pivots: self.task.pivots,
            ..step
        };
        let (shape, step) = self.spread(step, [blocks, warps.div_ceil(blocks) * WARP, 0])?;
        let swaps = Swaps {
            cols_per_warp: (each * least) as u32,
            ..swaps
        };
        self.to.launch(kernel, shape, (step, swaps))
    }

    /// Sets B to what the row swaps would make of the identity. A member that failed gets NaN.
    pub fn swapped_identity(&mut self) -> Result<()> {
        self.fill(SWAPPED_IDENTITY.of::<T>(), self.step_on_b())
    }

    /// Sets each failed member's lower triangle to NaN.
    pub fn mark_failures(&mut self) -> Result<()> {
        let Task { a, n, info, .. } = *self.task;
        self.fill(
            MARK_FAILURE.of::<T>(),
            Step {
                info,
                ..step_on(a, [n, n])
            },
        )
    }

    fn fill(&mut self, kernel: &'static Kernel, step: Step) -> Result<()> {
        let (shape, step) = self.spread(
            step,
            [self.task.n.div_ceil(WARP), kernel.threads as usize, 0],
        )?;
        self.to.launch(kernel, shape, (step,))
    }

    fn step_on_b(&self) -> Step {
        let task = self.task;
        Step {
            pivots: task.pivots,
            info: if task.does(READS_STATUS) {
                task.info
            } else {
                PerMember::default()
            },
            ..step_on(task.b.t(), [task.n, task.rhs_count])
        }
    }

    /// Gives each member this many blocks, of so many threads and bytes of shared memory.
    fn spread(&self, step: Step, [blocks, threads, bytes]: [usize; 3]) -> Result<(Launch, Step)> {
        let shape = Launch {
            shared_bytes: bytes as u32,
            ..Launch::linear(grid_length(blocks * self.task.count())?, threads as u32)
        };
        let step = Step {
            blocks_per_member: Divisor::new(blocks),
            inner_count: Divisor::new(self.task.counts[1]),
            ..step
        };
        Ok((shape, step))
    }

    fn sms(&self) -> usize {
        self.to.gpu.sm_count() as usize
    }
}

fn step_on(out: Operand, [rows, cols]: [usize; 2]) -> Step {
    Step {
        out,
        rows: rows as u32,
        cols: cols as u64,
        ..Step::default()
    }
}

/// A warp's `Staged` buffer in `blocked/substitution.cuh`, and its solved unknowns for this many right-hand sides.
fn staged_bytes<T>(cols: usize) -> usize {
    WARP * (WARP + 1 + cols) * size_of::<T>()
}

/// A `StagedTriangle`, likewise.
fn triangle_bytes<T>() -> usize {
    WARP * (WARP * size_of::<T>() + 16)
}
