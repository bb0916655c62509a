//! Blocks, rows, columns and sub-batches. A part has a subset of its parent's elements, each once,
//! so only its range needs checking, and a part of a valid output is a valid output.

use std::ops::RangeBounds;

use bytemuck::Pod;

use super::range::{among, within};
use super::raw::{RawBatch, RawMat};
use crate::{BatchMut, BatchRef, MatMut, MatRef, Result, VecMut, VecRef, error};

#[inline(always)]
fn block_of<T>(
    matrix: RawMat<T>,
    rows: impl RangeBounds<usize>,
    cols: impl RangeBounds<usize>,
) -> Result<RawMat<T>> {
    let rows = within(rows, matrix.rows, "rows")?;
    let cols = within(cols, matrix.cols, "columns")?;
    // An empty block may start past the end, so it keeps its parent's address.
    let (row, col) = match rows.is_empty() || cols.is_empty() {
        true => (0, 0),
        false => (rows.start, cols.start),
    };
    Ok(matrix.block(row, col, rows.len(), cols.len()))
}

impl<'a, T: Pod> MatRef<'a, T> {
    /// The elements in these rows and columns.
    ///
    /// ```
    /// use glass_core::{Layout, MatRef};
    ///
    /// let pose = MatRef::new(&[0.0f32; 16], Layout::col_major(4, 4))?;
    /// assert_eq!(pose.block(..3, 3..)?.layout(), Layout::col_major(3, 1));
    /// assert_eq!((pose.row(3)?.len(), pose.block(1.., ..)?.diagonal().len()), (4, 3));
    /// assert!(pose.block(2..5, ..).is_err());
    /// # Ok::<(), glass_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if a range is reversed or passes the end.
    #[inline(always)]
    pub fn block(
        mut self,
        rows: impl RangeBounds<usize>,
        cols: impl RangeBounds<usize>,
    ) -> Result<Self> {
        self.raw = block_of(self.raw, rows, cols)?.normalized(self.row_major, true);
        Ok(self)
    }

    /// Row `index`, as a vector. For a matrix of one row, take a [`block`](Self::block).
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if there is no such row.
    #[inline]
    pub fn row(self, index: usize) -> Result<VecRef<'a, T>> {
        among(index, self.raw.rows, "rows")?;
        Ok(self.line([index, 0], self.raw.cols, self.raw.col_stride))
    }

    /// Column `index`, as a vector.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if there is no such column.
    #[inline]
    pub fn col(self, index: usize) -> Result<VecRef<'a, T>> {
        among(index, self.raw.cols, "columns")?;
        Ok(self.line([0, index], self.raw.rows, self.raw.row_stride))
    }

    /// The elements `(i, i)`, as a vector as long as the smaller dimension.
    #[inline]
    pub fn diagonal(self) -> VecRef<'a, T> {
        let stride = self.raw.row_stride.wrapping_add(self.raw.col_stride);
        self.line([0, 0], self.raw.rows.min(self.raw.cols), stride)
    }

    #[inline]
    fn line(self, [row, col]: [usize; 2], len: usize, stride: usize) -> VecRef<'a, T> {
        let first = match len {
            0 => self.raw.ptr,
            _ => self.raw.at(row, col),
        };
        // SAFETY: each caller names elements of this matrix.
        unsafe { VecRef::unchecked(first, len, stride as isize, self.space) }
    }
}

/// Each of these uses the view up; call it on a [`reborrow`](Self::reborrow) to keep the whole.
impl<'a, T: Pod> MatMut<'a, T> {
    /// As [`MatRef::row`].
    ///
    /// # Errors
    /// As there.
    #[inline]
    pub fn row(self, index: usize) -> Result<VecMut<'a, T>> {
        // SAFETY: the part is a subset of `self`'s elements, and `self` is consumed.
        Ok(unsafe { self.0.row(index)?.assume_unique() })
    }

    /// As [`MatRef::col`].
    ///
    /// # Errors
    /// As there.
    #[inline]
    pub fn col(self, index: usize) -> Result<VecMut<'a, T>> {
        // SAFETY: the part is a subset of `self`'s elements, and `self` is consumed.
        Ok(unsafe { self.0.col(index)?.assume_unique() })
    }

    /// As [`MatRef::diagonal`].
    #[inline]
    pub fn diagonal(self) -> VecMut<'a, T> {
        // SAFETY: the part is a subset of `self`'s elements, and `self` is consumed.
        unsafe { self.0.diagonal().assume_unique() }
    }
}

impl<'a, T: Pod> BatchRef<'a, T> {
    /// One matrix, `count` times over. Nothing is copied.
    ///
    /// ```
    /// use glass_core::{BatchRef, Layout, MatRef};
    ///
    /// let identity = MatRef::new(&[1.0f32, 0.0, 0.0, 1.0], Layout::col_major(2, 2))?;
    /// let identities = BatchRef::repeat(identity, 1000);
    /// assert_eq!(identities.slice(990..)?.count(), 10);
    /// assert_eq!(identities.get(999)?.layout(), identity.layout());
    /// # Ok::<(), glass_core::Error>(())
    /// ```
    #[inline]
    pub fn repeat(matrix: MatRef<'a, T>, count: usize) -> Self {
        let raw = RawBatch {
            first: matrix.raw,
            counts: [1, count],
            strides: [0, 0],
        };
        Self {
            raw,
            row_major: matrix.row_major,
            space: matrix.space,
            borrow: matrix.borrow,
        }
    }

    /// Matrix `index`.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if there is no such matrix.
    #[inline(always)]
    pub fn get(self, index: usize) -> Result<MatRef<'a, T>> {
        among(index, self.count(), "matrices")?;
        Ok(MatRef {
            raw: self.raw.member(index),
            row_major: self.row_major,
            space: self.space,
            borrow: self.borrow,
        })
    }

    /// The matrices in `range`. Whole groups of a [nested](Self::nested) batch stay nested.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if the range is reversed or passes the end;
    /// [`Shape`](crate::Error::Shape) if it spans groups that are not evenly spaced, and cuts one.
    #[inline(always)]
    pub fn slice(mut self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = within(range, self.count(), "matrices")?;
        let (start, len, group) = (range.start, range.len(), self.raw.counts[1]);
        if len > 0 {
            self.raw.first = self.raw.member(start);
        }
        if len == 0 || len <= group - start % group {
            self.raw.counts = [1, len];
        } else if start.is_multiple_of(group) && len.is_multiple_of(group) {
            self.raw.counts = [len / group, group];
        } else if self.raw.spacing().is_some() {
            self.raw.counts = [1, len];
        } else {
            return Err(error!(
                Shape,
                "the range {range:?} cuts across groups of {group} matrices that are not evenly spaced"
            ));
        }
        self.raw = self.raw.normalized(self.row_major);
        Ok(self)
    }

    /// The same [block](MatRef::block) of each matrix.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if a range is reversed or passes the end.
    #[inline(always)]
    pub fn block(
        mut self,
        rows: impl RangeBounds<usize>,
        cols: impl RangeBounds<usize>,
    ) -> Result<Self> {
        self.raw.first = block_of(self.raw.first, rows, cols)?;
        self.raw = self.raw.normalized(self.row_major);
        Ok(self)
    }

    /// The elements `(i, i)` of each matrix, as a batch of columns.
    ///
    /// ```
    /// use glass_core::{Device, Layout};
    ///
    /// let stream = Device::best()?.stream()?;
    /// let numbers = [1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
    /// let batch = stream.upload_batch(&numbers, Layout::col_major(2, 2), 2)?;
    /// assert_eq!(stream.download(batch.view().diagonal())?, [1.0, 4.0, 5.0, 8.0]);
    /// # Ok::<(), glass_core::Error>(())
    /// ```
    #[must_use]
    #[inline]
    pub fn diagonal(mut self) -> Self {
        let matrix = self.raw.first;
        self.raw.first = RawMat {
            rows: matrix.rows.min(matrix.cols),
            cols: 1,
            row_stride: matrix.row_stride.wrapping_add(matrix.col_stride),
            ..matrix
        };
        (self.raw, self.row_major) = (self.raw.normalized(false), false);
        self
    }

    /// The same matrices, from the last to the first.
    #[must_use]
    #[inline]
    pub fn reversed(mut self) -> Self {
        if let Some(last) = self.count().checked_sub(1) {
            self.raw.first = self.raw.member(last);
            self.raw.strides = self.raw.strides.map(usize::wrapping_neg);
            self.raw = self.raw.normalized(self.row_major);
        }
        self
    }
}

/// Each of these uses the view up; call it on a [`reborrow`](Self::reborrow) to keep the whole.
impl<'a, T: Pod> BatchMut<'a, T> {
    /// As [`BatchRef::get`].
    ///
    /// # Errors
    /// As there.
    #[inline(always)]
    pub fn get(self, index: usize) -> Result<MatMut<'a, T>> {
        // SAFETY: the part is a subset of `self`'s elements, and `self` is consumed.
        Ok(unsafe { self.0.get(index)?.assume_unique() })
    }

    /// As [`BatchRef::slice`].
    ///
    /// # Errors
    /// As there.
    #[inline(always)]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        // SAFETY: the part is a subset of `self`'s elements, and `self` is consumed.
        Ok(unsafe { self.0.slice(range)?.assume_unique() })
    }

    /// As [`BatchRef::diagonal`].
    #[must_use]
    #[inline]
    pub fn diagonal(self) -> Self {
        // SAFETY: the part is a subset of `self`'s elements, and `self` is consumed.
        unsafe { self.0.diagonal().assume_unique() }
    }

    /// As [`BatchRef::reversed`].
    #[must_use]
    #[inline]
    pub fn reversed(self) -> Self {
        // SAFETY: these are the same elements, and `self` is consumed.
        unsafe { self.0.reversed().assume_unique() }
    }

    /// The matrices before `mid` and those from it on, so that one batch can hold a call's input
    /// and its output.
    ///
    /// ```
    /// use glass_core::{BatchMut, Layout};
    ///
    /// let mut numbers = [0.0f32; 10 * 12];
    /// let (past, future) = BatchMut::packed(&mut numbers, Layout::col_major(3, 4), 10)?.split_at(4)?;
    /// let (rotations, translations) = future.split_at_col(3)?;
    /// assert_eq!((past.count(), rotations.count(), translations.layout().cols()), (4, 6, 1));
    /// # Ok::<(), glass_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`BatchRef::slice`].
    #[inline]
    pub fn split_at(self, mid: usize) -> Result<(Self, Self)> {
        let (front, back) = (self.0.slice(..mid)?, self.0.slice(mid..)?);
        // SAFETY: the parts share no index, and so no element, and `self` is consumed.
        Ok(unsafe { (front.assume_unique(), back.assume_unique()) })
    }
}

/// The parts that matrices and batches of them have in common.
macro_rules! blocks {
    ($($unique:ident),+) => {$(
        impl<T: Pod> $unique<'_, T> {
            /// As [`MatRef::block`], of each matrix if there are several. It uses the view up.
            ///
            /// # Errors
            /// As there.
            #[inline(always)]
            pub fn block(
                self,
                rows: impl RangeBounds<usize>,
                cols: impl RangeBounds<usize>,
            ) -> Result<Self> {
                // SAFETY: the part is a subset of `self`'s elements, and `self` is consumed.
                Ok(unsafe { self.0.block(rows, cols)?.assume_unique() })
            }

            /// The rows before `mid` and those from it on.
            ///
            /// # Errors
            /// [`OutOfBounds`](crate::Error::OutOfBounds) if `mid` passes the end.
            #[inline]
            pub fn split_at_row(self, mid: usize) -> Result<(Self, Self)> {
                let (top, bottom) = (self.0.block(..mid, ..)?, self.0.block(mid.., ..)?);
                // SAFETY: the parts share no index, and so no element, and `self` is consumed.
                Ok(unsafe { (top.assume_unique(), bottom.assume_unique()) })
            }

            /// The columns before `mid` and those from it on.
            ///
            /// # Errors
            /// [`OutOfBounds`](crate::Error::OutOfBounds) if `mid` passes the end.
            #[inline]
            pub fn split_at_col(self, mid: usize) -> Result<(Self, Self)> {
                let (left, right) = (self.0.block(.., ..mid)?, self.0.block(.., mid..)?);
                // SAFETY: as for the rows.
                Ok(unsafe { (left.assume_unique(), right.assume_unique()) })
            }
        }
    )+};
}
blocks!(MatMut, BatchMut);
