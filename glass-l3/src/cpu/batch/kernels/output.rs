//! Turning finished sums into elements of C.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Kind, Vector};

use super::Run;

/// Stores vectors of whole columns of C, for the `held` and `spread` kernels.
///
/// Only AVX-512 has cheap masked stores everywhere. The other instruction sets store a whole vector
/// where they can: its spare lanes land on later columns of the same matrix, not yet computed.
#[derive(Clone, Copy)]
pub struct Output<'r, S, T> {
    simd: S,
    run: &'r Run<T>,
    plain: bool,
    /// A whole vector may be stored when at least this many columns are left.
    whole_from: usize,
}

impl<'r, S: Isa, T: Element> Output<'r, S, T> {
    const MASKS_ARE_FREE: bool = matches!(S::KIND, Kind::Avx512);

    /// For vectors of `columns` columns.
    #[inline(always)]
    pub fn new(simd: S, run: &'r Run<T>, columns: usize) -> Self {
        let lanes = T::Vector::<S>::LEN;
        let whole_from = if Self::MASKS_ARE_FREE || columns * run.m == lanes {
            columns
        } else if run.beta == T::zero() && run.c.col_stride == run.m {
            super::times_in(lanes - 1, run.m) + 1
        } else {
            usize::MAX / 2
        };
        Self {
            simd,
            run,
            plain: run.is_plain(),
            whole_from,
        }
    }

    /// The fewest columns that must be left for [`store_plain`](Self::store_plain).
    #[inline(always)]
    pub fn plain_from(&self) -> usize {
        match self.plain {
            true => self.whole_from,
            false => usize::MAX / 2,
        }
    }

    /// # Safety
    /// `lanes` at `c` are a full vector's columns, and `plain_from` columns or more start there.
    #[inline(always)]
    pub unsafe fn store_plain(&self, sums: T::Vector<S>, c: *mut T, lanes: Lanes<S, T>) {
        // SAFETY: the caller's promise, and `whole_from` columns are at least a vector.
        unsafe {
            match Self::MASKS_ARE_FREE {
                true => sums.store_lanes(c, lanes),
                false => sums.store(c),
            }
        }
    }

    /// # Safety
    /// `lanes` at `c` are the first of the `left` columns that end a matrix of C.
    #[inline(always)]
    pub unsafe fn store(&self, sums: T::Vector<S>, c: *mut T, lanes: Lanes<S, T>, left: usize) {
        let Run { alpha, beta, .. } = *self.run;
        // SAFETY: the caller's promise, and `whole_from` columns are at least a vector.
        unsafe {
            let values = if self.plain {
                sums
            } else if beta == T::zero() {
                sums * alpha
            } else {
                scaled_sum(sums, alpha, beta, Vector::load_lanes(self.simd, c, lanes))
            };
            match !Self::MASKS_ARE_FREE && left >= self.whole_from {
                true => values.store(c),
                false => values.store_lanes(c, lanes),
            }
        }
    }
}

pub type Lanes<S, T> = <<T as Element>::Vector<S> as Vector<S>>::Lanes;

/// `fma(alpha, sums, beta * old)`.
#[inline(always)]
pub fn scaled_sum<S: Isa, V: Vector<S>>(sums: V, alpha: V::Element, beta: V::Element, old: V) -> V {
    sums.mul_add_precise(alpha, old * beta)
}
