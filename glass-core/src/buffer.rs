//! Owned memory on a device.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Pod;

use crate::cpu::block::Block;
use crate::cuda::allocation::Allocation;
use crate::memory_space::MemorySpace;
use crate::stream::Backend;
use crate::{Result, Slice, SliceMut, Stream};

/// Elements in a device's memory, made by [`Stream::upload`](crate::Stream::upload) or
/// [`Stream::zeros`](crate::Stream::zeros).
///
/// Any stream of its device may use it, and uses on different streams run in the order of the calls, with no
/// events. A GPU buffer comes from a stream-ordered pool: dropping it does not wait, and its memory is reused
/// only after the work that needs it. On a GPU whose driver has no pools, dropping it waits for that work.
pub struct Buffer<T> {
    storage: Storage,
    len: usize,
    elements: PhantomData<T>,
}

pub(crate) enum Storage {
    Host(Block),
    Cuda(Allocation),
}

impl<T: Pod> Buffer<T> {
    /// # Safety
    /// `storage` is aligned for `T` and has room for `len` of them, which are initialised if it is host memory.
    pub(crate) unsafe fn new(storage: Storage, len: usize) -> Self {
        Self {
            storage,
            len,
            elements: PhantomData,
        }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The elements in `range`, to read.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if the range is reversed or passes the end.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        self.whole().slice(range)
    }

    /// The elements in `range`, to write.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if the range is reversed or passes the end.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.whole_mut().slice_mut(range)
    }

    /// A CPU buffer's own memory, with no copy.
    ///
    /// # Errors
    /// [`WrongDevice`](crate::Error::WrongDevice) if the buffer is on a GPU.
    pub fn as_slice(&self) -> Result<&[T]> {
        self.whole().into_host()
    }

    /// A CPU buffer's own memory, to write, with no copy.
    ///
    /// # Errors
    /// [`WrongDevice`](crate::Error::WrongDevice) if the buffer is on a GPU.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.whole_mut().into_host()
    }

    /// A copy in new memory, enqueued on `stream`. On a GPU it does not wait.
    ///
    /// # Errors
    /// [`WrongDevice`](crate::Error::WrongDevice) if the buffer is not on the stream's device;
    /// [`OutOfMemory`](crate::Error::OutOfMemory); [`Driver`](crate::Error::Driver) on a GPU.
    #[doc(alias("clone", "cudaMemcpyDeviceToDevice"))]
    pub fn try_clone(&self, stream: &Stream) -> Result<Self> {
        let from = self.whole();
        stream.check("try_clone", "the source", from.access())?;
        match stream.backend() {
            Backend::Cpu(_) => stream.upload(from.into_host()?),
            Backend::Cuda(gpu) => {
                let copy = gpu.duplicate(from.into_bytes())?;
                // SAFETY: the allocation has as many bytes as this buffer.
                Ok(unsafe { Self::new(Storage::Cuda(copy), self.len) })
            }
        }
    }

    #[inline]
    pub(crate) fn whole(&self) -> Slice<'_, T> {
        let (ptr, space) = match &self.storage {
            Storage::Host(block) => (block.ptr().cast(), MemorySpace::HOST),
            Storage::Cuda(allocation) => (allocation.ptr(), MemorySpace(Some(allocation))),
        };
        // SAFETY: the storage holds `len` elements, and `&self` keeps it alive and free of other writers. The
        // pointer is the allocation's own, not one made from `&self`, so `whole_mut` may write through it.
        unsafe { Slice::new(ptr, self.len, space) }
    }

    #[inline]
    pub(crate) fn whole_mut(&mut self) -> SliceMut<'_, T> {
        // SAFETY: the slice lives as long as `&mut self`, which excludes every other view.
        unsafe { self.whole().assume_unique() }
    }
}

impl<T: Pod> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, space) = (std::any::type_name::<T>(), self.whole().space);
        write!(f, "Buffer([{element}; {}] on {space:?})", self.len)
    }
}
