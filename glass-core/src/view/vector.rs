//! Strided vectors.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::extent::{Axis, validate};
use super::raw::RawVec;
use crate::memory::{slice_mut_of, slice_of};
use crate::memory_space::MemorySpace;
use crate::mode::Mode;
use crate::{Memory, MemoryMut, Result, Slice};

/// A vector to read. Any [`Memory`] converts into one with a stride of 1.
///
/// ```
/// let numbers = [1.0f32, 2.0, 3.0, 4.0, 5.0];
/// let five_three_one = glass_core::VecRef::strided(&numbers, 3, -2)?;
/// assert_eq!(five_three_one.len(), 3);
/// # Ok::<(), glass_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct VecRef<'a, T> {
    raw: RawVec<T>,
    space: MemorySpace<'a>,
    borrow: PhantomData<&'a [T]>,
}

/// A vector to write. Any [`MemoryMut`] converts into one with a stride of 1.
#[derive(Debug)]
pub struct VecMut<'a, T>(VecRef<'a, T>, PhantomData<&'a mut [T]>);

super::view_pair!(VecRef, VecMut, RawVec);

impl<'a, T: Pod> VecRef<'a, T> {
    /// `len` elements, `inc` apart. Position `i` is at `i * inc`, or, as in BLAS, at
    /// `(len - 1 - i) * |inc|` if `inc` is negative. An `inc` of 0 repeats the first element.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if it passes the end of `memory`;
    /// [`Overflow`](crate::Error::Overflow) if its size cannot be counted.
    #[inline(always)]
    pub fn strided(memory: impl Memory<'a, Element = T>, len: usize, inc: isize) -> Result<Self> {
        Self::checked(slice_of(memory), len, inc, Mode::Read)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.raw.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.raw.len == 0
    }

    #[inline(always)]
    fn checked(memory: Slice<'a, T>, len: usize, inc: isize, mode: Mode) -> Result<Self> {
        let (count, stride) = (len, inc.unsigned_abs());
        validate([Axis { count, stride }], memory.len(), mode, move |f| {
            write!(f, "a vector of {len} elements with stride {inc}")
        })?;
        let first = if inc < 0 {
            len.saturating_sub(1) * stride
        } else {
            0
        };
        // SAFETY: the elements were just checked to be in the memory.
        Ok(unsafe { Self::unchecked(memory.raw.ptr.wrapping_add(first), len, inc, memory.space) })
    }

    /// # Safety
    /// `len` elements, `inc` apart from `ptr` on, are in `space` and borrowed for `'a`.
    #[inline]
    pub(super) unsafe fn unchecked(
        ptr: *mut T,
        len: usize,
        inc: isize,
        space: MemorySpace<'a>,
    ) -> Self {
        let inc = if len > 1 { inc } else { 1 };
        Self {
            raw: RawVec { ptr, len, inc },
            space,
            borrow: PhantomData,
        }
    }
}

impl<'a, T: Pod> VecMut<'a, T> {
    /// As [`VecRef::strided`].
    ///
    /// # Errors
    /// As there, and [`Overlap`](crate::Error::Overlap) if `inc` is 0 and `len` is above 1.
    #[inline(always)]
    pub fn strided(
        memory: impl MemoryMut<'a, Element = T>,
        len: usize,
        inc: isize,
    ) -> Result<Self> {
        let view = VecRef::checked(slice_mut_of(memory).0, len, inc, Mode::Write)?;
        // SAFETY: the memory is borrowed uniquely, and the elements were checked to be distinct.
        Ok(unsafe { view.assume_unique() })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

// The two conversions from memory go through these traits only for the sake of the compiler's errors.
// With the plain bound `M: Memory`, rustc reports the caller's `Into` and drops `Memory`'s advice.

#[diagnostic::on_unimplemented(
    message = "`{M}` is not a vector",
    label = "expected `&Buffer`, a slice or a `VecRef`",
    note = "for a matrix, pass `.col(j)?`, `.row(i)?` or `.diagonal()`, or use the `_batched` call, which takes each column",
    note = "lend a `Buffer`, a `Vec` or a `CudaView` with `&`; for a `Batch`, pass `batch.buffer()`"
)]
pub trait FromMemory<M> {
    fn from_memory(memory: M) -> Self;
}

#[diagnostic::on_unimplemented(
    message = "`{M}` is not a writable vector",
    label = "expected `&mut Buffer`, a mutable slice or a `VecMut`",
    note = "for a `MatMut`, pass `.col(j)?`, `.row(i)?` or `.diagonal()`, or use the `_batched` call, which takes each column",
    note = "lend a `Buffer`, a `Vec` or a `CudaViewMut` with `&mut`; for a `Batch`, pass `batch.buffer_mut()`"
)]
pub trait FromMemoryMut<M> {
    fn from_memory(memory: M) -> Self;
}

#[diagnostic::do_not_recommend]
impl<'a, T: Pod, M: Memory<'a, Element = T>> FromMemory<M> for VecRef<'a, T> {
    #[inline]
    fn from_memory(memory: M) -> Self {
        let Slice { raw, space, .. } = slice_of(memory);
        let borrow = PhantomData;
        Self { raw, space, borrow }
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Pod, M: MemoryMut<'a, Element = T>> FromMemoryMut<M> for VecMut<'a, T> {
    #[inline]
    fn from_memory(memory: M) -> Self {
        Self(slice_mut_of(memory).0.into(), PhantomData)
    }
}

/// `M` is any [`Memory`] of `T`.
impl<T: Pod, M> From<M> for VecRef<'_, T>
where
    Self: FromMemory<M>,
{
    #[inline]
    fn from(memory: M) -> Self {
        Self::from_memory(memory)
    }
}

/// `M` is any [`MemoryMut`] of `T`.
impl<T: Pod, M> From<M> for VecMut<'_, T>
where
    Self: FromMemoryMut<M>,
{
    #[inline]
    fn from(memory: M) -> Self {
        Self::from_memory(memory)
    }
}

impl<'a, T: Pod> From<&'a VecRef<'_, T>> for VecRef<'a, T> {
    #[inline]
    fn from(vector: &'a VecRef<'_, T>) -> Self {
        *vector
    }
}

impl<'a, T: Pod> From<&'a VecMut<'_, T>> for VecRef<'a, T> {
    #[inline]
    fn from(vector: &'a VecMut<'_, T>) -> Self {
        vector.as_ref()
    }
}

impl<'a, T: Pod> From<&'a mut VecMut<'_, T>> for VecMut<'a, T> {
    #[inline]
    fn from(vector: &'a mut VecMut<'_, T>) -> Self {
        vector.reborrow()
    }
}
