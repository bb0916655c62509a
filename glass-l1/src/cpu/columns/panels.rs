//! Cuts a matrix into panels of columns that are reduced side by side, and shares them out.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa};
use glass_core::backend::{Cpu, Workspace, even_share};
use glass_core::with_simd;

use super::block::Block;
use super::fold::Fold;
use super::states::{LINE_BYTES, States};
use super::{across, down};
use crate::cpu::registers::vectorized;
use crate::cpu::shares::Shares;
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
    // One input by columns would be gathered across them, unless they fill over a quarter of a register.
    let is_gathered = x.row_strides.contains(&1)
        && 4 * x.cols <= with_simd!(cpu.instruction_set(), simd => width::<_, T>(simd));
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
    let (line, mut shares) = (LINE_BYTES / size_of::<T>(), Shares::new(cpu, x.bytes()));
    let (threads, widest) = (
        shares.cpu().threads(),
        widest::<T, F, N>(x.rows, PANEL_BYTES),
    );
    // A panel for each thread would be narrow, and read memory in short runs. With no scratch, it is still right.
    let cuts_rows = threads > 1 && x.cols < threads * widest && x.rows >= 2 * CHUNK;
    // SAFETY: the caller's promise.
    if cuts_rows && unsafe { by_subtrees(&shares, op, x, deliver) }.is_ok() {
        return;
    }
    let panels = threads.min(most_panels(x)).max(x.cols / widest);
    shares.tasks = shares.tasks.min(panels);
    shares.for_each(x.cols.div_ceil(line), |share| {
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

/// Short, packed rows are read several at a time, as one stream. Threads that each took a part of every row would
/// be slower than one that takes it all (the `cliffs` bench).
fn most_panels<T: Element, const N: usize>(x: &Block<T, N>) -> usize {
    const SHORT_ROW_BYTES: usize = 8 * LINE_BYTES;
    match x.has_packed_rows() && x.cols <= SHORT_ROW_BYTES / size_of::<T>() {
        true => 1,
        false => usize::MAX,
    }
}

/// The columns that a panel has room for. Rows are fewer than 2^32, so the depth is below 32.
fn widest<T: Element, F: Fold<T, N>, const N: usize>(rows: usize, room: usize) -> usize {
    let bytes = room / F::PLANES / across::depth::<T, F, N>(rows);
    (bytes - bytes % LINE_BYTES).min(WIDEST_BYTES) / size_of::<T>()
}

/// Gives each task one subtree of the rows of one panel, and then merges the subtrees. Rows are cut first,
/// and columns only as far as the threads still need tasks.
///
/// # Errors
/// If there is no scratch memory. Nothing is then delivered.
///
/// # Safety
/// As for [`reduce`].
#[inline(never)]
unsafe fn by_subtrees<T: Element, F: Fold<T, N>, const N: usize>(
    shares: &Shares,
    op: F,
    x: &Block<T, N>,
    deliver: Deliver<'_, T>,
) -> glass_core::Result<()> {
    let (cpu, line) = (shares.cpu(), LINE_BYTES / size_of::<T>());
    let (threads, lines) = (cpu.threads(), x.cols.div_ceil(line));
    let wanted = shares.tasks.max(4 * threads);
    let subtree = x.rows.div_ceil(wanted).next_power_of_two().max(CHUNK);
    let (subtrees, most_lines) = (
        x.rows.div_ceil(subtree),
        widest::<T, F, N>(subtree, PANEL_BYTES) / line,
    );
    let panels = threads
        .div_ceil(x.rows / subtree)
        .min(most_panels(x))
        .max(lines.div_ceil(most_lines))
        .min(lines);
    let (pitch, len) = (lines * line, subtrees * F::PLANES * lines * line);
    let workspace = Workspace::new(cpu, len, 0, 0)?;
    let all = States {
        first: workspace.shared().ptr(len),
        pitch,
    };
    cpu.for_each(subtrees * panels, |_, task| {
        let (part, share) = (task / panels, even_share(lines, panels, task % panels));
        let cols = share.start * line..x.cols.min(share.end * line);
        let (block, kept) = (
            x.rows_from(part * subtree, subtree).columns(cols.clone()),
            all.row::<F, N>(part),
        );
        let mut keep = |states: States<T>| {
            for plane in 0..F::PLANES {
                // SAFETY: the states are written, and no other task has these columns of this subtree's row.
                unsafe {
                    let to = kept.first.add(plane * pitch + cols.start);
                    to.copy_from_nonoverlapping(states.first.add(plane * states.pitch), cols.len());
                }
            }
        };
        // SAFETY: this is a block of `x`, no wider than a subtree's states allow.
        unsafe { with_states(cpu, op, block, None, &mut keep) };
    });
    for span in (0..subtrees.next_power_of_two().ilog2()).map(|height| 1 << height) {
        for part in (0..subtrees - span).step_by(2 * span) {
            let (earlier, later) = (all.row::<F, N>(part), all.row::<F, N>(part + span));
            // SAFETY: every subtree's row has been written, and the tasks are over.
            vectorized!(cpu, simd => unsafe { earlier.join::<_, F, N>(simd, later, x.cols, 0) });
        }
    }
    // SAFETY: the first row now holds every column's state.
    unsafe { finish(cpu, op, all, 0..x.cols, deliver) };
    Ok(())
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
