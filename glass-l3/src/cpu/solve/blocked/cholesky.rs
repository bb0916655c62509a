//! Right-looking Cholesky. It touches only the lower triangle.
//!
//! In each step the threads solve the rows below a diagonal block, and then update the trailing triangle. The task
//! that updates the next diagonal block also factors it, which is all that cannot be shared.

use std::ops::Range;

use glass_core::backend::simd::{Element, Isa};

use super::factor::Job;
use crate::cpu::products::parts::{block, col_major};
use crate::cpu::solve::panel::{Panel, leading_dimension};
use crate::cpu::solve::tuning::UPDATE_TASKS_PER_THREAD;
use crate::solve::system::Triangle;

/// # Safety
/// As for the methods of [`Job`].
pub unsafe fn factor<S: Isa, T: Element>(job: &Job<'_, S, T>) {
    // SAFETY: the caller's promise. The tasks of each `for_each` write disjoint blocks of the matrix, and read only
    // those and the panel, which is finished.
    unsafe {
        factor_diagonal(job, job.columns(0));
        for step in 0..job.blocks() - 1 {
            let (panel, later) = (job.columns(step), job.blocks() - step - 1);
            let corner = block(&job.a, panel.clone(), panel.clone());
            job.for_rows_below(&panel, |worker, rows| {
                job.solve(
                    worker,
                    Triangle::Lower,
                    &corner,
                    &block(&job.a, rows.clone(), panel.clone()).t(),
                );
                job.pack(&panel, &rows);
            });
            // A tall block of columns is paired with a short one, so that the tasks are alike.
            let pairs = later.div_ceil(2);
            let parts = (UPDATE_TASKS_PER_THREAD * (job.cpu.threads() - 1))
                .div_ceil(pairs)
                .clamp(1, later);
            job.cpu.for_each(pairs * parts, |worker, task| {
                let (tall, short) = (task / parts, later - 1 - task / parts);
                update(
                    job,
                    worker,
                    &panel,
                    job.columns(step + 1 + tall),
                    [task % parts, parts],
                );
                if task == 0 {
                    factor_diagonal(job, job.columns(step + 1));
                }
                if short != tall {
                    update(
                        job,
                        worker,
                        &panel,
                        job.columns(step + 1 + short),
                        [parts - 1 - task % parts, parts],
                    );
                }
            });
        }
    }
}

unsafe fn factor_diagonal<S: Isa, T: Element>(job: &Job<'_, S, T>, cols: Range<usize>) {
    let (size, ld) = (cols.len(), leading_dimension::<T>(cols.len()));
    let (in_place, copy) = (
        block(&job.a, cols.clone(), cols),
        col_major(job.factored.ptr(ld * size), size, size, ld),
    );
    // SAFETY: the block has had all its updates, and the copy's columns are whole registers.
    unsafe {
        copy.ptr.write_bytes(0, ld * size);
        job.copy([in_place, copy], true);
        Panel::new(job.simd, &copy).factor(None);
        job.copy([copy, in_place], true);
    }
}

/// Takes the panel from one of some parts of a later block of columns. The first part has the diagonal block.
unsafe fn update<S: Isa, T: Element>(
    job: &Job<'_, S, T>,
    worker: usize,
    panel: &Range<usize>,
    cols: Range<usize>,
    [part, parts]: [usize; 2],
) {
    // The first part's other rows are the fewest.
    let rows = Job::<S, T>::share_of(&(cols.end..job.sizes.n), parts, parts - 1 - part);
    if rows.is_empty() && part > 0 {
        return;
    }
    let negated = job.square(worker, 0, [cols.len(), panel.len()]);
    // SAFETY: the panel is finished and packed, and this task alone has these rows of these columns.
    unsafe {
        job.copy_negated(block(&job.a, cols.clone(), panel.clone()), negated);
        if part == 0 {
            // It is updated whole in a copy, as what lies above its diagonal is the caller's.
            let (diagonal, copy) = (
                block(&job.a, cols.clone(), cols.clone()),
                job.square(worker, 1, [cols.len(); 2]),
            );
            copy.ptr.write_bytes(0, copy.col_stride * copy.cols);
            job.copy([diagonal, copy], true);
            job.update(panel, cols.start, negated.t(), copy);
            job.copy([copy, diagonal], true);
        }
        job.update(panel, rows.start, negated.t(), block(&job.a, rows, cols));
    }
}
