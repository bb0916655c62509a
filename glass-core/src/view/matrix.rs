//! Single matrices.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::extent::validate;
use super::raw::RawMat;
use crate::memory::{slice_mut_of, slice_of};
use crate::memory_space::MemorySpace;
use crate::mode::Mode;
use crate::{Layout, Memory, MemoryMut, Result, Slice};

/// A matrix to read.
///
/// ```
/// use glass_core::{Layout, MatRef};
///
/// let transform = [0.0f32; 16];
/// let rotation = MatRef::new(&transform, Layout::col_major(3, 3).with_ld(4))?;
/// assert!(rotation.t().layout().is_row_major());
/// # Ok::<(), glass_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct MatRef<'a, T> {
    pub(super) raw: RawMat<T>,
    pub(super) row_major: bool,
    pub(super) space: MemorySpace<'a>,
    pub(super) borrow: PhantomData<&'a [T]>,
}

/// A matrix to write. The padding between its columns or rows is never touched.
#[derive(Debug)]
pub struct MatMut<'a, T>(pub(super) MatRef<'a, T>, PhantomData<&'a mut [T]>);

super::view_pair!(MatRef, MatMut, RawMat);

impl<'a, T: Pod> MatRef<'a, T> {
    /// The matrix whose lowest element is the first of `memory`.
    ///
    /// # Errors
    /// [`Shape`](crate::Error::Shape) if `ld` is neither 0 nor at least a column's (or row's) length;
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if the matrix passes the end of `memory`;
    /// [`Overflow`](crate::Error::Overflow) if its size cannot be counted.
    #[inline(always)]
    pub fn new(memory: impl Memory<'a, Element = T>, layout: Layout) -> Result<Self> {
        Self::checked(slice_of(memory), layout, Mode::Read)
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.raw.rows
    }

    /// The number of columns.
    #[inline]
    pub fn cols(&self) -> usize {
        self.raw.cols
    }

    /// The shape and strides. A stride that addresses nothing, such as a single column's `ld`, is
    /// reported as the packed one.
    pub fn layout(&self) -> Layout {
        Layout::of(self.raw, self.row_major)
    }

    /// The transpose. Nothing is copied.
    #[must_use]
    #[inline]
    pub fn t(self) -> Self {
        Self {
            raw: self.raw.t(),
            row_major: !self.row_major,
            ..self
        }
    }

    #[inline(always)]
    fn checked(memory: Slice<'a, T>, layout: Layout, mode: Mode) -> Result<Self> {
        validate(layout.axes()?, memory.len(), mode, move |f| {
            write!(f, "{layout}")
        })?;
        Ok(Self {
            raw: layout.at(memory.raw.ptr, true),
            row_major: layout.is_row_major(),
            space: memory.space,
            borrow: PhantomData,
        })
    }
}

impl<'a, T: Pod> MatMut<'a, T> {
    /// As [`MatRef::new`].
    ///
    /// # Errors
    /// As there, and [`Overlap`](crate::Error::Overlap) if an element is repeated.
    #[inline(always)]
    pub fn new(memory: impl MemoryMut<'a, Element = T>, layout: Layout) -> Result<Self> {
        let view = MatRef::checked(slice_mut_of(memory).0, layout, Mode::Write)?;
        // SAFETY: the memory is borrowed uniquely, and the elements were checked to be distinct.
        Ok(unsafe { view.assume_unique() })
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.0.rows()
    }

    /// The number of columns.
    #[inline]
    pub fn cols(&self) -> usize {
        self.0.cols()
    }

    /// As [`MatRef::layout`].
    pub fn layout(&self) -> Layout {
        self.0.layout()
    }

    /// The transpose. Nothing is copied.
    #[must_use]
    #[inline]
    pub fn t(self) -> Self {
        Self(self.0.t(), PhantomData)
    }
}
