//! Deciding how a batch is solved, and by how many threads.

use std::ops::Range;

use glass_core::backend::simd::{Element, InstructionSet, Isa};
use glass_core::backend::{Cpu, RawBatch, Workspace, even_share};
use glass_core::{Result, with_simd};

use super::compact::DEEPEST;
use super::grid::{Member, Place};
use super::number::Wide;
use super::right_hand_sides::RightHandSides;
use super::staged::{Stages, is_blocked};
use super::tuning::*;
use super::{compact, single, tiny};
use crate::cpu::products::tuning::Tuning;
use crate::solve::system::{Kind, System};

/// # Safety
/// The system is valid.
pub unsafe fn solve<T: Element>(cpu: Cpu, system: &System<'_, T>) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { with_simd!(cpu.instruction_set(), simd => solve_with(simd, cpu, system)) }
}

/// # Safety
/// The member is valid, of this kind and these sizes, and needs no scratch memory.
pub unsafe fn solve_one<T: Element>(
    isa: InstructionSet,
    kind: Kind,
    member: &Member<T>,
    n: usize,
    columns: usize,
) {
    let scratch = std::ptr::null_mut();
    // SAFETY: the caller's promise.
    unsafe { with_simd!(isa, simd => solve_member(simd, kind, member, [n, columns], scratch)) }
}

/// # Safety
/// As for [`single::solve`], except that a [`tiny`] member needs no scratch memory.
#[inline(always)]
pub unsafe fn solve_member<S: Isa, T: Element>(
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
            None => single::solve(simd, kind, member, sizes, scratch),
        }
    }
}

/// A batch as independent systems. Members that share a factor are one group, with all their right-hand sides.
pub struct Groups<'s, 'a, T> {
    pub system: &'s System<'a, T>,
    /// The members in a group: 1, or the whole inner axis.
    members: usize,
}

impl<T: Element> Groups<'_, '_, T> {
    fn count(&self) -> usize {
        self.system.a.count() / self.members
    }

    /// A group's right-hand sides.
    pub fn columns(&self) -> usize {
        self.members * self.system.b.first.cols
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> (Member<T>, RightHandSides<T>) {
        let (system, b) = (self.system, &self.system.b);
        let mut member = Member::at(system, Place::of(index * self.members, system.a.counts));
        let sides = match self.members {
            1 => RightHandSides::of(member.b),
            _ => RightHandSides::of_members(member.b, b.first.cols, b.strides[1] as isize),
        };
        member.b = sides.first;
        (member, sides)
    }
}

/// The same system, with the members that share a factor along the inner axis, if any do.
fn with_sharing_inside<'a, T: Element>(mut system: System<'a, T>) -> (System<'a, T>, bool) {
    let is_shared = |system: &System<'_, T>, axis: usize| {
        !system.kind.factors()
            && system.a.counts[axis] > 1
            && system.a.strides[axis] == 0
            && (!system.kind.reads_pivots() || system.pivot_strides[axis] == 0)
    };
    match (
        [0, 1].map(|axis| is_shared(&system, axis)),
        system.b.spacing(),
    ) {
        ([true, true], Some(stride)) => {
            let counts = [1, system.a.count()];
            (system.a.counts, system.b.counts, system.b.strides[1]) = (counts, counts, stride);
        }
        // A call that factors nothing has no statuses, so the order of its members is free.
        ([true, inner], _) if !inner || system.a.counts[0] > system.a.counts[1] => {
            let System {
                a,
                b,
                pivot_strides,
                ..
            } = &mut system;
            for pair in [
                &mut a.counts,
                &mut a.strides,
                &mut b.counts,
                &mut b.strides,
                pivot_strides,
            ] {
                pair.swap(0, 1);
            }
        }
        _ => {}
    }
    (system, is_shared(&system, 1))
}

/// All the working memory is taken before anything is written.
#[inline(never)]
unsafe fn solve_with<S: Isa, T: Element>(simd: S, cpu: Cpu, system: &System<'_, T>) -> Result<()> {
    let (n, count, width) = (
        system.a.first.rows,
        system.a.count(),
        Wide::<S, T, 1>::WIDTH,
    );
    if n == 0 {
        // SAFETY: an empty system has statuses.
        unsafe { system.info.write_bytes(0, count) };
        return Ok(());
    }
    let (system, is_shared) = &with_sharing_inside(*system);
    let members = if *is_shared { system.a.counts[1] } else { 1 };
    let groups = Groups { system, members };
    // SAFETY: the caller's promise, and each method is given the scratch memory that it asks for.
    unsafe {
        if suits_compact::<S, T>(&groups) {
            let nanos = nanos(system.kind, n, system.b.first.cols, width, count);
            let claim = cpu.claim(nanos);
            // Threads can share right-hand sides, if there are too few members to go round.
            if count >= claim.threads() * width / 2 || system.b.first.cols < 4 * width {
                return solve_compact(simd, *claim, system, nanos);
            }
        }
        // A few right-hand sides take as long as half a register of them.
        let (count, columns) = (groups.count(), groups.columns());
        let nanos = nanos(system.kind, n, columns.max(width / 2), width, count)
            .saturating_add(count.saturating_mul(OVERHEAD_NANOS * (1 + columns / width)));
        let cpu = cpu.claim(nanos);
        let (threads, tuning) = (cpu.threads(), Tuning::of(S::KIND));
        if count < 4 * threads
            && 4 * count < 3 * count.next_multiple_of(threads)
            && nanos / count > TASK_NANOS / 2
        {
            let stages = Stages::new(tuning, &groups, count, threads, nanos);
            let workspace = Workspace::new(*cpu, stages.scratch_len::<T>(count), 0, 0)?;
            stages.solve(simd, *cpu, &groups, 0..count, workspace.shared());
            return Ok(());
        }
        let is_staged = is_blocked(system.kind, n, columns) || !groups.get(0).1.are_evenly_spaced();
        let stages = is_staged.then(|| Stages::new(tuning, &groups, 1, 1, 0));
        let len = match &stages {
            Some(stages) => stages.scratch_len::<T>(1),
            None => single::scratch_bytes::<T>(system.kind, n, columns).div_ceil(size_of::<T>()),
        };
        let tasks = tasks(nanos, threads).min(count);
        let workspace = Workspace::<T>::new(*cpu, 0, len, threads.min(tasks))?;
        cpu.for_each(tasks, |worker, task| {
            let scratch = workspace.own(worker);
            for index in even_share(count, tasks, task) {
                match &stages {
                    Some(stages) => {
                        stages.solve(simd, cpu.serial(), &groups, index..index + 1, scratch)
                    }
                    None => solve_member(
                        simd,
                        system.kind,
                        &groups.get(index).0,
                        [n, columns],
                        scratch.ptr(len).cast(),
                    ),
                }
            }
        });
    }
    Ok(())
}

/// Roughly one core's time for `count` systems, if it fills its registers.
fn nanos(kind: Kind, n: usize, columns: usize, width: usize, count: usize) -> usize {
    let factoring = if kind.factors() { n / 3 + 2 } else { 1 };
    let factors = [n + 4, n, columns.saturating_add(factoring), count];
    factors.into_iter().fold(1, usize::saturating_mul) / (RATE_PER_LANE * width)
}

fn tasks(nanos: usize, threads: usize) -> usize {
    match threads {
        1 => 1,
        _ => threads * (nanos / threads / TASK_NANOS).clamp(1, MOST_TASKS_PER_THREAD),
    }
}

/// Whether a lane for each member beats a lane for each row or right-hand side.
fn suits_compact<S: Isa, T: Element>(groups: &Groups<'_, '_, T>) -> bool {
    let (system, width) = (groups.system, Wide::<S, T, 1>::WIDTH);
    let (n, columns, count) = (system.a.first.rows, system.b.first.cols, system.a.count());
    let is_interleaved =
        |batch: &RawBatch<T>| batch.strides[1] == 1 && batch.first.rows * batch.first.cols > 1;
    let elements = n.saturating_mul(n.saturating_add(columns));
    let is_small = match count >= width && (is_interleaved(&system.a) || is_interleaved(&system.b))
    {
        true => elements <= INTERLEAVED_COMPACT_ELEMENTS,
        // A narrow register has too few lanes to repay a larger matrix's row swaps.
        false => n <= 3 * width + 8 && elements <= COMPACT_ELEMENTS,
    };
    // Lanes of members also speed up a factorisation, so they need fewer to win.
    let lanes_of_columns = columns.min(width) >> usize::from(system.kind.factors() || n < 8);
    // A shared factor's right-hand sides win a tie, since it then need not be copied into each lane.
    let columns_fill_more_lanes =
        lanes_of_columns > count || (groups.members > 1 && groups.columns() >= width.min(count));
    is_small && !columns_fill_more_lanes && count >= least_lanes::<S, T>(system)
}

/// Fewer members than this are quicker one at a time than in lanes.
fn least_lanes<S: Isa, T: Element>(system: &System<'_, T>) -> usize {
    let sizes @ [n, _] = [system.a.first.rows, system.b.first.cols];
    let least = if tiny::kernel::<S, T>(system.kind, sizes).is_some() {
        6
    } else {
        3.max(n / if system.kind.reads_pivots() { 2 } else { 3 })
    };
    least.min(Wide::<S, T, 1>::WIDTH)
}

/// Each task takes its members in cells of several registers, then of one, and the last few one at a time.
#[inline(always)]
unsafe fn solve_compact<S: Isa, T: Element>(
    simd: S,
    cpu: Cpu,
    system: &System<'_, T>,
    nanos: usize,
) -> Result<()> {
    let (n, columns, count) = (system.a.first.rows, system.b.first.cols, system.a.count());
    let (width, threads) = (Wide::<S, T, 1>::WIDTH, cpu.threads());
    let is_deep = Wide::<S, T, 1>::IS_NATIVE
        && n * (n + columns) * size_of::<Wide<S, T, DEEPEST>>() <= DEEP_BYTES
        && (threads == 1 || count >= threads * DEEPEST * width);
    let depth = if is_deep { DEEPEST } else { 1 };
    let bytes = compact::scratch_bytes(n, columns, depth * size_of::<Wide<S, T, 1>>());
    let len = bytes.max(single::scratch_bytes::<T>(system.kind, n, columns));
    let (unit, units) = (depth * width, count.div_ceil(depth * width));
    let tasks = tasks(nanos, threads).min(units);
    let workspace = Workspace::<u8>::new(cpu, 0, len, threads.min(tasks))?;
    cpu.for_each(tasks, |worker, task| {
        let (share, scratch) = (
            even_share(units, tasks, task),
            workspace.own(worker).ptr(len),
        );
        let Range { mut start, end } = share.start * unit..count.min(share.end * unit);
        // SAFETY: the caller vouches for the system. Each task has its own members, and each worker its own scratch.
        unsafe {
            let deep = (end - start + width - 1) / (DEEPEST * width) * (DEEPEST * width);
            if Wide::<S, T, 1>::IS_NATIVE && is_deep && deep > 0 {
                compact::solve::<S, T, DEEPEST>(
                    simd,
                    system,
                    start..end.min(start + deep),
                    scratch,
                );
                start = end.min(start + deep);
            }
            let left_over =
                Some((end - start) % width).filter(|&rest| rest < least_lanes::<S, T>(system));
            let shallow_end = end - left_over.unwrap_or(0);
            if start < shallow_end {
                compact::solve::<S, T, 1>(simd, system, start..shallow_end, scratch);
            }
            for index in shallow_end..end {
                let member = Member::at(system, Place::of(index, system.a.counts));
                solve_member(simd, system.kind, &member, [n, columns], scratch);
            }
        }
    });
    Ok(())
}
