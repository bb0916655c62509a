//! Sums down a few contiguous rows, with the whole fold in registers.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::block::Block;
use super::fold::{Fold, State};
use super::states::States;

/// Each is alone in its lane of the fixed order.
const MOST: usize = 16;

#[inline(always)]
pub fn suit<S: Isa, T: Element, const N: usize>(x: &Block<T, N>) -> bool {
    x.rows <= MOST && x.cols >= <T::Vector<S>>::LEN && x.col_strides == [1; N]
}

/// Leaves the columns' states in the first row.
///
/// # Safety
/// `x` is readable, and [`suit`]s. The pitch of `states` is at least its columns.
#[inline(always)]
pub unsafe fn reduce<S: Isa, T: Element, F: Fold<T, N>, const N: usize>(
    simd: S,
    op: F,
    x: Block<T, N>,
    states: States<T>,
) {
    let width = <T::Vector<S>>::LEN;
    let zero = SimdBase::splat(simd, T::zero());
    // SAFETY: the caller's promise. The last register overlaps its neighbour, and is padded first.
    unsafe {
        states.store::<S, F, N>((x.cols - 1) / width * width, [zero; 2]);
        for start in (0..x.cols).step_by(width) {
            let col = start.min(x.cols - width);
            let x = x.columns(col..x.cols);
            states.store::<S, F, N>(col, Columns { op, x }.fold(simd));
        }
    }
}

/// The first register of each row of `x`. Its methods need those to be readable.
struct Columns<T, F, const N: usize> {
    op: F,
    x: Block<T, N>,
}

impl<T: Element, F: Fold<T, N>, const N: usize> Columns<T, F, N> {
    #[inline(always)]
    unsafe fn fold<S: Isa>(&self, simd: S) -> State<T::Vector<S>> {
        let mut held = [[<T::Vector<S>>::splat(simd, T::zero()); 2]; 4];
        for (row, state) in held.iter_mut().enumerate() {
            if row < self.x.rows {
                // SAFETY: the caller's promise.
                *state = unsafe { self.pair(simd, row) };
                if row + 4 < self.x.rows {
                    // SAFETY: as above.
                    *state = F::join(*state, unsafe { self.pair(simd, row + 4) });
                }
            }
        }
        F::join(F::join(held[0], held[2]), F::join(held[1], held[3]))
    }

    /// A row that exists, with the one that the first fold joins it to.
    #[inline(always)]
    unsafe fn pair<S: Isa>(&self, simd: S, row: usize) -> State<T::Vector<S>> {
        // SAFETY: the caller's promise, and both rows exist.
        unsafe {
            match row + MOST / 2 < self.x.rows {
                true => F::join(self.row(simd, row), self.row(simd, row + MOST / 2)),
                false => self.row(simd, row),
            }
        }
    }

    #[inline(always)]
    unsafe fn row<S: Isa>(&self, simd: S, row: usize) -> State<T::Vector<S>> {
        let zero = SimdBase::splat(simd, T::zero());
        let mut inputs = [zero; N];
        for (input, from) in inputs.iter_mut().zip(self.x.at(row, 0)) {
            // SAFETY: the caller's promise.
            *input = unsafe { Vector::load(simd, from) };
        }
        self.op.take([zero; 2], inputs, zero)
    }
}
