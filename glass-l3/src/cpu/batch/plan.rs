//! Choosing the kernels for a run of small products, on one thread.

use glass_core::backend::simd::{Element, Isa, Level};
use glass_core::with_simd;

use super::kernels::{Kernels, Patch, mode, times_in};
use super::run::Run;

/// Several passes of tiles go over this many bytes of members at a time, to find them in L1.
const PASS_BYTES: usize = 16 << 10;
/// Likewise for the columns of one wide member. Every widest tile divides it.
const PASS_COLUMNS: usize = 48;

/// # Safety
/// The run suits the [kernels](super::kernels).
#[inline(always)]
pub unsafe fn multiply<T: Element>(level: Level, run: &mut Run<T>) {
    run.join_members();
    // SAFETY: the caller's promise.
    with_simd!(level, simd => unsafe { multiply_with(simd, run) })
}

#[inline(always)]
unsafe fn multiply_with<S: Isa, T: Element>(simd: S, run: &Run<T>) {
    let (kernels, lanes) = (&Kernels::<S, T>::ALL, Kernels::<S, T>::LANES);
    let Run { m, n, k, .. } = *run;
    if m <= 2 * lanes && k <= kernels.held.len() && (run.b.row_stride == 1 || k == 1) {
        let is_packed = run.b.col_stride == k && run.c.col_stride == m;
        let mode = if !is_packed || run.beta != T::zero() {
            mode::GENERAL
        } else if run.lookahead != 0 || run.alpha != T::one() {
            mode::STREAMING
        } else {
            mode::PLAIN
        };
        // Three columns taken in pairs save one step, and the odd one costs more than that.
        let fewest_to_a_vector = if n == 3 { 3 } else { 2 };
        if fewest_to_a_vector * m <= lanes && n > 1 && is_packed && k <= kernels.spread[0].len() {
            let wanted = times_in(lanes, m).min(n);
            let sources = if wanted * k > lanes && kernels.spread[1][k - 1].is_some() {
                2
            } else {
                1
            };
            if let Some(kernels) = &kernels.spread[sources - 1][k - 1] {
                let group = wanted.min(times_in(sources * lanes, k));
                // SAFETY: the conditions above are the kernel's, and it exists only if two columns
                // of B fit its sources.
                return unsafe { kernels[mode](simd, run, group) };
            }
        }
        let kernel = match m <= lanes {
            true => kernels.held[k - 1].as_ref().map(|modes| &modes[mode]),
            false => kernels
                .tall
                .get(k - 1)
                .unwrap_or(&None)
                .as_ref()
                .and_then(|modes| modes.get(mode)),
        };
        if let Some(kernel) = kernel {
            // SAFETY: the conditions above are the kernel's.
            return unsafe { kernel(simd, run) };
        }
    }
    // SAFETY: the caller's promise.
    unsafe { multiply_in_passes(simd, run) }
}

#[inline(never)]
unsafe fn multiply_in_passes<S: Isa, T: Element>(simd: S, run: &Run<T>) {
    let (widths, lanes) = (Kernels::<S, T>::TILE_WIDTHS, Kernels::<S, T>::LANES);
    // SAFETY: the parts and their columns lie within the caller's run.
    unsafe {
        let is_one_band = run.m <= widths.len() * lanes;
        let is_one_pass =
            is_one_band && (run.count == 1 || run.n <= widths[run.m.div_ceil(lanes) - 1]);
        if is_one_pass || run.member_bytes().saturating_mul(run.count) <= 2 * PASS_BYTES {
            return cover(simd, run, 0, run.n);
        }
        let members = (PASS_BYTES / run.member_bytes()).max(1);
        for start in (0..run.count).step_by(members) {
            let part = run.part(start, members);
            for first in (0..run.n).step_by(PASS_COLUMNS) {
                cover(simd, &part, first, PASS_COLUMNS.min(run.n - first));
            }
        }
    }
}

/// Covers some columns of each member with tiles as even as can be, since a thin one is slow.
#[inline]
unsafe fn cover<S: Isa, T: Element>(simd: S, run: &Run<T>, first: usize, columns: usize) {
    let (widths, lanes) = (Kernels::<S, T>::TILE_WIDTHS, Kernels::<S, T>::LANES);
    let mut patch = Patch {
        first_row: 0,
        rows: 0,
        first_column: first,
        tiles: 0,
        b_columns: std::array::from_fn(|j| j.wrapping_mul(run.b.col_stride)),
    };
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
            let kernel = Kernels::<S, T>::ALL.tile[height - 1][width - 1];
            let kernel = kernel.expect("each tile within `TILE_WIDTHS` has a kernel");
            // SAFETY: the patches partition these columns, and the rows need `height` vectors.
            unsafe { kernel(simd, run, &patch) };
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
