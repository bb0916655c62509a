//! A's columns stay in registers while the columns of B stream past.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Vector, prefetch};

use super::columns::Columns;
use super::mode::{GENERAL, MIXED, PLAIN};
use super::output::Output;
use super::prefetches::prefetch_packed;
use crate::cpu::run::Run;

/// Columns in flight together, so that no multiply-add waits for the one before it.
const INTERLEAVED: usize = 4;

/// # Safety
/// The run suits the kernels and `MODE`, its `k` is `K`, and `m` fits a vector. B's columns are
/// contiguous, except in the mixed mode.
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
    let (b_step, ldb, ldc) = match MODE {
        GENERAL => (1, run.b.col_stride, run.c.col_stride),
        MIXED => (run.b.row_stride, run.b.col_stride, run.m),
        _ => (1, K, run.m),
    };
    let b_share = if MODE == MIXED { K } else { ldb };
    let prefetches = MODE != PLAIN && (MODE != MIXED || run.lookahead != 0);
    let columns = Columns::<S, T, K, MODE, false>::new(simd, run, run.m);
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
            if prefetches {
                upcoming = members.upcoming();
                columns.prefetch(upcoming.a);
            }
            let a = columns.load(member.a);
            output.begin(member.c);
            let (mut b, mut c, mut left) = (member.b, member.c, run.n);
            while output.is_early(left, INTERLEAVED - 1) {
                if prefetches {
                    prefetch_packed(upcoming.b, INTERLEAVED * K);
                    prefetch_packed(upcoming.c, INTERLEAVED * lanes);
                    upcoming.b = upcoming.b.wrapping_add(INTERLEAVED * b_share);
                    upcoming.c = upcoming.c.wrapping_add(INTERLEAVED * ldc);
                }
                let mut sums = [zero; INTERLEAVED];
                for (i, column) in a.iter().enumerate() {
                    for (j, sum) in sums.iter_mut().enumerate() {
                        *sum = column.mul_add_precise(*b.add(j * ldb + i * b_step), *sum);
                    }
                }
                // An array's iterator by value would be left as a loop, through memory.
                for &sum in &sums {
                    output.store_early(sum, c, rows);
                    (b, c) = (b.wrapping_add(ldb), c.add(ldc));
                }
                left -= INTERLEAVED;
            }
            while left > 0 {
                if prefetches {
                    prefetch_packed(upcoming.b, K);
                    prefetch(upcoming.c);
                    upcoming.b = upcoming.b.wrapping_add(b_share);
                    upcoming.c = upcoming.c.wrapping_add(ldc);
                }
                let mut sum = zero;
                for (i, column) in a.iter().enumerate() {
                    sum = column.mul_add_precise(*b.add(i * b_step), sum);
                }
                output.store(sum, c, rows, left);
                (b, c, left) = (b.wrapping_add(ldb), c.wrapping_add(ldc), left - 1);
            }
        }
    }
    output.finish();
}
