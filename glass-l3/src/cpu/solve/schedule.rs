//! Deciding how a batch is solved, and by how many threads.

use std::ops::Range;

use glass_core::backend::simd::{Element, InstructionSet, Isa};
use glass_core::backend::{Cpu, even_share};
use glass_core::{Result, with_simd};

use super::grid::{Member, Place};
use super::lanes::DEEPEST;
use super::number::Wide;
use super::{alone, lanes, tiny};
use crate::solve::system::{Kind, System};

// The thresholds here come from timing `posv` and `gesv` on a Zen 5.

/// The [`cost`] of about a microsecond.
const MICROSECOND: usize = 60_000;
/// A job is shared among threads from this cost up.
const SHARED_FROM: usize = 3 * MICROSECOND;
const TASKS_PER_THREAD: usize = 8;
/// The most elements in a system that has a lane.
const LANE_ELEMENTS: usize = 2560;
/// Cells of several registers hide the latency of divisions, while they fit in the first-level cache.
const DEEP_BYTES: usize = 24 << 10;

/// # Safety
/// The system is valid.
pub unsafe fn solve<T: Element>(cpu: Cpu, system: &System<'_, T>) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { with_simd!(cpu.instruction_set(), simd => share(simd, cpu, system)) }
}

/// # Safety
/// The member is valid, of this kind and these sizes, and needs no scratch memory.
pub unsafe fn solve_one<T: Element>(
    level: InstructionSet,
    kind: Kind,
    member: &Member<T>,
    n: usize,
    columns: usize,
) {
    let scratch = std::ptr::null_mut();
    // SAFETY: the caller's promise.
    unsafe { with_simd!(level, simd => solve_member(simd, kind, member, [n, columns], scratch)) }
}

/// # Safety
/// As for [`alone::solve`], except that a [`tiny`] member needs no scratch memory.
#[inline(always)]
unsafe fn solve_member<S: Isa, T: Element>(
    simd: S,
    kind: Kind,
    member: &Member<T>,
    sizes @ [_, columns]: [usize; 2],
    scratch: *mut u8,
) {
    // SAFETY: the caller's promise.
    unsafe {
        match tiny::kernel(kind, sizes) {
            Some(kernel) => kernel(simd, kind, member, columns),
            None => alone::solve(simd, kind, member, sizes, scratch),
        }
    }
}

/// All the working memory is taken before anything is written.
#[inline(never)]
unsafe fn share<S: Isa, T: Element>(simd: S, cpu: Cpu, system: &System<'_, T>) -> Result<()> {
    let (n, columns, count) = (system.a.first.rows, system.b.first.cols, system.a.count());
    if n == 0 {
        // SAFETY: an empty system has statuses.
        unsafe { system.info.write_bytes(0, count) };
        return Ok(());
    }
    let (width, register) = (Wide::<S, T, 1>::WIDTH, size_of::<Wide<S, T, 1>>());
    let depth = depth::<S, T>(system);
    let joined_columns = if shares_factors(system) {
        usize::MAX
    } else {
        columns
    };
    let mut bytes = alone::scratch_bytes::<T>(system.kind, n, joined_columns);
    if depth > 0 {
        bytes = bytes.max(lanes::scratch_bytes(n, columns, depth * register));
    }
    // Threads' parts share no page, which the hardware would prefetch from under them.
    let bytes = bytes.saturating_add(4095) & !4095;

    let total = cost(n, columns, width).saturating_mul(count);
    let threads = if total < SHARED_FROM {
        1
    } else {
        cpu.threads()
    };
    let unit = (depth * width).max(1);
    let per_thread = (total / threads / (4 * MICROSECOND)).clamp(1, TASKS_PER_THREAD);
    let units = count.div_ceil(unit);
    let tasks = if threads == 1 {
        1
    } else {
        units.min(threads * per_thread)
    };
    let scratch = cpu.scratch(bytes.saturating_mul(threads.min(tasks)))?;
    let first_part = scratch.ptr::<u8>().expose_provenance();
    cpu.for_each(tasks, |worker, task| {
        let Range { start, end } = even_share(units, tasks, task);
        let members = start * unit..count.min(end * unit);
        let part = std::ptr::with_exposed_provenance_mut(first_part + worker * bytes);
        // SAFETY: the caller's promise. Each task has its own members, and each worker its own part.
        unsafe { solve_here(simd, system, members, depth, part) };
    });
    Ok(())
}

/// The most registers in a cell, or 0 if the members are not to have a lane each.
fn depth<S: Isa, T: Element>(system: &System<'_, T>) -> usize {
    let (n, columns, count) = (system.a.first.rows, system.b.first.cols, system.a.count());
    let (width, elements) = (
        Wide::<S, T, 1>::WIDTH,
        n.saturating_mul(n.saturating_add(columns)),
    );
    // A narrow register has too few lanes to repay a larger matrix's row swaps.
    let is_small = n <= 3 * width + 8 && elements <= LANE_ELEMENTS;
    let sides_fill_more_lanes =
        columns.min(width) / 2 > count || (shares_factors(system) && system.a.counts[1] >= width);
    if !is_small || sides_fill_more_lanes || count < least_lanes::<S, T>(system) {
        return 0;
    }
    if elements * size_of::<Wide<S, T, DEEPEST>>() <= DEEP_BYTES {
        DEEPEST
    } else {
        1
    }
}

/// Fewer members than this are quicker one at a time than in lanes.
fn least_lanes<S: Isa, T: Element>(system: &System<'_, T>) -> usize {
    let sizes @ [n, _] = [system.a.first.rows, system.b.first.cols];
    let least = if tiny::kernel::<S, T>(system.kind, sizes).is_some() {
        6
    } else {
        3.max(n / 4)
    };
    least.min(Wide::<S, T, 1>::WIDTH)
}

/// Roughly the time of one member.
fn cost(n: usize, columns: usize, width: usize) -> usize {
    let factors = [n + 4, n, (n / 3 + 2).saturating_add(columns), 32 / width];
    factors.into_iter().fold(1, usize::saturating_mul)
}

/// Whether the members along the inner axis are one system with more right-hand sides.
fn shares_factors<T>(system: &System<'_, T>) -> bool {
    let b = &system.b;
    !system.kind.factors()
        && system.a.strides[1] == 0
        && (!system.kind.reads_pivots() || system.pivot_strides[1] == 0)
        && (b.first.cols == 1 || b.strides[1] == b.first.col_stride.wrapping_mul(b.first.cols))
}

/// Takes the members in deep cells, then in shallow ones, and the last few one at a time.
unsafe fn solve_here<S: Isa, T: Element>(
    simd: S,
    system: &System<'_, T>,
    members: Range<usize>,
    depth: usize,
    scratch: *mut u8,
) {
    let (width, Range { mut start, end }) = (Wide::<S, T, 1>::WIDTH, members);
    let (n, columns, counts) = (system.a.first.rows, system.b.first.cols, system.a.counts);
    // SAFETY: the caller's promise, and the scratch suits each method.
    unsafe {
        let deep = (end - start + width - 1) / (DEEPEST * width) * (DEEPEST * width);
        if Wide::<S, T, 1>::IS_NATIVE && depth == DEEPEST && deep > 0 {
            lanes::solve::<S, T, DEEPEST>(simd, system, start..end.min(start + deep), scratch);
            start = end.min(start + deep);
        }
        let left_over =
            Some((end - start) % width).filter(|&rest| rest < least_lanes::<S, T>(system));
        let shallow_end = end - left_over.unwrap_or(0);
        if depth > 0 && start < shallow_end {
            lanes::solve::<S, T, 1>(simd, system, start..shallow_end, scratch);
            start = shallow_end;
        }
        let (mut place, is_joined) = (Place::of(start, counts), shares_factors(system));
        while start < end {
            let (mut member, mut run) = (Member::at(system, place), 1);
            if is_joined {
                run = (end - start).min(counts[1] - place.inner);
                if columns == 1 {
                    member.b.across = system.b.strides[1] as isize;
                }
            }
            solve_member(simd, system.kind, &member, [n, run * columns], scratch);
            (start, place) = (start + run, place.after(run, counts));
        }
    }
}
