//! Contiguous parts of a buffer.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Pod;

use super::range::within;
use super::raw::RawVec;
use crate::memory_space::MemorySpace;
use crate::{Result, error};

/// A contiguous range of a [`Buffer`](crate::Buffer), to read.
#[derive(Clone, Copy, Debug)]
pub struct Slice<'a, T> {
    pub(crate) raw: RawVec<T>,
    pub(crate) space: MemorySpace<'a>,
    borrow: PhantomData<&'a [T]>,
}

/// A contiguous range of a [`Buffer`](crate::Buffer), to write.
#[derive(Debug)]
pub struct SliceMut<'a, T>(pub(crate) Slice<'a, T>, PhantomData<&'a mut [T]>);

super::view_pair!(Slice, SliceMut, RawVec);

impl<'a, T: Pod> Slice<'a, T> {
    /// # Safety
    /// `ptr` is `len` elements in `space`. Those that the slice, or a view made from it, is used to
    /// read stay allocated and unwritten during `'a`.
    #[inline]
    pub(crate) unsafe fn new(ptr: *mut T, len: usize, space: MemorySpace<'a>) -> Self {
        Self {
            raw: RawVec { ptr, len, inc: 1 },
            space,
            borrow: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn from_host(host: &'a [T]) -> Self {
        // SAFETY: that is what `&'a [T]` promises.
        unsafe { Self::new(host.as_ptr().cast_mut(), host.len(), MemorySpace::HOST) }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.raw.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.raw.len == 0
    }

    /// The elements in `range`, counted from the start of this slice.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if the range is reversed or passes the end.
    pub fn slice(mut self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = within(range, self.len(), "elements")?;
        self.raw.ptr = self.raw.ptr.wrapping_add(range.start);
        self.raw.len = range.len();
        Ok(self)
    }

    pub(crate) fn into_bytes(self) -> Slice<'a, u8> {
        // SAFETY: the same memory; a `Pod` has no padding.
        unsafe { Slice::new(self.raw.ptr.cast(), self.len() * size_of::<T>(), self.space) }
    }

    pub(crate) fn into_host(self) -> Result<&'a [T]> {
        // SAFETY: it is host memory, borrowed for `'a`.
        Ok(unsafe { &*self.host_pointer()? })
    }

    fn host_pointer(self) -> Result<*mut [T]> {
        match self.space {
            MemorySpace(None) => Ok(std::ptr::slice_from_raw_parts_mut(self.raw.ptr, self.len())),
            gpu => Err(error!(
                WrongDevice,
                "the memory is on {gpu:?}, so it cannot be lent as a slice: download it"
            )),
        }
    }
}

impl<'a, T: Pod> SliceMut<'a, T> {
    #[inline]
    pub(crate) fn from_host(host: &'a mut [T]) -> Self {
        // SAFETY: that is what `&'a mut [T]` promises.
        unsafe { Slice::new(host.as_mut_ptr(), host.len(), MemorySpace::HOST).assume_unique() }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The elements in `range`, counted from the start of this slice.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if the range is reversed or passes the end.
    pub fn slice_mut(self, range: impl RangeBounds<usize>) -> Result<Self> {
        Ok(Self(self.0.slice(range)?, PhantomData))
    }

    /// The elements before `mid` and those from it on, so that one buffer can hold a call's input
    /// and its output.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if `mid` passes the end.
    pub fn split_at_mut(self, mid: usize) -> Result<(Self, Self)> {
        let (front, back) = (self.0.slice(..mid)?, self.0.slice(mid..)?);
        Ok((Self(front, PhantomData), Self(back, PhantomData)))
    }

    pub(crate) fn into_host(self) -> Result<&'a mut [T]> {
        // SAFETY: it is host memory, borrowed uniquely for `'a`.
        Ok(unsafe { &mut *self.0.host_pointer()? })
    }
}
