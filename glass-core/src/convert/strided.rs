//! From a pointer, a shape and signed strides to one of our views, or to the reason why not.

use bytemuck::Pod;

use crate::home::Home;
use crate::{BatchMut, BatchRef, Layout, MatMut, MatRef, Result, Slice, VecMut, VecRef, error};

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
            let reach = count.saturating_sub(1) * stride.unsigned_abs();
            len += reach;
            lowest = lowest.wrapping_sub(if stride < 0 { reach } else { 0 });
        }
        // SAFETY: the caller's promise.
        unsafe { Slice::new(lowest, len, Home::HOST) }
    }

    /// The layout of the last two axes.
    fn layout(&self) -> Result<Layout> {
        let (rows, cols) = (self.shape[N - 2], self.shape[N - 1]);
        let (down, across) = (self.strides[N - 2], self.strides[N - 1]);
        let lined_up = |length: usize, step: isize, ld: isize| {
            let ld = usize::try_from(ld)
                .ok()
                .filter(|&ld| ld == 0 || ld >= length);
            ld.filter(|_| step == 1 || length == 1)
        };
        let reason = if self.shape.contains(&0) {
            return Ok(Layout::col_major(rows, cols));
        } else if self.strides.iter().any(|&stride| stride < 0) {
            "a matrix or batch stride cannot be negative"
        } else if let Some(ld) = lined_up(rows, down, across) {
            return Ok(Layout::col_major(rows, cols).with_ld(ld));
        } else if let Some(ld) = lined_up(cols, across, down) {
            return Ok(Layout::row_major(rows, cols).with_ld(ld));
        } else if down == 1 || across == 1 {
            "its rows or columns partly overlap"
        } else {
            "neither its rows nor its columns are contiguous"
        };
        let Self { shape, strides, .. } = self;
        Err(error!(
            Shape,
            "an array of shape {shape:?} with strides {strides:?} has no view, since {reason}: \
             copy it first"
        ))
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
    ($shared:ident, $unique:ident, $axes:literal: |$parts:ident| $new:ident($($argument:expr),+)) => {
        impl<T: Pod> View<T, $axes> for $shared<'_, T> {
            unsafe fn from_parts($parts: Parts<T, $axes>) -> Result<Self> {
                // SAFETY: the caller's promise; the view has exactly the parts' elements.
                Self::$new(unsafe { $parts.memory() }, $($argument),+)
            }
        }

        impl<T: Pod> View<T, $axes> for $unique<'_, T> {
            unsafe fn from_parts($parts: Parts<T, $axes>) -> Result<Self> {
                // SAFETY: as above, and the constructor refuses elements that overlap.
                Self::$new(unsafe { $parts.memory().assume_unique() }, $($argument),+)
            }
        }
    };
}

views!(VecRef, VecMut, 1: |parts| strided(parts.shape[0], parts.strides[0]));
views!(MatRef, MatMut, 2: |parts| new(parts.layout()?));
views!(BatchRef, BatchMut, 3: |parts| strided(parts.layout()?, parts.shape[0], parts.strides[0] as usize));
