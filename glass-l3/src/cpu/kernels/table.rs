//! Which kernels each instruction set has.

use glass_core::backend::simd::{Element, InstructionSet, Isa, Kind};
use glass_core::with_simd;

use super::lanes::lanes;
use super::mode::{GENERAL, MIXED, PLAIN, STREAMING};
use super::sweep::{self, Stage};
use super::tile::{MOST_COLUMNS, Patch};
use super::{held, spread, tall, tile};
use crate::cpu::run::Run;

/// What a driver must know of the kernels to cut a large product for them.
#[derive(Clone, Copy)]
pub struct Geometry {
    pub level: InstructionSet,
    /// A power of two.
    pub lanes: usize,
    /// Of the tile that does the most arithmetic for each load.
    pub tile_rows: usize,
    pub tile_cols: usize,
    /// The most columns for [`by_rows`](super::matvec::by_rows).
    pub turned_cols: usize,
}

impl Geometry {
    #[inline(always)]
    pub fn of<T: Element>(level: InstructionSet) -> Self {
        fn sizes<S: Isa, T: Element>(_: S) -> [usize; 4] {
            let (lanes, vectors) = (lanes::<S, T>(), Kernels::<S, T>::BEST_HEIGHT);
            [
                lanes,
                vectors * lanes,
                Kernels::<S, T>::TILE_WIDTHS[vectors - 1],
                Kernels::<S, T>::TURNED_COLS,
            ]
        }
        let [lanes, tile_rows, tile_cols, turned_cols] =
            with_simd!(level, simd => sizes::<_, T>(simd));
        Self {
            level,
            lanes,
            tile_rows,
            tile_cols,
            turned_cols,
        }
    }

    /// `rows`, rounded up to whole vectors.
    #[inline(always)]
    pub fn padded(&self, rows: usize) -> usize {
        (rows + self.lanes - 1) & !(self.lanes - 1)
    }
}

type Modes<Kernel> = [Option<Kernel>; 4];
type Held<S, T> = unsafe fn(S, &Run<T>);
pub type Spread<S, T> = unsafe fn(S, &Run<T>, usize);
type Tile<S, T> = Option<unsafe fn(S, &Run<T>, &Patch)>;
type Sweep<S, T> = Option<unsafe fn(S, &Run<T>, &Patch, &Stage<T>)>;

/// Kernels by size less one, and last by [mode](super::mode). One that is `None` is never compiled.
pub struct Kernels<S, T> {
    /// By the vectors in a column, then by `k`.
    pub held: [[Modes<Held<S, T>>; 16]; 2],
    /// By the vectors that one step's columns of B fill, then by `k`.
    pub spread: [[Modes<Spread<S, T>>; 8]; 2],
    /// By the vectors in a column, then by columns.
    pub tile: [[[Tile<S, T>; 3]; MOST_COLUMNS]; 4],
    /// By columns.
    pub sweep: [Sweep<S, T>; 6],
}

/// `[f::<FIXED, 1>(), f::<FIXED, 2>(), ..]`, which const generics cannot yet loop over.
macro_rules! by_size {
    ($function:ident::<$fixed:literal>; $($size:literal)+) => {
        [$(Self::$function::<$fixed, $size>()),+]
    };
}

impl<S: Isa, T: Element> Kernels<S, T> {
    pub const LANES: usize = lanes::<S, T>();

    /// The columns in the widest tile of each height in vectors. The sums, a column of A and an
    /// element of B leave a register spare, and eight sums are enough to keep two multipliers busy.
    pub const TILE_WIDTHS: &[usize] = match S::KIND {
        Kind::Avx512 | Kind::Neon => &[8, 8, 8, 6],
        Kind::Avx2 => &[8, 6, 3],
        Kind::Scalar => &[2],
    };

    /// With 16 registers, tiles two vectors high hold the most sums.
    pub const BEST_HEIGHT: usize = match S::KIND {
        Kind::Avx2 => 2,
        _ => Self::TILE_WIDTHS.len(),
    };

    /// Past these, packing a row-major A for tiles is quicker than turning it in registers, where only
    /// AVX-512 needs no load of its own for each multiply-add's factor.
    pub const TURNED_COLS: usize = match S::KIND {
        Kind::Avx512 => 8,
        _ => Self::LANES.div_ceil(2),
    };

    const IS_VECTOR: bool = !matches!(S::KIND, Kind::Scalar);

    pub const ALL: Self = Self {
        held: [
            by_size!(held::<1>; 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16),
            by_size!(held::<2>; 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16),
        ],
        spread: [
            by_size!(spread::<1>; 1 2 3 4 5 6 7 8),
            by_size!(spread::<2>; 1 2 3 4 5 6 7 8),
        ],
        tile: [
            by_size!(tile::<1>; 1 2 3 4 5 6 7 8),
            by_size!(tile::<2>; 1 2 3 4 5 6 7 8),
            by_size!(tile::<3>; 1 2 3 4 5 6 7 8),
            by_size!(tile::<4>; 1 2 3 4 5 6 7 8),
        ],
        sweep: match Self::BEST_HEIGHT {
            1 => by_size!(sweep::<1>; 1 2 3 4 5 6),
            2 => by_size!(sweep::<2>; 1 2 3 4 5 6),
            _ => by_size!(sweep::<4>; 1 2 3 4 5 6),
        },
    };

    /// Past a `k` of 8 or 16 rows, a product is long enough to hide what starting a tile costs. Only
    /// the packed modes of one vector are then still faster with A in registers.
    const fn held<const VECTORS: usize, const K: usize>() -> Modes<Held<S, T>> {
        let fits = Self::IS_VECTOR && K <= S::REGISTERS / 2;
        match VECTORS {
            1 if fits => [
                Some(held::multiply::<S, T, K, PLAIN>),
                Some(held::multiply::<S, T, K, STREAMING>),
                match K <= 8 {
                    true => Some(held::multiply::<S, T, K, GENERAL>),
                    false => None,
                },
                Some(held::multiply::<S, T, K, MIXED>),
            ],
            2 if fits && K <= 8 && 2 * Self::LANES <= 16 => [
                Some(tall::multiply::<S, T, K, PLAIN>),
                Some(tall::multiply::<S, T, K, STREAMING>),
                None,
                Some(tall::multiply::<S, T, K, MIXED>),
            ],
            _ => [None; 4],
        }
    }

    const fn spread<const SOURCES: usize, const K: usize>() -> Modes<Spread<S, T>> {
        // Only AVX-512 permutes two vectors in one instruction.
        let pays = match S::KIND {
            Kind::Avx512 => SOURCES == 1 || K > 2,
            Kind::Avx2 => SOURCES == 1,
            Kind::Neon | Kind::Scalar => false,
        };
        match pays && 2 * K <= SOURCES * Self::LANES {
            true => [
                Some(spread::multiply::<S, T, SOURCES, K, PLAIN>),
                Some(spread::multiply::<S, T, SOURCES, K, STREAMING>),
                Some(spread::multiply::<S, T, SOURCES, K, GENERAL>),
                Some(spread::multiply::<S, T, SOURCES, K, MIXED>),
            ],
            false => [None; 4],
        }
    }

    const fn sweep<const VECTORS: usize, const COLUMNS: usize>() -> Sweep<S, T> {
        match COLUMNS <= Self::TILE_WIDTHS[VECTORS - 1] {
            true => Some(sweep::extend::<S, T, VECTORS, COLUMNS>),
            false => None,
        }
    }

    const fn tile<const VECTORS: usize, const COLUMNS: usize>() -> [Tile<S, T>; 3] {
        if VECTORS > Self::TILE_WIDTHS.len() || COLUMNS > Self::TILE_WIDTHS[VECTORS - 1] {
            return [None; 3];
        }
        let mut modes: [Tile<S, T>; 3] =
            [Some(tile::multiply::<S, T, VECTORS, COLUMNS, GENERAL>); 3];
        if Self::IS_VECTOR {
            modes[PLAIN] = Some(tile::multiply::<S, T, VECTORS, COLUMNS, PLAIN>);
        }
        // A tile one vector high has no load to spare for a prefetch.
        modes[STREAMING] = match 1 < VECTORS
            && VECTORS <= Self::BEST_HEIGHT
            && COLUMNS == Self::TILE_WIDTHS[VECTORS - 1]
        {
            true => Some(tile::multiply::<S, T, VECTORS, COLUMNS, STREAMING>),
            false => modes[PLAIN],
        };
        modes
    }
}
