//! How a batch is spread over threads. No choice changes a bit.
//!
//! Sizes are `[m, n, k]` of the product as the kernels see it: turned so that C's columns are
//! contiguous, and with `k` 0 when `alpha` is. The built-in choices are reasoned, not timed: tests
//! hold those at 4x4x4 and 6x6x6 to the emulator's counts of sectors and idle lanes, and
//! `glass-bench tune` times the candidates on a real GPU.

use glass_core::backend::Launch;
use glass_core::{Result, error};

use super::arguments::Work;

const WARP: u32 = 32;
const USUAL_BLOCK: u32 = 128;
/// Block sizes worth timing. The last is the kernels' launch bound.
const BLOCKS: [u32; 3] = [64, USUAL_BLOCK, 256];
const MAX_GRID_Y: usize = 65_535;

/// As in `warp_product.cuh`.
const MAX_WARP_TERMS: usize = 16;
/// A group walks its columns one after another, so wider products are better shared out.
const MAX_WARP_COLUMNS: usize = 64;
/// A group this large uses most of each sector of B that it touches, in f32.
const COALESCED_GROUP: u32 = 6;

/// As in `staged_product.cuh`: the terms staged at once, and the side of a thread's part of a tile.
const SLICE: u32 = 16;
const HELD: u32 = 4;

/// The kinds of kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// A 1D block. A group within a warp holds A in registers and shares B by shuffles.
    Warp,
    /// A 1D block. Each thread loads what its own elements need. It serves every size.
    Direct,
    /// A 2D block. A square of threads computes tiles of C through shared memory.
    Staged,
}

/// A kernel and its geometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    pub method: Method,
    pub threads_per_product: u32,
    pub products_per_block: u32,
}

impl Plan {
    /// The choice when no tuning table has one.
    pub fn built_in(sizes @ [m, n, k]: [usize; 3]) -> Self {
        let shortest = m.min(n);
        if shortest >= 8 && k >= 8 && m.max(k) > MAX_WARP_TERMS {
            let threads = match shortest {
                ..=16 => 16,
                17..64 => 64,
                _ => 256,
            };
            return Self::new(Method::Staged, threads, USUAL_BLOCK);
        }
        Self::one_dimensional(sizes, MAX_WARP_TERMS)
    }

    /// The built-in choice among kernels with no shared memory, where the warp kernel holds up to
    /// `max_terms`.
    pub fn one_dimensional(sizes @ [m, n, k]: [usize; 3], max_terms: usize) -> Self {
        // With far fewer rows than terms, most of a warp would only load.
        let suits_a_warp = k <= max_terms && m > k / 2;
        let mut even_groups = warp_groups(sizes).filter(|_| suits_a_warp);
        let coalesced = even_groups.clone().find(|&size| size >= COALESCED_GROUP);
        match coalesced.or_else(|| even_groups.next_back()) {
            Some(threads) => Self::new(Method::Warp, threads, USUAL_BLOCK),
            None => Self::new(Method::Direct, direct_group(m * n), USUAL_BLOCK),
        }
    }

    /// Every plan worth timing for these sizes, the built-in one among them. Each is right for any
    /// layout, count and element type.
    pub fn candidates(sizes @ [m, n, k]: [usize; 3]) -> impl Iterator<Item = Self> {
        let in_warp = warp_groups(sizes).map(|threads| (Method::Warp, threads));
        let whole = direct_group(m * n);
        let quarter = (whole > 1).then(|| whole.div_ceil(4));
        let direct = quarter.into_iter().chain([whole]);
        let groups = in_warp.chain(direct.map(|threads| (Method::Direct, threads)));
        let one_dimensional = groups.flat_map(|(method, threads)| {
            let blocks = BLOCKS.into_iter().filter(move |&block| block >= threads);
            blocks.map(move |block| Self::new(method, threads, block))
        });
        // Larger blocks of small tiles would pass 48 KB of shared memory in f64.
        let staged = [(16, 64), (16, 128), (64, 64), (64, 128), (256, 256)]
            .map(|(threads, block)| Self::new(Method::Staged, threads, block));
        one_dimensional.chain(staged.into_iter().filter(move |_| k > 0))
    }

    /// As many groups as fit in `block` threads, and at least one.
    fn new(method: Method, threads_per_product: u32, block: u32) -> Self {
        let products_per_block = match method {
            Method::Warp => block / WARP * (WARP / threads_per_product),
            Method::Direct | Method::Staged => (block / threads_per_product).max(1),
        };
        Self {
            method,
            threads_per_product,
            products_per_block,
        }
    }

    /// The launch for `groups` groups, whose large products are shared among blocks along y.
    pub fn launch(
        self,
        sizes @ [m, n, _]: [usize; 3],
        groups: usize,
        element_bytes: usize,
    ) -> Result<(Launch, Work)> {
        let (threads, per_block) = (self.threads_per_product, self.products_per_block);
        let blocks = groups.div_ceil(per_block as usize);
        if blocks > Launch::MAX_BLOCKS as usize {
            return Err(error!(
                Overflow,
                "a batch of {groups} needs {blocks} blocks, which is more than one launch can have"
            ));
        }
        let (block, parts, shared_elements) = match self.method {
            Method::Warp => ([per_block / (WARP / threads) * WARP, 1, 1], 1, 0),
            Method::Direct => {
                let parts = (m * n).div_ceil(USUAL_BLOCK as usize);
                ([threads * per_block, 1, 1], parts, 0)
            }
            Method::Staged => {
                let tile = HELD * threads.isqrt();
                let tiles = m.div_ceil(tile as usize) * n.div_ceil(tile as usize);
                let slices = per_block * 2 * SLICE * (tile | 1);
                ([threads, per_block, 1], tiles, slices)
            }
        };
        let launch = Launch {
            grid: [blocks as u32, parts.min(MAX_GRID_Y) as u32, 1],
            block,
            shared_bytes: shared_elements * element_bytes as u32,
        };
        let work = Work {
            sizes: sizes.map(|size| size as u64),
            groups: groups as u64,
            threads_per_group: threads,
            groups_per_block: per_block,
        };
        Ok((launch, work))
    }
}

/// The sizes of group, rising, that fit a warp and take C's columns in whole steps.
fn warp_groups([m, n, k]: [usize; 3]) -> impl DoubleEndedIterator<Item = u32> + Clone {
    let run = m.max(k);
    let fits = (1..=MAX_WARP_TERMS).contains(&k) && n <= MAX_WARP_COLUMNS;
    let most_columns = if fits { n.min(WARP as usize / run) } else { 0 };
    (1..most_columns + 1)
        .filter(move |columns| n % columns == 0)
        .map(move |columns| (columns * run) as u32)
}

fn direct_group(elements: usize) -> u32 {
    elements.min(USUAL_BLOCK as usize) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shapes() -> impl Iterator<Item = [usize; 3]> {
        const SIZES: [usize; 14] = [1, 2, 3, 4, 6, 7, 8, 16, 17, 32, 33, 64, 65, 100_000];
        let planes = SIZES.into_iter().flat_map(|m| SIZES.map(|n| (m, n)));
        planes.flat_map(|(m, n)| SIZES.into_iter().chain([0]).map(move |k| [m, n, k]))
    }

    #[test]
    fn the_built_in_plan_is_a_candidate_once() {
        for sizes in shapes() {
            let built_in = Plan::built_in(sizes);
            let equal = Plan::candidates(sizes).filter(|plan| *plan == built_in);
            assert_eq!(equal.count(), 1, "{sizes:?}: {built_in:?}");
        }
    }

    #[test]
    fn every_candidate_is_within_the_launch_limits() {
        for sizes in shapes() {
            for plan in Plan::candidates(sizes) {
                let (launch, _) = plan.launch(sizes, 3_000_000, 8).unwrap();
                let threads: u32 = launch.block.iter().product();
                assert!((1..=256).contains(&threads), "{sizes:?}: {plan:?}");
                assert!(launch.shared_bytes <= 48 << 10, "{sizes:?}: {plan:?}");
                assert!((1..=65_535).contains(&launch.grid[1]), "{sizes:?}");
            }
        }
    }

    #[test]
    fn a_batch_too_long_for_the_grid_is_an_error() {
        let too_long = Plan::built_in([1; 3]).launch([1; 3], 1 << 40, 4);
        assert!(matches!(too_long, Err(glass_core::Error::Overflow(_))));
    }
}
