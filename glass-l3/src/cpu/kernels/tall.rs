//! Like `held`, for columns that take two vectors.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa};

use super::mode::PLAIN;
use super::prefetches::prefetch_packed;
use super::rows::Rows;
use crate::cpu::run::Run;

/// # Safety
/// The run suits the kernels and `MODE`, which is not the general one. Its `k` is `K`, and `m` needs
/// just two vectors.
pub unsafe fn multiply<S: Isa, T: Element, const K: usize, const MODE: usize>(
    simd: S,
    run: &Run<T>,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the caller's promise.
        move || unsafe { multiply_members::<S, T, K, MODE>(simd, run) },
    );
}

#[inline(always)]
unsafe fn multiply_members<S: Isa, T: Element, const K: usize, const MODE: usize>(
    simd: S,
    run: &Run<T>,
) {
    let (m, lda) = (run.m, run.a.col_stride);
    let zero = T::Vector::<S>::splat(simd, T::zero());
    let rows = Rows::<S, T, 2>::new(simd, m);

    // SAFETY: the run is valid, and only the `m` rows of A's `K` and C's `n` columns are touched.
    unsafe {
        let mut members = run.members();
        while let Some(member) = members.next() {
            let mut upcoming = if MODE == PLAIN {
                member
            } else {
                members.upcoming()
            };
            let mut a = [[zero; 2]; K];
            for (i, column) in a.iter_mut().enumerate() {
                if MODE != PLAIN {
                    rows.prefetch(upcoming.a.wrapping_add(i * lda));
                }
                *column = rows.load(member.a.add(i * lda));
            }
            let (mut b, mut c) = (member.b, member.c);
            for _ in 0..run.n {
                let mut sums = [zero; 2];
                for (i, column) in a.iter().enumerate() {
                    let factor = T::Vector::<S>::splat(simd, *b.add(i));
                    sums[0] = column[0].mul_add_precise(factor, sums[0]);
                    sums[1] = column[1].mul_add_precise(factor, sums[1]);
                }
                if MODE != PLAIN {
                    sums = [sums[0] * run.alpha, sums[1] * run.alpha];
                    prefetch_packed(upcoming.b, K);
                    rows.prefetch(upcoming.c);
                    upcoming.b = upcoming.b.wrapping_add(K);
                    upcoming.c = upcoming.c.wrapping_add(m);
                }
                rows.store(&sums, c);
                (b, c) = (b.add(K), c.add(m));
            }
        }
    }
}
