//! Recursive blocked Cholesky, LU and triangular solves, for a whole batch at a time. Each splits its
//! columns in two, finishes the first part, subtracts that part's terms from the second by a matrix
//! product, and goes on with the second. An element still takes its terms in order, so no split changes a bit.

use std::ops::Range;

use glass_core::{Result, Scalar};
use glass_ptx::catalogue::l3::solve::{FACTORS, FORWARD_ONLY, INVERTS, TRANSPOSED, TRIANGLE, UNIT};

use super::launcher::Launcher;
use super::steps::{Part, Steps};
use super::task::Task;
use crate::cuda::arguments::{Operand, WARP};

/// The most terms in one update. Twice or half as many take the same time on an H100, within 5%.
const MOST_TERMS: usize = 256;

/// The task either factors or solves, not both.
pub fn run<T: Scalar>(to: &mut Launcher<'_, '_, T>, task: &Task) -> Result<()> {
    let steps = &mut Steps { to, task };
    match (task.does(FACTORS), task.does(TRIANGLE)) {
        (true, true) => cholesky(steps, 0..task.n).and_then(|()| steps.mark_failures()),
        (true, false) => lu(steps, 0..task.n),
        (false, _) => solve(steps),
    }
}

/// Where to split a range that is longer than a leaf: at about half, after a whole number of leaves.
fn middle(range: &Range<usize>, leaf: usize) -> usize {
    let half = range.len().div_ceil(2).min(MOST_TERMS);
    range.start + half.next_multiple_of(leaf)
}

fn cholesky<T: Scalar>(steps: &mut Steps<'_, '_, '_, T>, mut cols: Range<usize>) -> Result<()> {
    let Task { a, n, .. } = *steps.task;
    while cols.len() > WARP {
        let (first, next) = (cols.start, middle(&cols, WARP));
        cholesky(steps, first..next)?;
        let l = a.from::<T>(next, first);
        let sizes = [n - next, cols.end - next, next - first];
        steps.update([l, l.t(), a.from::<T>(next, next)], sizes, Part::Lower)?;
        cols.start = next;
    }
    // The rows that the panel's block has no room for are a triangular solve from the right.
    let below = steps.cholesky_panel(cols.clone())?;
    let [diagonal, rest] = [cols.start, below].map(|row| a.from::<T>(row, cols.start));
    match n - below {
        0 => Ok(()),
        rows => forward(steps, diagonal, false, rest.t(), [cols.len(), rows]),
    }
}

fn lu<T: Scalar>(steps: &mut Steps<'_, '_, '_, T>, mut cols: Range<usize>) -> Result<()> {
    let Task { a, n, .. } = *steps.task;
    loop {
        let width = steps.lu_width(n - cols.start);
        if cols.len() <= width {
            break;
        }
        let (first, next) = (cols.start, middle(&cols, width));
        lu(steps, first..next)?;
        let [l, u] = [a.from::<T>(next, first), a.from::<T>(first, next)];
        let sizes @ [_, right, done] = [n - next, cols.end - next, next - first];
        forward(steps, a.from::<T>(first, first), true, u, [done, right])?;
        steps.update([l, u, a.from::<T>(next, next)], sizes, Part::All)?;
        cols.start = next;
    }
    steps.lu_panel(cols.clone())?;
    steps.swap_beside_panel(cols)
}

fn solve<T: Scalar>(steps: &mut Steps<'_, '_, '_, T>) -> Result<()> {
    let task = steps.task;
    let (a, b, n) = (task.a, task.b.t(), task.n);
    if task.does(INVERTS) {
        steps.swapped_identity()?;
    } else if !task.does(TRIANGLE | TRANSPOSED) {
        steps.swap_b(false)?;
    }
    forward(steps, a, task.does(UNIT), b, [n, task.rhs_count])?;
    if !task.does(FORWARD_ONLY) {
        let upper = if task.does(TRIANGLE) { a.t() } else { a };
        let (lower, b) = (upper.reversed::<T>(n), b.rows_reversed::<T>(n));
        forward(steps, lower, task.does(TRANSPOSED), b, [n, task.rhs_count])?;
    }
    if task.does(TRANSPOSED) {
        steps.swap_b(true)?;
    }
    Ok(())
}

/// Solves with a lower triangle, for a `b` of `n` rows and `cols` columns.
fn forward<T: Scalar>(
    steps: &mut Steps<'_, '_, '_, T>,
    lower: Operand,
    is_unit: bool,
    b: Operand,
    [n, cols]: [usize; 2],
) -> Result<()> {
    let (leaf, mut rows) = (steps.substitution_rows(cols), 0..n);
    let diagonal = |first| lower.from::<T>(first, first);
    while rows.len() > leaf {
        let (first, next) = (rows.start, middle(&rows, leaf));
        let [solved, rest] = [first, next].map(|row| b.from::<T>(row, 0));
        forward(
            steps,
            diagonal(first),
            is_unit,
            solved,
            [next - first, cols],
        )?;
        let operands = [lower.from::<T>(next, first), solved, rest];
        steps.update(operands, [n - next, cols, next - first], Part::All)?;
        rows.start = next;
    }
    let b = b.from::<T>(rows.start, 0);
    steps.substitute(diagonal(rows.start), is_unit, b, [rows.len(), cols])
}
