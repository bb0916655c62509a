//! A lane for each member, where one member's chains would leave the multipliers waiting: a tiny C with
//! a long `k`, or a row-major A times a column. A stretch of each member is turned, so that a vector
//! holds one element of them all.

use std::array;
use std::ops::Range;

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Kind, Vector};
use glass_core::backend::{Cpu, RawMat};
use glass_core::{Result, with_simd};

use super::lanes::lanes;
use super::output::apply;
use super::table::Geometry;
use super::transpose::{self, Turn};
use crate::cpu::parts::steps;
use crate::cpu::run::{Operand, Run};
use crate::product::PANEL;

/// The members that go together, in one vector or several.
pub const GROUP: usize = 16;
/// The turned parts of A and B, which stay in L1.
const TURNED_BYTES: usize = 16 << 10;
/// Chains in flight for each column of C: a group's vectors, for as many rows as that leaves.
const CHAINS: usize = 4;
/// The most rows or columns of a tiny C, and the most rows of one that is a column.
const TINY_SIDE: usize = 8;
const MOST_ROWS: usize = 64;
/// Shorter chains of neighbouring members overlap in the processor by themselves.
const LONG_FROM: usize = 32;

/// Whether [`multiply`] takes a run that is in lines, and is faster than the other kernels.
#[inline]
pub fn suits<T: Element>(geometry: Geometry, run: &Run<T>) -> bool {
    let Run { m, n, k, a, b, .. } = *run;
    let in_stretches = |lines, line_stride, step| step == 1 || (line_stride == 1 && step == lines);
    let is_possible = !run.listed
        && geometry.level.kind() != Kind::Scalar
        && a.step as isize > 0
        && (b.step | run.c.step) as isize >= 0
        && n <= TINY_SIDE
        && m <= if a.col_stride == 1 {
            MOST_ROWS
        } else {
            TINY_SIDE
        }
        && in_stretches(m, a.row_stride, a.col_stride)
        && in_stretches(n, b.col_stride, b.row_stride);
    let (members, lanes) = (run.count.min(GROUP), geometry.lanes);
    if !is_possible || members == 1 {
        return false;
    }
    // An A that fits a few registers is turned more cheaply there.
    if n == 1 && !run.a_is_in_columns() && members == GROUP && m.max(k) > lanes.min(8) {
        return true;
    }
    // In 32nds of a cycle, for a step of `k` (`cliffs/long`). In turn, a member waits for each
    // multiply-add, though less if its chains are short, and more if its A must be turned.
    let count = run.count.min(4 * GROUP);
    let turning = (m + n) * size_of::<T>() * 2 * count.next_multiple_of(lanes);
    let multiplying =
        m.next_multiple_of(rows_at_once(lanes)) * n * count.next_multiple_of(GROUP) * GROUP / lanes;
    let in_turn =
        if k < 4 * LONG_FROM { 80 } else { 110 } + if run.a_is_in_columns() { 0 } else { 50 };
    k >= LONG_FROM && turning + multiplying < in_turn * count
}

const fn rows_at_once(lanes: usize) -> usize {
    (CHAINS * lanes).div_ceil(GROUP)
}

/// # Errors
/// If there is no memory to turn the operands into. Nothing is then written.
///
/// # Safety
/// The run is valid, has sums, and [`suits`].
pub unsafe fn multiply<T: Element>(cpu: Cpu, run: &Run<T>) -> Result<()> {
    let memory = cpu.scratch(scratch_len(run) * size_of::<T>())?;
    for depth in steps(run.k, PANEL) {
        let mut part = *run;
        part.a.at = run.a.at.wrapping_add(depth.start * run.a.col_stride);
        part.b.at = run.b.at.wrapping_add(depth.start * run.b.row_stride);
        (part.k, part.beta) = (
            depth.len(),
            if depth.start == 0 { run.beta } else { T::one() },
        );
        // SAFETY: the caller's promise, and that is the memory needed.
        with_simd!(cpu.level(), simd => unsafe { multiply_in(simd, &part, memory.ptr()) });
    }
    Ok(())
}

/// The elements of scratch memory that [`multiply_in`] needs.
pub fn scratch_len<T>(run: &Run<T>) -> usize {
    let rows = run.m.next_multiple_of(GROUP);
    TURNED_BYTES / size_of::<T>() + rows * (run.n + 1) * GROUP
}

/// Turned lines of an operand: rows of A or columns of B. Strides are in elements.
#[derive(Clone, Copy)]
struct Lines<T> {
    first: *mut T,
    count: usize,
    line_stride: usize,
    step: usize,
}

/// # Safety
/// As for [`multiply`], `k` is at most a panel, and `scratch` has [`scratch_len`] elements.
#[inline(never)]
pub unsafe fn multiply_in<S: Isa, T: Element>(simd: S, run: &Run<T>, scratch: *mut T) {
    let Run { m, n, k, .. } = *run;
    let (lanes, room) = (lanes::<S, T>(), TURNED_BYTES / size_of::<T>() / GROUP);
    let at_once = rows_at_once(lanes);
    let fewest_rows = if m > TINY_SIDE { at_once } else { m };
    let depth = match room / (fewest_rows + n) {
        // Whole cache lines are read once.
        depth if depth < k => 1 << depth.ilog2(),
        _ => k,
    };
    let height = fewest_rows.max((room / depth - n) / at_once * at_once);
    let prefetches = depth < k && run.lookahead != 0;
    let sums_ld = m.next_multiple_of(at_once) * GROUP;
    let (turned_a, sums) = (
        scratch.wrapping_add(n * depth * GROUP),
        scratch.wrapping_add(room * GROUP),
    );
    // SAFETY: each part of A and B fits its room, and the sums and one column's chains fit the rest.
    unsafe {
        for members in steps(run.count, GROUP) {
            let run = run.part(members.start, members.len());
            for depth in steps(k, depth) {
                let b = turn(
                    simd,
                    run.b.t(),
                    run.count,
                    0..n,
                    depth.clone(),
                    prefetches,
                    scratch,
                );
                for rows in steps(m, height) {
                    let a = turn(
                        simd,
                        run.a,
                        run.count,
                        rows.clone(),
                        depth.clone(),
                        prefetches,
                        turned_a,
                    );
                    let sums = sums.add(rows.start * GROUP);
                    match n % 2 {
                        0 => extend::<S, T, 2>(simd, [a, b], depth.clone(), sums, sums_ld),
                        _ => extend::<S, T, 1>(simd, [a, b], depth.clone(), sums, sums_ld),
                    }
                }
            }
            for j in 0..n {
                store_column(simd, &run, j, sums.add(j * sums_ld), sums.add(n * sums_ld));
            }
        }
    }
}

/// Turns those rows and columns of the first `members` of an operand.
#[inline(always)]
unsafe fn turn<S: Isa, T: Element>(
    simd: S,
    operand: Operand<T>,
    members: usize,
    lines: Range<usize>,
    depth: Range<usize>,
    prefetches: bool,
    to: *mut T,
) -> Lines<T> {
    let (count, len) = (lines.len(), depth.len());
    let Operand {
        row_stride,
        col_stride,
        ..
    } = operand;
    let (stretches, strides) = match col_stride {
        1 if row_stride != len => (count, [len, 1]),
        1 => (1, [len, 1]),
        _ => (1, [1, count]),
    };
    let turn = Turn {
        from: Operand {
            at: operand
                .at
                .wrapping_add(lines.start * row_stride + depth.start * col_stride),
            step: row_stride.wrapping_mul(size_of::<T>()),
            row_stride: operand.step / size_of::<T>(),
            col_stride: 1,
        },
        listed: false,
        count: stretches,
        to,
        ld: GROUP,
        to_step: len * GROUP,
        ahead: usize::from(prefetches) * len * col_stride,
    };
    // SAFETY: the caller vouches for the part and for its room.
    unsafe {
        transpose::members(
            simd,
            &turn,
            [members, if stretches == 1 { count * len } else { len }],
        )
    };
    Lines {
        first: to,
        count,
        line_stride: strides[0] * GROUP,
        step: strides[1] * GROUP,
    }
}

/// Takes the chains of each pair of lines through `depth`. Past A's last row, that one is repeated.
unsafe fn extend<S: Isa, T: Element, const COLS: usize>(
    simd: S,
    [a, b]: [Lines<T>; 2],
    depth: Range<usize>,
    sums: *mut T,
    ld: usize,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the lines have been turned to this depth, and the sums are padded to whole groups of rows.
        move || unsafe {
            let (zero, lanes) = (T::Vector::<S>::splat(simd, T::zero()), lanes::<S, T>());
            // Chain `i` is in this row, and this far into the group.
            let (down, along) = (|i: usize| i * lanes / GROUP, |i: usize| i * lanes % GROUP);
            for col in (0..b.count).step_by(COLS) {
                for first in (0..a.count * GROUP).step_by(CHAINS * lanes) {
                    let (row, b_first) = (
                        first / GROUP,
                        b.first.add(col * b.line_stride + first % GROUP),
                    );
                    let rows: [_; CHAINS] =
                        array::from_fn(|i| down(i).min(a.count - 1 - row) * a.line_stride);
                    let place = |at: usize| {
                        sums.add((col + at / CHAINS) * ld + first + at % CHAINS * lanes)
                    };
                    let mut chains = [[zero; CHAINS]; COLS];
                    if depth.start > 0 {
                        for (at, chain) in chains.as_flattened_mut().iter_mut().enumerate() {
                            *chain = Vector::load(simd, place(at));
                        }
                    }
                    let (mut from_a, mut from_b) =
                        (a.first.add(row * a.line_stride + first % GROUP), b_first);
                    for _ in depth.clone() {
                        for (j, chains) in chains.iter_mut().enumerate() {
                            for (i, chain) in chains.iter_mut().enumerate() {
                                let factor = T::Vector::<S>::load(
                                    simd,
                                    from_b.add(j * b.line_stride + along(i)),
                                );
                                *chain = T::Vector::<S>::load(simd, from_a.add(rows[i] + along(i)))
                                    .mul_add_precise(factor, *chain);
                            }
                        }
                        (from_a, from_b) =
                            (from_a.wrapping_add(a.step), from_b.wrapping_add(b.step));
                    }
                    for (at, chain) in chains.as_flattened().iter().enumerate() {
                        chain.store(place(at));
                    }
                }
            }
        },
    );
}

/// Turns the sums of column `j` back, into `spare`, and applies them to the members.
#[inline(always)]
unsafe fn store_column<S: Isa, T: Element>(
    simd: S,
    run: &Run<T>,
    j: usize,
    sums: *mut T,
    spare: *mut T,
) {
    let ld = run.m.next_multiple_of(lanes::<S, T>());
    let turn = Turn {
        from: Operand {
            at: sums,
            step: 0,
            row_stride: GROUP,
            col_stride: 1,
        },
        listed: false,
        count: 1,
        to: spare,
        ld,
        to_step: 0,
        ahead: 0,
    };
    let columns = RawMat {
        ptr: run.c.at.wrapping_add(j * run.c.col_stride),
        rows: run.m,
        cols: run.count,
        row_stride: run.c.row_stride,
        col_stride: run.c.step / size_of::<T>(),
    };
    // SAFETY: the caller vouches for the sums, for a group of columns of spare memory, and for the members.
    unsafe {
        transpose::members(simd, &turn, [run.m, GROUP]);
        apply(simd, [run.alpha, run.beta], spare, ld, columns);
    }
}
