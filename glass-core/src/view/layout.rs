//! The shape of a matrix, and its strides.

use std::fmt;

use super::extent::Axis;
use super::raw::RawMat;
use crate::{Result, error};

/// A matrix's rows and columns, and where its elements are. It is checked when a view uses it.
///
/// Element `(i, j)` is at `i + j * ld` in column-major order, and at `i * ld + j` in row-major.
/// [`strided`](Self::strided) gives every other arrangement.
///
/// ```
/// use glass_core::Layout;
///
/// let corner = Layout::col_major(3, 2).with_ld(4);
/// assert_eq!(corner.t(), Layout::row_major(2, 3).with_ld(4));
/// assert_eq!(corner, Layout::strided(3, 2, 1, 4));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    rows: usize,
    cols: usize,
    ld: usize,
    row_major: bool,
    /// `None` for a BLAS layout: unit stride along each line, and an `ld` that is 0 or at least a
    /// line's length.
    general: Option<GeneralStrides>,
}

/// The extra strides of a layout that `ld` alone cannot describe. A line is a column, or a row if
/// the layout is row-major.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct GeneralStrides {
    /// From one element of a line to the next.
    step: isize,
    /// Whether the stride between lines is `-ld`.
    is_descending: bool,
}

impl Layout {
    /// Columns are contiguous and packed, as in BLAS, nalgebra and faer.
    pub const fn col_major(rows: usize, cols: usize) -> Self {
        Self {
            rows,
            cols,
            ld: rows,
            row_major: false,
            general: None,
        }
    }

    /// Rows are contiguous and packed, as in C and ndarray.
    pub const fn row_major(rows: usize, cols: usize) -> Self {
        Self::col_major(cols, rows).t()
    }

    /// Any strides: element `(i, j)` is `i * row_stride + j * col_stride` after element `(0, 0)`.
    ///
    /// As in BLAS, the memory starts at the lowest element, so with a negative stride index 0 is at the far end. An input may repeat elements, by a stride of 0 or by lines that overlap.
    ///
    /// ```
    /// use glass_core::{Layout, MatRef};
    ///
    /// // [[5, 7], [1, 3]]: every other column, with the rows upside down.
    /// let numbers = [1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
    /// let matrix = MatRef::new(&numbers, Layout::strided(2, 2, -4, 2))?;
    /// assert_eq!(matrix.t().layout().col_stride(), -4);
    /// # Ok::<(), glass_core::Error>(())
    /// ```
    pub const fn strided(rows: usize, cols: usize, row_stride: isize, col_stride: isize) -> Self {
        let by_columns = Self::in_columns(rows, cols, row_stride, col_stride);
        let by_rows = Self::in_columns(cols, rows, col_stride, row_stride).t();
        let rows_are_closer = by_rows.ld > by_columns.ld;
        match (by_columns.general, by_rows.general) {
            (None, _) => by_columns,
            (_, None) => by_rows,
            _ if rows_are_closer => by_rows,
            _ => by_columns,
        }
    }

    const fn in_columns(rows: usize, cols: usize, step: isize, col_stride: isize) -> Self {
        let (ld, is_descending) = (col_stride.unsigned_abs(), col_stride < 0);
        let is_plain = step == 1 && !is_descending && (ld == 0 || ld >= rows);
        Self {
            ld,
            general: if is_plain {
                None
            } else {
                Some(GeneralStrides {
                    step,
                    is_descending,
                })
            },
            ..Self::col_major(rows, cols)
        }
    }

    /// Sets the distance between columns (or rows, if row-major), in elements. If there are
    /// several, it must be at least their length; an input may also use 0, which repeats the first.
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
            row_major: !self.row_major,
            ..self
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

    /// The leading dimension: the distance between columns (or rows, if row-major).
    pub const fn ld(&self) -> usize {
        self.ld
    }

    /// Whether rows, rather than columns, are contiguous. If neither are, whether a row's elements
    /// are the closer together.
    pub const fn is_row_major(&self) -> bool {
        self.row_major
    }

    /// From one row to the next, in elements. It saturates at an `ld` that no memory could hold.
    pub const fn row_stride(&self) -> isize {
        self.t().col_stride()
    }

    /// From one column to the next, as [`row_stride`](Self::row_stride).
    pub const fn col_stride(&self) -> isize {
        match self.general() {
            GeneralStrides { step, .. } if self.row_major => step,
            GeneralStrides {
                is_descending: true,
                ..
            } => 0isize.saturating_sub_unsigned(self.ld),
            GeneralStrides {
                is_descending: false,
                ..
            } => 0isize.saturating_add_unsigned(self.ld),
        }
    }

    #[inline]
    const fn general(&self) -> GeneralStrides {
        match self.general {
            Some(general) => general,
            None => GeneralStrides {
                step: 1,
                is_descending: false,
            },
        }
    }

    /// The length of a line, and the number of lines.
    #[inline]
    fn lines(&self) -> (usize, usize) {
        match self.row_major {
            true => (self.cols, self.rows),
            false => (self.rows, self.cols),
        }
    }

    /// The length of memory from the lowest element to the highest. It saturates.
    #[inline]
    pub(crate) fn span(&self) -> usize {
        let (length, lines) = self.lines();
        if length == 0 || lines == 0 {
            return 0;
        }
        let line = (length - 1).saturating_mul(self.general().step.unsigned_abs());
        (self.ld.saturating_mul(lines - 1))
            .saturating_add(line)
            .saturating_add(1)
    }

    /// The distance between packed matrices. It saturates, which the validator then refuses.
    #[inline]
    pub(crate) fn packed_stride(&self) -> usize {
        let (length, lines) = self.lines();
        let least = match self.general {
            None => length * lines.min(1),
            Some(_) => self.span(),
        };
        self.ld.saturating_mul(lines).max(least)
    }

    #[inline(always)]
    pub(crate) fn axes(&self) -> Result<[Axis; 2]> {
        let (length, lines) = self.lines();
        if self.ld != 0 && self.ld < length && lines > 1 && self.general.is_none() {
            let count = if self.row_major { "column" } else { "row" };
            let layout = *self;
            return Err(error!(Shape, "{layout}: ld is below the {count} count"));
        }
        let step = self.general().step.unsigned_abs();
        Ok([(length, step), (lines, self.ld)].map(|(count, stride)| Axis { count, stride }))
    }

    /// The matrix whose lowest address is `lowest`. In an empty batch (`has_elements` is false) the
    /// validator has not bounded the strides, so they are replaced.
    #[inline(always)]
    pub(crate) fn at<T>(&self, lowest: *mut T, has_elements: bool) -> RawMat<T> {
        let (
            (length, lines),
            GeneralStrides {
                step,
                is_descending,
            },
        ) = (self.lines(), self.general());
        let mut col_major = RawMat {
            ptr: lowest,
            rows: length,
            cols: lines,
            row_stride: step as usize,
            col_stride: if is_descending {
                self.ld.wrapping_neg()
            } else {
                self.ld
            },
        }
        .normalized(false, has_elements);
        if self.general.is_some() {
            col_major.ptr = lowest.wrapping_add(col_major.first_offset());
        }
        if self.row_major {
            col_major.t()
        } else {
            col_major
        }
    }

    /// The layout of a view. Where both orders describe it, as for a single column, `row_major`
    /// decides.
    pub(super) fn of<T>(raw: RawMat<T>, row_major: bool) -> Self {
        let [down, across] = [raw.row_stride as isize, raw.col_stride as isize];
        let remembered = match row_major {
            true => Self::in_columns(raw.cols, raw.rows, across, down).t(),
            false => Self::in_columns(raw.rows, raw.cols, down, across),
        };
        match remembered.general {
            None => remembered,
            Some(_) => Self::strided(raw.rows, raw.cols, down, across),
        }
    }
}

/// `a 2x3 matrix with ld 2`, or `a 2x3 matrix with strides [-6, 2]`.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rows, cols, ld, .. } = self;
        if self.general.is_some() {
            let strides = [self.row_stride(), self.col_stride()];
            return write!(f, "a {rows}x{cols} matrix with strides {strides:?}");
        }
        let order = if self.row_major { " row-major" } else { "" };
        write!(f, "a {rows}x{cols}{order} matrix with ld {ld}")
    }
}
