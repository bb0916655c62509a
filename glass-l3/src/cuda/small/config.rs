//! The geometry of a launch for small matrices. No choice changes a bit.

use glass_core::backend::Gpu;
use glass_core::backend::tuning::Problem;
use glass_ptx::catalogue::l3::small::{NARROW_TILE, SMALL_F32, WIDE_TILE};

use super::staging_buffer::{SharedAllocator, most_bytes};
use crate::product::PANEL;

/// A block's threads and kilobytes. Each has at least a warp, which the unaligned ends of a FLAT copy need.
const BLOCKS: [(u32, u32); 9] = [
    (32, 4),
    (32, 8),
    (32, 16),
    (64, 8),
    (64, 16),
    (64, 32),
    (128, 16),
    (128, 32),
    (256, 16),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmallConfig {
    /// The rows, and the columns, of the tile that a thread computes.
    pub tile_size: u32,
    /// In a block.
    pub threads: u32,
    /// About how much of the operands a block holds.
    pub kilobytes: u32,
}

/// What each product adds to a block.
pub(super) struct Footprint {
    pub elements: usize,
    /// Products that share their A share tiles too.
    pub tiles: f32,
}

impl Footprint {
    pub fn new([m, n, k]: [usize; 3], tile_size: usize, shares_a: bool) -> Self {
        let (a, columns) = match shares_a {
            true => (0, n),
            false => (m * k, n.next_multiple_of(tile_size)),
        };
        Self {
            elements: a + k * n + m * n,
            tiles: (m.div_ceil(tile_size) * columns) as f32 / tile_size as f32,
        }
    }
}

/// The shared memory that a block has for matrices.
pub(super) fn room(gpu: &Gpu) -> usize {
    SMALL_F32.shared_bytes.min(gpu.shared_limit()) as usize - SharedAllocator::SLACK
}

/// The most shared memory that one product takes: A, B and C, and for an indexed product its value before it
/// is added to C.
pub(super) fn product_bytes([m, n, k]: [usize; 3], element_bytes: usize) -> usize {
    let matrices = [[m, k], [k, n], [m, n], [m, n]].map(|shape| most_bytes(shape, element_bytes));
    matrices.into_iter().fold(0, usize::saturating_add)
}

/// Whether a block has room for one of these products, and it is a single panel.
pub fn holds(gpu: &Gpu, problem: &Problem) -> bool {
    let is_one_panel = (1..=PANEL).contains(&problem.shape[2]);
    is_one_panel && product_bytes(problem.shape, problem.element_bytes) <= room(gpu)
}

/// Whether chains of this size are best kept in a block, which needs two links and two prefixes.
pub fn holds_chains<T>(gpu: &Gpu, size: usize) -> bool {
    size <= 32 && product_bytes([size; 3], size_of::<T>()) <= room(gpu)
}

impl SmallConfig {
    pub(super) fn for_chains(size: usize, element_bytes: usize) -> Self {
        Self {
            tile_size: size.div_ceil(4).clamp(2, NARROW_TILE as usize) as u32,
            threads: 64,
            kilobytes: 3 * element_bytes as u32,
        }
    }

    /// Every plan worth timing, the built-in one among them.
    pub fn candidates(problem: &Problem) -> impl Iterator<Item = Self> {
        let longest = problem.shape[0].max(problem.shape[1]) as u32;
        let tile_sizes = (1..=WIDE_TILE).filter(move |&tile_size| tile_size <= longest);
        let blocks = || BLOCKS.into_iter();
        tile_sizes.flat_map(move |tile_size| {
            blocks().map(move |(threads, kilobytes)| Self {
                tile_size,
                threads,
                kilobytes,
            })
        })
    }

    pub(super) fn bytes(self) -> usize {
        (self.kilobytes as usize) << 10
    }

    /// How many products a block takes, if each has `bytes` of operands and `tiles` thread tiles. They come
    /// to about `kilobytes`, rounded so that the threads have equal numbers of tiles.
    pub(super) fn members(self, bytes: usize, tiles: f32) -> usize {
        let by_bytes = self.bytes() as f32 / bytes as f32;
        let each_round = self.threads as f32 / tiles;
        let members = match by_bytes / each_round {
            rounds @ 0.75.. => rounds.round() * each_round,
            _ => by_bytes.round(),
        };
        (members as usize).max(1)
    }
}
