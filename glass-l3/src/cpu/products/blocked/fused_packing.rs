//! Fused packing: a large column-major A times a few micro-tiles' columns, where packing A separately would
//! take as long as the arithmetic.
//!
//! A is read down a few columns at a time, and the accumulators wait in memory between those passes. The first
//! micro-tile of each micro-panel packs it as it goes, for the others to find in L1, and each prefetches a
//! part of a later micro-panel.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, InstructionSet, Isa, prefetch_l2};
use glass_core::backend::{CACHE_LINE, Region};
use glass_core::with_simd;

use super::macro_kernel::next_width;
use super::micro_kernel::{TileRow, step};
use crate::cpu::products::kernel_table::Kernels;
use crate::cpu::products::parts::steps;
use crate::cpu::products::rows::Rows;
use crate::cpu::products::run::Run;
use crate::cpu::products::tuning::Tuning;
use crate::cpu::products::update::scale;
use crate::product::Product;

/// What a tile needs besides its run. The columns of the accumulators and of the copy are packed.
pub struct Stage<T> {
    /// The accumulators of the last pass, or null in the first.
    paused: *mut T,
    /// Null unless the tile makes the copy.
    copy: *mut T,
    upcoming: *mut T,
    upcoming_stride: usize,
}

/// # Safety
/// The product is valid, with a column-major A and C, whole micro-panels of rows, and `k` from 1 to one panel.
pub unsafe fn multiply<T: Element>(isa: InstructionSet, product: &Product<T>, scratch: Region<T>) {
    // SAFETY: the caller's promise.
    with_simd!(isa, simd => unsafe { multiply_with(simd, product, scratch) })
}

#[inline(never)]
unsafe fn multiply_with<S: Isa, T: Element>(simd: S, product: &Product<T>, scratch: Region<T>) {
    let (Product { a, b, c, .. }, [m, n, k]) = (*product, product.sizes());
    let (tuning, line) = (const { Tuning::of(S::KIND) }, CACHE_LINE / size_of::<T>());
    let (height, most_depth) = (tuning.mr::<T>(), tuning.fused_packing_depth);
    let ahead = m.min(tuning.fused_prefetch_bytes / size_of::<T>());
    let copy = scratch.ptr(height * most_depth + m * n);
    let mut run = Run::strided(product, [0; 3], 1);
    let tile_row = TileRow::one_tile(&run);
    // A short last pass would leave the stores to C too little arithmetic to hide behind.
    for depth in steps(k, k.div_ceil(k.div_ceil(most_depth))) {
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
                let width = next_width(n - col, tuning.nr());
                let sums = copy.wrapping_add(height * (most_depth + col) + row * n);
                (run.a.at, run.a.col_stride) = match col {
                    0 => (a.at(row, depth.start), a.col_stride),
                    _ => (copy, height),
                };
                run.b.at = b.at(depth.start, col);
                run.c.at = if is_last { c.at(row, col) } else { sums };
                let or_null = |is_used, at| if is_used { at } else { std::ptr::null_mut() };
                let stage = Stage {
                    paused: or_null(depth.start > 0, sums),
                    copy: or_null(col == 0 && width < n, copy),
                    upcoming: upcoming.wrapping_add(tile * line % height),
                    upcoming_stride: a.col_stride,
                };
                let kernel = Kernels::<S, T>::ALL.fused_packing[width - 1];
                let kernel = kernel.expect("each width up to NR has a kernel");
                // SAFETY: the tile lies in the product, and has its own accumulators after the micro-panel's copy.
                unsafe { kernel(simd, &run, &tile_row, &stage) };
                (col, tile) = (col + width, tile + 1);
            }
        }
    }
}

/// # Safety
/// The run is valid, and is one member of just this size. The stage has room for its accumulators and its A.
pub unsafe fn extend<S: Isa, T: Element, const VECTORS: usize, const COLUMNS: usize>(
    simd: S,
    run: &Run<T>,
    row: &TileRow,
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
                true => take_steps(&mut sums, &rows, run, row, stage, false),
                false => take_steps(&mut sums, &rows, run, row, stage, true),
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
    row: &TileRow,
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
            step::<S, T, VECTORS, COLUMNS>(sums, &column, b, row);
        }
        a = a.wrapping_add(run.a.col_stride);
        b = b.wrapping_add(run.b.row_stride);
        upcoming = upcoming.wrapping_add(stage.upcoming_stride);
    }
}
