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
use super::squares;
use super::table::Geometry;
use super::transpose::{self, Turn};
use crate::cpu::parts::{col_major, steps};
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
        && (m <= TINY_SIDE || (m <= MOST_ROWS && a.col_stride == 1))
        && in_stretches(m, a.row_stride, a.col_stride)
        && in_stretches(n, b.col_stride, b.row_stride);
    let (members, lanes) = (run.count.min(GROUP), geometry.lanes);
    if !is_possible || members == 1 || squares::suits(lanes, run) {
        return false;
    }
    // An A that fits a few registers is turned more cheaply there.
    if n == 1 && !run.a_is_in_columns() && members == GROUP && m.max(k) > TINY_SIDE {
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
        part.k = depth.len();
        part.beta = if depth.start == 0 { run.beta } else { T::one() };
        // SAFETY: the caller's promise, and that is the memory needed.
        with_simd!(cpu.instruction_set(), simd => unsafe { multiply_in(simd, &part, memory.ptr()) });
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
    let turned_a = scratch.wrapping_add(n * depth * GROUP);
    let sums = scratch.wrapping_add(room * GROUP);
    // SAFETY: each part of A and B fits its room, and the sums and one column's chains fit the rest.
    unsafe {
        for members in steps(run.count, GROUP) {
            let run = run.part(members.start, members.len());
            for depth in steps(k, depth) {
                let stretch = Stretch {
                    members: run.count,
                    depth: depth.clone(),
                    prefetches,
                };
                let b = stretch.turn(simd, run.b.t(), 0..n, scratch);
                for rows in steps(m, height) {
                    let a = stretch.turn(simd, run.a, rows.clone(), turned_a);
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

/// Some steps of `k`, in a group's members.
struct Stretch {
    members: usize,
    depth: Range<usize>,
    /// Whether to prefetch the next.
    prefetches: bool,
}

impl Stretch {
    /// Turns it in those rows of an operand, as one piece if they are adjacent.
    #[inline(always)]
    unsafe fn turn<S: Isa, T: Element>(
        &self,
        simd: S,
        operand: Operand<T>,
        lines: Range<usize>,
        to: *mut T,
    ) -> Lines<T> {
        let (count, len) = (lines.len(), self.depth.len());
        let (row_stride, col_stride) = (operand.row_stride, operand.col_stride);
        let (pieces, piece_len, [line_stride, step]) = match col_stride {
            1 if row_stride != len => (count, len, [len, 1]),
            1 => (1, count * len, [len, 1]),
            _ => (1, count * len, [1, count]),
        };
        let offset = lines.start * row_stride + self.depth.start * col_stride;
        let from = Operand {
            at: operand.at.wrapping_add(offset),
            step: row_stride.wrapping_mul(size_of::<T>()),
            row_stride: operand.step / size_of::<T>(),
            col_stride: 1,
        };
        let turn = Turn {
            count: pieces,
            to_step: len * GROUP,
            ahead: usize::from(self.prefetches) * len * col_stride,
            ..Turn::one(from, to, GROUP)
        };
        // SAFETY: the caller vouches for the part and for its room.
        unsafe { transpose::members(simd, &turn, [self.members, piece_len]) };
        Lines {
            first: to,
            count,
            line_stride: line_stride * GROUP,
            step: step * GROUP,
        }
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
                    let (row, lane) = (first / GROUP, first % GROUP);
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
                    let mut from_a = a.first.add(row * a.line_stride + lane);
                    let mut from_b = b.first.add(col * b.line_stride + lane);
                    for _ in depth.clone() {
                        for (j, chains) in chains.iter_mut().enumerate() {
                            for (i, chain) in chains.iter_mut().enumerate() {
                                let x = T::Vector::<S>::load(simd, from_a.add(rows[i] + along(i)));
                                let at = from_b.add(j * b.line_stride + along(i));
                                *chain = x.fma(T::Vector::<S>::load(simd, at), *chain);
                            }
                        }
                        from_a = from_a.wrapping_add(a.step);
                        from_b = from_b.wrapping_add(b.step);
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
    let by_members = col_major(sums, GROUP, run.m, GROUP).t();
    let columns = RawMat {
        ptr: run.c.at.wrapping_add(j * run.c.col_stride),
        rows: run.m,
        cols: run.count,
        row_stride: run.c.row_stride,
        col_stride: run.c.step / size_of::<T>(),
    };
    // SAFETY: the caller vouches for the sums, for a group of columns of spare memory, and for the members.
    unsafe {
        let turn = Turn::one(Operand::strided(by_members, 0), spare, ld);
        transpose::members(simd, &turn, [run.m, GROUP]);
        apply(simd, [run.alpha, run.beta], spare, ld, columns);
    }
}
