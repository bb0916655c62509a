//! Systems that are large, or too few for the threads: first every factorisation, and then the right-hand sides,
//! which threads can share.

use std::ops::Range;

use glass_core::backend::simd::{Element, Isa};
use glass_core::backend::{Cpu, Region, Workspace, Write};

use super::blocked::factor::Factorization;
use super::blocked::substitute::Substitution;
use super::grid::Grid;
use super::panel::leading_dimension;
use super::schedule::{Groups, solve_member};
use super::tuning::*;
use super::{outcome, right_hand_sides, single};
use crate::cpu::products::parts::{copy_matrix, nth_step};
use crate::cpu::products::tuning::Tuning;
use crate::solve::system::Kind;

/// How some groups are solved on some threads.
#[derive(Clone, Copy, Debug)]
pub struct Stages {
    /// The kinds of the two stages. A call may lack either.
    factoring: Option<Kind>,
    solving: Option<Kind>,
    factorization: Option<Factorization>,
    substitution: Option<Substitution>,
    /// For each stage: whether the threads work on one system together, and do not each take tasks of their own.
    is_together: [bool; 2],
    /// The right-hand sides in a task.
    task_cols: usize,
    /// For each stage, the scratch elements that one system needs in all, and on each of its threads.
    stage_lens: [[usize; 2]; 2],
    /// The elements for one inverse's factors and pivots, and for all of them.
    inverse_lens: [usize; 2],
    inverses_len: usize,
    threads: usize,
}

fn is_factored_in_blocks(kind: Kind, n: usize) -> bool {
    kind.factors()
        && n >= if kind.is_cholesky() {
            BLOCKED_CHOLESKY_FROM
        } else {
            BLOCKED_LU_FROM
        }
}

/// Whether a system is too large for [`single`] alone.
pub fn is_blocked(kind: Kind, n: usize, columns: usize) -> bool {
    is_factored_in_blocks(kind, n) || (columns > 0 && n >= BLOCKED_SUBSTITUTION_FROM)
}

impl Stages {
    /// For `count` of the groups at a time, which take `nanos` in all.
    pub fn new<T: Element>(
        tuning: &Tuning,
        groups: &Groups<'_, '_, T>,
        count: usize,
        threads: usize,
        nanos: usize,
    ) -> Self {
        let (kind, n, columns) = (
            groups.system.kind,
            groups.system.a.first.rows,
            groups.columns(),
        );
        let (factoring, solving) = match kind {
            _ if !kind.factors() => (None, kind),
            _ if kind.is_cholesky() => (Some(Kind::Potrf), Kind::Potrs),
            _ => (Some(Kind::Getrf), Kind::Getrs),
        };
        let (first, sides) = groups.get(0);
        let is_col_major = |grid: Grid<T>| grid.down == 1 && grid.across >= 0;
        let factorization = is_factored_in_blocks(kind, n).then(|| Factorization {
            n,
            nb: PANEL_COLUMNS[usize::from(n >= WIDE_PANEL_FROM)].next_multiple_of(tuning.mr::<T>()),
            is_copied: kind != Kind::Inv && !is_col_major(first.a),
        });

        let is_blocked = n >= BLOCKED_SUBSTITUTION_FROM;
        let unit = if is_blocked {
            FEWEST_TASK_COLUMNS
        } else {
            right_hand_sides::TOGETHER * tuning.lanes::<T>()
        };
        // A blocked substitution reads the triangle again for each task, so a thread gets one.
        let per_thread = if is_blocked {
            1
        } else {
            (nanos / threads / TASK_NANOS).clamp(1, MOST_TASKS_PER_THREAD)
        };
        let parts = if threads == 1 {
            1
        } else {
            (threads * per_thread).div_ceil(count)
        };
        let mut task_cols = columns.div_ceil(parts).max(1).next_multiple_of(unit);
        let one_system_busies = threads.min(1 + n / ROWS_PER_THREAD);
        let is_together = [
            factorization.is_some() && one_system_busies > count,
            is_blocked
                && columns > 0
                && one_system_busies >= 2 * count * columns.div_ceil(task_cols),
        ];
        if is_together[1] {
            task_cols = columns.max(1);
        }
        let substitution = (is_blocked && columns > 0).then(|| {
            let cols = task_cols.min(columns).min(SUBSTITUTION_COLUMNS);
            let is_streamed = cols <= tuning.nr()
                && !is_together[1]
                && !solving.is_cholesky()
                && first.a.down == 1;
            Substitution {
                n,
                nb: DIAGONAL_ROWS[if is_streamed {
                    0
                } else {
                    1 + usize::from(n >= TALL_BLOCK_FROM)
                }],
                cols,
                is_copied: !(sides.are_evenly_spaced() && is_col_major(sides.first)),
                least_task: LEAST_UPDATE_TASK,
            }
        });

        let unblocked = |kind: Kind, columns: usize| {
            [
                single::scratch_bytes::<T>(kind, n, columns).div_ceil(size_of::<T>()),
                0,
            ]
        };
        let inverse_lens = [leading_dimension::<T>(n).saturating_mul(n), n]
            .map(|len| usize::from(kind == Kind::Inv) * len);
        Self {
            factoring,
            solving: Some(solving).filter(|_| columns > 0),
            factorization,
            substitution,
            is_together,
            task_cols,
            stage_lens: [
                factorization.map_or_else(
                    || factoring.map_or([0; 2], |kind| unblocked(kind, 0)),
                    |sizes| sizes.scratch_lens::<T>(),
                ),
                substitution.map_or_else(
                    || unblocked(solving, usize::MAX),
                    |sizes| sizes.scratch_lens::<T>(tuning),
                ),
            ],
            inverse_lens,
            inverses_len: Region::<T>::total(inverse_lens).saturating_mul(count),
            threads,
        }
    }

    /// The scratch elements for a stage of that many tasks.
    fn stage_len<T: Element>(&self, stage: usize, tasks: usize) -> usize {
        let [shared, own] = self.stage_lens[stage];
        match self.is_together[stage] {
            true => Workspace::<T>::len(shared, own, self.threads),
            false => Workspace::<T>::len(
                0,
                Workspace::<T>::len(shared, own, 1),
                self.threads.min(tasks),
            ),
        }
    }

    /// The memory that the two stages use one after the other, and that for the inverses' factors.
    fn regions<T: Element>(&self, count: usize) -> [usize; 2] {
        [
            self.stage_len::<T>(0, count)
                .max(self.stage_len::<T>(1, usize::MAX)),
            self.inverses_len,
        ]
    }

    /// The scratch elements for `count` groups.
    pub fn scratch_len<T: Element>(&self, count: usize) -> usize {
        Region::<T>::total(self.regions::<T>(count))
    }

    /// Calls `work` on each task of a stage, with its threads and its workspace.
    fn for_each<T: Element>(
        &self,
        cpu: Cpu,
        (stage, tasks): (usize, usize),
        scratch: Region<T>,
        work: &(dyn Fn(Cpu, usize, &Workspace<T>) + Sync),
    ) {
        let [shared, own] = self.stage_lens[stage];
        if self.is_together[stage] {
            let workspace = Workspace::within(scratch, shared, own, self.threads);
            return (0..tasks).for_each(|task| work(cpu, task, &workspace));
        }
        let all = Workspace::within(
            scratch,
            0,
            Workspace::<T>::len(shared, own, 1),
            self.threads.min(tasks),
        );
        cpu.for_each(tasks, |worker, task| {
            work(
                cpu.serial(),
                task,
                &Workspace::within(all.own(worker), shared, own, 1),
            )
        });
    }

    /// # Safety
    /// The system is valid, and no other thread has those groups. This was made for that many of them, and for
    /// `cpu`'s threads.
    #[inline(never)]
    pub unsafe fn solve<S: Isa, T: Element>(
        &self,
        simd: S,
        cpu: Cpu,
        groups: &Groups<'_, '_, T>,
        range: Range<usize>,
        scratch: Region<T>,
    ) {
        let (given_kind, n, columns) = (
            groups.system.kind,
            groups.system.a.first.rows,
            groups.columns(),
        );
        let [scratch, inverses] = scratch.split(self.regions::<T>(range.len()));
        // An inverse leaves its matrix as it is, so its factors and pivots are in scratch memory.
        let get = |index: usize| {
            let (mut member, sides) = groups.get(range.start + index);
            if given_kind == Kind::Inv {
                let len = Region::<T>::total(self.inverse_lens);
                let [_, own] = inverses.split([index * len, len]);
                let [factors, pivots] = own.split(self.inverse_lens);
                member.a =
                    Grid::by_columns(factors.ptr(self.inverse_lens[0]), leading_dimension::<T>(n));
                member.pivots = pivots.cast().ptr(n);
            }
            (member, sides)
        };
        // SAFETY: the caller's promise. A task of the first stage has its own member, and one of the second its own
        // right-hand sides, of a member that is finished. Each has the workspace of its stage.
        unsafe {
            if let Some(kind) = self.factoring {
                self.for_each(cpu, (0, range.len()), scratch, &|cpu, index, workspace| {
                    let (member, _) = get(index);
                    if given_kind == Kind::Inv {
                        let (given, _) = groups.get(range.start + index);
                        let step = n.div_ceil(cpu.threads());
                        let [from, to] = [given.a, member.a].map(|grid| grid.matrix(n, n));
                        cpu.for_each(n.div_ceil(step), |_, task| {
                            let cols = nth_step(n, step, task);
                            let [from, to] =
                                [from, to].map(|all| all.block(0, cols.start, n, cols.len()));
                            copy_matrix(cpu.instruction_set(), from, to, Write::Copy);
                        });
                    }
                    match self.factorization {
                        Some(factorization) => {
                            factorization.run(simd, cpu, kind, &member, workspace)
                        }
                        None => solve_member(
                            simd,
                            kind,
                            &member,
                            [n, 0],
                            workspace.shared().ptr(self.stage_lens[0][0]).cast(),
                        ),
                    }
                });
            }
            let Some(kind) = self.solving else {
                return;
            };
            let parts = columns.div_ceil(self.task_cols);
            self.for_each(
                cpu,
                (1, range.len() * parts),
                scratch,
                &|cpu, task, workspace| {
                    let ((mut member, sides), cols) = (
                        get(task / parts),
                        nth_step(columns, self.task_cols, task % parts),
                    );
                    let has_failed = match self.factoring {
                        Some(_) => *member.status != 0,
                        None => outcome::has_failed(kind, &member, member.a, n),
                    };
                    if has_failed {
                        return sides.fill(n, cols, |_, _| T::nan());
                    } else if given_kind == Kind::Inv {
                        sides.fill(n, cols.clone(), |row, col| {
                            if row == col { T::one() } else { T::zero() }
                        });
                    }
                    let unblocked_scratch = || workspace.shared().ptr(self.stage_lens[1][0]).cast();
                    match self.substitution {
                        Some(substitution) => {
                            substitution.run((simd, cpu), kind, &member, (&sides, cols), workspace)
                        }
                        None if sides.are_evenly_spaced() => {
                            member.b = sides.first.from(0, cols.start);
                            single::solve(simd, kind, &member, [n, cols.len()], unblocked_scratch())
                        }
                        None => right_hand_sides::solve(
                            simd,
                            kind,
                            &member,
                            n,
                            (&sides, cols),
                            unblocked_scratch(),
                        ),
                    }
                },
            );
        }
    }
}
