//! The shape of a matrix, and how it lies in memory.

use std::fmt;

use super::extent::Axis;
use super::raw::RawMat;
use crate::{Result, error};

/// A matrix's rows, columns, order and leading dimension. It is checked when a view uses it.
///
/// Element `(i, j)` is at `i + j * ld` in column-major order, and at `i * ld + j` in row-major.
///
/// ```
/// use glass_core::Layout;
///
/// let corner = Layout::col_major(3, 2).with_ld(4);
/// assert_eq!(corner.t(), Layout::row_major(2, 3).with_ld(4));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    rows: usize,
    cols: usize,
    ld: usize,
    row_major: bool,
}

impl Layout {
    /// Columns are contiguous and packed, as in BLAS, nalgebra and faer.
    pub const fn col_major(rows: usize, cols: usize) -> Self {
        Self {
            rows,
            cols,
            ld: rows,
            row_major: false,
        }
    }

    /// Rows are contiguous and packed, as in C and ndarray.
    pub const fn row_major(rows: usize, cols: usize) -> Self {
        Self::col_major(cols, rows).t()
    }

    /// Sets the distance between columns (or rows, if row-major), in elements. It must be at least
    /// their length; an input may also use 0, which repeats the first one.
    #[must_use]
    pub const fn with_ld(self, ld: usize) -> Self {
        Self { ld, ..self }
    }

    /// The transpose of the same memory.
    #[must_use]
    pub const fn t(self) -> Self {
        Self {
            rows: self.cols,
            cols: self.rows,
            ld: self.ld,
            row_major: !self.row_major,
        }
    }

    /// The number of rows.
    pub const fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub const fn cols(&self) -> usize {
        self.cols
    }

    /// The leading dimension.
    pub const fn ld(&self) -> usize {
        self.ld
    }

    /// Whether rows, rather than columns, are contiguous.
    pub const fn is_row_major(&self) -> bool {
        self.row_major
    }

    /// The length of a contiguous line, and the number of lines.
    #[inline]
    fn lines(&self) -> (usize, usize) {
        match self.row_major {
            true => (self.cols, self.rows),
            false => (self.rows, self.cols),
        }
    }

    /// The distance between packed matrices. It saturates, which the validator then refuses.
    #[inline]
    pub(crate) fn packed_stride(&self) -> usize {
        let (length, lines) = self.lines();
        match self.ld {
            0 => length,
            ld => ld.saturating_mul(lines),
        }
    }

    #[inline]
    pub(crate) fn axes(&self) -> Result<[Axis; 2]> {
        let (length, lines) = self.lines();
        if self.ld != 0 && self.ld < length {
            let count = if self.row_major { "column" } else { "row" };
            let layout = *self;
            return Err(error!(Shape, "{layout}: ld is below the {count} count"));
        }
        Ok([(length, 1), (lines, self.ld)].map(|(count, stride)| Axis { count, stride }))
    }

    /// The matrix at `ptr`. With `is_read` false, as in an empty batch, `ld` was never bounded.
    #[inline]
    pub(crate) fn at<T>(&self, ptr: *mut T, is_read: bool) -> RawMat<T> {
        let (length, lines) = self.lines();
        let ld_matters = is_read && lines > 1 && length > 0;
        let lined_up = RawMat {
            ptr,
            rows: length,
            cols: lines,
            row_stride: 1,
            col_stride: if ld_matters { self.ld } else { length },
        };
        if self.row_major {
            lined_up.t()
        } else {
            lined_up
        }
    }
}

/// `a 2x3 matrix with ld 2`.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rows, cols, ld, .. } = self;
        let order = if self.row_major { " row-major" } else { "" };
        write!(f, "a {rows}x{cols}{order} matrix with ld {ld}")
    }
}
