//! Matrices of one shape at regular distances in one piece of memory.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::extent::{Axis, validate};
use super::matrix::layout_of;
use super::raw::RawBatch;
use crate::home::{Home, Mode};
use crate::memory::{slice_mut_of, slice_of};
use crate::{Layout, Memory, MemoryMut, Result, Slice};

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
    raw: RawBatch<T>,
    row_major: bool,
    home: Home<'a>,
    borrow: PhantomData<&'a [T]>,
}

/// A batch of matrices to write. Memory between its elements is never touched.
#[derive(Debug)]
pub struct BatchMut<'a, T>(BatchRef<'a, T>, PhantomData<&'a mut [T]>);

super::view_pair!(BatchRef, BatchMut, RawBatch);

impl<'a, T: Pod> BatchRef<'a, T> {
    /// `count` matrices, one after another: the stride is `ld` times the number of columns (or of
    /// rows, if row-major). With an `ld` of 0 it is the length of the one stored column or row.
    ///
    /// # Errors
    /// As [`MatRef::new`](crate::MatRef::new), for the whole batch.
    #[inline]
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
    #[inline]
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
    #[inline]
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

    /// The layout of each matrix, as [`MatRef::layout`](crate::MatRef::layout).
    pub fn layout(&self) -> Layout {
        layout_of(self.raw.first, self.row_major)
    }

    /// The batch with each matrix transposed. Nothing is copied.
    #[must_use]
    #[inline]
    pub fn t(mut self) -> Self {
        self.raw.first = self.raw.first.t();
        self.row_major = !self.row_major;
        self
    }

    #[inline]
    fn checked(
        memory: Slice<'a, T>,
        layout: Layout,
        counts: [usize; 2],
        strides: [usize; 2],
        mode: Mode,
    ) -> Result<Self> {
        let [line, lines] = layout.axes()?;
        let [outer, inner] = [0, 1].map(|axis| Axis {
            count: counts[axis],
            stride: strides[axis],
        });
        validate(
            [line, lines, inner, outer],
            memory.len(),
            mode,
            || match counts {
                [1, count] => format!(
                    "a batch of {count} at stride {}, each {layout},",
                    strides[1]
                ),
                _ => format!("a batch of {counts:?} at strides {strides:?}, each {layout},"),
            },
        )?;
        let size = line.count * lines.count;
        let is_read = size * inner.count * outer.count > 0;
        let stride_or = |axis: Axis, packed| match is_read && axis.count > 1 {
            true => axis.stride,
            false => packed,
        };
        let inner_stride = stride_or(inner, size);
        let raw = RawBatch {
            first: layout.at(memory.raw.ptr, is_read),
            counts,
            strides: [stride_or(outer, inner_stride * inner.count), inner_stride],
        };
        Ok(Self {
            raw,
            row_major: layout.is_row_major(),
            home: memory.home,
            borrow: PhantomData,
        })
    }
}

impl<'a, T: Pod> BatchMut<'a, T> {
    /// As [`BatchRef::packed`].
    ///
    /// # Errors
    /// As there, and [`Overlap`](crate::Error::Overlap) if an element is repeated.
    #[inline]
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
    #[inline]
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
    #[inline]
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
