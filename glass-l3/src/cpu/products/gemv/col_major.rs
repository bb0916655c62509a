//! gemv with a column-major matrix. The accumulators wait in memory, so that A is read down its columns.

use fearless_simd::prelude::*;
use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Isa, Vector};

use crate::cpu::products::lanes::lanes;
use crate::cpu::products::rows::Rows;

/// The columns of A that one pass over the accumulators adds (`gemm/cc/2048x1x2048`).
const BLOCK_COLS: usize = 8;

/// Adds `a` times each column of `b` to the accumulators at `sums`, whose columns are `ld` apart.
///
/// # Safety
/// The matrices are valid and agree, and `sums` has `b.cols` columns of `ld` elements, a multiple of
/// the lanes and at least `a.rows`.
pub unsafe fn accumulate<S: Isa, T: Element>(
    simd: S,
    a: &RawMat<T>,
    b: &RawMat<T>,
    sums: *mut T,
    ld: usize,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the column blocks cover A's columns once, and the caller vouches for the memory.
        move || unsafe {
            let mut first = 0;
            while first < a.cols {
                let is_full = a.cols - first >= BLOCK_COLS;
                for j in 0..b.cols {
                    let (x, sums) = (b.at(first, j), sums.add(j * ld));
                    match is_full {
                        true => {
                            add_columns::<S, T, BLOCK_COLS>(simd, a, first, x, b.row_stride, sums)
                        }
                        false => add_columns::<S, T, 1>(simd, a, first, x, b.row_stride, sums),
                    }
                }
                first += if is_full { BLOCK_COLS } else { 1 };
            }
        },
    );
}

/// Extends every accumulator by `COLS` columns of `a`, from column `first`.
#[inline(always)]
unsafe fn add_columns<S: Isa, T: Element, const COLS: usize>(
    simd: S,
    a: &RawMat<T>,
    first: usize,
    x: *const T,
    x_stride: usize,
    sums: *mut T,
) {
    let (source, col_stride, width) = (a.at(0, first), a.col_stride, lanes::<S, T>());
    let (whole, odd) = (a.rows / width * width, a.rows % width);
    // SAFETY: loads of A are cut to its rows, and the sums are padded to whole vectors.
    unsafe {
        let mut factors = [T::Vector::<S>::splat(simd, T::zero()); COLS];
        for (j, factor) in factors.iter_mut().enumerate() {
            *factor = T::Vector::<S>::splat(simd, *x.wrapping_add(j.wrapping_mul(x_stride)));
        }
        for row in (0..whole).step_by(width) {
            let mut sum = T::Vector::<S>::load(simd, sums.add(row));
            for (j, &factor) in factors.iter().enumerate() {
                let column = T::Vector::<S>::load(simd, source.add(j * col_stride + row));
                sum = column.fma(factor, sum);
            }
            sum.store(sums.add(row));
        }
        if odd > 0 {
            let rows = Rows::<S, T, 1>::new(simd, odd);
            let mut sum = T::Vector::<S>::load(simd, sums.add(whole));
            for (j, &factor) in factors.iter().enumerate() {
                let [column] = rows.load(source.add(j * col_stride + whole));
                sum = column.fma(factor, sum);
            }
            sum.store(sums.add(whole));
        }
    }
}
