//! Covering each member's C with the micro-kernel's tiles, in as few passes over the members as can be.

use std::ops::Range;

use glass_core::backend::simd::{Element, Isa};

use crate::cpu::products::blocked::micro_kernel::{TileRow, fill};
use crate::cpu::products::lanes::{lanes, times_in};
use crate::cpu::products::run::Run;
use crate::cpu::products::tuning::Tuning;

/// # Safety
/// The run meets the [small kernels'](super) conditions.
#[inline(always)]
pub unsafe fn multiply<S: Isa, T: Element>(simd: S, run: &Run<T>, mode: usize) {
    let height = run.m.div_ceil(lanes::<S, T>());
    // SAFETY: the tiles lie within the caller's run.
    unsafe {
        match const { Tuning::of(S::KIND) }.tile_widths.get(height - 1) {
            Some(&widest) if run.count == 1 || run.n <= widest || is_one_pass(run.n, widest) => {
                cover_rows(
                    simd,
                    run,
                    &mut TileRow::one_tile(run),
                    [height, mode],
                    0..run.n,
                )
            }
            _ => multiply_in_passes(simd, run, mode),
        }
    }
}

/// Whether tiles of one width cover `columns`.
#[inline(always)]
fn is_one_pass(columns: usize, widest: usize) -> bool {
    let (width, tiles) = next_parts(columns, widest);
    width * tiles == columns
}

#[inline(never)]
unsafe fn multiply_in_passes<S: Isa, T: Element>(simd: S, run: &Run<T>, mode: usize) {
    let (
        bytes,
        &Tuning {
            pass_bytes,
            pass_cols,
            ..
        },
    ) = (run.member_bytes(), const { Tuning::of(S::KIND) });
    // SAFETY: the parts and their columns lie within the caller's run.
    unsafe {
        if bytes.saturating_mul(run.count) <= 2 * pass_bytes {
            return cover(simd, run, mode, 0, run.n);
        }
        let members = (pass_bytes / bytes).max(1);
        for start in (0..run.count).step_by(members) {
            let part = run.part(start, members);
            for first in (0..run.n).step_by(pass_cols) {
                cover(simd, &part, mode, first, pass_cols.min(run.n - first));
            }
        }
    }
}

/// Covers some columns of each member with tiles as even as can be, since a thin one is slow.
unsafe fn cover<S: Isa, T: Element>(
    simd: S,
    run: &Run<T>,
    mode: usize,
    first: usize,
    columns: usize,
) {
    let (widths, lanes) = (const { Tuning::of(S::KIND) }.tile_widths, lanes::<S, T>());
    let mut row = TileRow::one_tile(run);
    let mr_vectors = const { Tuning::of(S::KIND) }.mr_vectors;
    let mut vectors = run.m.div_ceil(lanes);
    while vectors > 0 {
        let height = match vectors.is_multiple_of(mr_vectors) {
            true => mr_vectors,
            false => next_parts(vectors, widths.len()).0,
        };
        row.rows = (height * lanes).min(run.m - row.first_row);
        // SAFETY: the rows of tiles partition these columns, and the rows need `height` vectors.
        unsafe { cover_rows(simd, run, &mut row, [height, mode], first..first + columns) };
        row.first_row += row.rows;
        vectors -= height;
    }
}

#[inline(always)]
unsafe fn cover_rows<S: Isa, T: Element>(
    simd: S,
    run: &Run<T>,
    row: &mut TileRow,
    [height, mode]: [usize; 2],
    columns: Range<usize>,
) {
    row.first_col = columns.start;
    while row.first_col < columns.end {
        let left = columns.end - row.first_col;
        let (width, tiles) = match const { Tuning::of(S::KIND) }.tile_widths[height - 1] {
            widest if left <= widest => (left, 1),
            widest => next_parts(left, widest),
        };
        row.tiles = tiles;
        // SAFETY: the caller vouches for the rows, and the tiles lie in the columns.
        unsafe { fill(simd, run, row, [height, width, mode]) };
        row.first_col += width * tiles;
    }
}

/// The size and number of the parts to cut first from `total`, so as to end with the fewest parts
/// of at most `most`, which differ by no more than one.
#[inline(always)]
fn next_parts(total: usize, most: usize) -> (usize, usize) {
    if total > 16 * most {
        return (most, total / most - 8);
    }
    let parts = times_in(total + most - 1, most);
    let size = times_in(total + parts - 1, parts);
    (size, total - parts * (size - 1))
}
