//! One operand on a device, and each kind of view of it.

use glass_l3::{BatchMut, BatchRef, Buffer, ListMut, ListRef, MatMut, MatRef};
use glass_l3::{Result, Scalar, Slice, SliceMut, Stream, VecMut, VecRef};

use crate::Arrangement;

/// An operand. A view of it fails if the arrangement is invalid or does not fit the buffer.
pub struct Stored<T> {
    /// Its memory, which may be longer than it needs.
    pub buffer: Buffer<T>,
    /// The elements of the buffer that come before it.
    pub start: usize,
    /// Its shape and strides.
    pub arrangement: Arrangement,
}

impl<T: bytemuck::Pod> Stored<T> {
    /// A vector of these elements.
    pub fn contiguous(stream: &Stream, elements: &[T]) -> Self {
        Self {
            buffer: stream.upload(elements).unwrap(),
            start: 0,
            arrangement: Arrangement::packed([elements.len(), 1, 1, 1]),
        }
    }

    /// For a parameter that takes contiguous memory: an element for each of the arrangement's.
    pub fn slice(&self) -> Result<Slice<'_, T>> {
        self.buffer
            .slice(self.start..)?
            .slice(..self.arrangement.elements())
    }

    /// The same, to write.
    pub fn slice_mut(&mut self) -> Result<SliceMut<'_, T>> {
        self.buffer
            .slice_mut(self.start..)?
            .slice_mut(..self.arrangement.elements())
    }
}

impl<T: Scalar> Stored<T> {
    /// All the members.
    pub fn batch(&self) -> Result<BatchRef<'_, T>> {
        let (counts, strides, is_reversed) = self.arrangement.members();
        let batch = BatchRef::nested(
            self.buffer.slice(self.start..)?,
            self.arrangement.layout(),
            counts,
            strides,
        )?;
        Ok(if is_reversed { batch.reversed() } else { batch })
    }

    /// The same, to write.
    pub fn batch_mut(&mut self) -> Result<BatchMut<'_, T>> {
        let (counts, strides, is_reversed) = self.arrangement.members();
        let batch = BatchMut::nested(
            self.buffer.slice_mut(self.start..)?,
            self.arrangement.layout(),
            counts,
            strides,
        )?;
        Ok(if is_reversed { batch.reversed() } else { batch })
    }

    /// The first member.
    pub fn matrix(&self) -> Result<MatRef<'_, T>> {
        self.batch()?.get(0)
    }

    /// The same, to write.
    pub fn matrix_mut(&mut self) -> Result<MatMut<'_, T>> {
        self.batch_mut()?.get(0)
    }

    /// The first member's first column.
    pub fn vector(&self) -> Result<VecRef<'_, T>> {
        self.matrix()?.col(0)
    }

    /// The same, to write.
    pub fn vector_mut(&mut self) -> Result<VecMut<'_, T>> {
        self.matrix_mut()?.col(0)
    }

    /// The members along the inner axis, as a list of addresses on `stream`.
    pub fn list(&self, stream: &Stream) -> Result<ListRef<'_, T>> {
        let ([_, count], [_, stride], _) = self.arrangement.members();
        let start = |index: usize| self.buffer.len().min(self.start + index * stride);
        let members = (0..count).map(|index| self.buffer.slice(start(index)..).unwrap());
        ListRef::new(stream, self.arrangement.layout(), members)
    }

    /// The same, to write.
    pub fn list_mut(&mut self, stream: &Stream) -> Result<ListMut<'_, T>> {
        let ([_, count], [_, stride], _) = self.arrangement.members();
        let mut rest = Some(self.buffer.slice_mut(self.start..)?);
        let members = (0..count).map(|_| {
            let memory = rest.take().unwrap();
            let end = stride.min(memory.len());
            let (member, after) = memory.split_at_mut(end).unwrap();
            rest = Some(after);
            member
        });
        ListMut::new(stream, self.arrangement.layout(), members)
    }
}
