//! Matrices of one shape at regular distances in one piece of memory.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::extent::{Axis, validate};
use super::raw::RawBatch;
use crate::memory::{slice_mut_of, slice_of};
use crate::memory_space::MemorySpace;
use crate::mode::Mode;
use crate::{Error, Layout, Memory, MemoryMut, Result, Slice, error};

/// A batch of matrices to read.
///
/// ```
/// use glass_core::{BatchRef, Layout};
///
/// let transforms = [0.0f32; 10 * 16];
/// let rotations = BatchRef::strided(&transforms, Layout::col_major(3, 3).with_ld(4), 10, 16)?;
/// let each_seven_times = BatchRef::nested(&transforms, Layout::col_major(4, 4), [10, 7], [16, 0])?;
/// assert_eq!((rotations.count(), each_seven_times.count()), (10, 70));
/// # Ok::<(), glass_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BatchRef<'a, T> {
    pub(super) raw: RawBatch<T>,
    pub(super) row_major: bool,
    pub(super) space: MemorySpace<'a>,
    pub(super) borrow: PhantomData<&'a [T]>,
}

/// A batch of matrices to write. Memory between its elements is never touched.
#[derive(Debug)]
pub struct BatchMut<'a, T>(pub(super) BatchRef<'a, T>, PhantomData<&'a mut [T]>);

super::view_pair!(BatchRef, BatchMut, RawBatch);

impl<'a, T: Pod> BatchRef<'a, T> {
    /// `count` matrices, one after another: the stride is `ld` times the number of columns (or of
    /// rows, if row-major). If a matrix spans more than that, as with an `ld` of 0, it is the span.
    ///
    /// # Errors
    /// As [`MatRef::new`](crate::MatRef::new), for the whole batch.
    #[inline(always)]
    pub fn packed(
        memory: impl Memory<'a, Element = T>,
        layout: Layout,
        count: usize,
    ) -> Result<Self> {
        Self::strided(memory, layout, count, layout.packed_stride())
    }

    /// `count` matrices, with matrix `i` starting at element `i * stride`. A stride of 0 repeats
    /// one matrix.
    ///
    /// # Errors
    /// As [`MatRef::new`](crate::MatRef::new), for the whole batch.
    #[inline(always)]
    pub fn strided(
        memory: impl Memory<'a, Element = T>,
        layout: Layout,
        count: usize,
        stride: usize,
    ) -> Result<Self> {
        Self::nested(memory, layout, [1, count], [0, stride])
    }

    /// A batch on two axes, outer and inner: matrix `o * counts[1] + i` starts at element
    /// `o * strides[0] + i * strides[1]`. An inner stride of 0 shares a matrix within each group.
    ///
    /// # Errors
    /// As [`MatRef::new`](crate::MatRef::new), for the whole batch.
    #[inline(always)]
    pub fn nested(
        memory: impl Memory<'a, Element = T>,
        layout: Layout,
        counts: [usize; 2],
        strides: [usize; 2],
    ) -> Result<Self> {
        Self::checked(slice_of(memory), layout, counts, strides, Mode::Read)
    }

    /// The number of matrices.
    pub fn count(&self) -> usize {
        self.raw.count()
    }

    /// The number of rows of each matrix.
    #[inline]
    pub fn rows(&self) -> usize {
        self.raw.first.rows
    }

    /// The number of columns of each matrix.
    #[inline]
    pub fn cols(&self) -> usize {
        self.raw.first.cols
    }

    /// The layout of each matrix, as [`MatRef::layout`](crate::MatRef::layout).
    pub fn layout(&self) -> Layout {
        Layout::of(self.raw.first, self.row_major)
    }

    /// The batch with each matrix transposed. Nothing is copied.
    #[must_use]
    #[inline]
    pub fn t(mut self) -> Self {
        self.raw.first = self.raw.first.t();
        self.row_major = !self.row_major;
        self
    }

    #[inline(always)]
    fn checked(
        memory: Slice<'a, T>,
        layout: Layout,
        counts: [usize; 2],
        strides: [usize; 2],
        mode: Mode,
    ) -> Result<Self> {
        check(layout, counts, strides, memory.len(), mode)?;
        // SAFETY: just checked.
        Ok(unsafe { Self::unchecked(memory, layout, counts, strides) })
    }

    /// # Safety
    /// The validator accepts this shape, in memory of this length.
    #[inline(always)]
    pub(crate) unsafe fn unchecked(
        memory: Slice<'a, T>,
        layout: Layout,
        counts: [usize; 2],
        strides: [usize; 2],
    ) -> Self {
        let raw = RawBatch {
            first: layout.at(memory.raw.ptr, counts[0] > 0 && counts[1] > 0),
            counts,
            strides,
        };
        Self {
            raw: raw.with_normalized_strides(),
            row_major: layout.is_row_major(),
            space: memory.space,
            borrow: PhantomData,
        }
    }
}

#[inline(always)]
fn check(
    layout: Layout,
    counts: [usize; 2],
    strides: [usize; 2],
    available: usize,
    mode: Mode,
) -> Result<()> {
    let [line, lines] = layout.axes()?;
    let [outer, inner] = [0, 1].map(|axis| Axis {
        count: counts[axis],
        stride: strides[axis],
    });
    let describe = move |f: &mut fmt::Formatter<'_>| match counts {
        [1, count] => write!(
            f,
            "a batch of {count} at stride {}, each {layout},",
            strides[1]
        ),
        _ => write!(
            f,
            "a batch of {counts:?} at strides {strides:?}, each {layout},"
        ),
    };
    validate([line, lines, inner, outer], available, mode, describe)
}

/// The elements in a packed batch, trailing padding included. It is an error unless the batch is
/// valid as an output in `available` elements.
pub(crate) fn packed_len(layout: Layout, count: usize, available: usize) -> Result<usize> {
    let stride = layout.packed_stride();
    check(layout, [1, count], [0, stride], available, Mode::Write)?;
    Ok(stride.saturating_mul(count))
}

impl<'a, T: Pod> BatchMut<'a, T> {
    /// As [`BatchRef::packed`].
    ///
    /// # Errors
    /// As there, and [`Overlap`](crate::Error::Overlap) if an element is repeated.
    #[inline(always)]
    pub fn packed(
        memory: impl MemoryMut<'a, Element = T>,
        layout: Layout,
        count: usize,
    ) -> Result<Self> {
        Self::strided(memory, layout, count, layout.packed_stride())
    }

    /// As [`BatchRef::strided`]. Matrices may interleave, as the blocks of a larger matrix do.
    ///
    /// # Errors
    /// As there, and [`Overlap`](crate::Error::Overlap) if an element is repeated.
    #[inline(always)]
    pub fn strided(
        memory: impl MemoryMut<'a, Element = T>,
        layout: Layout,
        count: usize,
        stride: usize,
    ) -> Result<Self> {
        Self::nested(memory, layout, [1, count], [0, stride])
    }

    /// As [`BatchRef::nested`].
    ///
    /// # Errors
    /// As there, and [`Overlap`](crate::Error::Overlap) if an element is repeated.
    #[inline(always)]
    pub fn nested(
        memory: impl MemoryMut<'a, Element = T>,
        layout: Layout,
        counts: [usize; 2],
        strides: [usize; 2],
    ) -> Result<Self> {
        let view = BatchRef::checked(slice_mut_of(memory).0, layout, counts, strides, Mode::Write)?;
        // SAFETY: the memory is borrowed uniquely, and the elements were checked to be distinct.
        Ok(unsafe { view.assume_unique() })
    }

    /// The number of matrices.
    pub fn count(&self) -> usize {
        self.0.count()
    }

    /// The number of rows of each matrix.
    #[inline]
    pub fn rows(&self) -> usize {
        self.0.rows()
    }

    /// The number of columns of each matrix.
    #[inline]
    pub fn cols(&self) -> usize {
        self.0.cols()
    }

    /// As [`BatchRef::layout`].
    pub fn layout(&self) -> Layout {
        self.0.layout()
    }

    /// The batch with each matrix transposed. Nothing is copied.
    #[must_use]
    #[inline]
    pub fn t(self) -> Self {
        Self(self.0.t(), PhantomData)
    }
}

/// The error for two batches, each a name and a count, whose counts differ. With `suggest_repeat`, the
/// first is a lone input matrix, which was probably meant for every member of the second.
#[cold]
pub fn different_counts(
    operation: &str,
    (name, count): (&str, usize),
    (other, other_count): (&str, usize),
    suggest_repeat: bool,
) -> Error {
    match suggest_repeat {
        true => error!(
            Shape,
            "{operation}: {name} has 1 matrix but {other} has {other_count}: to use it for each, pass \
             `BatchRef::repeat({name}.get(0)?, {other_count})`"
        ),
        false => {
            let matrices = if count == 1 { "matrix" } else { "matrices" };
            error!(
                Shape,
                "{operation}: {name} has {count} {matrices} but {other} has {other_count}"
            )
        }
    }
}
