//! Rows of a reduction's states in memory, with a lane for each column.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::fold::{Fold, State, from_position};
use crate::cpu::registers::load;

/// The widest register.
pub const LINE_BYTES: usize = 64;

/// One row, whose planes have `pitch` elements, which are whole lines. It is written in whole registers, and only what was written is read.
#[derive(Clone, Copy)]
pub struct States<T> {
    pub first: *mut T,
    pub pitch: usize,
}

// SAFETY: these are plain numbers; whoever dereferences them answers for data races.
unsafe impl<T> Sync for States<T> {}

impl<T: Element> States<T> {
    /// The row that is `count` further on.
    #[inline(always)]
    pub fn row<F: Fold<T, N>, const N: usize>(self, count: usize) -> Self {
        self.columns_from(count * F::PLANES * self.pitch)
    }

    #[inline(always)]
    pub fn row_before<F: Fold<T, N>, const N: usize>(self) -> Self {
        let first = self.first.wrapping_sub(F::PLANES * self.pitch);
        Self { first, ..self }
    }

    #[inline(always)]
    pub fn columns_from(self, col: usize) -> Self {
        let first = self.first.wrapping_add(col);
        Self { first, ..self }
    }

    /// # Safety
    /// The register at `col`, or those `lanes` of it, has been written.
    #[inline(always)]
    pub unsafe fn load<S: Isa, F: Fold<T, N>, const N: usize>(
        self,
        simd: S,
        col: usize,
        lanes: Option<u32>,
    ) -> State<T::Vector<S>> {
        let last = col + (F::PLANES - 1) * self.pitch;
        // SAFETY: the caller's promise.
        unsafe {
            [
                load(simd, self.first.add(col), lanes),
                load(simd, self.first.add(last), lanes),
            ]
        }
    }

    /// # Safety
    /// The row is this thread's, and has a register at `col`.
    #[inline(always)]
    pub unsafe fn store<S: Isa, F: Fold<T, N>, const N: usize>(
        self,
        col: usize,
        state: State<T::Vector<S>>,
    ) {
        for (plane, register) in state[..F::PLANES].iter().enumerate() {
            // SAFETY: the caller's promise.
            unsafe { register.store(self.first.add(plane * self.pitch + col)) };
        }
    }

    /// Joins `later` into this row, as if its positions were `shift` further on. It may be this
    /// row's own columns from `cols` on.
    ///
    /// # Safety
    /// Both are this thread's, and `cols` of each have been written.
    #[inline(always)]
    pub unsafe fn join<S: Isa, F: Fold<T, N>, const N: usize>(
        self,
        simd: S,
        later: Self,
        cols: usize,
        shift: usize,
    ) {
        let width = <T::Vector<S>>::LEN;
        let shift = <T::Vector<S>>::splat(simd, from_position(shift)).to_bits();
        for col in (0..cols).step_by(width) {
            let lanes = (cols - col < width).then(|| (1 << (cols - col)) - 1);
            // SAFETY: the caller's promise.
            unsafe {
                let own = self.load::<S, F, N>(simd, col, None);
                let mut other = later.load::<S, F, N>(simd, col, lanes);
                other[1] = SimdFloat::from_bits(other[1].to_bits() + shift);
                self.store::<S, F, N>(col, F::join(own, other));
            }
        }
    }

    /// Replaces the first plane by the results.
    ///
    /// # Safety
    /// As for [`join`](Self::join).
    #[inline(always)]
    pub unsafe fn finish<S: Isa, F: Fold<T, N>, const N: usize>(self, simd: S, op: F, cols: usize) {
        for col in (0..cols).step_by(<T::Vector<S>>::LEN) {
            // SAFETY: the caller's promise.
            unsafe {
                let results = op.finish(self.load::<S, F, N>(simd, col, None));
                results.store(self.first.add(col));
            }
        }
    }
}
