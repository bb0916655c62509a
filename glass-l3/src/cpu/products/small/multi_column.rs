//! Several short columns of C share one vector.
//!
//! Lane `l` computes row `l % m` of column `l / m`. Each column of A is repeated across a register,
//! and one permute of the loaded columns of B spreads their `i`th elements over the lanes that need
//! them. Lanes past the last whole column compute values that are never kept.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use glass_core::backend::simd::{Element, Isa, MOST_LANES, Vector, prefetch};

use super::a_registers::ARegisters;
use super::output::Output;
use super::prefetch::prefetch_columns;
use crate::cpu::products::lanes::{load_pair, pick, picks, places};
use crate::cpu::products::mode::{MIXED, PLAIN};
use crate::cpu::products::run::Run;

/// Vectors are made of blocks of this size.
const BLOCK_BYTES: usize = 16;

/// For each step of `k`, which element of B each lane takes.
enum Spreads<S: Isa, V: Vector<S>, const K: usize> {
    FromOneVector([V::Permutation; K]),
    FromTwoVectors([u32x16<S>; K]),
}

impl<S: Isa, V: Vector<S>, const K: usize> Spreads<S, V, K> {
    #[inline(always)]
    fn from_one_vector(simd: S, m: usize, [row_stride, col_stride]: [usize; 2]) -> Self {
        let mut sources = [0; MOST_LANES];
        let mut spreads = [V::permutation(simd, &sources); K];
        for (i, spread) in spreads.iter_mut().enumerate() {
            for (source, column) in sources.iter_mut().zip(&places(m).columns) {
                *source = column * col_stride as u32 + (i * row_stride) as u32;
            }
            *spread = V::permutation(simd, &sources);
        }
        Self::FromOneVector(spreads)
    }

    /// The product of `a` and the columns of B that lie within `elements`.
    ///
    /// # Safety
    /// Those are readable.
    #[inline(always)]
    unsafe fn multiply(&self, a: &[V; K], zero: V, b: *const V::Element, elements: usize) -> V {
        let (simd, mut sums) = (zero.token(), zero);
        match self {
            Self::FromOneVector(spreads) => {
                // SAFETY: the lanes hold no more than `elements`.
                let b = unsafe { V::load_lanes(simd, b, V::first(simd, elements)) };
                for (column, &spread) in a.iter().zip(spreads) {
                    sums = column.fma(b.permute(spread), sums);
                }
            }
            Self::FromTwoVectors(picks) => {
                // SAFETY: the caller's promise.
                let b = unsafe { load_pair::<S, V>(simd, b, elements) };
                for (column, &words) in a.iter().zip(picks) {
                    sums = column.fma(pick(b, words), sums);
                }
            }
        }
        sums
    }
}

/// # Safety
/// The run meets the [small kernels'](super) conditions and those of [`MODE`](crate::cpu::products::mode).
/// `k` is `K`, and B and C are packed. `group` is at least 2, and
/// that many columns fit one vector from C and lie within `SOURCES` vectors of B.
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
        move || unsafe {
            let fill = T::Vector::<S>::LEN / K;
            // Where each column of B and C is one block, constants let the compiler permute within blocks,
            // which an AMD core does at four times the rate.
            if const { SOURCES == 1 && MODE != MIXED && K * size_of::<T>() == BLOCK_BYTES }
                && (run.m, group) == (K, fill)
            {
                return multiply_members::<S, T, SOURCES, K, MODE>(simd, run, K, fill);
            }
            multiply_members::<S, T, SOURCES, K, MODE>(simd, run, run.m, group)
        },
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
    m: usize,
    group: usize,
) {
    let strides @ [b_step, ldb] = match MODE {
        MIXED => [run.b.row_stride, run.b.col_stride],
        _ => [1, K],
    };
    let span = |columns: usize| (columns - 1) * ldb + (K - 1) * b_step + 1;
    let prefetches = MODE != PLAIN && (MODE != MIXED || run.lookahead != 0);
    let columns = ARegisters::<S, T, K, MODE, true>::new(simd, run, m);
    let zero = T::Vector::<S>::splat(simd, T::zero());
    let grouped = T::Vector::<S>::first(simd, group * m);
    let spreads = match const { SOURCES == 1 } {
        true => Spreads::from_one_vector(simd, m, strides),
        false => Spreads::FromTwoVectors(picks::<S, T::Vector<S>, K>(simd, m, strides)),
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
            if prefetches {
                upcoming = members.upcoming();
                columns.prefetch(upcoming.a);
            }
            let mut prefetch_group = || {
                if prefetches {
                    prefetch_columns(upcoming.b, T::Vector::<S>::LEN, SOURCES);
                    prefetch(upcoming.c);
                    upcoming.b = upcoming.b.wrapping_add(group * K);
                    upcoming.c = upcoming.c.wrapping_add(group * m);
                }
            };
            let a = columns.load(member.a);
            output.begin(member.c);
            let (mut b, mut c, mut left) = (member.b, member.c, run.n);
            while left >= group {
                prefetch_group();
                output.store(spreads.multiply(&a, zero, b, span(group)), c, grouped, left);
                (b, c, left) = (b.wrapping_add(group * ldb), c.add(group * m), left - group);
            }
            if odd_columns > 0 {
                prefetch_group();
                output.store(
                    spreads.multiply(&a, zero, b, span(odd_columns)),
                    c,
                    odd,
                    odd_columns,
                );
            }
        }
    }
    output.finish();
}
