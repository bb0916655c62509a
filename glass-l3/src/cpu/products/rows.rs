//! Loading and storing a column that may take several vectors.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Kind, Vector, prefetch};

use super::lanes::Lanes;

/// The vectors that cover some rows. The last is masked if it is alone. Otherwise it ends at the last
/// row and overlaps the one before, where both hold the same values.
pub struct Rows<S: Isa, T: Element, const VECTORS: usize> {
    pub simd: S,
    lanes: Lanes<S, T>,
    is_masked: bool,
    last_start: usize,
}

impl<S: Isa, T: Element, const VECTORS: usize> Rows<S, T, VECTORS> {
    const LANES: usize = T::Vector::<S>::LEN;

    #[inline(always)]
    pub fn new(simd: S, rows: usize) -> Self {
        Self {
            simd,
            lanes: T::Vector::<S>::first(simd, rows),
            is_masked: VECTORS == 1 && (S::KIND == Kind::Avx512 || rows < Self::LANES),
            last_start: if VECTORS > 1 { rows - Self::LANES } else { 0 },
        }
    }

    #[inline(always)]
    fn at(&self, column: *mut T, vector: usize) -> *mut T {
        column.wrapping_add(match vector + 1 == VECTORS {
            true => self.last_start,
            false => vector * Self::LANES,
        })
    }

    /// # Safety
    /// The rows of `column` are readable.
    #[inline(always)]
    pub unsafe fn load(&self, column: *mut T) -> [T::Vector<S>; VECTORS] {
        let mut vectors = [T::Vector::<S>::splat(self.simd, T::zero()); VECTORS];
        for (i, vector) in vectors.iter_mut().enumerate() {
            // SAFETY: the caller's promise; the vectors cover the rows and no more.
            *vector = unsafe {
                match self.is_masked {
                    true => Vector::load_lanes(self.simd, self.at(column, i), self.lanes),
                    false => Vector::load(self.simd, self.at(column, i)),
                }
            };
        }
        vectors
    }

    /// # Safety
    /// The rows of `column` are writable.
    #[inline(always)]
    pub unsafe fn store(&self, vectors: &[T::Vector<S>; VECTORS], column: *mut T) {
        for (i, vector) in vectors.iter().enumerate() {
            // SAFETY: the caller's promise; the vectors cover the rows and no more.
            unsafe {
                match self.is_masked {
                    true => vector.store_lanes(self.at(column, i), self.lanes),
                    false => vector.store(self.at(column, i)),
                }
            }
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, column: *mut T) {
        let per_line = 64 / size_of::<T::Vector<S>>();
        for line in 0..VECTORS.div_ceil(per_line) {
            prefetch(column.wrapping_add(line * per_line * Self::LANES));
        }
    }
}
