//! A small row-major A times one column. Each square of A is used once, straight from the registers that
//! transpose it. The last squares overlap those before them, so nothing is masked.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::prefetch::prefetch_packed;
use crate::cpu::products::lanes::lanes;
use crate::cpu::products::run::Run;
use crate::cpu::products::transpose::load_square;

/// # Safety
/// The run is valid, `m` and `k` are each at least a vector, A is row-major, B and C are one contiguous column,
/// and beta is 0.
pub unsafe fn multiply<S: Isa, T: Element>(simd: S, run: &Run<T>) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: each square lies inside A, and its rows inside C.
        move || unsafe {
            let (Run { m, k, alpha, .. }, side) = (*run, lanes::<S, T>());
            let (lda, whole) = (run.a.row_stride, k - k % side);
            let mut members = run.members();
            while let Some(member) = members.next() {
                let upcoming = (run.lookahead != 0).then(|| members.upcoming());
                for row in (0..m).step_by(side) {
                    let row = row.min(m - side);
                    if let Some(upcoming) = upcoming {
                        prefetch_packed(upcoming.a.wrapping_add(row * lda), side * k);
                    }
                    let (a, mut sum) = (
                        member.a.add(row * lda),
                        T::Vector::<S>::splat(simd, T::zero()),
                    );
                    for col in (0..whole).step_by(side) {
                        sum = extend::<S, T, false>(sum, a.add(col), lda, member.b.add(col), 0);
                    }
                    let (a, x, first) = (a.add(k - side), member.b.add(k - side), side - k % side);
                    if first < side / 2 {
                        sum = extend::<S, T, false>(sum, a, lda, x, first);
                    } else if first < side {
                        sum = extend::<S, T, true>(sum, a, lda, x, first);
                    }
                    (sum * alpha).store(member.c.add(row));
                }
            }
        },
    );
}

/// Extends the accumulators by a square's columns, from the `first`. If it `SKIPS_HALF`, the left half is not transposed.
///
/// # Safety
/// The square is readable, and so is a vector at `x`.
#[inline(always)]
unsafe fn extend<S: Isa, T: Element, const SKIPS_HALF: bool>(
    mut sum: T::Vector<S>,
    square: *const T,
    row_stride: usize,
    x: *const T,
    first: usize,
) -> T::Vector<S> {
    // SAFETY: the caller's promise.
    unsafe {
        let columns = load_square::<S, T>(sum.token(), square, row_stride);
        for (j, column) in columns[..lanes::<S, T>()].iter().enumerate() {
            if j >= first && !(SKIPS_HALF && 2 * j < lanes::<S, T>()) {
                sum = column.fma(*x.add(j), sum);
            }
        }
    }
    sum
}
