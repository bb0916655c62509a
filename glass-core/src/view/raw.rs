//! Views without their lifetimes, for the back ends. On a GPU the pointers are device addresses.
//!
//! Every offset in a view is within its memory, and the element count is at most `isize::MAX`. A
//! stride that cannot matter, along an axis of one element or in an empty view, has been replaced
//! by the packed one, so it cannot overflow either. Only an output's pointer may be written through.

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

/// Element `(i, j)` is at `ptr + i * row_stride + j * col_stride`. One of the strides is 1; in an
/// input the other may be 0.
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
}

impl<T> RawMat<T> {
    /// The address of element `(row, col)`.
    #[inline(always)]
    pub fn at(&self, row: usize, col: usize) -> *mut T {
        self.ptr
            .wrapping_add(row * self.row_stride + col * self.col_stride)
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

    /// The member at these places on the two axes.
    #[inline(always)]
    pub fn at(&self, outer: usize, inner: usize) -> RawMat<T> {
        let offset = outer * self.strides[0] + inner * self.strides[1];
        let ptr = self.first.ptr.wrapping_add(offset);
        RawMat { ptr, ..self.first }
    }
}
