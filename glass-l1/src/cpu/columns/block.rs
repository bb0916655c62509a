//! The matrices of one call, or the same part of each.

use std::ops::Range;

use glass_core::backend::{RawMat, advanced};

/// `N` matrices of one shape.
#[derive(Clone, Copy)]
pub struct Block<T, const N: usize> {
    first: [*mut T; N],
    pub row_strides: [isize; N],
    pub col_strides: [isize; N],
    pub rows: usize,
    pub cols: usize,
    /// The position of its first row in a whole column.
    pub first_row: usize,
}

// SAFETY: these are plain numbers; whoever dereferences them answers for data races.
unsafe impl<T, const N: usize> Sync for Block<T, N> {}

impl<T: Copy, const N: usize> Block<T, N> {
    #[inline(always)]
    pub fn new(matrices: [RawMat<T>; N]) -> Self {
        Self {
            first: matrices.map(|x| x.ptr),
            row_strides: matrices.map(|x| x.row_stride as isize),
            col_strides: matrices.map(|x| x.col_stride as isize),
            rows: matrices[0].rows,
            cols: matrices[0].cols,
            first_row: 0,
        }
    }

    #[inline(always)]
    pub fn at(&self, row: usize, col: usize) -> [*mut T; N] {
        let in_row = advanced(self.first, self.row_strides, row);
        advanced(in_row, self.col_strides, col)
    }

    /// The `most` rows from `start` on, or as many as there are.
    #[inline(always)]
    pub fn rows_from(self, start: usize, most: usize) -> Self {
        Self {
            first: self.at(start, 0),
            rows: most.min(self.rows - start),
            first_row: self.first_row + start,
            ..self
        }
    }

    #[inline(always)]
    pub fn columns(self, range: Range<usize>) -> Self {
        Self {
            first: self.at(0, range.start),
            cols: range.len(),
            ..self
        }
    }

    /// Whether each row begins where the one before ends.
    #[inline(always)]
    pub fn has_packed_rows(&self) -> bool {
        self.col_strides == [1; N] && self.row_strides == [self.cols as isize; N]
    }

    pub fn bytes(&self) -> usize {
        (self.rows.max(1) * self.cols).saturating_mul(N * size_of::<T>())
    }
}
