//! Views without their lifetimes, for the back ends. On a GPU the pointers are device addresses.
//!
//! Every offset in a view is within its memory, and the element count is at most `isize::MAX`, except
//! that a repeated matrix may have any count. A stride that cannot matter, along an axis of one
//! element or in an empty view, has been replaced by the packed one, so it cannot overflow either.
//! Only an output's pointer may be written through.
//!
//! The strides of matrices and batches are signed: read them `as isize`, or let their arithmetic wrap.

/// Element `i` is at `ptr + i * inc`.
#[derive(Clone, Copy, Debug)]
pub struct RawVec<T> {
    /// Position 0, which is the highest address when `inc` is negative.
    pub ptr: *mut T,
    /// The number of elements.
    pub len: usize,
    /// Zero only in an input.
    pub inc: isize,
}

/// Element `(i, j)` is at `ptr + i * row_stride + j * col_stride`. Either stride may be negative,
/// and in an input 0. Neither need be 1.
#[derive(Clone, Copy, Debug)]
pub struct RawMat<T> {
    /// Element `(0, 0)`.
    pub ptr: *mut T,
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
    /// From one row to the next.
    pub row_stride: usize,
    /// From one column to the next.
    pub col_stride: usize,
}

/// Member `o * counts[1] + i` is `first`, moved by `o * strides[0] + i * strides[1]`.
#[derive(Clone, Copy, Debug)]
pub struct RawBatch<T> {
    /// Member 0.
    pub first: RawMat<T>,
    /// Outer and inner. The outer count of a plain batch is 1.
    pub counts: [usize; 2],
    /// Outer and inner.
    pub strides: [usize; 2],
}

/// Member `i` is `shape` at the address `table[i]`.
#[derive(Clone, Copy, Debug)]
pub struct RawList<T> {
    /// `count` pointers, in the device's own memory.
    pub table: *const *mut T,
    /// The members' shape and strides, with a null pointer.
    pub shape: RawMat<T>,
    /// The number of members.
    pub count: usize,
    /// A power of two that divides every member's address.
    pub alignment: usize,
}

macro_rules! thread_safe {
    ($($raw:ident),+) => {$(
        // SAFETY: these are plain numbers; whoever dereferences them answers for data races.
        unsafe impl<T> Send for $raw<T> {}
        // SAFETY: as for `Send`.
        unsafe impl<T> Sync for $raw<T> {}
    )+};
}
thread_safe!(RawVec, RawMat, RawList);

impl<T> RawVec<T> {
    /// The address of position `i`.
    #[inline(always)]
    pub fn at(&self, i: usize) -> *mut T {
        self.ptr
            .wrapping_offset((i as isize).wrapping_mul(self.inc))
    }

    /// A matrix of that many rows, each of which is this vector.
    #[inline]
    pub fn in_every_row(self, rows: usize) -> RawMat<T> {
        RawMat {
            ptr: self.ptr,
            rows,
            cols: self.len,
            row_stride: 0,
            col_stride: self.inc as usize,
        }
    }
}

impl<T> RawMat<T> {
    /// The address of element `(row, col)`.
    #[inline(always)]
    pub fn at(&self, row: usize, col: usize) -> *mut T {
        self.ptr
            .wrapping_add(offset([row, col], [self.row_stride, self.col_stride]))
    }

    /// Whether its columns or its rows are contiguous, and follow each other at rising addresses.
    /// In an input they may overlap.
    #[inline(always)]
    pub fn has_unit_stride(&self) -> bool {
        (self.row_stride == 1 || self.col_stride == 1)
            && (self.row_stride | self.col_stride) as isize >= 0
    }

    /// The same shape with a null pointer, as a list has it.
    #[inline(always)]
    pub(super) fn at_null<U>(self) -> RawMat<U> {
        RawMat {
            ptr: std::ptr::null_mut(),
            rows: self.rows,
            cols: self.cols,
            row_stride: self.row_stride,
            col_stride: self.col_stride,
        }
    }

    /// From the lowest element to element `(0, 0)`.
    #[inline]
    pub(super) fn first_offset(&self) -> usize {
        let back = |count: usize, stride: usize| match stride as isize {
            stride @ ..0 => count.saturating_sub(1).wrapping_mul(stride.unsigned_abs()),
            _ => 0,
        };
        back(self.rows, self.row_stride).wrapping_add(back(self.cols, self.col_stride))
    }

    /// Replaces each stride that addresses nothing with the packed one. `row_major` picks the order
    /// where both would do.
    #[inline]
    pub(super) fn normalized(self, row_major: bool, has_elements: bool) -> Self {
        let mut lines = if row_major { self.t() } else { self };
        let has_elements = has_elements && lines.rows > 0 && lines.cols > 0;
        if !has_elements || lines.rows == 1 {
            lines.row_stride = 1;
        }
        if !has_elements || lines.cols == 1 {
            lines.col_stride = if lines.row_stride == 1 { lines.rows } else { 1 };
        }
        if row_major { lines.t() } else { lines }
    }

    /// The transpose.
    #[inline(always)]
    pub fn t(self) -> Self {
        Self {
            ptr: self.ptr,
            rows: self.cols,
            cols: self.rows,
            row_stride: self.col_stride,
            col_stride: self.row_stride,
        }
    }

    /// The `rows` by `cols` block that starts at `(row, col)`.
    #[inline(always)]
    pub fn block(self, row: usize, col: usize, rows: usize, cols: usize) -> Self {
        let ptr = self.at(row, col);
        Self {
            ptr,
            rows,
            cols,
            ..self
        }
    }
}

impl<T: Copy> RawBatch<T> {
    /// The number of members.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.counts[0] * self.counts[1]
    }

    /// The member at these indices on the two axes.
    #[inline(always)]
    pub fn at(&self, outer: usize, inner: usize) -> RawMat<T> {
        let ptr = self
            .first
            .ptr
            .wrapping_add(offset([outer, inner], self.strides));
        RawMat { ptr, ..self.first }
    }

    /// Member `index`, which exists.
    #[inline]
    pub fn member(&self, index: usize) -> RawMat<T> {
        match self.counts {
            [1, _] => self.at(0, index),
            [_, inner] => self.at(index / inner, index % inner),
        }
    }

    /// The one stride from each member to the next, if there is one.
    #[inline]
    pub fn spacing(&self) -> Option<usize> {
        let [outer, inner] = self.strides;
        match self.counts {
            [0 | 1, _] => Some(inner),
            [_, 1] => Some(outer),
            [_, count] => (inner.wrapping_mul(count) == outer).then_some(inner),
        }
    }

    /// Replaces each stride that addresses nothing with the packed one, in the members and between
    /// them.
    #[inline]
    pub(super) fn normalized(mut self, row_major: bool) -> Self {
        self.first = self.first.normalized(row_major, self.count() > 0);
        self.with_normalized_strides()
    }

    #[inline]
    pub(super) fn with_normalized_strides(mut self) -> Self {
        let (size, [outer, inner]) = (self.first.rows * self.first.cols, self.counts);
        let has_elements = size > 0 && outer > 0 && inner > 0;
        if !has_elements || inner == 1 {
            self.strides[1] = size;
        }
        if !has_elements || outer == 1 {
            self.strides[0] = self.strides[1].wrapping_mul(inner);
        }
        self
    }
}

#[inline(always)]
fn offset(places: [usize; 2], strides: [usize; 2]) -> usize {
    (places[0].wrapping_mul(strides[0])).wrapping_add(places[1].wrapping_mul(strides[1]))
}
