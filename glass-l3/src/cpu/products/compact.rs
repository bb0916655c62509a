//! Compact (interleaved) batches: a SIMD lane for each member. They serve where one member has too few
//! independent sums to keep the multipliers busy: a tiny C with a long `k`, or a row-major A times a column.
//!
//! A group of members is interleaved a stretch of `k` at a time, so that a vector holds one element of them all.

use std::array;
use std::ops::Range;

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, InstructionSet, Isa, Vector};
use glass_core::backend::{RawMat, Region};
use glass_core::{Scalar, with_simd};

use super::lanes::lanes;
use super::parts::{col_major, steps};
use super::run::{Operand, Run};
use super::transpose::{self, Transposition};
use super::tuning::Tuning;
use super::update::apply;
use crate::product::PANEL;

/// The members that go together, in one vector or several.
pub const GROUP: usize = 16;
/// The accumulators in flight for each column of C: a group's vectors, for as many rows as that leaves.
const ACCUMULATORS: usize = 4;

/// Whether [`multiply`] takes a run: C is tiny, and a stretch of `k` is one piece of memory in each input, or
/// one for each row of A or column of B.
pub fn can_take<T: Scalar>(tuning: &Tuning, run: &Run<T>) -> bool {
    let (Run { m, n, a, b, .. }, [most, most_row_major]) = (*run, tuning.compact_dimensions);
    let has_stretches = |lines: usize, line_stride: usize, step: usize| {
        (step == 1 && line_stride as isize >= 0) || (line_stride == 1 && step == lines)
    };
    !run.listed
        && a.step as isize > 0
        && (b.step | run.c.step) as isize >= 0
        && n <= most
        && (m <= most || (m <= most_row_major && a.col_stride == 1))
        && has_stretches(m, a.row_stride, a.col_stride)
        && has_stretches(n, b.col_stride, b.row_stride)
}

pub const fn rows_at_once(lanes: usize) -> usize {
    (ACCUMULATORS * lanes).div_ceil(GROUP)
}

/// # Safety
/// The run is valid, has terms, and is one that this [can take](can_take).
pub unsafe fn multiply<T: Element>(isa: InstructionSet, run: &Run<T>, scratch: Region<T>) {
    let scratch = scratch.ptr(scratch_len(Tuning::of(isa.kind()), run));
    for depth in steps(run.k, PANEL) {
        let mut part = *run;
        part.a.at = run.a.at.wrapping_add(depth.start * run.a.col_stride);
        part.b.at = run.b.at.wrapping_add(depth.start * run.b.row_stride);
        part.k = depth.len();
        part.beta = if depth.start == 0 { run.beta } else { T::one() };
        // SAFETY: the caller's promise, and that is the memory needed.
        with_simd!(isa, simd => unsafe { multiply_panel(simd, isa, &part, scratch) });
    }
}

/// The elements of scratch memory that [`multiply`] needs.
pub fn scratch_len<T>(tuning: &Tuning, run: &Run<T>) -> usize {
    let rows = run.m.next_multiple_of(GROUP);
    tuning.compact_bytes / size_of::<T>() + rows * (run.n + 1) * GROUP
}

/// Interleaved lines of an operand: rows of A or columns of B. Strides are in elements.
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
unsafe fn multiply_panel<S: Isa, T: Element>(
    simd: S,
    isa: InstructionSet,
    run: &Run<T>,
    scratch: *mut T,
) {
    let (Run { m, n, k, .. }, tuning) = (*run, const { Tuning::of(S::KIND) });
    let (lanes, room) = (
        lanes::<S, T>(),
        tuning.compact_bytes / size_of::<T>() / GROUP,
    );
    let at_once = rows_at_once(lanes);
    let fewest_rows = if m > tuning.compact_dimensions[0] {
        at_once
    } else {
        m
    };
    let depth = match room / (fewest_rows + n) {
        // Whole cache lines are read once.
        depth if depth < k => 1 << depth.ilog2(),
        _ => k,
    };
    let height = fewest_rows.max((room / depth - n) / at_once * at_once);
    let prefetches = depth < k && run.lookahead != 0;
    let sums_ld = m.next_multiple_of(at_once) * GROUP;
    let interleaved_a = scratch.wrapping_add(n * depth * GROUP);
    let sums = scratch.wrapping_add(room * GROUP);
    // SAFETY: each part of A and B fits its room, and the accumulators and a copy of one column's fit the rest.
    unsafe {
        for members in steps(run.count, GROUP) {
            let run = run.part(members.start, members.len());
            for depth in steps(k, depth) {
                let stretch = Stretch {
                    members: run.count,
                    depth: depth.clone(),
                    prefetches,
                };
                let b = stretch.interleave(simd, run.b.t(), 0..n, scratch);
                for rows in steps(m, height) {
                    let a = stretch.interleave(simd, run.a, rows.clone(), interleaved_a);
                    let sums = sums.add(rows.start * GROUP);
                    match n % 2 {
                        0 => extend::<S, T, 2>(simd, [a, b], depth.clone(), sums, sums_ld),
                        _ => extend::<S, T, 1>(simd, [a, b], depth.clone(), sums, sums_ld),
                    }
                }
            }
            for j in 0..n {
                store_column(
                    simd,
                    isa,
                    &run,
                    j,
                    sums.add(j * sums_ld),
                    sums.add(n * sums_ld),
                );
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
    /// Interleaves it in those rows of an operand, as one piece if they are adjacent.
    #[inline(always)]
    unsafe fn interleave<S: Isa, T: Element>(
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
            row_stride: operand.member_stride(),
            col_stride: 1,
        };
        let job = Transposition {
            count: pieces,
            to_step: len * GROUP,
            ahead: usize::from(self.prefetches) * len * col_stride,
            ..Transposition::one(from, to, GROUP)
        };
        // SAFETY: the caller vouches for the part and for its room.
        unsafe { transpose::members(simd, &job, [self.members, piece_len]) };
        Lines {
            first: to,
            count,
            line_stride: line_stride * GROUP,
            step: step * GROUP,
        }
    }
}

/// Takes the accumulators of each pair of lines through `depth`. Past A's last row, that one is repeated.
unsafe fn extend<S: Isa, T: Element, const COLS: usize>(
    simd: S,
    [a, b]: [Lines<T>; 2],
    depth: Range<usize>,
    sums: *mut T,
    ld: usize,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the lines have been interleaved to this depth, and the sums are padded to whole groups of rows.
        move || unsafe {
            let (zero, lanes) = (T::Vector::<S>::splat(simd, T::zero()), lanes::<S, T>());
            // Accumulator `i` is in this row, and this far into the group.
            let (down, along) = (|i: usize| i * lanes / GROUP, |i: usize| i * lanes % GROUP);
            for col in (0..b.count).step_by(COLS) {
                for first in (0..a.count * GROUP).step_by(ACCUMULATORS * lanes) {
                    let (row, lane) = (first / GROUP, first % GROUP);
                    let rows: [_; ACCUMULATORS] =
                        array::from_fn(|i| down(i).min(a.count - 1 - row) * a.line_stride);
                    let place = |at: usize| {
                        sums.add((col + at / ACCUMULATORS) * ld + first + at % ACCUMULATORS * lanes)
                    };
                    let mut held = [[zero; ACCUMULATORS]; COLS];
                    if depth.start > 0 {
                        for (at, sum) in held.as_flattened_mut().iter_mut().enumerate() {
                            *sum = Vector::load(simd, place(at));
                        }
                    }
                    let mut from_a = a.first.add(row * a.line_stride + lane);
                    let mut from_b = b.first.add(col * b.line_stride + lane);
                    for _ in depth.clone() {
                        for (j, held) in held.iter_mut().enumerate() {
                            for (i, sum) in held.iter_mut().enumerate() {
                                let x = T::Vector::<S>::load(simd, from_a.add(rows[i] + along(i)));
                                let at = from_b.add(j * b.line_stride + along(i));
                                *sum = x.fma(T::Vector::<S>::load(simd, at), *sum);
                            }
                        }
                        from_a = from_a.wrapping_add(a.step);
                        from_b = from_b.wrapping_add(b.step);
                    }
                    for (at, sum) in held.as_flattened().iter().enumerate() {
                        sum.store(place(at));
                    }
                }
            }
        },
    );
}

/// De-interleaves the sums of column `j` into `spare`, and applies them to the members.
#[inline(always)]
unsafe fn store_column<S: Isa, T: Element>(
    simd: S,
    isa: InstructionSet,
    run: &Run<T>,
    j: usize,
    sums: *mut T,
    spare: *mut T,
) {
    let ld = run.m.next_multiple_of(lanes::<S, T>());
    let by_members = col_major(sums, GROUP, run.m, GROUP).t();
    let columns = RawMat {
        ptr: run.c.at.wrapping_add(j.wrapping_mul(run.c.col_stride)),
        rows: run.m,
        cols: run.count,
        row_stride: run.c.row_stride,
        col_stride: run.c.member_stride(),
    };
    // SAFETY: the caller vouches for the sums, for a group of columns of spare memory, and for the members.
    unsafe {
        let job = Transposition::one(Operand::strided(by_members, 0), spare, ld);
        transpose::members(simd, &job, [run.m, GROUP]);
        apply(isa, [run.alpha, run.beta], spare, ld, columns);
    }
}
