//! The vectors of one call.

use glass_core::backend::RawVec;
use glass_core::backend::simd::{Element, Isa, Window};

/// `N` vectors of one length.
#[derive(Clone, Copy)]
pub struct Operands<T, const N: usize> {
    pub vectors: [Strided<T>; N],
    pub len: usize,
}

/// A vector without its length. Two words are passed in registers, where three would be copied
/// through memory, at a cost as great as the work on 1,000 elements (`dot/f32/1000`).
#[derive(Clone, Copy)]
pub struct Strided<T> {
    pub first: *mut T,
    pub inc: isize,
}

// SAFETY: these are plain numbers; whoever dereferences them answers for data races.
unsafe impl<T> Sync for Strided<T> {}

impl<T> Strided<T> {
    /// The address of a position.
    #[inline(always)]
    pub fn at(&self, position: usize) -> *mut T {
        self.first
            .wrapping_offset((position as isize).wrapping_mul(self.inc))
    }
}

impl<T> From<RawVec<T>> for Strided<T> {
    #[inline(always)]
    fn from(RawVec { ptr, inc, .. }: RawVec<T>) -> Self {
        Self { first: ptr, inc }
    }
}

impl<T: Copy, const N: usize> Operands<T, N> {
    #[inline(always)]
    pub fn new(vectors: [Strided<T>; N], len: usize) -> Self {
        Self { vectors, len }
    }

    /// The `most` positions from `start` on, or as many as there are.
    #[inline(always)]
    pub fn part(mut self, start: usize, most: usize) -> Self {
        for vector in &mut self.vectors {
            vector.first = vector.at(start);
        }
        self.len = most.min(self.len - start);
        self
    }

    /// Each vector's address, if they are all contiguous.
    #[inline(always)]
    pub fn contiguous(self) -> Option<[*mut T; N]> {
        let are_contiguous = self.vectors.iter().all(|vector| vector.inc == 1);
        are_contiguous.then_some(self.addresses())
    }

    #[inline(always)]
    pub fn addresses(self) -> [*mut T; N] {
        std::array::from_fn(|i| self.vectors[i].first)
    }

    #[inline(always)]
    pub fn strides(self) -> [isize; N] {
        std::array::from_fn(|i| self.vectors[i].inc)
    }

    /// The same positions from the last to the first.
    #[inline(always)]
    pub fn reversed(mut self) -> Self {
        for vector in &mut self.vectors {
            (vector.first, vector.inc) = (
                vector.at(self.len.saturating_sub(1)),
                vector.inc.wrapping_neg(),
            );
        }
        self
    }

    /// `SPAN` is that of the [`strides`](Self::strides).
    #[inline(always)]
    pub fn windows<S: Isa, const SPAN: usize>(self, simd: S) -> [Window<S, T, SPAN>; N]
    where
        T: Element,
    {
        let mut windows = [Window::new(simd, self.vectors[0].first, self.vectors[0].inc); N];
        for (window, vector) in windows.iter_mut().zip(self.vectors).skip(1) {
            *window = Window::new(simd, vector.first, vector.inc);
        }
        windows
    }

    #[inline(always)]
    pub fn bytes(self) -> usize {
        self.len.saturating_mul(N * size_of::<T>())
    }
}
