//! Blocked substitution: solve a diagonal block, and take its unknowns from the rows that remain.

use std::ops::Range;

use glass_core::backend::simd::{Element, Isa};
use glass_core::backend::{Cpu, RawMat, Region, Workspace, Write};

use super::{accumulate, rows_in_cache, swap_rows};
use crate::cpu::products::blocked::pack;
use crate::cpu::products::parts::{block, col_major, copy_matrix, nth_step, steps};
use crate::cpu::products::tuning::Tuning;
use crate::cpu::solve::grid::{Grid, Member};
use crate::cpu::solve::panel::leading_dimension;
use crate::cpu::solve::right_hand_sides::RightHandSides;
use crate::cpu::solve::single;
use crate::cpu::solve::steps::{passes, swaps};
use crate::solve::system::{Kind, Triangle};

/// The sizes for solving with one factor.
#[derive(Clone, Copy, Debug)]
pub struct Substitution {
    pub n: usize,
    /// The rows in a diagonal block.
    pub nb: usize,
    /// The most right-hand sides at a time.
    pub cols: usize,
    /// They are not one column-major matrix, so they are solved in a copy.
    pub is_copied: bool,
    /// The least work that is worth a task, in elements of the triangle.
    pub least_task: usize,
}

impl Substitution {
    /// The copy of the right-hand sides, a block's negated unknowns, and what solving a diagonal block needs.
    fn shared_regions<T>(&self) -> [usize; 3] {
        let solving = single::scratch_bytes::<T>(Kind::Trsm(Triangle::Lower), self.nb, self.cols);
        let copy = usize::from(self.is_copied) * leading_dimension::<T>(self.n) * self.cols;
        [copy, self.nb * self.cols, solving.div_ceil(size_of::<T>())]
    }

    /// The most rows of the triangle that are packed at a time. For a few right-hand sides they stay in L1.
    fn packed_rows<T>(&self, tuning: &Tuning) -> usize {
        match self.cols <= tuning.nr() {
            true => tuning.mr::<T>(),
            false => {
                rows_in_cache::<T>(tuning, self.nb).min(self.n.next_multiple_of(tuning.mr::<T>()))
            }
        }
    }

    /// The scratch elements that the threads share, and that each needs.
    pub fn scratch_lens<T>(&self, tuning: &Tuning) -> [usize; 2] {
        [
            Region::<T>::total(self.shared_regions::<T>()),
            self.packed_rows::<T>(tuning) * self.nb,
        ]
    }

    /// Solves for those right-hand sides. The threads share the rows of each update.
    ///
    /// # Safety
    /// `member` has the factor and the pivots of a valid system, whose pivots name rows, for a `kind` that does
    /// not factor. No other thread has those right-hand sides. The workspace has the
    /// [lengths](Self::scratch_lens), for each of `cpu`'s threads.
    #[inline(never)]
    pub unsafe fn run<S: Isa, T: Element>(
        &self,
        (simd, cpu): (S, Cpu),
        kind: Kind,
        member: &Member<T>,
        (all, wanted): (&RightHandSides<T>, Range<usize>),
        workspace: &Workspace<T>,
    ) {
        let (n, isa, [before, after]) = (self.n, cpu.instruction_set(), swaps(kind, self.n));
        let [copy, ..] = workspace.shared().split(self.shared_regions::<T>());
        let width = wanted.len().div_ceil(wanted.len().div_ceil(self.cols));
        for part in steps(wanted.len(), width) {
            let (cols, ld) = (
                wanted.start + part.start..wanted.start + part.end,
                leading_dimension::<T>(n),
            );
            let x = match self.is_copied {
                true => col_major(copy.ptr(ld * cols.len()), n, cols.len(), ld),
                false => all.matrix(n, cols.clone()),
            };
            // Each evenly spaced piece of the right-hand sides, and its place in the copy.
            let pieces = || {
                let pieces = all.pieces(cols.clone()).filter(|_| self.is_copied);
                pieces.map(|piece| {
                    [
                        all.matrix(n, piece.clone()),
                        block(&x, 0..n, piece.start - cols.start..piece.end - cols.start),
                    ]
                })
            };
            // SAFETY: the caller's promise, and the copy has its room.
            unsafe {
                pieces().for_each(|[given, copy]| copy_matrix(isa, given, copy, Write::Copy));
                swap_rows(&x, member.pivots, 0..before);
                for (triangle, a) in passes(kind, member.a).into_iter().flatten() {
                    self.solve_triangle((simd, cpu), triangle, a.matrix(n, n), x, workspace);
                }
                swap_rows(&x, member.pivots, (0..after).rev());
                pieces().for_each(|[given, copy]| copy_matrix(isa, copy, given, Write::Copy));
            }
        }
    }

    /// `x` is column-major.
    unsafe fn solve_triangle<S: Isa, T: Element>(
        &self,
        (simd, cpu): (S, Cpu),
        triangle: Triangle,
        a: RawMat<T>,
        x: RawMat<T>,
        workspace: &Workspace<T>,
    ) {
        let (n, is_lower, lens) = (self.n, triangle.is_lower(), self.shared_regions::<T>());
        let [_, negated_room, solving_room] = workspace.shared().split(lens);
        for done in steps(n, self.nb) {
            // An upper triangle is solved from its last row up.
            let (rows, rest) = match is_lower {
                true => (done.clone(), done.end..n),
                false => (n - done.end..n - done.start, 0..n - done.end),
            };
            let (corner, unknowns) = (
                block(&a, rows.clone(), rows.clone()),
                block(&x, rows.clone(), 0..x.cols),
            );
            let negated = col_major(
                negated_room.ptr(rows.len() * x.cols),
                rows.len(),
                x.cols,
                rows.len(),
            );
            // SAFETY: the corner's triangle and the rows that remain are in the caller's triangle. The tasks
            // write disjoint rows of `x`, and each worker its own scratch memory.
            unsafe {
                let (member, scratch) = (
                    Member::triangular(Grid::of(&corner), Grid::of(&unknowns)),
                    solving_room.ptr(lens[2]),
                );
                single::solve(
                    simd,
                    Kind::Trsm(triangle),
                    &member,
                    [rows.len(), x.cols],
                    scratch.cast(),
                );
                if rest.is_empty() {
                    return;
                }
                for col in 0..x.cols {
                    let [from, to] = [unknowns, negated].map(|matrix| matrix.at(0, col));
                    (0..rows.len()).for_each(|row| *to.add(row) = -*from.add(row));
                }
                let tasks = (rest.len() * rows.len() * x.cols.div_ceil(4) / self.least_task)
                    .clamp(1, cpu.threads());
                let height = rest
                    .len()
                    .div_ceil(tasks)
                    .next_multiple_of(Tuning::of(S::KIND).mr::<T>());
                cpu.for_each(rest.len().div_ceil(height), |worker, task| {
                    let part = nth_step(rest.len(), height, task);
                    let part = rest.start + part.start..rest.start + part.end;
                    let operands = [
                        block(&a, part.clone(), rows.clone()),
                        negated,
                        block(&x, part, 0..x.cols),
                    ];
                    self.update(cpu, operands, is_lower, workspace.own(worker));
                });
            }
        }
    }

    /// `C += A * B`, with the terms in rising order or else in falling order. A has any strides.
    unsafe fn update<T: Element>(
        &self,
        cpu: Cpu,
        [a, b, c]: [RawMat<T>; 3],
        is_rising: bool,
        scratch: Region<T>,
    ) {
        let (isa, tuning) = (
            cpu.instruction_set(),
            Tuning::of(cpu.instruction_set().kind()),
        );
        let (mr, k) = (tuning.mr::<T>(), a.cols);
        let in_order = |mut matrix: RawMat<T>| {
            if !is_rising {
                (matrix.ptr, matrix.col_stride) =
                    (matrix.at(0, k - 1), matrix.col_stride.wrapping_neg());
            }
            matrix
        };
        let b = in_order(b.t()).t();
        // SAFETY: the caller vouches for the operands, and a packed block has its room.
        unsafe {
            if a.row_stride == 1 && c.cols <= tuning.nr() {
                return accumulate(isa, [in_order(a), b, c], mr);
            }
            for rows in steps(a.rows, self.packed_rows::<T>(tuning)) {
                let packed = col_major(
                    scratch.ptr(rows.len().next_multiple_of(mr) * k),
                    rows.len(),
                    k,
                    mr,
                );
                pack::micro_panels(isa, &block(&a, rows.clone(), 0..k), packed.ptr, mr);
                accumulate(
                    isa,
                    [in_order(packed), b, block(&c, rows, 0..c.cols)],
                    mr * k,
                );
            }
        }
    }
}
