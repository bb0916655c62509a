//! Loading the columns of a small A into registers, whether it is row-major or column-major.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use glass_core::backend::simd::{Element, Isa, Kind, MOST_LANES, Vector};

use super::prefetch::prefetch_columns;
use crate::cpu::products::lanes::{Lanes, lanes, load_pair, pick, places, row_picks};
use crate::cpu::products::mode::MIXED;
use crate::cpu::products::run::Run;
use crate::cpu::products::transpose::{load_block, row_offsets};

/// For an A of `K` columns that fit a vector. If it `REPEATS`, they fit half of one, and each is
/// repeated across its register. Only the mixed mode takes an A that is row-major.
pub struct ARegisters<S: Isa, T: Element, const K: usize, const MODE: usize, const REPEATS: bool> {
    simd: S,
    rows: Lanes<S, T>,
    /// For a row-major A, the stride of a packed copy, which serves for prefetching.
    col_stride: usize,
    /// How many columns share a vector once they are transposed, or 0 if A is column-major.
    sharing: usize,
    offsets: [usize; MOST_LANES],
    /// For each column in such a vector, how to repeat it from the first lane.
    repeats: [<T::Vector<S> as Vector<S>>::Permutation; 2],
    /// If A is packed by rows and fits two vectors: its length, and what to pick for the first column.
    whole: Option<(usize, u32x16<S>)>,
}

impl<S: Isa, T: Element, const K: usize, const MODE: usize, const REPEATS: bool>
    ARegisters<S, T, K, MODE, REPEATS>
{
    const LANES: usize = lanes::<S, T>();
    /// A deep A is seldom short too, so it gets no smaller blocks.
    const SHARES: bool = K <= 8 && Self::LANES >= 4;
    const PICKS: bool = MODE == MIXED && K <= 8 && matches!(S::KIND, Kind::Avx512);

    /// For `m` of the run's rows.
    #[inline(always)]
    pub fn new(simd: S, run: &Run<T>, m: usize) -> Self {
        let lanes = Self::LANES;
        let sharing = match MODE == MIXED && !run.a_is_col_major() {
            true => 1 + usize::from(Self::SHARES && 2 * m <= lanes),
            false => 0,
        };
        let mut sources = places(m).rows;
        let first = T::Vector::<S>::permutation(simd, &sources);
        for source in &mut sources {
            *source += lanes as u32 / 2;
        }
        let is_whole = Self::PICKS && sharing == 2 && run.a.row_stride == K && m * K <= 2 * lanes;
        Self {
            simd,
            rows: T::Vector::<S>::first(simd, m),
            col_stride: if sharing == 0 { run.a.col_stride } else { m },
            sharing,
            offsets: row_offsets(m, run.a.row_stride),
            repeats: [first, T::Vector::<S>::permutation(simd, &sources)],
            whole: is_whole.then_some((m * K, row_picks::<S, T>(simd, m, K))),
        }
    }

    /// # Safety
    /// `a` is the first of `m` rows of a member of the run.
    #[inline(always)]
    pub unsafe fn load(&self, a: *const T) -> [T::Vector<S>; K] {
        let mut columns = [T::Vector::<S>::splat(self.simd, T::zero()); K];
        // SAFETY: the caller's promise; each way reads `m` rows of `K` columns.
        unsafe {
            match (self.sharing, self.whole) {
                (_, Some((len, first))) if const { Self::PICKS } => {
                    let pair = load_pair::<S, T::Vector<S>>(self.simd, a, len);
                    for (i, column) in columns.iter_mut().enumerate() {
                        *column = pick(pair, first + (i * size_of::<T>() / 4) as u32);
                    }
                }
                (2, _) if const { MODE == MIXED && Self::SHARES } => {
                    self.transpose::<2>(a, &mut columns)
                }
                (1, _) if const { MODE == MIXED && !REPEATS } => {
                    self.transpose::<1>(a, &mut columns)
                }
                _ => {
                    for (i, column) in columns.iter_mut().enumerate() {
                        *column =
                            Vector::load_lanes(self.simd, a.add(i * self.col_stride), self.rows);
                        if REPEATS {
                            *column = column.permute(self.repeats[0]);
                        }
                    }
                }
            }
        }
        columns
    }

    #[inline(always)]
    pub fn prefetch(&self, a: *const T) {
        prefetch_columns(a, self.col_stride, K);
    }

    #[inline(always)]
    unsafe fn transpose<const SHARING: usize>(&self, a: *const T, columns: &mut [T::Vector<S>; K]) {
        for (index, columns) in columns.chunks_mut(Self::LANES).enumerate() {
            let present = T::Vector::<S>::first(self.simd, columns.len());
            // SAFETY: as for `load`.
            let block = unsafe {
                load_block::<S, T, SHARING>(
                    self.simd,
                    a.add(index * Self::LANES),
                    |i| self.offsets[i],
                    present,
                )
            };
            for (i, column) in columns.iter_mut().enumerate() {
                *column = match SHARING > 1 && (REPEATS || i % SHARING > 0) {
                    true => block[i / SHARING].permute(self.repeats[i % SHARING]),
                    false => block[i / SHARING],
                };
            }
        }
    }
}
