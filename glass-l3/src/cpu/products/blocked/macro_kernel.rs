//! The two loops around the micro-kernel: across B, NR columns at a time, and down the micro-panels of A.

use glass_core::backend::simd::{Element, InstructionSet, Isa};
use glass_core::with_simd;

use super::micro_kernel::{TileRow, fill};
use crate::cpu::products::mode::{GENERAL, PLAIN, PREFETCHING};
use crate::cpu::products::run::Run;
use crate::cpu::products::tuning::Tuning;
use crate::product::Product;

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Plain,
    /// B comes from beyond the L2 cache, so the first micro-panel's tiles prefetch its next columns.
    PrefetchingB,
    /// Each tile prefetches the part of C that it will store.
    PrefetchingC,
    /// The accumulators start from C, as in a solver's trailing update. Alpha is 1 and beta 0.
    FromC,
}

/// A is micro-panels of MR rows, `micro_panel_step` apart, each with the strides of `product.a`.
///
/// # Safety
/// With those for A, the product is valid. A and C are column-major, except that `k` may run backwards through
/// memory. `k` is from 1 to one panel, and C is not empty.
#[inline(always)]
pub unsafe fn multiply<T: Element>(
    isa: InstructionSet,
    product: &Product<T>,
    micro_panel_step: usize,
    pass: Pass,
) {
    // SAFETY: the caller's promise.
    with_simd!(isa, simd => unsafe { cover(simd, product, micro_panel_step, pass) })
}

#[inline(never)]
unsafe fn cover<S: Isa, T: Element>(
    simd: S,
    product: &Product<T>,
    micro_panel_step: usize,
    pass: Pass,
) {
    let (tuning, [m, n, k]) = (const { Tuning::of(S::KIND) }, product.sizes());
    let (lanes, mr) = (tuning.lanes::<T>(), tuning.mr::<T>());
    // To the micro-kernel, the micro-panels are members that share B.
    let mut run = Run::strided(product, [micro_panel_step, 0, mr], 1);
    let mut row = TileRow::one_tile(&run);
    row.starts_from_c = pass == Pass::FromC;
    let widest = tuning.tile_widths[m.min(mr).div_ceil(lanes) - 1];
    // With no lookahead, the general mode prefetches a tile's own C.
    let usual_mode = if pass == Pass::PrefetchingC {
        GENERAL
    } else {
        PLAIN
    };
    // A call takes several tiles across if there is one micro-panel, or if their parts of A and C stay in L1.
    let most_tiles = match m <= mr {
        true => usize::MAX,
        false if m * (k + tuning.pass_cols / 2) * size_of::<T>() <= tuning.pass_bytes => {
            tuning.pass_cols / 2 / widest
        }
        false => 1,
    };
    while row.first_col < n {
        let left = n - row.first_col;
        let width = next_width(left, widest);
        row.tiles = if left >= 3 * widest {
            most_tiles.min(left / widest - 1)
        } else {
            1
        };
        let mut done = 0;
        while done * mr < m {
            let (rows, prefetches) = (m - done * mr, pass == Pass::PrefetchingB && done == 0);
            run.a.at = product.a.ptr.wrapping_add(done * micro_panel_step);
            run.c.at = product.c.ptr.wrapping_add(done * mr);
            run.count = if prefetches { 1 } else { (rows / mr).max(1) };
            row.rows = rows.min(mr);
            let mode = if prefetches { PREFETCHING } else { usual_mode };
            // SAFETY: the tiles lie in these micro-panels, and no shorter tile has fewer widths.
            unsafe { fill(simd, &run, &row, [row.rows.div_ceil(lanes), width, mode]) };
            done += run.count;
        }
        row.first_col += width * row.tiles;
    }
}

/// The last two tiles share their columns evenly, as a narrow one has too few accumulators.
#[inline(always)]
pub fn next_width(left: usize, widest: usize) -> usize {
    match left <= widest {
        true => left,
        false => left.div_ceil(2).min(widest),
    }
}
