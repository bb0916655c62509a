//! Parts of matrices and of products. A part of a valid product is a valid product.

use std::ops::Range;

use glass_core::Scalar;
use glass_core::backend::simd::InstructionSet;
use glass_core::backend::{LoopNest, RawBatch, RawMat, Write, strided_copy};

use crate::product::Product;

/// Cuts `0..len` into ranges of `step`; the last may be shorter.
#[inline(always)]
pub fn steps(len: usize, step: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let range = start..start + step.min(len - start);
        start = range.end;
        (!range.is_empty()).then_some(range)
    })
}

/// Range number `index` of [`steps`].
#[inline(always)]
pub fn nth_step(len: usize, step: usize, index: usize) -> Range<usize> {
    index * step..len.min((index + 1) * step)
}

#[inline(always)]
pub fn block<T: Copy>(matrix: &RawMat<T>, rows: Range<usize>, cols: Range<usize>) -> RawMat<T> {
    matrix.block(
        rows.start,
        cols.start,
        rows.end - rows.start,
        cols.end - cols.start,
    )
}

#[inline(always)]
pub fn col_major<T>(ptr: *mut T, rows: usize, cols: usize, ld: usize) -> RawMat<T> {
    RawMat {
        ptr,
        rows,
        cols,
        row_stride: 1,
        col_stride: ld,
    }
}

/// Whether each column is contiguous, and the columns do not run backwards.
#[inline(always)]
pub fn is_col_major<T>(matrix: &RawMat<T>) -> bool {
    (matrix.row_stride == 1 || matrix.rows == 1) && matrix.col_stride as isize >= 0
}

/// The same for its rows.
#[inline(always)]
pub fn is_row_major<T>(matrix: &RawMat<T>) -> bool {
    (matrix.col_stride == 1 || matrix.cols == 1) && matrix.row_stride as isize >= 0
}

/// Whether it is neither, so that kernels can read it only through a copy.
#[inline(always)]
pub fn has_general_strides<T>(matrix: &RawMat<T>) -> bool {
    !is_col_major(matrix) && !is_row_major(matrix)
}

/// Whether a row's elements are closer together than a column's.
#[inline(always)]
pub fn has_closer_columns<T>(matrix: &RawMat<T>) -> bool {
    (matrix.col_stride as isize).unsigned_abs() < (matrix.row_stride as isize).unsigned_abs()
}

/// # Safety
/// The matrices have one shape. `from` is readable, and `to` is an output that is apart from it.
#[inline]
pub unsafe fn copy_matrix<T: Scalar>(
    isa: InstructionSet,
    from: RawMat<T>,
    to: RawMat<T>,
    write: Write<T>,
) {
    if let Some(nest) = LoopNest::of_matrices([from, to]) {
        // SAFETY: the caller's promise.
        unsafe { strided_copy(isa, &nest, write) }
    }
}

/// # Safety
/// The batches have one shape and the same counts. The first is readable, and the second is an output apart from it.
pub unsafe fn copy_batch<T: Scalar>(isa: InstructionSet, batches: [RawBatch<T>; 2]) {
    let Ok(()) = LoopNest::for_batches(batches, |nest| {
        // SAFETY: the caller's promise.
        unsafe { strided_copy(isa, &nest, Write::Copy) };
        Ok::<_, std::convert::Infallible>(())
    });
}

/// The product that computes one block of C.
#[inline(always)]
pub fn output_block<T: Scalar>(
    product: &Product<T>,
    rows: Range<usize>,
    cols: Range<usize>,
) -> Product<T> {
    let depth = 0..product.a.cols;
    Product {
        a: block(&product.a, rows.clone(), depth.clone()),
        b: block(&product.b, depth, cols.clone()),
        c: block(&product.c, rows, cols),
        ..*product
    }
}

/// The product that adds one panel of `k` to C, once the earlier panels are in it.
#[inline(always)]
pub fn panel<T: Scalar>(product: &Product<T>, depth: Range<usize>) -> Product<T> {
    Product {
        beta: if depth.start == 0 {
            product.beta
        } else {
            T::one()
        },
        a: block(&product.a, 0..product.a.rows, depth.clone()),
        b: block(&product.b, depth, 0..product.b.cols),
        ..*product
    }
}

/// The product that writes just `A * B`, to columns `ld` apart at `sums`.
#[inline(always)]
pub fn unscaled<T: Scalar>(product: &Product<T>, sums: *mut T, ld: usize) -> Product<T> {
    Product {
        alpha: T::one(),
        beta: T::zero(),
        c: col_major(sums, product.c.rows, product.c.cols, ld),
        ..*product
    }
}
