//! The kernels. Each takes a valid run whose A and C have contiguous columns, with `alpha` not 0
//! and `k` from 1 to one panel, so that each element of C is a single chain of multiply-adds.
//!
//! | Kernel   | A is                                | A vector of C holds     | `m` is up to  |
//! |----------|-------------------------------------|-------------------------|---------------|
//! | `spread` | in registers, each column repeated  | several columns         | half a vector |
//! | `held`   | in registers                        | a column                | a vector      |
//! | `tall`   | in registers                        | half a column           | two vectors   |
//! | `tile`   | read from memory for each tile of C | part of a column        | any           |
//!
//! The kernels prefetch for themselves, as the hardware does not keep up with masked loads, and
//! cannot follow a list.

mod held;
mod lanes;
mod output;
mod rows;
mod spread;
mod tall;
mod tile;

use glass_core::backend::simd::{Element, Isa, Kind, prefetch};

use super::run::Run;
pub use tile::Patch;

/// The largest `k` of a `held` kernel, on any instruction set.
const MOST_HELD: usize = 16;
/// The largest `k` of a `spread` kernel, on any instruction set.
const MOST_SPREAD: usize = 8;
/// The largest `k` of a `tall` kernel. Deeper products were faster as tiles.
const MOST_TALL: usize = 8;
/// The most vectors in a column of a tile, and the most columns, on any instruction set.
const MOST_TILE: [usize; 2] = [4, 8];

/// Kernels that keep A in registers are compiled once for each mode, so that the commonest calls
/// carry no instruction that they do not need.
pub mod mode {
    /// B and C are packed, alpha is 1, beta is 0, and there is nothing to prefetch.
    pub const PLAIN: usize = 0;
    /// B and C are packed and beta is 0.
    pub const STREAMING: usize = 1;
    /// Any run.
    pub const GENERAL: usize = 2;
}

type Held<S, T> = [unsafe fn(S, &Run<T>); 3];
/// For the two modes in which B and C are packed.
type Packed<S, T> = [unsafe fn(S, &Run<T>); 2];
type Spread<S, T> = [unsafe fn(S, &Run<T>, usize); 3];
type Tile<S, T> = unsafe fn(S, &Run<T>, &Patch);

/// The kernels of one instruction set, by size less one. Those that are `None` are never compiled.
pub struct Kernels<S, T> {
    /// By `k`, then by mode.
    pub held: [Option<Held<S, T>>; MOST_HELD],
    /// By `k`, then by mode.
    pub tall: [Option<Packed<S, T>>; MOST_TALL],
    /// By the number of vectors that one step's columns of B fill, then by `k`, then by mode.
    pub spread: [[Option<Spread<S, T>>; MOST_SPREAD]; 2],
    /// By the vectors in a column, then by columns.
    pub tile: [[Option<Tile<S, T>>; MOST_TILE[1]]; MOST_TILE[0]],
}

/// `[f::<.., 1>(), f::<.., 2>(), ..]`, which const generics cannot yet loop over.
macro_rules! by_size {
    ($function:ident $(::<$fixed:tt>)?; $($size:literal)+) => {
        by_size!(@ $function [$($fixed,)?] $($size)+)
    };
    (@ $function:ident $fixed:tt $($size:literal)+) => {
        [$(by_size!(@@ $function $fixed $size)),+]
    };
    (@@ $function:ident [$($fixed:tt)*] $size:literal) => {
        Self::$function::<$($fixed)* $size>()
    };
}

impl<S: Isa, T: Element> Kernels<S, T> {
    pub const LANES: usize = <T::Vector<S> as fearless_simd::SimdBase<S>>::LEN;

    /// The columns in the widest tile of each height in vectors. The sums, a column of A and an
    /// element of B leave a register spare, and eight sums are enough to keep two multipliers busy.
    pub const TILE_WIDTHS: &[usize] = match S::KIND {
        Kind::Avx512 | Kind::Neon => &[8, 8, 8, 6],
        Kind::Avx2 => &[8, 6, 3],
        Kind::Scalar => &[2],
    };

    pub const ALL: Self = Self {
        held: by_size!(held; 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16),
        tall: by_size!(tall; 1 2 3 4 5 6 7 8),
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
    };

    const fn held<const K: usize>() -> Option<Held<S, T>> {
        match !matches!(S::KIND, Kind::Scalar) && K <= S::REGISTERS / 2 {
            true => Some([
                held::multiply::<S, T, K, { mode::PLAIN }>,
                held::multiply::<S, T, K, { mode::STREAMING }>,
                held::multiply::<S, T, K, { mode::GENERAL }>,
            ]),
            false => None,
        }
    }

    const fn tall<const K: usize>() -> Option<Packed<S, T>> {
        // Past 16 rows a product is long enough to hide what starting a tile costs.
        match !matches!(S::KIND, Kind::Scalar) && Self::LANES <= 8 {
            true => Some([
                tall::multiply::<S, T, K, { mode::PLAIN }>,
                tall::multiply::<S, T, K, { mode::STREAMING }>,
            ]),
            false => None,
        }
    }

    const fn spread<const SOURCES: usize, const K: usize>() -> Option<Spread<S, T>> {
        // Only AVX-512 permutes two vectors in one instruction.
        let pays = match S::KIND {
            Kind::Avx512 => SOURCES == 1 || K > 2,
            Kind::Avx2 => SOURCES == 1,
            Kind::Neon | Kind::Scalar => false,
        };
        match pays && 2 * K <= SOURCES * Self::LANES {
            true => Some([
                spread::multiply::<S, T, SOURCES, K, { mode::PLAIN }>,
                spread::multiply::<S, T, SOURCES, K, { mode::STREAMING }>,
                spread::multiply::<S, T, SOURCES, K, { mode::GENERAL }>,
            ]),
            false => None,
        }
    }

    const fn tile<const VECTORS: usize, const COLUMNS: usize>() -> Option<Tile<S, T>> {
        match VECTORS <= Self::TILE_WIDTHS.len() && COLUMNS <= Self::TILE_WIDTHS[VECTORS - 1] {
            true => Some(tile::multiply::<S, T, VECTORS, COLUMNS>),
            false => None,
        }
    }
}

/// Prefetches a packed stretch of up to `elements`.
#[inline(always)]
fn prefetch_packed<T>(first: *const T, elements: usize) {
    let line = 64 / size_of::<T>();
    prefetch_columns(first, line, elements.div_ceil(line));
}

/// Prefetches `columns` columns of at most one vector each.
#[inline(always)]
fn prefetch_columns<T>(first: *const T, col_stride: usize, columns: usize) {
    for column in 0..columns {
        prefetch(first.wrapping_add(column.wrapping_mul(col_stride)));
    }
}

/// `total / size` for `total` to 4096 and `size` from 1 to 16, quicker than a division.
#[inline(always)]
pub fn times_in(total: usize, size: usize) -> usize {
    const SHIFT: usize = 20;
    const RECIPROCALS: [u32; 16] = {
        let (mut table, mut size) = ([0; 16], 1);
        while size <= 16 {
            table[size % 16] = (1u32 << SHIFT).div_ceil(size as u32);
            size += 1;
        }
        table
    };
    (total * RECIPROCALS[size % 16] as usize) >> SHIFT
}

#[cfg(test)]
mod tests {
    #[test]
    fn times_in_is_division_over_its_whole_range() {
        for (total, size) in (0..=4096).flat_map(|total| (1..=16).map(move |size| (total, size))) {
            assert_eq!(super::times_in(total, size), total / size);
        }
    }
}
