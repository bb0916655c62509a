//! `C = alpha * A * B` with all of A in registers, for a column of more than one SIMD vector and at most two.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::a_registers::ARegisters;
use super::prefetch::prefetch_packed;
use crate::cpu::products::mode::{MIXED, PLAIN};
use crate::cpu::products::rows::Rows;
use crate::cpu::products::run::Run;

/// # Safety
/// The run meets the [small kernels'](super) conditions and those of [`MODE`](crate::cpu::products::mode),
/// which is not `GENERAL`: so beta is 0, and C is packed, with `m` elements between columns. `k` is `K`, and
/// `lanes < m <= 2 * lanes`.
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
    let (m, lanes, is_transposed) = (
        run.m,
        T::Vector::<S>::LEN,
        MODE == MIXED && !run.a_is_col_major(),
    );
    let lda = if is_transposed { m } else { run.a.col_stride };
    let (b_step, ldb) = match MODE {
        MIXED => (run.b.row_stride, run.b.col_stride),
        _ => (1, K),
    };
    let prefetches = match MODE {
        PLAIN => false,
        MIXED => run.lookahead != 0,
        _ => true,
    };
    let transposing_loader = ARegisters::<S, T, K, MODE, false>::new(simd, run, lanes);
    let zero = T::Vector::<S>::splat(simd, T::zero());
    let rows = Rows::<S, T, 2>::new(simd, m);

    // SAFETY: the run is valid, and only the elements of each member's A, B and C are touched.
    unsafe {
        let mut members = run.members();
        while let Some(member) = members.next() {
            let mut upcoming = member;
            if prefetches {
                upcoming = members.upcoming();
                (0..K).for_each(|i| rows.prefetch(upcoming.a.wrapping_add(i * lda)));
            }
            let mut a = [[zero; 2]; K];
            if is_transposed {
                // The bottom vector ends at the last row, so it overlaps the top one and needs no mask.
                let bottom = transposing_loader.load(member.a.add((m - lanes) * run.a.row_stride));
                for (i, &top) in transposing_loader.load(member.a).iter().enumerate() {
                    a[i] = [top, bottom[i]];
                }
            } else {
                for (i, column) in a.iter_mut().enumerate() {
                    *column = rows.load(member.a.add(i * lda));
                }
            }
            let (mut b, mut c) = (member.b, member.c);
            for _ in 0..run.n {
                let mut sums = [zero; 2];
                for (i, column) in a.iter().enumerate() {
                    let factor = T::Vector::<S>::splat(simd, *b.add(i * b_step));
                    sums[0] = column[0].fma(factor, sums[0]);
                    sums[1] = column[1].fma(factor, sums[1]);
                }
                if MODE != PLAIN {
                    sums = [sums[0] * run.alpha, sums[1] * run.alpha];
                }
                if prefetches {
                    prefetch_packed(upcoming.b, K);
                    rows.prefetch(upcoming.c);
                    upcoming.b = upcoming.b.wrapping_add(K);
                    upcoming.c = upcoming.c.wrapping_add(m);
                }
                rows.store(&sums, c);
                (b, c) = (b.wrapping_add(ldb), c.add(m));
            }
        }
    }
}
