//! A buffer that knows its shape.

use std::fmt;

use bytemuck::Pod;

use crate::view::batch::packed_len;
use crate::{BatchMut, BatchRef, Buffer, Layout, Result, Stream, error};

/// Matrices of one layout, [packed](BatchRef::packed) in a buffer of their own. It is made by
/// [`Stream::batch`] or [`Stream::upload_batch`].
///
/// ```
/// use glass_core::{Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let mut poses = stream.batch::<f32>(Layout::col_major(4, 4), 100)?;
/// stream.upload_into(&[0.5; 1600], poses.buffer_mut())?;
/// let rotations = poses.view().block(..3, ..3)?;
/// assert_eq!(rotations.layout(), Layout::col_major(3, 3).with_ld(4));
/// # Ok::<(), glass_core::Error>(())
/// ```
pub struct Batch<T> {
    buffer: Buffer<T>,
    /// With `count`, it has been validated as an output's: no two elements overlap.
    layout: Layout,
    count: usize,
}

impl Stream {
    /// A new batch of `count` matrices of zeros.
    ///
    /// # Errors
    /// As [`BatchMut::packed`] and [`zeros`](Self::zeros).
    pub fn batch<T: Pod>(&self, layout: Layout, count: usize) -> Result<Batch<T>> {
        Ok(Batch {
            buffer: self.zeros(packed_len(layout, count, usize::MAX)?)?,
            layout,
            count,
        })
    }

    /// A new batch holding a copy of the `count` matrices in `host`. The padding after the last one
    /// may be left out.
    ///
    /// # Errors
    /// As [`BatchMut::packed`] and [`upload`](Self::upload); [`Shape`](crate::Error::Shape) if
    /// `host` has elements left over.
    pub fn upload_batch<T: Pod>(
        &self,
        host: &[T],
        layout: Layout,
        count: usize,
    ) -> Result<Batch<T>> {
        let (len, most) = (host.len(), packed_len(layout, count, host.len())?);
        if len > most {
            return Err(error!(
                Shape,
                "upload_batch: a batch of {count}, each {layout}, has {most} elements but the source has {len}"
            ));
        }
        Ok(Batch {
            buffer: self.upload(host)?,
            layout,
            count,
        })
    }
}

impl<T: Pod> Batch<T> {
    /// The number of matrices.
    #[inline]
    pub fn count(&self) -> usize {
        let (span, stride) = (self.layout.span(), self.layout.packed_stride());
        // The buffer may have been replaced, through `buffer_mut`.
        match self.buffer.len().checked_sub(span) {
            _ if span == 0 || self.count == 0 => self.count,
            Some(spare) if spare >= (self.count - 1) * stride => self.count,
            Some(spare) => spare / stride + 1,
            None => 0,
        }
    }

    /// The number of rows of each matrix.
    #[inline]
    pub fn rows(&self) -> usize {
        self.layout.rows()
    }

    /// The number of columns of each matrix.
    #[inline]
    pub fn cols(&self) -> usize {
        self.layout.cols()
    }

    /// The layout of each matrix.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The matrices, to read.
    #[inline]
    pub fn view(&self) -> BatchRef<'_, T> {
        let (counts, strides) = ([1, self.count()], [0, self.layout.packed_stride()]);
        // SAFETY: the shape was checked, and `count` stops at the end of the buffer.
        unsafe { BatchRef::unchecked(self.buffer.whole(), self.layout, counts, strides) }
    }

    /// The matrices, to write.
    #[inline]
    pub fn view_mut(&mut self) -> BatchMut<'_, T> {
        // SAFETY: the shape was checked as an output's, and `&mut self` excludes every other view.
        unsafe { self.view().assume_unique() }
    }

    /// A copy in new memory, made in `stream`'s order.
    ///
    /// # Errors
    /// As [`Buffer::try_clone`].
    pub fn try_clone(&self, stream: &Stream) -> Result<Self> {
        Ok(Self {
            buffer: self.buffer.try_clone(stream)?,
            ..*self
        })
    }

    /// All of the memory, padding included, to use as one vector.
    pub fn buffer(&self) -> &Buffer<T> {
        &self.buffer
    }

    /// The same, to write. If a shorter buffer is put in its place, the batch has only the matrices
    /// that fit in it.
    pub fn buffer_mut(&mut self) -> &mut Buffer<T> {
        &mut self.buffer
    }
}

impl<T: Pod> fmt::Debug for Batch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, Self { buffer, layout, .. }) = (self.count(), self);
        write!(f, "Batch({count} in {buffer:?}, each {layout})")
    }
}
