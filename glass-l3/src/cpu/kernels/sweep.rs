//! A large column-major A times a few tiles' columns, where a separate copy of A would take as long as
//! the arithmetic.
//!
//! A is swept down a few columns at a time, and the chains pause in memory between sweeps. A strip's first
//! tile copies it as it goes, for the others to find in L1, and each prefetches a part of a later strip.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, InstructionSet, Isa, prefetch_l2};
use glass_core::with_simd;

use super::output::scale;
use super::rows::Rows;
use super::table::{Geometry, Kernels};
use super::tile::{Patch, step};
use super::tiling::next_width;
use crate::cpu::parts::{CACHE_LINE, steps};
use crate::cpu::run::Run;
use crate::product::Product;

/// The most columns of A in a sweep. More are slower for a thin B, and fewer for a wide one.
const DEPTH: usize = 64;
/// How far down A's columns to prefetch.
const AHEAD_BYTES: usize = 512;

/// The elements of scratch memory for a C of this size.
pub fn scratch_len(geometry: Geometry, rows: usize, cols: usize) -> usize {
    geometry.tile_rows * DEPTH + rows * cols
}

/// What a tile needs besides its run. Columns of the chains and of the copy are packed.
pub struct Stage<T> {
    /// Null in the first sweep.
    paused: *mut T,
    /// Null unless the tile makes the copy.
    copy: *mut T,
    upcoming: *mut T,
    upcoming_stride: usize,
}

/// # Safety
/// The product suits the [kernels](super), its rows are whole strips, and `scratch` has [`scratch_len`]
/// elements.
pub unsafe fn multiply<T: Element>(level: InstructionSet, product: &Product<T>, scratch: *mut T) {
    // SAFETY: the caller's promise.
    with_simd!(level, simd => unsafe { sweep(simd, product, scratch) })
}

#[inline(never)]
unsafe fn sweep<S: Isa, T: Element>(simd: S, product: &Product<T>, copy: *mut T) {
    let (Product { a, b, c, .. }, [m, n, k]) = (*product, product.sizes());
    let (vectors, line) = (Kernels::<S, T>::BEST_HEIGHT, CACHE_LINE / size_of::<T>());
    let height = vectors * Kernels::<S, T>::LANES;
    let ahead = m.min(AHEAD_BYTES / size_of::<T>());
    let mut run = Run::strided(product, [0; 3], 1);
    let patch = Patch::one_tile(&run);
    // A short last sweep would leave the stores to C too little arithmetic to hide behind.
    for depth in steps(k, k.div_ceil(k.div_ceil(DEPTH))) {
        let is_last = depth.end == k;
        (run.k, run.alpha, run.beta, run.c.col_stride) = match is_last {
            true => (depth.len(), product.alpha, product.beta, c.col_stride),
            false => (depth.len(), T::one(), T::zero(), height),
        };
        for row in (0..m).step_by(height) {
            let upcoming = match row + ahead {
                later if later < m => a.at(later, depth.start),
                later => a.at(later - m, depth.end),
            };
            let (mut col, mut tile) = (0, 0);
            while col < n {
                let width = next_width(n - col, Kernels::<S, T>::TILE_WIDTHS[vectors - 1]);
                let chains = copy.wrapping_add(height * (DEPTH + col) + row * n);
                (run.a.at, run.a.col_stride) = match col {
                    0 => (a.at(row, depth.start), a.col_stride),
                    _ => (copy, height),
                };
                run.b.at = b.at(depth.start, col);
                run.c.at = if is_last { c.at(row, col) } else { chains };
                let or_null = |is_used, at| if is_used { at } else { std::ptr::null_mut() };
                let stage = Stage {
                    paused: or_null(depth.start > 0, chains),
                    copy: or_null(col == 0 && width < n, copy),
                    upcoming: upcoming.wrapping_add(tile * line % height),
                    upcoming_stride: a.col_stride,
                };
                let kernel = Kernels::<S, T>::ALL.sweep[width - 1];
                let kernel = kernel.expect("each width of the best height has a kernel");
                // SAFETY: the tile lies in the product, and has its own chains after the strip's copy.
                unsafe { kernel(simd, &run, &patch, &stage) };
                (col, tile) = (col + width, tile + 1);
            }
        }
    }
}

/// # Safety
/// The run is valid, and is one member of just this size. The stage has room for its chains and its A.
pub unsafe fn extend<S: Isa, T: Element, const VECTORS: usize, const COLUMNS: usize>(
    simd: S,
    run: &Run<T>,
    patch: &Patch,
    stage: &Stage<T>,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the caller's promise.
        move || unsafe {
            let height = VECTORS * T::Vector::<S>::LEN;
            let (rows, c, ldc) = (Rows::new(simd, height), run.c.at, run.c.col_stride);
            let mut sums = [[T::Vector::<S>::splat(simd, T::zero()); VECTORS]; COLUMNS];
            if !stage.paused.is_null() {
                for (j, sums) in sums.iter_mut().enumerate() {
                    *sums = rows.load(stage.paused.add(j * height));
                }
            }
            match stage.copy.is_null() {
                true => take_steps(&mut sums, &rows, run, patch, stage, false),
                false => take_steps(&mut sums, &rows, run, patch, stage, true),
            }
            if run.alpha != T::one() || run.beta != T::zero() {
                scale(&mut sums, [run.alpha, run.beta], &rows, c, ldc);
            }
            for (j, sums) in sums.iter().enumerate() {
                rows.store(sums, c.add(j * ldc));
            }
        },
    );
}

#[inline(always)]
unsafe fn take_steps<S: Isa, T: Element, const VECTORS: usize, const COLUMNS: usize>(
    sums: &mut [[T::Vector<S>; VECTORS]; COLUMNS],
    rows: &Rows<S, T, VECTORS>,
    run: &Run<T>,
    patch: &Patch,
    stage: &Stage<T>,
    copies: bool,
) {
    let (mut a, mut b, mut upcoming) = (run.a.at, run.b.at, stage.upcoming);
    for i in 0..run.k {
        prefetch_l2(upcoming);
        // SAFETY: as for `extend`.
        unsafe {
            let column = rows.load(a);
            if copies {
                rows.store(&column, stage.copy.add(i * VECTORS * T::Vector::<S>::LEN));
            }
            step::<S, T, VECTORS, COLUMNS>(sums, &column, b, patch);
        }
        a = a.wrapping_add(run.a.col_stride);
        b = b.wrapping_add(run.b.row_stride);
        upcoming = upcoming.wrapping_add(stage.upcoming_stride);
    }
}
