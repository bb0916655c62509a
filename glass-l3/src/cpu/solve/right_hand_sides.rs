//! Many right-hand sides for one factor, with a SIMD lane for each.

use std::ops::Range;

use fearless_simd::prelude::*;
use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Isa, MOST_LANES};

use super::grid::{Grid, Member};
use super::interleave::{Interleaver, Piece};
use super::number::Wide;
use super::steps::{self, Factor};
use crate::solve::system::Kind;

/// Registers of columns that are solved together, to overlap their divisions.
pub const TOGETHER: usize = 2;

/// The columns of one member, or of all the members that share a factor, numbered together.
#[derive(Clone, Copy)]
pub struct RightHandSides<T> {
    pub first: Grid<T>,
    /// After this many columns the next member starts, `member_stride` from the last.
    per_member: usize,
    member_stride: isize,
}

impl<T: Copy> RightHandSides<T> {
    #[inline(always)]
    pub fn of(first: Grid<T>) -> Self {
        Self {
            first,
            per_member: usize::MAX,
            member_stride: 0,
        }
    }

    pub fn of_members(first: Grid<T>, per_member: usize, member_stride: isize) -> Self {
        match per_member {
            1 => Self::of(Grid {
                across: member_stride,
                ..first
            }),
            _ if first.across.wrapping_mul(per_member as isize) == member_stride => Self::of(first),
            _ => Self {
                first,
                per_member,
                member_stride,
            },
        }
    }

    /// Whether they are all columns of `first`.
    #[inline(always)]
    pub fn are_evenly_spaced(&self) -> bool {
        self.per_member == usize::MAX
    }

    /// The grid that starts at that column, and has the rest of its member.
    #[inline(always)]
    fn from(&self, col: usize) -> Grid<T> {
        if self.are_evenly_spaced() {
            return self.first.from(0, col);
        }
        let mut grid = self.first.from(0, col % self.per_member);
        grid.first = grid.first.wrapping_offset(
            self.member_stride
                .wrapping_mul((col / self.per_member) as isize),
        );
        grid
    }

    /// Cuts some columns where a member ends.
    pub fn pieces(&self, mut cols: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let per_member = self.per_member;
        std::iter::from_fn(move || {
            let len = cols.len().min(per_member - cols.start % per_member);
            cols.start += len;
            (len > 0).then(|| cols.start - len..cols.start)
        })
    }

    /// One of the [`pieces`](Self::pieces).
    pub fn matrix(&self, rows: usize, cols: Range<usize>) -> RawMat<T> {
        self.from(cols.start).matrix(rows, cols.len())
    }

    /// # Safety
    /// Those columns are this thread's, and have that many rows.
    pub unsafe fn fill(&self, rows: usize, cols: Range<usize>, value: impl Fn(usize, usize) -> T) {
        for col in cols {
            let column = self.from(col);
            // SAFETY: the caller's promise.
            (0..rows).for_each(|row| unsafe { *column.at(row, 0) = value(row, col) });
        }
    }
}

/// An element that all the lanes share.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Shared<T>(T);

impl<S: Isa, T: Element> Factor<Wide<S, T, 1>> for Shared<T> {
    #[inline(always)]
    fn beside(self, lanes: Wide<S, T, 1>) -> Wide<S, T, 1> {
        Wide::splat(lanes.0[0].token(), self.0)
    }
}

pub fn scratch_bytes(n: usize) -> usize {
    (TOGETHER * n + MOST_LANES) * 64 + n * size_of::<Piece>()
}

/// As [`steps::substitute`], with the member's factor and the kind's row swaps, for those right-hand sides.
///
/// # Safety
/// As there. The pivots are below `n`, and `scratch` has [`scratch_bytes`], aligned for a register.
#[inline(never)]
pub unsafe fn solve<S: Isa, T: Element>(
    simd: S,
    kind: Kind,
    &Member { a, pivots, .. }: &Member<T>,
    n: usize,
    (&all, Range { start, end }): (&RightHandSides<T>, Range<usize>),
    scratch: *mut u8,
) {
    let width = Wide::<S, T, 1>::WIDTH;
    let (a, b) = (a.cast::<Shared<T>>(), all.first);
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the caller's promise. The scratch holds the cells, and then the pieces.
        move || unsafe {
            let x = Grid::by_columns(scratch.cast::<Wide<S, T, 1>>(), n);
            let pieces = x.first.add(TOGETHER * n + MOST_LANES).cast();
            let mut interleaver = Interleaver::new(b, [n, 1], None, x.first, pieces);
            let mut starts = [[b.first; MOST_LANES]; TOGETHER];
            for first in (start..end).step_by(TOGETHER * width) {
                let registers = (end - first).div_ceil(width).min(TOGETHER);
                for (register, starts) in starts[..registers].iter_mut().enumerate() {
                    for (lane, start) in starts[..width].iter_mut().enumerate() {
                        *start = all
                            .from((first + register * width + lane).min(end - 1))
                            .first;
                    }
                    interleaver.cells = x.from(0, register);
                    interleaver.load(simd, starts);
                }
                let [before, after] = steps::swaps(kind, n);
                for j in 0..before {
                    swap_rows(x, registers, j, *pivots.add(j) as usize);
                }
                steps::substitute(simd, kind, a, x, n, registers);
                for j in (0..after).rev() {
                    swap_rows(x, registers, j, *pivots.add(j) as usize);
                }
                for (register, starts) in starts[..registers].iter().enumerate() {
                    interleaver.cells = x.from(0, register);
                    interleaver.store(simd, starts);
                }
            }
        },
    );
}

/// # Safety
/// The grid has these rows and columns.
#[inline(always)]
unsafe fn swap_rows<N>(grid: Grid<N>, columns: usize, one: usize, other: usize) {
    for column in 0..columns {
        // SAFETY: the caller's promise.
        unsafe { grid.at(one, column).swap(grid.at(other, column)) };
    }
}
