//! Products so small that choosing blocks, threads and scratch memory would show in their time.

use std::mem::MaybeUninit;

use glass_core::backend::simd::Element;

use super::cover::{Strips, run_tiles};
use super::kernels::Kernels;
use super::parts::{is_col_major, output_block, steps};
use crate::product::Product;

/// The longest side, and the most multiply-adds (`gemm` on cubes of 16 to 64).
const MOST_SIDE: usize = 64;
const MOST_VOLUME: usize = 1 << 17;

/// One strip of a row-major A, as tall as the tallest tile of any instruction set.
#[repr(align(64))]
struct Strip {
    _columns: [[u8; 256]; MOST_SIDE],
}

#[inline(always)]
pub(super) fn is_small([m, n, k]: [usize; 3]) -> bool {
    m.max(n).max(k) <= MOST_SIDE && m * n * k <= MOST_VOLUME
}

/// # Safety
/// `product` is valid, it [`is_small`], and none of its sizes is 0.
#[inline(always)]
pub(super) unsafe fn run<T: Element>(kernels: &Kernels<T>, product: &Product<T>) {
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
    // SAFETY: A is read in place only if it is column-major.
    unsafe {
        match is_col_major(&product.a) {
            true => run_tiles(kernels, &Strips::in_place(kernels, &product.a), product),
            false => run_transposing(kernels, product),
        }
    }
}

/// Not inlined, so that the other case does not pay for the stack frame.
#[inline(never)]
unsafe fn run_transposing<T: Element>(kernels: &Kernels<T>, product: &Product<T>) {
    let mut strip = MaybeUninit::<Strip>::uninit();
    let first = strip.as_mut_ptr().cast::<T>();
    for rows in steps(product.c.rows, kernels.tile_rows()) {
        let height = kernels.padded(rows.len());
        let part = output_block(product, rows, 0..product.c.cols);
        // SAFETY: the strip holds a tile's rows for the largest `k`, and is written before it is read.
        unsafe {
            (kernels.transpose)(&part.a, first, height);
            run_tiles(
                kernels,
                &Strips {
                    first,
                    col_stride: height,
                    step: 0,
                },
                &part,
            );
        }
    }
}
