//! Covering each member's C with register tiles, in as few passes over the members as can be.

use std::ops::Range;

use glass_core::backend::simd::{Element, InstructionSet, Isa};
use glass_core::with_simd;

use super::lanes::times_in;
use super::mode::{GENERAL, PLAIN, STREAMING};
use super::table::Kernels;
use super::tile::Patch;
use crate::cpu::run::Run;
use crate::product::Product;

/// Several passes of tiles go over this many bytes of members at a time, to find them in L1.
const PASS_BYTES: usize = 16 << 10;
/// Likewise for the columns of one wide member. Every widest tile divides it.
const PASS_COLUMNS: usize = 48;
/// Up to this `k`, storing C takes longer than computing it.
const SHALLOW: usize = 8;

/// # Safety
/// The run suits the [kernels](super).
#[inline(always)]
pub unsafe fn multiply<S: Isa, T: Element>(simd: S, run: &Run<T>) {
    let height = run.m.div_ceil(Kernels::<S, T>::LANES);
    // SAFETY: the tiles lie within the caller's run.
    unsafe {
        match Kernels::<S, T>::TILE_WIDTHS.get(height - 1) {
            Some(&widest) if run.count == 1 || run.n <= widest || is_one_pass(run.n, widest) => {
                cover_rows(simd, run, &mut Patch::one_tile(run), height, 0..run.n)
            }
            _ => multiply_in_passes(simd, run),
        }
    }
}

/// Covers a block of a large product, a few columns at a time. A is cut into strips of
/// [`tile_rows`](super::Geometry::tile_rows), `strip_step` apart. If B `streams` from beyond the L2
/// cache, the first strip prefetches it.
///
/// # Safety
/// The product suits the [kernels](super), with those strips for A.
#[inline(always)]
pub unsafe fn multiply_strips<T: Element>(
    level: InstructionSet,
    product: &Product<T>,
    strip_step: usize,
    streams: bool,
) {
    // SAFETY: the caller's promise.
    with_simd!(level, simd => unsafe { cover_strips(simd, product, strip_step, streams) })
}

#[inline(never)]
unsafe fn cover_strips<S: Isa, T: Element>(
    simd: S,
    product: &Product<T>,
    strip_step: usize,
    streams: bool,
) {
    let ([m, n, _], lanes) = (product.sizes(), Kernels::<S, T>::LANES);
    let tile_rows = Kernels::<S, T>::BEST_HEIGHT * lanes;
    // The strips are members that share B.
    let mut run = Run::strided(product, [strip_step, 0, tile_rows], 1);
    let mut patch = Patch::one_tile(&run);
    let widest = Kernels::<S, T>::TILE_WIDTHS[m.min(tile_rows).div_ceil(lanes) - 1];
    // With no lookahead, the general mode prefetches a tile's own C. Stores across cache lines would
    // otherwise wait for one line after another (`gemm/f32/cc/135x2742x2`).
    let is_misaligned =
        !(run.c.col_stride | (run.c.at.addr() / size_of::<T>())).is_multiple_of(lanes);
    let is_store_bound =
        run.k <= SHALLOW && is_misaligned && m * n * size_of::<T>() > 4 * PASS_BYTES;
    let usual_mode = if is_store_bound { GENERAL } else { PLAIN };
    // A call takes several tiles across if it has one strip, or if their parts of A and C stay in L1.
    let most_tiles = match m <= tile_rows {
        true => usize::MAX,
        false if m * (run.k + PASS_COLUMNS / 2) * size_of::<T>() <= PASS_BYTES => {
            PASS_COLUMNS / 2 / widest
        }
        false => 1,
    };
    while patch.first_column < n {
        let left = n - patch.first_column;
        let width = next_width(left, widest);
        patch.tiles = match left >= 3 * widest {
            true => most_tiles.min(left / widest - 1),
            false => 1,
        };
        let mut strip = 0;
        while strip * tile_rows < m {
            let (rows, is_streaming) = (m - strip * tile_rows, streams && strip == 0);
            run.a.at = product.a.ptr.wrapping_add(strip * strip_step);
            run.c.at = product.c.ptr.wrapping_add(strip * tile_rows);
            run.count = if is_streaming {
                1
            } else {
                (rows / tile_rows).max(1)
            };
            patch.rows = rows.min(tile_rows);
            let mode = if is_streaming { STREAMING } else { usual_mode };
            // SAFETY: the tile lies in these strips, and no shorter tile has fewer widths.
            unsafe {
                fill(
                    simd,
                    &run,
                    &patch,
                    [patch.rows.div_ceil(lanes), width, mode],
                )
            };
            strip += run.count;
        }
        patch.first_column += width * patch.tiles;
    }
}

/// The last two tiles share their columns evenly, as a narrow one has too few chains.
#[inline(always)]
pub fn next_width(left: usize, widest: usize) -> usize {
    match left <= widest {
        true => left,
        false => left.div_ceil(2).min(widest),
    }
}

#[inline(always)]
fn mode<T>(run: &Run<T>) -> usize {
    if run.lookahead == 0 { PLAIN } else { GENERAL }
}

/// Whether tiles of one width cover `columns`.
#[inline(always)]
fn is_one_pass(columns: usize, widest: usize) -> bool {
    let (width, tiles) = next_parts(columns, widest);
    width * tiles == columns
}

#[inline(never)]
unsafe fn multiply_in_passes<S: Isa, T: Element>(simd: S, run: &Run<T>) {
    let bytes = run.member_bytes();
    // SAFETY: the parts and their columns lie within the caller's run.
    unsafe {
        if bytes.saturating_mul(run.count) <= 2 * PASS_BYTES {
            return cover(simd, run, 0, run.n);
        }
        let members = (PASS_BYTES / bytes).max(1);
        for start in (0..run.count).step_by(members) {
            let part = run.part(start, members);
            for first in (0..run.n).step_by(PASS_COLUMNS) {
                cover(simd, &part, first, PASS_COLUMNS.min(run.n - first));
            }
        }
    }
}

/// # Safety
/// The patch's rows need just `height` vectors, and its tiles of `width` columns lie inside C.
#[inline(always)]
unsafe fn fill<S: Isa, T: Element>(
    simd: S,
    run: &Run<T>,
    patch: &Patch,
    [height, width, mode]: [usize; 3],
) {
    let tiles = &Kernels::<S, T>::ALL.tile;
    let kernel = tiles[height - 1][width - 1][mode];
    let kernel = kernel.expect("each tile within `TILE_WIDTHS` has a kernel");
    // SAFETY: the caller's promise.
    unsafe { kernel(simd, run, patch) }
}

/// Covers some columns of each member with tiles as even as can be, since a thin one is slow.
unsafe fn cover<S: Isa, T: Element>(simd: S, run: &Run<T>, first: usize, columns: usize) {
    let (widths, lanes) = (Kernels::<S, T>::TILE_WIDTHS, Kernels::<S, T>::LANES);
    let mut patch = Patch::one_tile(run);
    let mut vectors = run.m.div_ceil(lanes);
    while vectors > 0 {
        let height = match vectors.is_multiple_of(Kernels::<S, T>::BEST_HEIGHT) {
            true => Kernels::<S, T>::BEST_HEIGHT,
            false => next_parts(vectors, widths.len()).0,
        };
        patch.rows = (height * lanes).min(run.m - patch.first_row);
        // SAFETY: the patches partition these columns, and the rows need `height` vectors.
        unsafe { cover_rows(simd, run, &mut patch, height, first..first + columns) };
        patch.first_row += patch.rows;
        vectors -= height;
    }
}

#[inline(always)]
unsafe fn cover_rows<S: Isa, T: Element>(
    simd: S,
    run: &Run<T>,
    patch: &mut Patch,
    height: usize,
    columns: Range<usize>,
) {
    patch.first_column = columns.start;
    while patch.first_column < columns.end {
        let left = columns.end - patch.first_column;
        let (width, tiles) = match Kernels::<S, T>::TILE_WIDTHS[height - 1] {
            widest if left <= widest => (left, 1),
            widest => next_parts(left, widest),
        };
        patch.tiles = tiles;
        // SAFETY: the caller vouches for the rows, and the tiles lie in the columns.
        unsafe { fill(simd, run, patch, [height, width, mode(run)]) };
        patch.first_column += width * tiles;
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
