//! Covers a block of C with tiles.

use glass_core::backend::RawMat;
use glass_core::backend::simd::Element;

use super::cache::l2_bytes;
use super::kernels::Kernels;
use super::parts::{is_col_major, steps};
use super::tile::Tile;
use crate::product::Product;

/// A block of A as the micro-kernel reads it: column-major strips, each as tall as a tile.
pub(super) struct Strips<T> {
    pub first: *const T,
    pub col_stride: usize,
    /// From one strip to the next.
    pub step: usize,
}

impl<T: Element> Strips<T> {
    /// The strips of a column-major matrix, where it lies.
    #[inline(always)]
    pub fn in_place(kernels: &Kernels<T>, a: &RawMat<T>) -> Self {
        Self {
            first: a.ptr,
            col_stride: a.col_stride,
            step: kernels.tile_rows(),
        }
    }
}

/// Covers C with tiles. `a` stands in for `product.a`, which is at most a panel deep.
#[inline(always)]
pub(super) unsafe fn run_tiles<T: Element>(
    kernels: &Kernels<T>,
    a: &Strips<T>,
    product: &Product<T>,
) {
    let ([m, n, k], Product { b, c, .. }) = (product.sizes(), product);
    let tile_rows = kernels.tile_rows();
    let widest = kernels.tiles(m.min(tile_rows)).len();
    let mut tile = Tile::first(product, a.first, a.col_stride);
    let streams_b = is_col_major(b) && k * n > l2_bytes() / size_of::<T>();
    let mut col = 0;
    while col < n {
        let width = next_width(n - col, widest);
        (tile.a, tile.b) = (a.first, b.at(0, col));
        tile.b_ahead = if streams_b { width * b.col_stride } else { 0 };
        for rows in steps(m, tile_rows) {
            (tile.rows, tile.c) = (rows.len(), c.at(rows.start, col));
            // SAFETY: the tile lies inside the product, and this is the kernel of its size.
            unsafe { kernels.tiles(tile.rows)[width - 1](&tile) };
            (tile.a, tile.b_ahead) = (tile.a.wrapping_add(a.step), 0);
        }
        col += width;
    }
}

/// Moves `tile` along its rows of C, from the first of `cols` columns to the last.
#[inline(always)]
pub(super) unsafe fn run_strip<T: Element>(
    kernels: &Kernels<T>,
    mut tile: Tile<T>,
    mut cols: usize,
) {
    let by_width = kernels.tiles(tile.rows);
    while cols > 0 {
        let width = next_width(cols, by_width.len());
        // SAFETY: the caller vouches for the strip, and this is the kernel of the tile's size.
        unsafe { by_width[width - 1](&tile) };
        tile.b = tile.b.wrapping_add(width * tile.b_col_offsets[1]);
        tile.c = tile.c.wrapping_add(width * tile.c_col_stride);
        cols -= width;
    }
}

/// The last two tiles share their columns evenly, as a narrow one has too few chains to be fast.
#[inline(always)]
fn next_width(remaining: usize, widest: usize) -> usize {
    if remaining <= widest {
        remaining
    } else {
        remaining.div_ceil(2).min(widest)
    }
}
