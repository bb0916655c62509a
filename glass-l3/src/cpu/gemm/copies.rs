//! Which operands of a product the tiles read from copies.

use glass_core::backend::RawMat;
use glass_core::backend::simd::Element;

use crate::cpu::cache::{PAGE, l2_bytes};
use crate::cpu::kernels::Geometry;
use crate::cpu::parts::{CACHE_LINE, is_col_major};
use crate::product::{PANEL, Product};

/// Up to this many bytes from one step of `k` to the next, an operand is read as one stream.
const DENSE_STRIDE: usize = 256;
/// So few lines fit an L1 cache whatever their stride.
const CACHE_WAYS: usize = 8;
/// An operand that lies awkwardly is copied if tiles read it more often than this.
const REREADS: usize = 3;
/// A column-major A is swept, and not packed, for up to this many columns. The two are level at 192.
const MOST_SWEPT_COLS: usize = 160;
/// A row-major B is read in place if a panel of it spans no more of the L2 cache than this
/// (`gemm/cr` at 128x128x128 to 512x512x512, and at 128x128x16384).
const UNPACKED_B_SIXTEENTHS: usize = 4;
/// The hardware prefetches this many rows of B in place (`gemm/f32/cr/16x5000x32`).
const SHALLOW_B: usize = 32;
/// A sweep takes so few rows of B that they read well up to this many bytes apart.
const SWEPT_B_STRIDE: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub(super) struct Copies {
    pub packs_a: bool,
    /// Whole strips of A are swept, and only the rows after them are packed.
    pub sweeps: bool,
    pub packs_b: bool,
}

impl Copies {
    #[inline(always)]
    pub fn choose<T: Element>(geometry: Geometry, product: &Product<T>) -> Self {
        let ([m, n, k], a, rows_of_b) = (product.sizes(), &product.a, &product.b.t());
        let depth = k.min(PANEL);
        let reads_well = |stride: usize, sixteenths: usize| {
            depth <= CACHE_WAYS
                || stride <= DENSE_STRIDE / size_of::<T>()
                || stride.saturating_mul(depth * size_of::<T>()) <= sixteenths * l2_bytes() / 16
        };

        // In place, a strip of A uses only the cache sets that its few lines per column fall into.
        let strip_lines = (geometry.tile_rows * size_of::<T>()).div_ceil(CACHE_LINE);
        let can_sweep = is_col_major(a) && m >= geometry.tile_rows && n <= MOST_SWEPT_COLS;
        // A load across two cache lines costs two, which only a cheap copy is worth saving.
        let is_misaligned =
            (alignment(a) | a.ptr.addr()) & (geometry.lanes * size_of::<T>() - 1) != 0;
        let aligns = is_misaligned && depth > CACHE_WAYS && (can_sweep || n > MOST_SWEPT_COLS);
        let packs_a = !is_col_major(a)
            || (n >= REREADS * geometry.tile_cols && (aligns || crowds_the_cache(a)))
            || !reads_well(a.col_stride, strip_lines);
        let sweeps = packs_a && can_sweep;

        // Even rows of B that are packed all compete for one set if they are whole pages (`gemm/cr/1024x1024x16`).
        let is_paged = alignment(rows_of_b) == PAGE && depth > CACHE_WAYS;
        let is_shallow = depth <= SHALLOW_B
            || (sweeps && rows_of_b.col_stride <= SWEPT_B_STRIDE / size_of::<T>());
        let packs_b = (m > REREADS * geometry.tile_rows
            && (is_paged || crowds_the_cache(rows_of_b)))
            || !(is_shallow || reads_well(rows_of_b.col_stride, UNPACKED_B_SIXTEENTHS));
        Self {
            packs_a,
            sweeps,
            packs_b,
        }
    }
}

/// Whether a matrix's columns would push each other out of L1, as lines a page apart all compete for
/// one set (`cliffs/ld`).
#[inline(always)]
pub(super) fn crowds_the_cache<T>(matrix: &RawMat<T>) -> bool {
    matrix.col_stride > matrix.rows
        && matrix.cols.saturating_mul(alignment(matrix)) > CACHE_WAYS * PAGE
}

/// The largest power of two, up to a page, that divides the bytes from one column to the next.
#[inline(always)]
fn alignment<T>(matrix: &RawMat<T>) -> usize {
    1 << (matrix.col_stride.wrapping_mul(size_of::<T>()) | PAGE).trailing_zeros()
}
