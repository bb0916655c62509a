//! Each instruction set's kernels, as a table. All that is built on it is compiled once per type.

use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Isa, Kind, Level};
use glass_core::with_simd;

use super::tile::{self, MOST_COLS, MOST_STRIP_BYTES, Tile};
use super::{matvec, pack, vector};

pub(super) type TileKernel<T> = unsafe fn(&Tile<T>);
type Pack<T> = unsafe fn(&RawMat<T>, *mut T, usize);

/// Kernels that this CPU supports: [`Kernels::of`] gives no others.
pub(super) struct Kernels<T: 'static> {
    /// A power of two.
    pub lanes: usize,
    /// `tiles[v - 1][w - 1]` is `v` vectors tall and `w` columns wide. No tile is wider than a
    /// shorter one's widest.
    tiles: &'static [&'static [TileKernel<T>]],
    pub copy: Pack<T>,
    pub transpose: Pack<T>,
    pub by_columns: unsafe fn(&RawMat<T>, &RawMat<T>, *mut T, usize),
    pub by_rows: unsafe fn(&RawMat<T>, *const T, *mut T),
    pub apply: unsafe fn(T, *const T, usize, T, &RawMat<T>),
}

macro_rules! tiles {
    ($($vectors:literal x [$($cols:literal)+]),+) => {
        &[$(&[$(tile::multiply::<T, S, $vectors, $cols>),+]),+]
    };
}

impl<T: Element> Kernels<T> {
    #[inline(always)]
    pub fn of(level: Level) -> &'static Self {
        fn table<T: Element, S: Isa>(_: S) -> &'static Kernels<T> {
            &const { Kernels::new::<S>() }
        }
        with_simd!(level, simd => table(simd))
    }

    const fn new<S: Isa>() -> Self {
        let kernels = Self {
            lanes: vector::lanes::<T, S>(),
            // The tallest tile fills the registers with its chains, a column of A and a factor
            // from B. Eight chains are the fewest that keep two multiply-add units busy.
            tiles: const {
                match S::KIND {
                    Kind::Avx512 => tiles![
                        1 x [1 2 3 4 5 6 7 8],
                        2 x [1 2 3 4 5 6 7 8],
                        3 x [1 2 3 4 5 6],
                        4 x [1 2 3 4 5 6]
                    ],
                    Kind::Avx2 => tiles![1 x [1 2 3 4 5 6 7 8], 2 x [1 2 3 4 5 6]],
                    // Arm cores have up to four units, and load a pair of vectors at once.
                    Kind::Neon => tiles![
                        1 x [1 2 3 4 5 6 7 8],
                        2 x [1 2 3 4 5 6 7 8],
                        3 x [1 2 3 4 5 6 7 8]
                    ],
                    Kind::Scalar => tiles![1 x [1 2 3 4]],
                }
            },
            copy: pack::copy::<T, S>,
            transpose: pack::transpose::<T, S>,
            by_columns: matvec::by_columns::<T, S>,
            by_rows: matvec::by_rows::<T, S>,
            apply: matvec::apply::<T, S>,
        };
        assert!(kernels.tiles[0].len() <= MOST_COLS);
        assert!(kernels.tiles.len() * size_of::<T::Vector<S>>() <= MOST_STRIP_BYTES);
        kernels
    }

    /// The rows of the tallest tile, which span at most [`MOST_STRIP_BYTES`].
    #[inline(always)]
    pub fn tile_rows(&self) -> usize {
        self.tiles.len() * self.lanes
    }

    /// The vectors that hold `rows` elements.
    #[inline(always)]
    pub fn vectors(&self, rows: usize) -> usize {
        (rows + self.lanes - 1) >> self.lanes.trailing_zeros()
    }

    /// `rows`, rounded up to whole vectors.
    #[inline(always)]
    pub fn padded(&self, rows: usize) -> usize {
        self.vectors(rows) * self.lanes
    }

    /// The kernels for tiles of `rows` rows, by width.
    #[inline(always)]
    pub fn tiles(&self, rows: usize) -> &'static [TileKernel<T>] {
        self.tiles[self.vectors(rows) - 1]
    }
}
