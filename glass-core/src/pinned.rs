//! Host memory that a GPU copies to and from at full speed.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use crate::cpu::block::Block;
use crate::cuda::pinned::PinnedBlock;
use crate::heap::{exceeds_the_machine, out_of_memory};
use crate::stream::{Backend, layout_of};
use crate::{Result, Stream};

/// Page-locked host memory, made by [`Stream::pinned`]. It derefs to a slice.
///
/// [`upload_into`](Stream::upload_into) and [`download_into`](Stream::download_into), on any stream
/// of its GPU, see that a slice lies in it and copy directly. As ever, they have finished with it
/// when they return. For the CPU it is ordinary memory.
///
/// ```
/// let stream = glass_core::Device::best()?.stream()?;
/// let (mut host, mut x) = (stream.pinned::<f32>(3)?, stream.zeros(3)?);
/// host[1] = 5.0;
/// stream.upload_into(&host[..], &mut x)?;
/// stream.download_into(x.slice(1..)?, &mut host[..2])?;
/// assert_eq!(host[..], [5.0, 0.0, 0.0]);
/// # Ok::<(), glass_core::Error>(())
/// ```
pub struct Pinned<T> {
    storage: Storage,
    len: usize,
    elements: PhantomData<T>,
}

enum Storage {
    Ordinary(Block),
    Locked(PinnedBlock),
}

impl Stream {
    /// `len` zeros in [`Pinned`] memory. Pinning is slow and may wait for the GPU, so keep the memory
    /// from tick to tick.
    ///
    /// # Errors
    /// [`Overflow`](crate::Error::Overflow) or [`OutOfMemory`](crate::Error::OutOfMemory) if it is
    /// too large; [`Driver`](crate::Error::Driver) on a GPU.
    #[doc(alias("cudaMallocHost", "cudaHostAlloc"))]
    pub fn pinned<T: Pod>(&self, len: usize) -> Result<Pinned<T>> {
        let layout = layout_of::<T>(len)?;
        let storage = match self.backend() {
            Backend::Cuda(gpu) if layout.size() > 0 => {
                // The extra bytes leave room to align it.
                let bytes = layout.size() + layout.align();
                if exceeds_the_machine(bytes) {
                    return Err(out_of_memory(layout.size()));
                }
                let block = gpu.pinned(bytes)?;
                // SAFETY: the block has that many bytes, and nothing else uses it.
                unsafe { block.ptr().write_bytes(0, bytes) };
                Storage::Locked(block)
            }
            _ => Storage::Ordinary(Block::zeroed(layout.size(), layout.align())?),
        };
        Ok(Pinned {
            storage,
            len,
            elements: PhantomData,
        })
    }
}

impl<T> Pinned<T> {
    fn start(&self) -> *mut T {
        let start = match &self.storage {
            Storage::Ordinary(block) => block.ptr(),
            Storage::Locked(block) => block.ptr(),
        };
        start
            .map_addr(|address| address.next_multiple_of(align_of::<T>()))
            .cast()
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the storage holds `len` aligned elements of a `Pod`, and no copy outlasts its call.
        unsafe { std::slice::from_raw_parts(self.start(), self.len) }
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and the borrow is unique.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.len) }
    }
}

impl<T> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pinned([{}; {}])", std::any::type_name::<T>(), self.len)
    }
}
