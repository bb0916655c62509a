//! Products so small that choosing blocks, threads and scratch memory would show in their time.

use std::mem::MaybeUninit;

use glass_core::backend::simd::Element;

use super::cover::run_strip;
use super::kernels::Kernels;
use super::parts::{is_col_major, output_block, steps};
use super::tile::{MOST_STRIP_BYTES, Tile};
use crate::product::Product;

/// The longest side (`gemm` on cubes of 16 to 64).
const MOST_SIDE: usize = 64;

/// A quarter of the stack that a call may use.
const STRIP_BYTES: usize = 8 << 10;

/// One strip of a row-major A.
#[repr(align(64))]
struct Strip {
    _columns: [u8; STRIP_BYTES],
}

#[inline(always)]
pub(super) fn is_small([m, n, k]: [usize; 3]) -> bool {
    m.max(n).max(k) <= MOST_SIDE
}

/// # Safety
/// `product` is valid, it [`is_small`], and none of its sizes is 0.
#[inline(always)]
pub(super) unsafe fn run<T: Element>(kernels: &Kernels<T>, product: &Product<T>) {
    let Product { a, c, .. } = product;
    // SAFETY: the caller's promise, and a lone strip is run directly only if it is column-major.
    unsafe {
        if a.row_stride == 1 && c.row_stride == 1 && c.rows <= kernels.tile_rows() {
            run_strip(kernels, Tile::first(product, a.ptr, a.col_stride), c.cols);
        } else {
            run_strips(kernels, product);
        }
    }
}

/// Not inlined, so that a lone strip does not pay for the stack frame.
#[inline(never)]
unsafe fn run_strips<T: Element>(kernels: &Kernels<T>, product: &Product<T>) {
    // SAFETY: the transpose is valid and small too, and one of the two has a column-major C.
    unsafe {
        match is_col_major(&product.c) {
            true => run_into_columns(kernels, product),
            false => run_into_columns(kernels, &product.t()),
        }
    }
}

#[inline(always)]
unsafe fn run_into_columns<T: Element>(kernels: &Kernels<T>, product: &Product<T>) {
    let [m, n, k] = product.sizes();
    // Only the deepest copies of the tallest tiles do not fit, and half as tall is as fast there.
    let height = match is_col_major(&product.a) || k * MOST_STRIP_BYTES <= STRIP_BYTES {
        true => kernels.tile_rows(),
        false => kernels
            .tile_rows()
            .min(STRIP_BYTES / MOST_SIDE / size_of::<T>()),
    };
    for rows in steps(m, height) {
        let part = output_block(product, rows, 0..n);
        // SAFETY: the part is one strip, and its A is read in place only if it is column-major.
        unsafe {
            match is_col_major(&part.a) {
                true => run_strip(
                    kernels,
                    Tile::first(&part, part.a.ptr, part.a.col_stride),
                    n,
                ),
                false => run_transposing(kernels, &part),
            }
        }
    }
}

#[inline(always)]
unsafe fn run_transposing<T: Element>(kernels: &Kernels<T>, part: &Product<T>) {
    let mut strip = MaybeUninit::<Strip>::uninit();
    let (copy, height) = (strip.as_mut_ptr().cast::<T>(), kernels.padded(part.c.rows));
    // SAFETY: the part's rows were cut to fit the strip at this `k`, which is written before it is read.
    unsafe {
        // A copy of the view, so that `part` can stay in registers.
        (kernels.transpose)(&{ part.a }, copy, height);
        run_strip(kernels, Tile::first(part, copy, height), part.c.cols);
    }
}
