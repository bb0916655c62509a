//! The A-stationary kernel: A's columns stay in registers while the columns of B stream past.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Kind, Vector, prefetch};

use super::a_registers::ARegisters;
use super::output::Output;
use super::prefetch::prefetch_packed;
use crate::cpu::products::mode::{GENERAL, MIXED, PLAIN};
use crate::cpu::products::opaque::{computed_here, opaque};
use crate::cpu::products::run::{Member, Run};

/// Columns in flight together, so that no multiply-add waits for the one before it.
const INTERLEAVED: usize = 4;

/// # Safety
/// The run meets the [small kernels'](super) conditions and those of [`MODE`](crate::cpu::products::mode).
/// `k` is `K`, and `m` fits a vector. B's columns are contiguous, or in `MIXED` its rows may be.
pub unsafe fn multiply<S: Isa, T: Element, const K: usize, const MODE: usize>(
    simd: S,
    run: &Run<T>,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the caller's promise.
        move || unsafe {
            let m = T::Vector::<S>::LEN;
            // Whole columns need no masks, which AVX2 takes as long to set up as a short run lasts.
            if const { MODE == PLAIN && matches!(S::KIND, Kind::Avx2) } && run.m == m {
                return multiply_members::<S, T, K, MODE>(simd, &Run { m, ..*run });
            }
            multiply_members::<S, T, K, MODE>(simd, run)
        },
    );
}

#[inline(always)]
unsafe fn multiply_members<S: Isa, T: Element, const K: usize, const MODE: usize>(
    simd: S,
    run: &Run<T>,
) {
    let prefetches = MODE != PLAIN && (MODE != MIXED || run.lookahead != 0);
    let b_is_col_major = run.b.row_stride == 1 || K == 1;
    let columns = ARegisters::<S, T, K, MODE, false>::new(simd, run, run.m);
    let mut output = Output::<S, T, MODE>::new(simd, run, 1);

    // SAFETY: the run is valid, and `a` is the member's own.
    unsafe {
        let mut members = run.members();
        while let Some(member) = members.next() {
            let upcoming = prefetches.then(|| members.upcoming());
            if let Some(upcoming) = upcoming {
                columns.prefetch(upcoming.a);
            }
            let a = columns.load(member.a);
            output.begin(member.c);
            match b_is_col_major {
                false if const { MODE == MIXED && K > 1 } => {
                    pass::<S, T, K, MODE, true>(run, &a, &mut output, member, upcoming)
                }
                _ => pass::<S, T, K, MODE, false>(run, &a, &mut output, member, upcoming),
            }
        }
    }
    output.finish();
}

/// Takes a member's columns of B past `a`. One of B's strides is a constant, or each of its elements
/// would take an instruction to find.
///
/// # Safety
/// The member is valid, and its B has adjacent columns if it is `IS_ROW_MAJOR`, or else adjacent rows.
#[inline(always)]
unsafe fn pass<S: Isa, T: Element, const K: usize, const MODE: usize, const IS_ROW_MAJOR: bool>(
    run: &Run<T>,
    a: &[T::Vector<S>; K],
    output: &mut Output<S, T, MODE>,
    Member { mut b, mut c, .. }: Member<T>,
    mut upcoming: Option<Member<T>>,
) {
    let (simd, lanes) = (a[0].token(), T::Vector::<S>::LEN);
    let strides @ [_, ldb] = match MODE {
        _ if IS_ROW_MAJOR => [run.b.row_stride, 1],
        GENERAL | MIXED => [1, run.b.col_stride],
        _ => [1, K],
    };
    let (b_share, ldc) = match MODE {
        GENERAL => (ldb, run.c.col_stride),
        _ => (K, run.m),
    };
    let (rows, mut left) = (T::Vector::<S>::first(simd, run.m), run.n);

    // SAFETY: `b` and `c` are at the first of the `left` columns that remain.
    unsafe {
        while output.is_early(left, INTERLEAVED - 1) {
            if let Some(upcoming) = &mut upcoming {
                prefetch_packed(upcoming.b, INTERLEAVED * K);
                prefetch_packed(upcoming.c, INTERLEAVED * lanes);
                upcoming.b = upcoming.b.wrapping_add(INTERLEAVED * b_share);
                upcoming.c = upcoming.c.wrapping_add(INTERLEAVED * ldc);
            }
            // An array's iterator by value would be left as a loop, through memory.
            for &sum in &sums::<S, T, K, INTERLEAVED, MODE, IS_ROW_MAJOR>(a, b, strides) {
                output.store_early(sum, c, rows);
                (b, c) = (b.wrapping_add(ldb), c.add(ldc));
            }
            left -= INTERLEAVED;
        }
        while left > 0 {
            if let Some(upcoming) = &mut upcoming {
                prefetch_packed(upcoming.b, K);
                prefetch(upcoming.c);
                upcoming.b = upcoming.b.wrapping_add(b_share);
                upcoming.c = upcoming.c.wrapping_add(ldc);
            }
            let [sum] = sums::<S, T, K, 1, MODE, IS_ROW_MAJOR>(a, b, strides);
            output.store(sum, c, rows, left);
            (b, c, left) = (b.wrapping_add(ldb), c.wrapping_add(ldc), left - 1);
        }
    }
}

/// # Safety
/// `K` rows of that many columns are readable at `b`.
#[inline(always)]
unsafe fn sums<
    S: Isa,
    T: Element,
    const K: usize,
    const COLUMNS: usize,
    const MODE: usize,
    const IS_ROW_MAJOR: bool,
>(
    a: &[T::Vector<S>; K],
    b: *mut T,
    [row_stride, col_stride]: [usize; 2],
) -> [T::Vector<S>; COLUMNS] {
    let mut sums = [T::Vector::<S>::splat(a[0].token(), T::zero()); COLUMNS];
    let (mut row, mut starts) = (b, [b; COLUMNS]);
    for j in 1..COLUMNS {
        starts[j] = starts[j - 1].wrapping_add(col_stride);
        if MODE == MIXED && !IS_ROW_MAJOR {
            starts[j] = opaque(starts[j]);
        }
    }
    for (i, column) in a.iter().enumerate() {
        for (j, sum) in sums.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            let factor = unsafe {
                *if IS_ROW_MAJOR {
                    row.add(j)
                } else {
                    starts[j].add(i)
                }
            };
            *sum = computed_here(column.fma(factor, *sum));
        }
        row = opaque(row.wrapping_add(row_stride));
    }
    sums
}
