//! The loops around the tiles, on one thread.
//!
//! A block of A stays in the L2 cache while B passes by, a few columns at a time. Blocks are a
//! whole panel deep, so C is visited once per panel.

use glass_core::backend::RawMat;
use glass_core::backend::simd::Element;
use glass_core::with_simd;

use super::copies::Copies;
use crate::cpu::cache::l2_bytes;
use crate::cpu::kernels::{Geometry, output, pack, sweep, tiling, transpose};
use crate::cpu::parts::{
    CACHE_LINE, block, col_major, is_col_major, output_block, panel, steps, unscaled,
};
use crate::product::{PANEL, Product};

/// The share of the L2 cache for a block of A. From 8 to 12 are level in `gemm/heavy`.
const A_SIXTEENTHS: usize = 8;
/// The share of the L2 cache for a packed block of B (`gemm/cr/32x4096x512`).
const B_SIXTEENTHS: usize = 4;
/// The same for the two copies of a block of a row-major C.
const C_SIXTEENTHS: usize = 2;
/// So few tiles across read so little of B that a small block of A costs nothing, and it leaves room for
/// its source.
const FEW_TILES: usize = 6;
const FEW_TILES_A_BYTES: usize = 512 << 10;
/// The share of the L2 cache for the chains that pause between sweeps.
const CHAINS_SIXTEENTHS: usize = 2;

/// How a product is cut into blocks, and which operands are copied first. It serves any part of
/// the product that it was chosen for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blocking {
    /// The rows in a block of A.
    pub rows: usize,
    /// The columns in a block of B.
    pub cols: usize,
    depth: usize,
    pub copies: Copies,
    /// A row-major C is computed by columns in scratch memory, and turned.
    turns_c: bool,
}

impl Blocking {
    #[inline(always)]
    pub fn choose<T: Element>(geometry: Geometry, product: &Product<T>) -> Self {
        let [m, n, k] = product.sizes();
        let (depth, sixteenth) = (k.min(PANEL), l2_bytes() / 16);
        let copies @ Copies {
            sweeps, packs_b, ..
        } = Copies::choose(geometry, product);
        let fitting = |len: usize, across: usize, sixteenths: usize, unit: usize| {
            let (line, bytes) = (across * size_of::<T>(), sixteenths * sixteenth);
            if len.saturating_mul(line) <= bytes {
                len
            } else {
                (bytes / line / unit).max(1) * unit
            }
        };
        let rows = match sweeps {
            true => fitting(m, n, CHAINS_SIXTEENTHS, geometry.tile_rows),
            false if n < FEW_TILES * geometry.tile_cols && !packs_b => {
                let share = A_SIXTEENTHS.min(FEW_TILES_A_BYTES / sixteenth);
                fitting(m, depth, share, geometry.tile_rows)
            }
            false => fitting(m, depth, A_SIXTEENTHS, geometry.tile_rows),
        };
        let mut cols = match packs_b && !sweeps {
            true => fitting(n, depth, B_SIXTEENTHS, geometry.lanes),
            false => n,
        };
        let turns_c = !is_col_major(&product.c);
        if turns_c && !sweeps {
            let fitting = C_SIXTEENTHS * sixteenth / 2 / size_of::<T>() / geometry.padded(rows);
            cols = cols.min(
                fitting
                    .max(1)
                    .next_multiple_of(geometry.lanes * geometry.tile_cols),
            );
        }
        Self {
            rows,
            cols,
            turns_c,
            depth,
            copies,
        }
    }

    /// The elements of scratch memory that [`run`](Self::run) needs.
    #[inline(always)]
    pub fn scratch_len<T: Element>(&self, geometry: Geometry) -> usize {
        let swept =
            usize::from(self.copies.sweeps) * sweep::scratch_len(geometry, self.rows, self.cols);
        self.a_len(geometry) + self.b_len::<T>() + 2 * self.c_len(geometry) + swept
    }

    #[inline(always)]
    fn b_len<T>(&self) -> usize {
        usize::from(self.copies.packs_b) * packed_b_ld::<T>(self.depth) * self.cols
    }

    #[inline(always)]
    fn c_len(&self, geometry: Geometry) -> usize {
        usize::from(self.turns_c) * geometry.padded(self.rows) * geometry.padded(self.cols)
    }

    #[inline(always)]
    fn a_len(&self, geometry: Geometry) -> usize {
        if !self.copies.packs_a {
            return 0;
        }
        let rows = if self.copies.sweeps {
            geometry.tile_rows
        } else {
            self.rows
        };
        rows.next_multiple_of(strip_height(geometry, rows)) * self.depth
    }

    /// # Safety
    /// `product` is valid and a part of the one that this was chosen for, and `scratch` has
    /// [`scratch_len`](Self::scratch_len) elements.
    #[inline(always)]
    pub unsafe fn run<T: Element>(
        &self,
        geometry: Geometry,
        product: &Product<T>,
        scratch: *mut T,
    ) {
        let [m, n, k] = product.sizes();
        for depth in steps(k, PANEL) {
            let product = panel(product, depth);
            for rows in steps(m, self.rows) {
                let product = output_block(&product, rows, 0..n);
                // SAFETY: the block is no larger than the scratch memory was sized for.
                unsafe { self.run_block(geometry, &product, scratch) };
            }
        }
    }

    /// One block of A times all of B.
    #[inline(always)]
    unsafe fn run_block<T: Element>(
        &self,
        geometry: Geometry,
        product: &Product<T>,
        scratch: *mut T,
    ) {
        let [m, n, k] = product.sizes();
        let swept = if self.copies.sweeps {
            m - m % geometry.tile_rows
        } else {
            0
        };
        let (mut a, mut strip_step) = (block(&product.a, swept..m, 0..k), geometry.tile_rows);
        if self.copies.packs_a && swept < m {
            let height = strip_height(geometry, a.rows);
            // SAFETY: `a_len` counts whole strips of the most rows that a block leaves unswept.
            unsafe { pack::strips(geometry.level, &a, scratch, height) };
            (a, strip_step) = (col_major(scratch, a.rows, k, height), height * k);
        }
        let copy_of_b = scratch.wrapping_add(self.a_len(geometry));
        let chains = copy_of_b.wrapping_add(self.b_len::<T>());
        let for_sweeps = chains.wrapping_add(2 * self.c_len(geometry));
        for cols in steps(n, self.cols) {
            let mut part = output_block(product, 0..m, cols);
            // SAFETY: the shares of the scratch memory that follow A's each hold `self.cols` columns.
            unsafe {
                if self.copies.packs_b {
                    part.b = pack_b(geometry, &part.b, copy_of_b);
                }
                let by_columns = match is_col_major(&part.c) {
                    true => part,
                    false => unscaled(&part, chains, geometry.padded(m)),
                };
                let rows = |rows| output_block(&by_columns, rows, 0..part.c.cols);
                if swept > 0 {
                    sweep::multiply(geometry.level, &rows(0..swept), for_sweeps);
                }
                if swept < m {
                    run_tiles(
                        geometry,
                        &Product {
                            a,
                            ..rows(swept..m)
                        },
                        strip_step,
                    );
                }
                if is_col_major(&part.c) {
                    continue;
                }
                let (turned, ld) = (
                    chains.add(self.c_len(geometry)),
                    geometry.padded(part.c.cols),
                );
                transpose::matrix(geometry.level, &by_columns.c.t(), turned, ld);
                with_simd!(geometry.level, simd => output::apply(simd, [part.alpha, part.beta], turned, ld, part.c.t()));
            }
        }
    }
}

/// Covers a column-major C. A is strips as tall as a tile, `strip_step` apart.
#[inline(always)]
unsafe fn run_tiles<T: Element>(geometry: Geometry, product: &Product<T>, strip_step: usize) {
    let b = &product.b;
    let streams = is_col_major(b) && b.rows * b.cols > l2_bytes() / size_of::<T>();
    // SAFETY: the caller vouches for the product.
    unsafe { tiling::multiply_strips(geometry.level, product, strip_step, streams) };
}

#[inline(always)]
fn strip_height(geometry: Geometry, rows: usize) -> usize {
    geometry.padded(rows).min(geometry.tile_rows)
}

/// An odd number of cache lines, so that neighbouring columns fall into different sets.
#[inline(always)]
pub(super) fn packed_b_ld<T>(depth: usize) -> usize {
    let line = CACHE_LINE / size_of::<T>();
    (depth.div_ceil(line) | 1) * line
}

/// Makes a column-major copy of a row-major block of B.
///
/// # Safety
/// `b` is valid, and `to` has room for its columns, [`packed_b_ld`] apart.
#[inline(always)]
pub(super) unsafe fn pack_b<T: Element>(
    geometry: Geometry,
    b: &RawMat<T>,
    to: *mut T,
) -> RawMat<T> {
    let ld = packed_b_ld::<T>(b.rows);
    // SAFETY: the caller's promise, and `ld` is whole vectors and at least its rows.
    unsafe { transpose::matrix(geometry.level, b, to, ld) };
    col_major(to, b.rows, b.cols, ld)
}
