//! Reduces a panel of columns by reading along its rows, with a SIMD lane for each column.
//!
//! Each column has 32 or 64 accumulators in the fixed order (its *lanes*), which would not fit the cache for a
//! wide panel. So they are summed one after another, in bit-reversed order. Folding them by halves then merges
//! neighbours in that order, which needs only a stack of logarithmic depth: a few rows of [`States`].

use glass_core::backend::simd::{Element, Isa};

use super::block::Block;
use super::fold::Fold;
use super::pass::{ColumnGroups, Pass};
use super::states::{LINE_BYTES, States};
use super::{crossed, few_rows};
use crate::cpu::registers::is_tuned;
use crate::order::{CHUNK, LANE_BYTES};

/// The rows that are read side by side.
const STREAMS: usize = 4;

fn lanes<T: Element, F: Fold<T, N>, const N: usize>(rows: usize) -> usize {
    match F::ORDERED {
        true => rows.min(LANE_BYTES / size_of::<T>()).next_power_of_two(),
        false => 1,
    }
}

/// The rows of states that columns of this length need.
pub fn depth<T: Element, F: Fold<T, N>, const N: usize>(rows: usize) -> usize {
    let chunks = if F::ORDERED { rows.div_ceil(CHUNK) } else { 1 };
    (1 + lanes::<T, F, N>(rows).ilog2() + chunks.max(1).ilog2()) as usize
}

/// Leaves the columns' states in the first row.
///
/// # Safety
/// `x` is readable. `states` has [`depth`] rows, whose pitch is at least its columns.
#[inline(always)]
pub unsafe fn reduce<S: Isa, T: Element, F: Fold<T, N>, const N: usize>(
    simd: S,
    op: F,
    x: Block<T, N>,
    states: States<T>,
) {
    if const { F::ORDERED && is_tuned::<S>() } && few_rows::suit::<S, T, N>(&x) {
        // SAFETY: the caller's promise.
        return unsafe { few_rows::reduce(simd, op, x, states) };
    }
    let length = if F::ORDERED { CHUNK } else { x.rows.max(1) };
    let (chunks, mut waiting) = (x.rows.div_ceil(length).max(1), 0);
    for index in 0..chunks {
        let merges = match index + 1 == chunks {
            true => waiting,
            false => index.trailing_ones() as usize,
        };
        let part = x.rows_from(index * length, length);
        // SAFETY: the caller's promise; `waiting` counts the ones in `index`.
        unsafe {
            chunk(simd, op, part, states.row::<F, N>(waiting));
            for row in (waiting - merges..waiting).rev() {
                let (earlier, later) = (states.row::<F, N>(row), states.row::<F, N>(row + 1));
                earlier.join::<S, F, N>(simd, later, x.cols, 0);
            }
        }
        waiting = waiting + 1 - merges;
    }
}

/// Narrow rows that are packed are read several at a time, as one line of a wider matrix.
///
/// # Safety
/// As for [`reduce`].
#[inline(always)]
unsafe fn chunk<S: Isa, T: Element, F: Fold<T, N>, const N: usize>(
    simd: S,
    op: F,
    x: Block<T, N>,
    states: States<T>,
) {
    if const { N == 2 && is_tuned::<S>() }
        && let Some(transposed) = crossed::col_major_input::<S, T, N>(&x)
    {
        // SAFETY: the caller's promise, and the one reduction of two inputs is a sum of products.
        return unsafe { crossed::chunk(simd, op, (x, transposed), states) };
    }
    let most = lanes::<T, F, N>(x.rows);
    // Wider lines have fewer lanes, so the same room is cut into fewer and longer rows.
    let pitch = |merged_rows: usize| match F::ORDERED {
        true => (merged_rows * x.cols).next_multiple_of(LINE_BYTES / size_of::<T>()),
        false => states.pitch,
    };
    let fits = |merged_rows: usize| match F::ORDERED {
        true if merged_rows > most => false,
        true => {
            let rows = |lanes: usize| 1 + lanes.ilog2() as usize;
            rows(most / merged_rows) * pitch(merged_rows) <= rows(most) * states.pitch
        }
        false => merged_rows <= LINE_BYTES && merged_rows * x.cols <= states.pitch,
    };
    let mut merged_rows = 1;
    while x.has_packed_rows() && 2 * merged_rows <= x.rows && fits(2 * merged_rows) {
        merged_rows *= 2;
    }
    let states = States {
        pitch: pitch(merged_rows),
        ..states
    };
    let (lanes, width) = ((most / merged_rows).max(1), merged_rows * x.cols);
    let (lines, rest) = (x.rows / merged_rows, x.rows % merged_rows * x.cols);
    let lane_of = |visit: usize| visit.reverse_bits().rotate_left(lanes.ilog2()) & (lanes - 1);
    let (groups, mut waiting) = (ColumnGroups::new::<S, T>(width), 0);
    // Passes of one or two lines are too short to hide the next one's loads.
    let lead = (STREAMS * lanes / lines.max(1)).clamp(1, STREAMS);
    for visit in 0..lanes {
        let (mut line, mut is_first) = (lane_of(visit), true);
        let mut has_rest = rest != 0 && lines & (lanes - 1) == line;
        let merges = visit.trailing_ones() as usize;
        loop {
            let whole = (lines.saturating_sub(line) + lanes - 1) >> lanes.ilog2();
            let is_rest = has_rest && whole == 0 && !is_first;
            let count = match whole < 2 * STREAMS {
                true => whole + usize::from(is_rest),
                false => STREAMS,
            };
            let (next, is_last) = (line + count * lanes, count == whole && !has_rest);
            let ahead = match next < lines {
                true => next,
                false => lane_of(visit + lead).min(lines),
            };
            let pass = Pass {
                x: x.rows_from((line * merged_rows).min(x.rows), 0),
                count,
                gap: lanes * merged_rows,
                ahead: ahead.wrapping_sub(line).wrapping_mul(merged_rows),
                is_first,
                states: states.row::<F, N>(waiting),
                merges: if is_last { merges } else { 0 },
            };
            let groups = if is_rest {
                ColumnGroups::new::<S, T>(rest)
            } else {
                groups
            };
            // SAFETY: these lines are rows of `x`, and `waiting` counts the ones in `visit`.
            unsafe { pass.run(simd, op, groups) };
            if is_last {
                break;
            }
            (line, is_first, has_rest) = (next, false, has_rest && !is_rest);
        }
        waiting = waiting + 1 - merges;
    }
    for half in (0..merged_rows.ilog2()).rev().map(|bit| 1 << bit) {
        let upper = states.columns_from(half * x.cols);
        // SAFETY: the row holds twice that many states.
        unsafe { states.join::<S, F, N>(simd, upper, half * x.cols, half) };
    }
}
