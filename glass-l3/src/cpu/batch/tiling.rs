//! Covering each member's C with register tiles, in as few passes over the members as can be.

use glass_core::backend::simd::{Element, Isa};

use super::kernels::{Kernels, Patch, times_in};
use super::run::Run;

/// Several passes of tiles go over this many bytes of members at a time, to find them in L1.
const PASS_BYTES: usize = 16 << 10;
/// Likewise for the columns of one wide member. Every widest tile divides it.
const PASS_COLUMNS: usize = 48;

/// # Safety
/// The run suits the [kernels](super::kernels).
#[inline(never)]
pub unsafe fn multiply<S: Isa, T: Element>(simd: S, run: &Run<T>) {
    let height = run.m.div_ceil(Kernels::<S, T>::LANES);
    let widest = Kernels::<S, T>::TILE_WIDTHS.get(height - 1);
    // SAFETY: the tile and the columns lie within the caller's run.
    unsafe {
        match widest {
            Some(&widest) if run.n <= widest => {
                fill(simd, run, &Patch::one_tile(run), [height, run.n])
            }
            Some(&widest) if run.count == 1 || is_one_pass(run.n, widest) => {
                cover(simd, run, 0, run.n)
            }
            _ => multiply_in_passes(simd, run),
        }
    }
}

/// Whether tiles of one width cover `columns`.
#[inline(always)]
fn is_one_pass(columns: usize, widest: usize) -> bool {
    let (width, tiles) = next_parts(columns, widest);
    width * tiles == columns
}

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
    [height, width]: [usize; 2],
) {
    let tiles = &Kernels::<S, T>::ALL.tile;
    let kernel = tiles[height - 1][width - 1][usize::from(!run.is_plain())];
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
        // With 16 registers, tiles two vectors high hold the most sums.
        let height = match S::REGISTERS == 16 && widths.len() > 1 && vectors.is_multiple_of(2) {
            true => 2,
            false => next_parts(vectors, widths.len()).0,
        };
        patch.rows = (height * lanes).min(run.m - patch.first_row);
        patch.first_column = first;
        while patch.first_column < first + columns {
            let left = first + columns - patch.first_column;
            let (width, tiles) = next_parts(left, widths[height - 1]);
            patch.tiles = tiles;
            // SAFETY: the patches partition these columns, and the rows need `height` vectors.
            unsafe { fill(simd, run, &patch, [height, width]) };
            patch.first_column += width * tiles;
        }
        patch.first_row += patch.rows;
        vectors -= height;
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
