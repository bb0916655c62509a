//! A's columns stay in registers while the columns of B stream past.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::mode::{GENERAL, PLAIN};
use super::output::Output;
use super::{Run, prefetch, prefetch_columns, prefetch_packed};

/// Columns in flight together, so that no multiply-add waits for the one before it.
const INTERLEAVED: usize = 4;

/// # Safety
/// The run suits the kernels and `MODE`, its `k` is `K`, `m` fits a vector, and B's columns are contiguous.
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
    let (lda, ldb, ldc) = match MODE {
        GENERAL => (run.a.col_stride, run.b.col_stride, run.c.col_stride),
        _ => (run.a.col_stride, K, run.m),
    };
    let lanes = T::Vector::<S>::LEN;
    let zero = T::Vector::<S>::splat(simd, T::zero());
    let rows = T::Vector::<S>::first(simd, run.m);
    let mut output = Output::<S, T, MODE>::new(simd, run, 1);

    // SAFETY: the run is valid. Loads take `m` rows of A's `K` columns and `K` rows of B, and `b`
    // and `c` are at the first of the `left` columns that remain.
    unsafe {
        let mut members = run.members();
        while let Some(member) = members.next() {
            let mut upcoming = member;
            if MODE != PLAIN {
                upcoming = members.upcoming();
                prefetch_columns(upcoming.a, lda, K);
            }
            let mut a = [zero; K];
            for (i, column) in a.iter_mut().enumerate() {
                *column = Vector::load_lanes(simd, member.a.add(i * lda), rows);
            }
            output.begin(member.c);
            let (mut b, mut c, mut left) = (member.b, member.c, run.n);
            while output.is_early(left, INTERLEAVED - 1) {
                if MODE != PLAIN {
                    prefetch_packed(upcoming.b, INTERLEAVED * K);
                    prefetch_packed(upcoming.c, INTERLEAVED * lanes);
                    upcoming.b = upcoming.b.wrapping_add(INTERLEAVED * ldb);
                    upcoming.c = upcoming.c.wrapping_add(INTERLEAVED * ldc);
                }
                let mut sums = [zero; INTERLEAVED];
                for (i, column) in a.iter().enumerate() {
                    for (j, sum) in sums.iter_mut().enumerate() {
                        *sum = column.mul_add_precise(*b.add(j * ldb + i), *sum);
                    }
                }
                for sum in sums {
                    output.store_early(sum, c, rows);
                    (b, c) = (b.add(ldb), c.add(ldc));
                }
                left -= INTERLEAVED;
            }
            while left > 0 {
                if MODE != PLAIN {
                    prefetch_packed(upcoming.b, K);
                    prefetch(upcoming.c);
                    upcoming.b = upcoming.b.wrapping_add(ldb);
                    upcoming.c = upcoming.c.wrapping_add(ldc);
                }
                let mut sum = zero;
                for (i, column) in a.iter().enumerate() {
                    sum = column.mul_add_precise(*b.add(i), sum);
                }
                output.store(sum, c, rows, left);
                (b, c, left) = (b.wrapping_add(ldb), c.wrapping_add(ldc), left - 1);
            }
        }
    }
    output.finish();
}
