//! The kernels that are compiled once for each size, as function pointers.

use glass_core::backend::simd::{Element, Isa, Kind};

use super::blocked::fused_packing::{self, Stage};
use super::blocked::micro_kernel::{self, MOST_COLUMNS, TileRow};
use super::mode::{GENERAL, MIXED, PLAIN, PREFETCHING};
use super::run::Run;
use super::small::{a_stationary, multi_column, two_vectors};
use super::tuning::Tuning;

type Modes<Kernel> = [Option<Kernel>; 4];
type AStationary<S, T> = unsafe fn(S, &Run<T>);
type MultiColumn<S, T> = unsafe fn(S, &Run<T>, usize);
type MicroKernel<S, T> = Option<unsafe fn(S, &Run<T>, &TileRow)>;
type FusedPacking<S, T> = Option<unsafe fn(S, &Run<T>, &TileRow, &Stage<T>)>;

/// Kernels by size less one, and last by [mode](super::mode). One that is `None` is never compiled.
pub struct Kernels<S, T> {
    /// By the vectors in a column, then by `k`.
    pub a_stationary: [[Modes<AStationary<S, T>>; 16]; 2],
    /// By the vectors that one step's columns of B fill, then by `k`.
    pub multi_column: [[Modes<MultiColumn<S, T>>; 8]; 2],
    /// By the vectors in a column, then by columns.
    pub micro_kernel: [[[MicroKernel<S, T>; 3]; MOST_COLUMNS]; 4],
    /// By columns.
    pub fused_packing: [FusedPacking<S, T>; 6],
}

/// `[f::<FIXED, 1>(), f::<FIXED, 2>(), ..]`, which const generics cannot yet loop over.
macro_rules! by_size {
    ($function:ident::<$fixed:literal>; $($size:literal)+) => {
        [$(Self::$function::<$fixed, $size>()),+]
    };
}

impl<S: Isa, T: Element> Kernels<S, T> {
    const TUNING: &Tuning = Tuning::of(S::KIND);

    pub const ALL: Self = Self {
        a_stationary: [
            by_size!(a_stationary::<1>; 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16),
            by_size!(a_stationary::<2>; 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16),
        ],
        multi_column: [
            by_size!(multi_column::<1>; 1 2 3 4 5 6 7 8),
            by_size!(multi_column::<2>; 1 2 3 4 5 6 7 8),
        ],
        micro_kernel: [
            by_size!(micro_kernel::<1>; 1 2 3 4 5 6 7 8),
            by_size!(micro_kernel::<2>; 1 2 3 4 5 6 7 8),
            by_size!(micro_kernel::<3>; 1 2 3 4 5 6 7 8),
            by_size!(micro_kernel::<4>; 1 2 3 4 5 6 7 8),
        ],
        fused_packing: match Self::TUNING.mr_vectors {
            1 => by_size!(fused_packing::<1>; 1 2 3 4 5 6),
            2 => by_size!(fused_packing::<2>; 1 2 3 4 5 6),
            _ => by_size!(fused_packing::<4>; 1 2 3 4 5 6),
        },
    };

    const fn a_stationary<const VECTORS: usize, const K: usize>() -> Modes<AStationary<S, T>> {
        [
            Self::a_stationary_mode::<VECTORS, K, PLAIN>(),
            Self::a_stationary_mode::<VECTORS, K, PREFETCHING>(),
            Self::a_stationary_mode::<VECTORS, K, GENERAL>(),
            Self::a_stationary_mode::<VECTORS, K, MIXED>(),
        ]
    }

    const fn a_stationary_mode<const VECTORS: usize, const K: usize, const MODE: usize>()
    -> Option<AStationary<S, T>> {
        match VECTORS {
            _ if !Self::TUNING.has_a_stationary::<T>(VECTORS, K, MODE) => None,
            1 => Some(a_stationary::multiply::<S, T, K, MODE>),
            _ => Some(two_vectors::multiply::<S, T, K, MODE>),
        }
    }

    const fn multi_column<const SOURCES: usize, const K: usize>() -> Modes<MultiColumn<S, T>> {
        match Self::TUNING.has_multi_column::<T>(SOURCES, K) {
            true => [
                Some(multi_column::multiply::<S, T, SOURCES, K, PLAIN>),
                Some(multi_column::multiply::<S, T, SOURCES, K, PREFETCHING>),
                Some(multi_column::multiply::<S, T, SOURCES, K, GENERAL>),
                Some(multi_column::multiply::<S, T, SOURCES, K, MIXED>),
            ],
            false => [None; 4],
        }
    }

    const fn fused_packing<const VECTORS: usize, const COLUMNS: usize>() -> FusedPacking<S, T> {
        match COLUMNS <= Self::TUNING.tile_widths[VECTORS - 1] {
            true => Some(fused_packing::extend::<S, T, VECTORS, COLUMNS>),
            false => None,
        }
    }

    const fn micro_kernel<const VECTORS: usize, const COLUMNS: usize>() -> [MicroKernel<S, T>; 3] {
        if VECTORS > Self::TUNING.tile_widths.len()
            || COLUMNS > Self::TUNING.tile_widths[VECTORS - 1]
        {
            return [None; 3];
        }
        let mut modes: [MicroKernel<S, T>; 3] =
            [Some(micro_kernel::multiply::<S, T, VECTORS, COLUMNS, GENERAL>); 3];
        if !matches!(S::KIND, Kind::Scalar) {
            modes[PLAIN] = Some(micro_kernel::multiply::<S, T, VECTORS, COLUMNS, PLAIN>);
        }
        // A tile one vector high has no load to spare for a prefetch.
        modes[PREFETCHING] = match 1 < VECTORS
            && VECTORS <= Self::TUNING.mr_vectors
            && COLUMNS == Self::TUNING.tile_widths[VECTORS - 1]
        {
            true => Some(micro_kernel::multiply::<S, T, VECTORS, COLUMNS, PREFETCHING>),
            false => modes[PLAIN],
        };
        modes
    }
}
