//! Cuts a matrix into panels of columns that are reduced side by side, and shares them out.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

use fearless_simd::prelude::*;
use glass_core::backend::Cpu;
use glass_core::backend::simd::{Element, Isa};
use glass_core::with_simd;

use super::block::Block;
use super::fold::Fold;
use super::states::{LINE_BYTES, States};
use super::{across, down};
use crate::cpu::registers::vectorized;
use crate::cpu::shares::{for_each_share, tasks};
use crate::order::CHUNK;

/// A thread's states, which leave room on a 32 KB stack.
const PANEL_BYTES: usize = 21 << 9;
/// Those of a thread that shares a call, whose stream may allocate (`dot_batched` of 4096x4096).
const SCRATCH_BYTES: usize = 32 << 10;
/// A page is as far as the hardware prefetches.
const WIDEST_BYTES: usize = 4 << 10;

/// Receives the results of the columns from some one on.
pub type Deliver<'a, T> = &'a (dyn Fn(usize, &[T]) + Sync);

/// Whether this is quicker than taking the columns one by one.
pub fn suit<T: Element, const N: usize>(cpu: Cpu, x: &Block<T, N>) -> bool {
    /// Up to here, gathering across the columns beats a call for each.
    const FEW_ROWS: usize = 16;

    let is_by_rows =
        |i: usize| (1..x.row_strides[i].unsigned_abs()).contains(&x.col_strides[i].unsigned_abs());
    let positions_fit = u32::try_from(x.rows).is_ok();
    // One input by columns would be gathered across them, unless they fill a register.
    let is_gathered = x.row_strides.contains(&1)
        && x.cols < with_simd!(cpu.instruction_set(), simd => width::<_, T>(simd));
    x.cols > 1
        && positions_fit
        && (x.rows <= FEW_ROWS || reads_down(cpu, x) || !is_gathered && (0..N).any(is_by_rows))
}

fn width<S: Isa, T: Element>(_: S) -> usize {
    <T::Vector<S>>::LEN
}

fn reads_down<T: Element, const N: usize>(cpu: Cpu, x: &Block<T, N>) -> bool {
    x.row_strides == [1; N]
        && x.rows > 1
        && x.rows <= with_simd!(cpu.instruction_set(), simd => down::most_rows::<_, T>(simd))
}

/// Delivers each column's result once, from any thread.
///
/// # Safety
/// `x` is readable, has some columns, and has fewer than 2^32 rows.
#[inline(never)]
pub unsafe fn reduce<T: Element, F: Fold<T, N>, const N: usize>(
    cpu: Cpu,
    op: F,
    x: &Block<T, N>,
    deliver: Deliver<'_, T>,
) {
    let (line, bytes) = (LINE_BYTES / size_of::<T>(), x.bytes());
    let (wanted, widest) = (tasks(cpu, bytes), widest::<T, F, N>(x.rows, PANEL_BYTES));
    let threads = if wanted > 1 { cpu.threads() } else { 1 };
    let (tasks, lines) = (
        wanted.min(threads.max(x.cols / widest)),
        x.cols.div_ceil(line),
    );
    // Narrower panels would read memory in short runs. With no scratch, they are still right.
    if threads > 1 && x.cols < threads * widest && x.rows > 2 * CHUNK {
        let parts = wanted.max(4 * threads);
        if let Ok(scratch) = cpu.scratch(parts * F::PLANES * widest * size_of::<T>()) {
            let (first, step) = (
                scratch.ptr(),
                lines.div_ceil(x.cols.div_ceil(widest)) * line,
            );
            for cols in (0..x.cols)
                .step_by(step)
                .map(|col| col..x.cols.min(col + step))
            {
                let all = States { first, pitch: step };
                // SAFETY: these are columns of `x`, and the scratch has a row for each part.
                unsafe {
                    by_rows(cpu, op, &x.columns(cols.clone()), (wanted, parts), all);
                    finish(cpu, op, all, cols, deliver);
                }
            }
            return;
        }
    }
    for_each_share(cpu, tasks.min(lines), lines, bytes, |share| {
        let scratch = (threads > 1)
            .then(|| cpu.scratch(SCRATCH_BYTES).ok())
            .flatten();
        let lent = scratch.as_ref().map(|scratch| States {
            first: scratch.ptr(),
            pitch: self::widest::<T, F, N>(x.rows, SCRATCH_BYTES),
        });
        let panels = share
            .len()
            .div_ceil(lent.map_or(widest, |lent| lent.pitch) / line);
        let step = share.len().div_ceil(panels);
        for start in share.clone().step_by(step) {
            let cols = start * line..x.cols.min(share.end.min(start + step) * line);
            // SAFETY: these are columns of `x`, and no more than the widest.
            unsafe {
                with_states(cpu, op, x.columns(cols.clone()), lent, &mut |states| {
                    finish(cpu, op, states, cols.clone(), deliver)
                })
            };
        }
    });
}

/// The columns that a panel has room for. Rows are fewer than 2^32, so the depth is below 32.
fn widest<T: Element, F: Fold<T, N>, const N: usize>(rows: usize, room: usize) -> usize {
    let bytes = room / F::PLANES / across::depth::<T, F, N>(rows);
    (bytes - bytes % LINE_BYTES).min(WIDEST_BYTES) / size_of::<T>()
}

/// Gives each task some subtrees of a tall panel, of which there are at most `parts`, and leaves the
/// states in the first row.
///
/// # Safety
/// As for [`with_states`], and `all` has `parts` rows that are as wide as `x`.
#[inline(never)]
unsafe fn by_rows<T: Element, F: Fold<T, N>, const N: usize>(
    cpu: Cpu,
    op: F,
    x: &Block<T, N>,
    (tasks, parts): (usize, usize),
    all: States<T>,
) {
    let subtree = x.rows.div_ceil(parts).next_power_of_two().max(CHUNK);
    let parts = x.rows.div_ceil(subtree);
    for_each_share(cpu, tasks.min(parts), parts, x.bytes(), |share| {
        for part in share {
            let (rows, kept) = (x.rows_from(part * subtree, subtree), all.row::<F, N>(part));
            let mut keep = |states: States<T>| {
                for plane in 0..F::PLANES {
                    // SAFETY: the states are written, and no other task has this part's row.
                    unsafe {
                        let to = kept.first.add(plane * kept.pitch);
                        to.copy_from_nonoverlapping(states.first.add(plane * states.pitch), x.cols);
                    }
                }
            };
            // SAFETY: these are rows of `x`, and fewer rows leave room for more columns.
            unsafe { with_states(cpu, op, rows, None, &mut keep) };
        }
    });
    for span in (0..parts.next_power_of_two().ilog2()).map(|level| 1 << level) {
        for part in (0..parts - span).step_by(2 * span) {
            let (earlier, later) = (all.row::<F, N>(part), all.row::<F, N>(part + span));
            // SAFETY: every part's row has been written, and the tasks are over.
            vectorized!(cpu, simd => unsafe { earlier.join::<_, F, N>(simd, later, x.cols, 0) });
        }
    }
}

/// Reduces one panel on this thread, and passes its states to `receive`. They are on the stack, unless
/// some are `lent`.
///
/// # Safety
/// As for [`reduce`], and `x` has no more than the [`widest`] columns for that room.
#[inline(never)]
unsafe fn with_states<T: Element, F: Fold<T, N>, const N: usize>(
    cpu: Cpu,
    op: F,
    x: Block<T, N>,
    lent: Option<States<T>>,
    receive: &mut dyn FnMut(States<T>),
) {
    #[repr(align(64))]
    struct Room([MaybeUninit<u8>; PANEL_BYTES]);

    let mut room = Room([MaybeUninit::uninit(); PANEL_BYTES]);
    let states = lent.unwrap_or_else(|| States {
        first: room.0.as_mut_ptr().cast(),
        pitch: widest::<T, F, N>(x.rows, PANEL_BYTES),
    });
    // SAFETY: the caller's promise.
    unsafe {
        match reads_down(cpu, &x) {
            true => vectorized!(cpu, simd => down::reduce(simd, op, x, states)),
            false => vectorized!(cpu, simd => across::reduce(simd, op, x, states)),
        }
    }
    receive(states);
}

/// # Safety
/// `states` is this thread's, and holds those columns'.
unsafe fn finish<T: Element, F: Fold<T, N>, const N: usize>(
    cpu: Cpu,
    op: F,
    states: States<T>,
    Range { start, end }: Range<usize>,
    deliver: Deliver<'_, T>,
) {
    // SAFETY: the caller's promise.
    unsafe {
        vectorized!(cpu, simd => states.finish(simd, op, end - start));
        deliver(start, slice::from_raw_parts(states.first, end - start));
    }
}
