//! Choosing the kernels for a run of small products, on one thread.

use glass_core::backend::simd::{Element, Isa, Level};
use glass_core::with_simd;

use super::kernels::{Kernels, Patch, times_in};
use super::run::Run;

/// Several passes of tiles go over this many bytes of members at a time, to find them in L1.
const PASS_BYTES: usize = 16 << 10;
/// Likewise for the columns of one wide member. Every widest tile divides it.
const PASS_COLUMNS: usize = 48;

/// # Safety
/// The run suits the [kernels](super::kernels).
#[inline]
pub unsafe fn multiply<T: Element>(level: Level, run: &mut Run<T>) {
    run.join_members();
    // SAFETY: the caller's promise.
    with_simd!(level, simd => unsafe { multiply_with(simd, run) })
}

#[inline(always)]
unsafe fn multiply_with<S: Isa, T: Element>(simd: S, run: &Run<T>) {
    let (kernels, lanes) = (&Kernels::<S, T>::ALL, Kernels::<S, T>::LANES);
    let Run { m, n, k, .. } = *run;
    if m <= lanes && k <= kernels.held.len() && (run.b.row_stride == 1 || k == 1) {
        if 2 * m <= lanes && n > 1 && run.b.col_stride == k && run.c.col_stride == m {
            let wanted = times_in(lanes, m).min(n);
            let from_one = wanted.min(times_in(lanes, k));
            let from_two = wanted.min(times_in(2 * lanes, k));
            let kernel = |sources: usize| *kernels.spread[sources - 1].get(k - 1)?;
            if let Some(kernel) = kernel(2).filter(|_| from_two > from_one) {
                // SAFETY: the conditions above are the kernel's.
                return unsafe { kernel(simd, run, from_two) };
            }
            if let Some(kernel) = kernel(1) {
                // SAFETY: as above; the kernel exists only if two columns of B fit a vector.
                return unsafe { kernel(simd, run, from_one) };
            }
        }
        if let Some(kernel) = kernels.held[k - 1] {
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
        if is_one_band && (run.count == 1 || run.n <= widths[run.m.div_ceil(lanes) - 1]) {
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
#[inline(always)]
unsafe fn cover<S: Isa, T: Element>(simd: S, run: &Run<T>, first: usize, columns: usize) {
    let (widths, lanes) = (Kernels::<S, T>::TILE_WIDTHS, Kernels::<S, T>::LANES);
    let mut first_row = 0;
    for (height, bands) in even_parts(run.m.div_ceil(lanes), widths.len()) {
        for _ in 0..bands {
            let rows = (height * lanes).min(run.m - first_row);
            let mut first_column = first;
            for (width, tiles) in even_parts(columns, widths[height - 1]) {
                let patch = Patch {
                    first_row,
                    rows,
                    first_column,
                    tiles,
                };
                let kernel = Kernels::<S, T>::ALL.tile[height - 1][width - 1];
                let kernel = kernel.expect("each tile within `TILE_WIDTHS` has a kernel");
                // SAFETY: the patches partition these columns, and `rows` needs `height` vectors.
                unsafe { kernel(simd, run, &patch) };
                first_column += width * tiles;
            }
            first_row += rows;
        }
    }
}

/// Cuts `total` into the fewest parts of at most `most`, as (size, how many) for up to two sizes.
#[inline(always)]
fn even_parts(total: usize, most: usize) -> impl Iterator<Item = (usize, usize)> {
    let parts = total.div_ceil(most);
    let (size, larger) = (total / parts, total % parts);
    let sizes = [(size + 1, larger), (size, parts - larger)];
    sizes.into_iter().filter(|&(_, count)| count > 0)
}
