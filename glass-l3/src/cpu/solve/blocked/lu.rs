//! Right-looking LU with partial pivoting, and a look-ahead of one panel.
//!
//! A pivot search reads a whole column, so one thread factors each panel. To keep that short, all the threads
//! first bring the next panel's columns up to date. One then factors those while the others update the rest.

use std::ops::Range;

use glass_core::backend::RawVec;
use glass_core::backend::simd::{Element, Isa};

use super::factor::Job;
use super::{accumulate, swap_rows};
use crate::cpu::products::parts::{block, col_major, nth_step, steps};
use crate::cpu::products::tuning::Tuning;
use crate::cpu::solve::panel::{Panel, leading_dimension};
use crate::cpu::solve::tuning::{INNER_PANEL_COLUMNS, UPDATE_TASKS_PER_THREAD};
use crate::solve::system::Triangle;

/// # Safety
/// As for the methods of [`Job`], and there is room for a pivot for each row.
pub unsafe fn factor<S: Isa, T: Element>(job: &Job<'_, S, T>, pivots: *mut u32) {
    let (n, nb, nr) = (job.sizes.n, job.sizes.nb, Tuning::of(S::KIND).nr());
    let pivots = RawVec {
        ptr: pivots,
        len: n,
        inc: 1,
    };
    // SAFETY: the caller's promise. The tasks of each `for_each` write disjoint blocks of the matrix, and read only
    // those and the panel, which is finished. Only the first task writes pivots, those of the next panel.
    unsafe {
        factor_panel(job, 0, &pivots, job.columns(0));
        for step in 0..job.blocks() - 1 {
            let (panel, next) = (job.columns(step), job.columns(step + 1));
            let negated = col_major(job.shared_b.ptr(nb * next.len()), nb, next.len(), nb);
            solve_rows_of_u(job, 0, &pivots, [&panel, &next]);
            job.copy_negated(block(&job.a, panel.clone(), next.clone()), negated);
            job.for_rows_below(&panel, |_, rows| {
                job.pack(&panel, &rows);
                job.update(
                    &panel,
                    rows.start,
                    negated,
                    block(&job.a, rows, next.clone()),
                );
            });
            let width = (n - next.end)
                .div_ceil(UPDATE_TASKS_PER_THREAD * job.cpu.threads())
                .next_multiple_of(nr)
                .clamp(2 * nr, nb / nr * nr);
            job.cpu
                .for_each(1 + (n - next.end).div_ceil(width), |worker, task| {
                    let Some(index) = task.checked_sub(1) else {
                        return factor_panel(job, worker, &pivots, next.clone());
                    };
                    let cols = nth_step(n - next.end, width, index);
                    let (cols, negated) = (
                        next.end + cols.start..next.end + cols.end,
                        job.square(worker, 0, [nb, cols.len()]),
                    );
                    solve_rows_of_u(job, worker, &pivots, [&panel, &cols]);
                    job.copy_negated(block(&job.a, panel.clone(), cols.clone()), negated);
                    job.update(
                        &panel,
                        panel.end,
                        negated,
                        block(&job.a, panel.end..n, cols),
                    );
                });
        }
        // No update read L after its own step, so its later swaps can wait until now.
        job.cpu.for_each(job.blocks() - 1, |_, index| {
            let cols = job.columns(index);
            swap_rows(
                &block(&job.a, 0..n, cols.clone()),
                pivots.at(0),
                cols.end..n,
            );
        });
    }
}

/// Applies a finished panel's swaps to some later columns, and makes their rows of U.
unsafe fn solve_rows_of_u<S: Isa, T: Element>(
    job: &Job<'_, S, T>,
    worker: usize,
    pivots: &RawVec<u32>,
    [panel, cols]: [&Range<usize>; 2],
) {
    let (corner, u) = (
        block(&job.a, panel.clone(), panel.clone()),
        block(&job.a, panel.clone(), cols.clone()),
    );
    // SAFETY: the panel's pivots name rows, and this thread alone has these columns.
    unsafe {
        swap_rows(
            &block(&job.a, 0..job.sizes.n, cols.clone()),
            pivots.ptr,
            panel.clone(),
        );
        job.solve(worker, Triangle::UnitLower, &corner, &u);
    }
}

/// The same algorithm on one thread, for columns that have had all their updates, a few of them at a time.
unsafe fn factor_panel<S: Isa, T: Element>(
    job: &Job<'_, S, T>,
    worker: usize,
    pivots: &RawVec<u32>,
    cols: Range<usize>,
) {
    let (n, isa, mr) = (
        job.sizes.n,
        job.cpu.instruction_set(),
        Tuning::of(S::KIND).mr::<T>(),
    );
    for inner in steps(cols.len(), INNER_PANEL_COLUMNS) {
        let inner = cols.start + inner.start..cols.start + inner.end;
        let (in_place, ld) = (
            block(&job.a, inner.start..n, inner.clone()),
            leading_dimension::<T>(n - inner.start),
        );
        let (copy, rest) = (
            col_major(
                job.factored.ptr(ld * inner.len()),
                in_place.rows,
                inner.len(),
                ld,
            ),
            inner.end..cols.end,
        );
        // SAFETY: this thread alone has these columns and their pivots, and the copy's columns are whole registers.
        unsafe {
            job.copy([in_place, copy], false);
            Panel::new(job.simd, &copy).factor(Some(pivots.at(inner.start)));
            inner
                .clone()
                .for_each(|row| *pivots.at(row) += inner.start as u32);
            job.copy([copy, in_place], false);
            swap_rows(
                &block(&job.a, 0..n, cols.start..inner.start),
                pivots.ptr,
                inner.clone(),
            );
            if !rest.is_empty() {
                let negated = job.square(worker, 0, [inner.len(), rest.len()]);
                solve_rows_of_u(job, worker, pivots, [&inner, &rest]);
                job.copy_negated(block(&job.a, inner.clone(), rest.clone()), negated);
                let below = block(&copy, inner.len()..copy.rows, 0..inner.len());
                accumulate(isa, [below, negated, block(&job.a, inner.end..n, rest)], mr);
            }
        }
    }
}
