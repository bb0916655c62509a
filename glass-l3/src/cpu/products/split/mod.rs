//! The ways of dividing a run among threads.

mod split_k;
mod wavefront;

use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, Workspace, even_share};

use super::blocked::{pack, packed_b_ld};
use super::inspect::SplitKind;
use super::parts::{block, col_major, nth_step, output_block, panel, steps};
use super::plan::Kernel;
use super::run::Run;
use super::tuning::Tuning;
use crate::product::{PANEL, Product};
pub use split_k::{SplitK, panels_as_members};
pub use wavefront::Wavefront;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Split {
    No,
    /// Each task takes whole members, in multiples of `granule`.
    Members {
        tasks: usize,
        granule: usize,
    },
    /// Each task takes one block of one member's C, over all of `k`.
    Blocks(Grid),
    /// The threads pack `cols` columns of a panel of B together, into `len` elements, and then take blocks of C.
    SharedB {
        grid: Grid,
        cols: usize,
        len: usize,
    },
    K(SplitK),
    Wavefront(Wavefront),
}

/// The size of each task's block of C.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub rows: usize,
    pub cols: usize,
}

impl Grid {
    pub fn blocks(&self, m: usize, n: usize) -> usize {
        m.div_ceil(self.rows) * n.div_ceil(self.cols)
    }

    /// Blocks are numbered down the columns, so that one thread's tasks share their part of B.
    ///
    /// # Safety
    /// The run is valid, and has that member.
    unsafe fn block<T: Element>(&self, run: &Run<T>, member: usize, index: usize) -> Run<T> {
        let row_parts = run.m.div_ceil(self.rows);
        let rows = nth_step(run.m, self.rows, index % row_parts);
        // SAFETY: the caller's promise.
        unsafe { run.only(member) }.block(rows, nth_step(run.n, self.cols, index / row_parts))
    }

    /// # Safety
    /// As for [`Split::multiply`].
    unsafe fn multiply<T: Element>(
        &self,
        cpu: Cpu,
        kernel: &Kernel,
        run: &Run<T>,
        workspace: &Workspace<T>,
    ) {
        let blocks = self.blocks(run.m, run.n);
        // SAFETY: the tasks' blocks of C are disjoint, and each worker has its own scratch memory.
        cpu.for_each(run.count * blocks, |worker, task| unsafe {
            let block = self.block(run, task / blocks, task % blocks);
            kernel.multiply(cpu.instruction_set(), &block, workspace.own(worker));
        });
    }
}

impl Split {
    pub fn kind(&self) -> SplitKind {
        match self {
            Self::No => SplitKind::No,
            Self::Members { .. } => SplitKind::Members,
            Self::Blocks(_) => SplitKind::Blocks,
            Self::SharedB { .. } => SplitKind::SharedB,
            Self::K(_) => SplitKind::K,
            Self::Wavefront(_) => SplitKind::Wavefront,
        }
    }

    /// The scratch elements that it needs for all the workers, and for each apart from the kernel's.
    pub fn scratch_lens(&self) -> [usize; 2] {
        match *self {
            Self::No | Self::Members { .. } | Self::Blocks(_) => [0, 0],
            Self::SharedB { len, .. } | Self::Wavefront(Wavefront { len, .. }) => [len, 0],
            Self::K(split) => [split.results_len, split.compact_len],
        }
    }

    /// # Safety
    /// The run is valid and oriented, and no two of its members have one C. This and the kernel are its plan's,
    /// and the workspace has that plan's lengths for each of `cpu`'s threads.
    #[inline(never)]
    pub unsafe fn multiply<T: Element>(
        &self,
        cpu: Cpu,
        kernel: &Kernel,
        run: &Run<T>,
        workspace: &Workspace<T>,
    ) {
        let isa = cpu.instruction_set();
        // SAFETY: the caller's promise. Each task has its own elements of C, and each worker its own scratch.
        unsafe {
            match *self {
                Self::No => kernel.multiply(isa, run, workspace.own(0)),
                Self::Members { tasks, granule } => {
                    let granules = run.count.div_ceil(granule);
                    cpu.for_each(tasks.min(granules), |worker, task| {
                        let share = even_share(granules, tasks.min(granules), task);
                        let part = run.part(share.start * granule, share.len() * granule);
                        kernel.multiply(isa, &part, workspace.own(worker));
                    });
                }
                Self::Blocks(grid) => grid.multiply(cpu, kernel, run, workspace),
                Self::SharedB { grid, cols, .. } => {
                    let product = run.only(0).shape();
                    for depth in steps(run.k, PANEL) {
                        for cols in steps(run.n, cols) {
                            let part =
                                output_block(&panel(&product, depth.clone()), 0..run.m, cols);
                            let part = with_packed_b(cpu, part, workspace);
                            grid.multiply(cpu, kernel, &Run::lone(&part), workspace);
                        }
                    }
                }
                Self::K(split) => split.multiply(cpu, kernel, run, workspace),
                Self::Wavefront(wavefront) => {
                    wavefront.multiply(cpu, &run.only(0).shape(), workspace.shared())
                }
            }
        }
    }
}

/// The product with a column-major copy of its B, which all the threads make in the shared region.
unsafe fn with_packed_b<T: Element>(
    cpu: Cpu,
    product: Product<T>,
    workspace: &Workspace<T>,
) -> Product<T> {
    let (isa, b, ld) = (
        cpu.instruction_set(),
        product.b,
        packed_b_ld::<T>(product.b.rows),
    );
    let copy = col_major(workspace.shared().ptr(ld * b.cols), b.rows, b.cols, ld);
    let step = Tuning::of(isa.kind()).packed_cols_per_task;
    cpu.for_each(b.cols.div_ceil(step), |_, task| {
        let [from, to] = [&b, &copy].map(|all| block(all, 0..b.rows, nth_step(b.cols, step, task)));
        // SAFETY: the caller vouches for B, and the tasks write disjoint columns of the copy.
        unsafe { pack::columns(isa, &from, &to) };
    });
    Product { b: copy, ..product }
}
