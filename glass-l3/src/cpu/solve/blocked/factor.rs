//! What the right-looking [Cholesky](super::cholesky) and [LU](super::lu) factorisations share.

use std::ops::Range;

use glass_core::backend::simd::{Element, Isa};
use glass_core::backend::{Cpu, RawMat, Region, Workspace, Write, even_share};

use super::{accumulate, cholesky, lu, rows_in_cache};
use crate::cpu::products::blocked::pack;
use crate::cpu::products::parts::{block, col_major, copy_matrix, nth_step, steps};
use crate::cpu::products::tuning::Tuning;
use crate::cpu::solve::grid::{Grid, Member};
use crate::cpu::solve::panel::leading_dimension;
use crate::cpu::solve::tuning::{FEWEST_TASK_ROWS, INNER_PANEL_COLUMNS};
use crate::cpu::solve::{outcome, single};
use crate::solve::system::{Kind, Triangle};

/// The sizes for factoring one matrix.
#[derive(Clone, Copy, Debug)]
pub struct Factorization {
    pub n: usize,
    /// The columns in a panel: whole micro-panels' rows, so that each block starts on one.
    pub nb: usize,
    /// The matrix is not column-major, so a copy is factored.
    pub is_copied: bool,
}

impl Factorization {
    /// The copy of the matrix, the columns that one thread is factoring, the packed panel, and a B for all threads.
    fn shared_regions<T>(&self) -> [usize; 4] {
        let (Self { n, nb, .. }, ld) = (*self, leading_dimension::<T>(self.n));
        let factored = (ld * INNER_PANEL_COLUMNS).max(leading_dimension::<T>(nb) * nb);
        [
            usize::from(self.is_copied) * ld.saturating_mul(n),
            factored,
            n.next_multiple_of(nb) * nb,
            nb * nb,
        ]
    }

    /// Two square blocks, and what solving with a diagonal block needs.
    fn own_regions<T>(&self) -> [usize; 3] {
        let solving = single::scratch_bytes::<T>(Kind::Trsm(Triangle::Lower), self.nb, usize::MAX);
        [
            self.nb * self.nb,
            self.nb * self.nb,
            solving.div_ceil(size_of::<T>()),
        ]
    }

    /// The scratch elements that the threads share, and that each needs.
    pub fn scratch_lens<T>(&self) -> [usize; 2] {
        [
            Region::<T>::total(self.shared_regions::<T>()),
            Region::<T>::total(self.own_regions::<T>()),
        ]
    }

    /// Factors the member, and gives it its status.
    ///
    /// # Safety
    /// The member is valid, for a `kind` that is `Potrf` or `Getrf`. The workspace has the
    /// [lengths](Self::scratch_lens), for each of `cpu`'s threads.
    #[inline(never)]
    pub unsafe fn run<S: Isa, T: Element>(
        &self,
        simd: S,
        cpu: Cpu,
        kind: Kind,
        member: &Member<T>,
        workspace: &Workspace<T>,
    ) {
        let (n, given, lens) = (
            self.n,
            member.a.matrix(self.n, self.n),
            self.shared_regions::<T>(),
        );
        let [copy, factored, packed, shared_b] = workspace.shared().split(lens);
        let a = match self.is_copied {
            true => col_major(copy.ptr(lens[0]), n, n, leading_dimension::<T>(n)),
            false => given,
        };
        let job = Job {
            simd,
            cpu,
            sizes: *self,
            a,
            factored,
            packed,
            shared_b,
            workspace,
        };
        // SAFETY: the caller's promise, and `a` is column-major.
        unsafe {
            if self.is_copied {
                job.copy_all([given, a], kind.is_cholesky());
            }
            match kind.is_cholesky() {
                true => cholesky::factor(&job),
                false => lu::factor(&job, member.pivots),
            }
            if self.is_copied {
                job.copy_all([a, given], kind.is_cholesky());
            }
            if outcome::has_failed(kind, member, member.a, n) {
                outcome::spoil(kind, member, n, 0);
            }
        }
    }
}

/// One factorisation in progress. Its methods need the promises of [`Factorization::run`], and that no other
/// thread is using what they write.
pub(super) struct Job<'w, S, T> {
    pub simd: S,
    pub cpu: Cpu,
    pub sizes: Factorization,
    /// Column-major.
    pub a: RawMat<T>,
    pub factored: Region<T>,
    /// The rows below the current panel, in micro-panels.
    packed: Region<T>,
    pub shared_b: Region<T>,
    workspace: &'w Workspace<T>,
}

impl<S: Isa, T: Element> Job<'_, S, T> {
    const MR: usize = Tuning::of(S::KIND).mr::<T>();

    pub fn blocks(&self) -> usize {
        self.sizes.n.div_ceil(self.sizes.nb)
    }

    /// The columns of a block, and the rows of its diagonal block.
    pub fn columns(&self, index: usize) -> Range<usize> {
        nth_step(self.sizes.n, self.sizes.nb, index)
    }

    /// One of a worker's two square blocks.
    pub fn square(&self, worker: usize, which: usize, [rows, cols]: [usize; 2]) -> RawMat<T> {
        let room = self
            .workspace
            .own(worker)
            .split(self.sizes.own_regions::<T>())[which];
        col_major(room.ptr(self.sizes.nb * cols), rows, cols, self.sizes.nb)
    }

    /// Part `index` of some rows that are cut between micro-panels. It may be empty.
    pub fn share_of(rows: &Range<usize>, parts: usize, index: usize) -> Range<usize> {
        let share = even_share(rows.len().div_ceil(Self::MR), parts, index);
        rows.end.min(rows.start + share.start * Self::MR)
            ..rows.end.min(rows.start + share.end * Self::MR)
    }

    /// Shares the rows below a panel among the threads.
    pub fn for_rows_below(&self, panel: &Range<usize>, work: impl Fn(usize, Range<usize>) + Sync) {
        let rows = panel.end..self.sizes.n;
        let tasks = rows
            .len()
            .div_ceil(FEWEST_TASK_ROWS.max(Self::MR))
            .min(self.cpu.threads());
        self.cpu.for_each(tasks, |worker, task| {
            work(worker, Self::share_of(&rows, tasks, task))
        });
    }

    /// Solves in place with a triangle of up to a panel's size.
    pub unsafe fn solve(&self, worker: usize, triangle: Triangle, a: &RawMat<T>, b: &RawMat<T>) {
        let lens = self.sizes.own_regions::<T>();
        let scratch = self.workspace.own(worker).split(lens)[2]
            .ptr(lens[2])
            .cast();
        let member = Member::triangular(Grid::of(a), Grid::of(b));
        // SAFETY: the caller vouches for the matrices, and the scratch is the worker's.
        unsafe {
            single::solve(
                self.simd,
                Kind::Trsm(triangle),
                &member,
                [b.rows, b.cols],
                scratch,
            )
        }
    }

    /// The packed copy of those rows below the panel, which start on a micro-panel.
    pub fn packed(&self, panel: &Range<usize>, rows: &Range<usize>) -> RawMat<T> {
        let (nb, all) = (
            self.sizes.nb,
            (self.sizes.n - panel.end).next_multiple_of(Self::MR),
        );
        col_major(
            self.packed
                .ptr(all * nb)
                .wrapping_add((rows.start - panel.end) * nb),
            rows.len(),
            nb,
            Self::MR,
        )
    }

    pub unsafe fn pack(&self, panel: &Range<usize>, rows: &Range<usize>) {
        let (from, to) = (
            block(&self.a, rows.clone(), panel.clone()),
            self.packed(panel, rows).ptr,
        );
        // SAFETY: the copy has whole micro-panels for these rows.
        unsafe { pack::micro_panels(self.cpu.instruction_set(), &from, to, Self::MR) }
    }

    /// Adds the packed panel's rows times `b` to `c`, whose first row is `first_row` of the matrix.
    pub unsafe fn update(
        &self,
        panel: &Range<usize>,
        first_row: usize,
        b: RawMat<T>,
        c: RawMat<T>,
    ) {
        let (isa, nb) = (self.cpu.instruction_set(), self.sizes.nb);
        for part in steps(c.rows, rows_in_cache::<T>(Tuning::of(S::KIND), nb)) {
            let l = self.packed(panel, &(first_row + part.start..first_row + part.end));
            // SAFETY: the caller vouches for `b` and `c`, and those rows have been packed.
            unsafe { accumulate(isa, [l, b, block(&c, part, 0..c.cols)], Self::MR * nb) };
        }
    }

    pub unsafe fn copy_negated(&self, from: RawMat<T>, to: RawMat<T>) {
        // SAFETY: the caller vouches for both matrices.
        unsafe {
            copy_matrix(
                self.cpu.instruction_set(),
                from,
                to,
                Write::Scaled { alpha: -T::one() },
            )
        }
    }

    /// Copies a matrix, or only its diagonal and what is below that.
    pub unsafe fn copy(&self, [from, to]: [RawMat<T>; 2], is_lower: bool) {
        let triangle = if is_lower { from.cols } else { 0 };
        // SAFETY: the caller vouches for both matrices.
        unsafe {
            for col in 0..triangle {
                match from.row_stride == 1 && to.row_stride == 1 {
                    true => from
                        .at(col, col)
                        .copy_to_nonoverlapping(to.at(col, col), triangle - col),
                    false => (col..triangle).for_each(|row| *to.at(row, col) = *from.at(row, col)),
                }
            }
            let [from, to] =
                [from, to].map(|matrix| block(&matrix, triangle..from.rows, 0..from.cols));
            copy_matrix(self.cpu.instruction_set(), from, to, Write::Copy);
        }
    }

    unsafe fn copy_all(&self, matrices: [RawMat<T>; 2], is_lower: bool) {
        self.cpu.for_each(self.blocks(), |_, index| {
            let cols = self.columns(index);
            let rows = if is_lower { cols.start } else { 0 }..self.sizes.n;
            // SAFETY: the tasks have disjoint columns.
            unsafe {
                self.copy(
                    matrices.map(|matrix| block(&matrix, rows.clone(), cols.clone())),
                    is_lower,
                )
            };
        });
    }
}
