//! Uploads and downloads: copies between a host slice and any memory or view of the stream's device.

pub mod region;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::cpu::block::zeroed_vec;
use crate::memory::sealed::Key;
use crate::memory::{slice_mut_of, slice_of};
use crate::stream::Backend;
use crate::{
    Batch, BatchMut, BatchRef, MatMut, MatRef, Memory, MemoryMut, Result, Stream, VecMut, VecRef,
    error,
};
use region::Region;

/// What can be [downloaded](Stream::download): any [`Memory`], a `&`[`Batch`], or a view. The trait
/// is sealed.
///
/// | Source | The host gets |
/// |---|---|
/// | contiguous memory, or `&Batch` | all of the memory, so a batch's padding too, as [`upload_batch`](Stream::upload_batch) takes it |
/// | a vector | its elements, from position 0 |
/// | a matrix | its elements without gaps: row by row if its layout [is row-major](crate::Layout::is_row_major), and otherwise column by column |
/// | a view of a batch | each matrix in that way, from the first to the last |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be downloaded",
    note = "lend a `Buffer` or a `Batch` with `&`, or pass a view; for a list, download each `list.get(i)?`"
)]
pub trait Source<'a>: Sized {
    /// The type of the elements.
    type Element: Pod;

    #[doc(hidden)]
    fn into_region(self, key: Key) -> Region<'a>;
}

/// What can be [uploaded into](Stream::upload_into): any [`MemoryMut`], a `&mut `[`Batch`], or a
/// mutable view. The host's elements are in the order that [`Source`] gives. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be uploaded into",
    note = "lend a `Buffer` or a `Batch` with `&mut`, or pass a `VecMut`, a `MatMut` or a `BatchMut`"
)]
pub trait Destination<'a>: Sized {
    /// The type of the elements.
    type Element: Pod;

    #[doc(hidden)]
    fn into_region(self, key: Key) -> Region<'a>;
}

/// Implements one of the two traits for each listed type, by the expression beside it.
macro_rules! regions {
    ($trait:ident; $([$($generics:tt)*] $type:ty => |$it:ident| $region:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T: Pod, $($generics)*> $trait<'a> for $type {
            type Element = T;

            fn into_region(self, _: Key) -> Region<'a> {
                let $it = self;
                $region
            }
        }
    )+};
}

regions! {
    Source;
    [M: Memory<'a, Element = T>] M => |it| Region::of_vector(slice_of(it).into());
    [] &'a Batch<T> => |it| Region::of_vector(it.buffer().into());
    [] VecRef<'a, T> => |it| Region::of_vector(it);
    [] &'a VecRef<'_, T> => |it| Region::of_vector(*it);
    [] &'a VecMut<'_, T> => |it| Region::of_vector(it.as_ref());
    [] MatRef<'a, T> => |it| Region::of_matrix(it);
    [] &'a MatRef<'_, T> => |it| Region::of_matrix(*it);
    [] &'a MatMut<'_, T> => |it| Region::of_matrix(it.as_ref());
    [] BatchRef<'a, T> => |it| Region::of_batch(it);
    [] &'a BatchRef<'_, T> => |it| Region::of_batch(*it);
    [] &'a BatchMut<'_, T> => |it| Region::of_batch(it.as_ref());
}

regions! {
    Destination;
    [M: MemoryMut<'a, Element = T>] M => |it| Region::of_vector(slice_mut_of(it).into_ref().into());
    [] &'a mut Batch<T> => |it| Region::of_vector(slice_mut_of(it.buffer_mut()).into_ref().into());
    [] VecMut<'a, T> => |it| Region::of_vector(it.into_ref());
    [] &'a mut VecMut<'_, T> => |it| Region::of_vector(it.reborrow().into_ref());
    [] MatMut<'a, T> => |it| Region::of_matrix(it.into_ref());
    [] &'a mut MatMut<'_, T> => |it| Region::of_matrix(it.reborrow().into_ref());
    [] BatchMut<'a, T> => |it| Region::of_batch(it.into_ref());
    [] &'a mut BatchMut<'_, T> => |it| Region::of_batch(it.reborrow().into_ref());
}

impl Stream {
    /// Copies `host` into existing memory or [any view](Destination) of it, with no allocation. The
    /// gaps between a view's elements are untouched.
    ///
    /// On a GPU the copy is queued through the stream's pinned memory, and waits only when that is
    /// full. More than 32 KiB of a [`Pinned`](crate::Pinned), to a contiguous destination, goes
    /// directly instead, and the call waits for it.
    ///
    /// ```
    /// use glass_core::{Device, Layout};
    ///
    /// let stream = Device::best()?.stream()?;
    /// let mut poses = stream.batch::<f32>(Layout::row_major(2, 2), 2)?;
    /// stream.upload_into(&[1.0, 2.0, 3.0, 4.0], poses.view_mut().block(.., 1..)?)?;
    /// assert_eq!(stream.download(&poses)?, [0.0, 1.0, 0.0, 2.0, 0.0, 3.0, 0.0, 4.0]);
    /// # Ok::<(), glass_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Shape`](crate::Error::Shape) if the numbers of elements differ;
    /// [`WrongDevice`](crate::Error::WrongDevice) if `to` is not this device's;
    /// [`Driver`](crate::Error::Driver) on a GPU.
    #[doc(alias("cublasSetVector", "cublasSetMatrix", "cudaMemcpyHostToDevice"))]
    pub fn upload_into<'a, T: Pod>(
        &self,
        host: &[T],
        to: impl Destination<'a, Element = T>,
    ) -> Result<()> {
        let to = to.into_region(Key(()));
        self.check("upload_into", "the destination", to.read_access())?;
        same_length("upload_into", host.len(), to.len())?;
        // SAFETY: a `Destination` is borrowed uniquely, and its elements are distinct. It was just
        // checked to be on this device, and to be as long as `host`.
        unsafe {
            match self.backend() {
                _ if size_of_val(host) == 0 => {}
                Backend::Cpu(_) => to.scatter_on_host(cast_slice(host)),
                Backend::Cuda(gpu) => gpu.upload(cast_slice(host), &to)?,
            }
        }
        Ok(())
    }

    /// Waits for the work that writes `from`, and returns a copy of it. `from` is a buffer, a batch
    /// or [any view](Source).
    ///
    /// ```
    /// use glass_core::{Device, Layout};
    ///
    /// let stream = Device::best()?.stream()?;
    /// let batch = stream.upload_batch(&[1.0f32, 2.0, 3.0, 4.0], Layout::col_major(2, 2), 1)?;
    /// assert_eq!(stream.download(&batch)?, [1.0, 2.0, 3.0, 4.0]);
    /// assert_eq!(stream.download(batch.view().get(0)?.row(1)?)?, [2.0, 4.0]);
    /// # Ok::<(), glass_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`WrongDevice`](crate::Error::WrongDevice) if `from` is not this device's;
    /// [`OutOfMemory`](crate::Error::OutOfMemory); [`Driver`](crate::Error::Driver) if queued work faulted.
    #[doc(alias("cublasGetVector", "cublasGetMatrix", "cudaMemcpyDeviceToHost"))]
    pub fn download<'a, T: Pod>(&self, from: impl Source<'a, Element = T>) -> Result<Vec<T>> {
        self.download_region("download", &from.into_region(Key(())))
    }

    /// Waits for the work that writes `from`, and copies it into `host`, with no allocation. On a
    /// GPU the copy goes through the stream's pinned memory, unless `host` is in a
    /// [`Pinned`](crate::Pinned) and `from` is contiguous.
    ///
    /// # Errors
    /// [`Shape`](crate::Error::Shape) if the numbers of elements differ;
    /// [`WrongDevice`](crate::Error::WrongDevice) if `from` is not this device's;
    /// [`Driver`](crate::Error::Driver) if queued work faulted.
    pub fn download_into<'a, T: Pod>(
        &self,
        from: impl Source<'a, Element = T>,
        host: &mut [T],
    ) -> Result<()> {
        self.download_region_into("download_into", &from.into_region(Key(())), host)
    }

    /// `from` has elements of type `T`.
    pub(crate) fn download_region<T: Pod>(
        &self,
        operation: &str,
        from: &Region<'_>,
    ) -> Result<Vec<T>> {
        self.check(operation, "the source", from.read_access())?;
        let mut host = zeroed_vec(from.len())?;
        self.download_region_into(operation, from, &mut host)?;
        Ok(host)
    }

    fn download_region_into<T: Pod>(
        &self,
        operation: &str,
        from: &Region<'_>,
        host: &mut [T],
    ) -> Result<()> {
        self.check(operation, "the source", from.read_access())?;
        same_length(operation, from.len(), host.len())?;
        // SAFETY: `from` was just checked to be on this device, and to be as long as `host`.
        unsafe {
            match self.backend() {
                _ if size_of_val(host) == 0 => {}
                Backend::Cpu(_) => from.gather_on_host(cast_slice_mut(host)),
                Backend::Cuda(gpu) => gpu.download(from, cast_slice_mut(host))?,
            }
        }
        Ok(())
    }
}

fn same_length(operation: &str, from: usize, to: usize) -> Result<()> {
    if from == to {
        return Ok(());
    }
    Err(error!(
        Shape,
        "{operation}: the source has {from} elements but the destination has {to}"
    ))
}
