//! The loops around the micro-kernel, on one thread.
//!
//! A block of A stays in the L2 cache while B passes by, a few columns at a time. Blocks are a
//! whole panel deep, so a chain never leaves its register and C is visited once per panel.

use glass_core::backend::RawMat;
use glass_core::backend::simd::Element;

use super::cache::{CACHE_LINE, l2_bytes};
use super::cover::{Strips, run_tiles};
use super::kernels::Kernels;
use super::parts::{block, col_major, is_col_major, output_block, panel, steps};
use crate::product::{PANEL, Product};

/// Up to this many bytes from one step of `k` to the next, an operand is read as one stream.
const DENSE_STRIDE: usize = 256;
/// So few lines fit an L1 cache whatever their stride.
const CACHE_WAYS: usize = 8;
/// A row-major B is read in place if a panel of it spans no more of the L2 cache than this
/// (`gemm/cr` at 128x128x128 to 512x512x512, and at 128x128x16384).
const UNPACKED_B_SIXTEENTHS: usize = 4;
/// The share of the L2 cache for a block of A. From 8 to 12 are level in `gemm/heavy`.
const A_SIXTEENTHS: usize = 8;
/// The share of the L2 cache for a packed block of B (`gemm/cr/32x4096x512`).
const B_SIXTEENTHS: usize = 4;

/// How a product is cut into blocks, and which operands are copied first. It serves any part of
/// the product that it was chosen for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blocking {
    /// The rows in a block of A.
    pub rows: usize,
    /// The columns in a block of B.
    pub cols: usize,
    depth: usize,
    pub packs_a: bool,
    pub packs_b: bool,
}

impl Blocking {
    /// C is column-major.
    #[inline(always)]
    pub fn choose<T: Element>(kernels: &Kernels<T>, product: &Product<T>) -> Self {
        let [m, n, k] = product.sizes();
        let (depth, sixteenth) = (k.min(PANEL), l2_bytes() / 16);
        let span = |stride: usize| stride.saturating_mul(depth * size_of::<T>());
        let is_dense = |stride: usize| stride <= DENSE_STRIDE / size_of::<T>();
        let reads_well = |stride, share| {
            depth <= CACHE_WAYS || is_dense(stride) || span(stride) <= share * sixteenth
        };
        // In place, a strip of A uses only the cache sets that its few lines per column fall into.
        let strip_lines = (kernels.tile_rows() * size_of::<T>()).div_ceil(CACHE_LINE);
        let packs_a = !is_col_major(&product.a) || !reads_well(product.a.col_stride, strip_lines);
        let packs_b = !reads_well(product.b.row_stride, UNPACKED_B_SIXTEENTHS);
        let fitting = |len: usize, bytes: usize, unit: usize| {
            let line = depth * size_of::<T>();
            if len.saturating_mul(line) <= bytes {
                len
            } else {
                (bytes / line / unit).max(1) * unit
            }
        };
        Self {
            rows: fitting(m, A_SIXTEENTHS * sixteenth, kernels.tile_rows()),
            cols: if packs_b {
                fitting(n, B_SIXTEENTHS * sixteenth, kernels.lanes)
            } else {
                n
            },
            depth,
            packs_a,
            packs_b,
        }
    }

    /// The elements of scratch memory that [`run`](Self::run) needs.
    #[inline(always)]
    pub fn scratch_len<T: Element>(&self, kernels: &Kernels<T>) -> usize {
        let b_len = if self.packs_b {
            packed_b_ld::<T>(self.depth) * self.cols
        } else {
            0
        };
        self.a_len(kernels) + b_len
    }

    #[inline(always)]
    fn a_len<T: Element>(&self, kernels: &Kernels<T>) -> usize {
        if !self.packs_a {
            return 0;
        }
        self.rows.next_multiple_of(strip_height(kernels, self.rows)) * self.depth
    }

    /// # Safety
    /// `product` is valid and a part of the one that this was chosen for, and `scratch` has
    /// [`scratch_len`](Self::scratch_len) elements.
    #[inline(always)]
    pub unsafe fn run<T: Element>(
        &self,
        kernels: &Kernels<T>,
        product: &Product<T>,
        scratch: *mut T,
    ) {
        let [m, n, k] = product.sizes();
        for depth in steps(k, PANEL) {
            let product = panel(product, depth);
            for rows in steps(m, self.rows) {
                let product = output_block(&product, rows, 0..n);
                // SAFETY: the block is no larger than the scratch memory was sized for.
                unsafe { self.run_block(kernels, &product, scratch) };
            }
        }
    }

    /// One block of A times all of B.
    #[inline(always)]
    unsafe fn run_block<T: Element>(
        &self,
        kernels: &Kernels<T>,
        product: &Product<T>,
        scratch: *mut T,
    ) {
        let [m, n, k] = product.sizes();
        let mut strips = Strips::in_place(kernels, &product.a);
        if self.packs_a {
            let height = strip_height(kernels, m);
            // SAFETY: `a_len` counts whole strips of the largest block.
            unsafe { pack_a(kernels, &product.a, scratch, height) };
            strips = Strips {
                first: scratch,
                col_stride: height,
                step: height * k,
            };
        }
        for cols in steps(n, self.cols) {
            let mut product = output_block(product, 0..m, cols);
            // SAFETY: B's share of the scratch memory follows A's, and holds `self.cols` columns.
            unsafe {
                if self.packs_b {
                    product.b = pack_b(kernels, &product.b, scratch.add(self.a_len(kernels)));
                }
                run_tiles(kernels, &strips, &product);
            }
        }
    }
}

#[inline(always)]
fn strip_height<T: Element>(kernels: &Kernels<T>, rows: usize) -> usize {
    kernels.padded(rows).min(kernels.tile_rows())
}

#[inline(always)]
unsafe fn pack_a<T: Element>(kernels: &Kernels<T>, a: &RawMat<T>, to: *mut T, height: usize) {
    // SAFETY: the caller vouches for `a`, and for room for whole strips.
    unsafe {
        if is_col_major(a) {
            return (kernels.copy)(a, to, height);
        }
        for rows in steps(a.rows, height) {
            let to = to.add(rows.start * a.cols);
            (kernels.transpose)(&block(a, rows, 0..a.cols), to, height);
        }
    }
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
    kernels: &Kernels<T>,
    b: &RawMat<T>,
    to: *mut T,
) -> RawMat<T> {
    let ld = packed_b_ld::<T>(b.rows);
    // SAFETY: the block is one strip, as `ld` is whole vectors and at least its rows.
    unsafe { (kernels.transpose)(b, to, ld) };
    col_major(to, b.rows, b.cols, ld)
}
