//! Several short columns of C share one vector.
//!
//! Lane `l` computes row `l % m` of column `l / m`. Each column of A is repeated across a register,
//! and one permute of the loaded columns of B spreads their `i`th elements over the lanes that need
//! them. Lanes past the last whole column compute values that are never kept.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::lanes::{MOST_LANES, load_pair, pick, picks, places};
use super::mode::PLAIN;
use super::output::Output;
use super::{Run, prefetch, prefetch_columns};

/// For each step of the chain, which element of B each lane takes.
enum Spreads<S: Isa, V: Vector<S>, const K: usize> {
    FromOneVector([V::Permutation; K]),
    FromTwoVectors([u32x16<S>; K]),
}

impl<S: Isa, V: Vector<S>, const K: usize> Spreads<S, V, K> {
    #[inline(always)]
    fn from_one_vector(simd: S, m: usize) -> Self {
        let mut sources = [0; MOST_LANES];
        let mut spreads = [V::permutation(simd, &sources); K];
        for (i, spread) in spreads.iter_mut().enumerate() {
            for (source, column) in sources.iter_mut().zip(&places(m).columns) {
                *source = column * K as u32 + i as u32;
            }
            *spread = V::permutation(simd, &sources);
        }
        Self::FromOneVector(spreads)
    }

    /// The product of `a` and `columns` packed columns of B.
    ///
    /// # Safety
    /// The columns are readable.
    #[inline(always)]
    unsafe fn multiply(&self, a: &[V; K], zero: V, b: *const V::Element, columns: usize) -> V {
        let (simd, elements, mut sums) = (zero.token(), columns * K, zero);
        match self {
            Self::FromOneVector(spreads) => {
                // SAFETY: the lanes hold no more than `elements`.
                let b = unsafe { V::load_lanes(simd, b, V::first(simd, elements)) };
                for (column, &spread) in a.iter().zip(spreads) {
                    sums = column.mul_add_precise(b.permute(spread), sums);
                }
            }
            Self::FromTwoVectors(picks) => {
                // SAFETY: the caller's promise.
                let b = unsafe { load_pair::<S, V>(simd, b, elements) };
                for (column, &words) in a.iter().zip(picks) {
                    sums = column.mul_add_precise(pick(b, words), sums);
                }
            }
        }
        sums
    }
}

/// # Safety
/// The run suits the kernels and `MODE`, its `k` is `K`, and B and C are packed. `group` is at least 2, and
/// that many columns fit one vector from C and `SOURCES` vectors from B.
pub unsafe fn multiply<
    S: Isa,
    T: Element,
    const SOURCES: usize,
    const K: usize,
    const MODE: usize,
>(
    simd: S,
    run: &Run<T>,
    group: usize,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the caller's promise.
        move || unsafe { multiply_members::<S, T, SOURCES, K, MODE>(simd, run, group) },
    );
}

#[inline(always)]
unsafe fn multiply_members<
    S: Isa,
    T: Element,
    const SOURCES: usize,
    const K: usize,
    const MODE: usize,
>(
    simd: S,
    run: &Run<T>,
    group: usize,
) {
    let (m, lda) = (run.m, run.a.col_stride);
    let zero = T::Vector::<S>::splat(simd, T::zero());
    let rows = T::Vector::<S>::first(simd, m);
    let grouped = T::Vector::<S>::first(simd, group * m);
    let repeat = T::Vector::<S>::permutation(simd, &places(m).rows);
    let spreads = match const { SOURCES == 1 } {
        true => Spreads::from_one_vector(simd, m),
        false => Spreads::FromTwoVectors(picks::<S, T::Vector<S>, K>(simd, m)),
    };
    let odd_columns = run.n % group;
    let odd = T::Vector::<S>::first(simd, odd_columns * m);
    let mut output = Output::<S, T, MODE>::new(simd, run, group);

    // SAFETY: the run is valid. Loads take `m` rows of A's `K` columns, `b` and `c` are at the first
    // of the `left` columns that remain.
    unsafe {
        let mut members = run.members();
        while let Some(member) = members.next() {
            let mut upcoming = member;
            if MODE != PLAIN {
                upcoming = members.upcoming();
                prefetch_columns(upcoming.a, lda, K);
            }
            let mut prefetch_group = || {
                if MODE != PLAIN {
                    prefetch_columns(upcoming.b, T::Vector::<S>::LEN, SOURCES);
                    prefetch(upcoming.c);
                    upcoming.b = upcoming.b.wrapping_add(group * K);
                    upcoming.c = upcoming.c.wrapping_add(group * m);
                }
            };
            let mut a = [zero; K];
            for (i, column) in a.iter_mut().enumerate() {
                *column =
                    T::Vector::<S>::load_lanes(simd, member.a.add(i * lda), rows).permute(repeat);
            }
            output.begin(member.c);
            let (mut b, mut c, mut left) = (member.b, member.c, run.n);
            while left >= group {
                prefetch_group();
                output.store(spreads.multiply(&a, zero, b, group), c, grouped, left);
                (b, c, left) = (b.add(group * K), c.add(group * m), left - group);
            }
            if odd_columns > 0 {
                prefetch_group();
                output.store(
                    spreads.multiply(&a, zero, b, odd_columns),
                    c,
                    odd,
                    odd_columns,
                );
            }
        }
    }
    output.finish();
}
