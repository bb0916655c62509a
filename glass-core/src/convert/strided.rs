//! From a pointer, a shape and signed strides to one of our views.

use bytemuck::Pod;

use crate::memory_space::MemorySpace;
use crate::{BatchMut, BatchRef, Layout, MatMut, MatRef, Result, Slice, VecMut, VecRef};

/// Element `index` is at `ptr + Σ index[axis] * strides[axis]`.
pub struct Parts<T, const N: usize> {
    ptr: *mut T,
    shape: [usize; N],
    strides: [isize; N],
}

impl<T: Pod, const N: usize> Parts<T, N> {
    /// A stride that addresses nothing can be any number, so it is replaced.
    pub fn new(ptr: *const T, shape: [usize; N], strides: [isize; N]) -> Self {
        let matters = |axis: usize| shape[axis] > 1 && !shape.contains(&0);
        Self {
            ptr: ptr.cast_mut(),
            shape,
            strides: std::array::from_fn(|axis| if matters(axis) { strides[axis] } else { 0 }),
        }
    }

    /// Everything from the lowest element to the highest, gaps included.
    ///
    /// # Safety
    /// As [`View::from_parts`], and the slice is used only to make the view of these elements.
    unsafe fn memory<'a>(&self) -> Slice<'a, T> {
        let (mut lowest, mut len) = (self.ptr, usize::from(!self.shape.contains(&0)));
        for (count, stride) in self.shape.into_iter().zip(self.strides) {
            let reach = count
                .saturating_sub(1)
                .saturating_mul(stride.unsigned_abs());
            len = len.saturating_add(reach);
            lowest = lowest.wrapping_sub(if stride < 0 { reach } else { 0 });
        }
        // SAFETY: the caller's promise.
        unsafe { Slice::new(lowest, len, MemorySpace::HOST) }
    }

    /// The layout of the last two axes.
    fn layout(&self) -> Layout {
        let (rows, cols) = (self.shape[N - 2], self.shape[N - 1]);
        let (down, across) = (self.strides[N - 2], self.strides[N - 1]);
        match (rows, cols) {
            _ if self.shape.contains(&0) => Layout::col_major(rows, cols),
            (1, _) => Layout::strided(rows, cols, 1, across),
            (_, 1) if down != 1 => Layout::strided(rows, cols, down, 1),
            _ => Layout::strided(rows, cols, down, across),
        }
    }
}

pub trait View<T, const N: usize>: Sized {
    /// # Safety
    /// The elements are initialised, in one allocation, and borrowed for the view's lifetime:
    /// uniquely, if the view is mutable.
    unsafe fn from_parts(parts: Parts<T, N>) -> Result<Self>;
}

/// Implements [`View`] for a `Ref` and `Mut` pair, through the constructor that they share.
macro_rules! views {
    ($shared:ident, $unique:ident, $axes:literal: |$parts:ident, $memory:ident| $view:expr) => {
        impl<T: Pod> View<T, $axes> for $shared<'_, T> {
            unsafe fn from_parts($parts: Parts<T, $axes>) -> Result<Self> {
                // SAFETY: the caller's promise; the view has exactly the parts' elements.
                let $memory = unsafe { $parts.memory() };
                $view
            }
        }

        impl<T: Pod> View<T, $axes> for $unique<'_, T> {
            unsafe fn from_parts($parts: Parts<T, $axes>) -> Result<Self> {
                // SAFETY: as above, and the constructor refuses elements that overlap.
                let $memory = unsafe { $parts.memory().assume_unique() };
                $view
            }
        }
    };
}

views!(VecRef, VecMut, 1: |parts, memory| Self::strided(memory, parts.shape[0], parts.strides[0]));
views!(MatRef, MatMut, 2: |parts, memory| Self::new(memory, parts.layout()));
views!(BatchRef, BatchMut, 3: |parts, memory| {
    let (count, stride) = (parts.shape[0], parts.strides[0]);
    let rising = Self::strided(memory, parts.layout(), count, stride.unsigned_abs())?;
    Ok(if stride < 0 { rising.reversed() } else { rising })
});
