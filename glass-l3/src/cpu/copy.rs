//! Packed copies of matrices whose strides the kernels cannot take.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::compiler_fence;

use glass_core::Result;
use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, RawBatch, RawMat, Scratch};

use super::walk::{Walk, Way, distinct};

/// One matrix as a batch.
#[inline(always)]
pub fn alone<T>(first: RawMat<T>) -> RawBatch<T> {
    spaced(first, 1, 0)
}

#[inline(always)]
pub fn spaced<T>(first: RawMat<T>, count: usize, stride: usize) -> RawBatch<T> {
    RawBatch {
        first,
        counts: [1, count],
        strides: [0, stride],
    }
}

/// Whether a row's elements are closer together than a column's.
#[inline(always)]
pub fn lies_in_rows<T>(matrix: &RawMat<T>) -> bool {
    (matrix.col_stride as isize).unsigned_abs() < (matrix.row_stride as isize).unsigned_abs()
}

/// The elements in a packed copy, rounded up to whole cache lines. It saturates.
#[inline(always)]
pub fn packed_len<T>(batch: &RawBatch<T>) -> usize {
    let [outer, inner] = distinct(batch);
    let len = (batch.first.rows * batch.first.cols).saturating_mul(outer * inner);
    (len.checked_next_multiple_of(64 / size_of::<T>())).unwrap_or(usize::MAX)
}

/// Where a packed copy at `ptr` has its elements. It repeats the members that `batch` does.
#[inline(always)]
pub fn packed_like<T>(batch: &RawBatch<T>, ptr: *mut T, in_rows: bool) -> RawBatch<T> {
    let RawMat { rows, cols, .. } = batch.first;
    let [row_stride, col_stride] = if in_rows { [cols, 1] } else { [1, rows] };
    let strides = [rows * cols * distinct(batch)[1], rows * cols];
    RawBatch {
        first: RawMat {
            ptr,
            rows,
            cols,
            row_stride,
            col_stride,
        },
        counts: batch.counts,
        strides: [0, 1].map(|axis| usize::from(batch.strides[axis] != 0) * strides[axis]),
    }
}

/// The thread's working memory for copies of these lengths, and the address of each.
#[inline]
pub fn room_for<T, const N: usize>(
    cpu: Cpu,
    lengths: [usize; N],
) -> Result<(Scratch, [*mut T; N])> {
    let total = lengths.into_iter().fold(0, usize::saturating_add);
    let scratch = cpu.scratch(total.saturating_mul(size_of::<T>()))?;
    let mut next = scratch.ptr::<T>();
    let starts = lengths.map(|len| {
        let start = next;
        next = next.wrapping_add(len);
        start
    });
    Ok((scratch, starts))
}

/// Fills the copy that [`packed_like`] described.
///
/// # Safety
/// `strided` is readable, and `packed` is writable and apart from it.
#[inline]
pub unsafe fn pack<T: Element>(cpu: Cpu, strided: &RawBatch<T>, packed: &RawBatch<T>) {
    // SAFETY: the caller's promise.
    unsafe { Walk::share(cpu, Way::Pack, strided, packed) }
}

/// The reverse of [`pack`].
///
/// # Safety
/// `packed` is readable, and `strided` is an output that is apart from it.
#[inline]
pub unsafe fn unpack<T: Element>(cpu: Cpu, strided: &RawBatch<T>, packed: &RawBatch<T>) {
    // SAFETY: the caller's promise.
    unsafe { Walk::share(cpu, Way::Unpack, strided, packed) }
}

/// For matrices too small to plan a walk for.
///
/// # Safety
/// They have one shape. `from` is readable, and `to` is an output that is apart from it.
#[inline(always)]
pub unsafe fn copy_elements<T: Copy>(from: &RawMat<T>, to: &RawMat<T>) {
    for col in 0..from.cols {
        for row in 0..from.rows {
            // SAFETY: the caller's promise.
            unsafe { *to.at(row, col) = *from.at(row, col) };
            // Or the compiler makes gathers of these, behind a long preamble.
            compiler_fence(SeqCst);
        }
    }
}
