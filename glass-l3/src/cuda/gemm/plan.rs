//! Choosing a tile, and whether blocks share out `k`, so that the product fills the GPU.

use glass_core::backend::Gpu;
use glass_core::backend::tuning::{Choice, Operation, Problem};

use super::tiles::{TILES, Tile};
use crate::product::PANEL;

/// Two warps for each of an SM's four schedulers. A grid with fewer shares out its panels.
const THREADS_TO_FILL_AN_SM: usize = 256;
/// The most device memory that panel values take, however long `k` is.
const MOST_SCRATCH_BYTES: usize = 32 << 20;
/// Panels go on grid y.
const MOST_SPLIT_PANELS: usize = 65_535;
/// The kernels count steps of `k` in an `int`.
const MOST_PANELS: usize = (1 << 30) / PANEL;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Plan {
    pub tile: &'static Tile,
    /// Whether each panel has blocks of its own, whose values a second kernel applies in order.
    pub split: bool,
    /// A longer `k` takes several rounds of launches.
    pub panels_per_round: usize,
}

impl Plan {
    /// The plan for a column-major C, with no size 0: the tuning table's tile, or the cheapest.
    pub fn choose(gpu: &Gpu, shape: [usize; 3], element_bytes: usize) -> Self {
        let problem = Problem {
            operation: Operation::Gemm,
            element_bytes,
            shape,
            count: 1,
        };
        let sms = gpu.sm_count() as usize;
        let named = |choice: &Choice| TILES.iter().find(|tile| tile.name() == choice.kernel());
        match gpu.tuned(&problem, named) {
            Some(tile) => Self::with_tile(tile, sms, shape, element_bytes),
            None => Self::built_in(sms, shape, element_bytes),
        }
    }

    fn built_in(sms: usize, shape: [usize; 3], element_bytes: usize) -> Self {
        let [first, others @ ..] = TILES
            .each_ref()
            .map(|tile| Self::with_tile(tile, sms, shape, element_bytes));
        let cheaper = |a, b| std::cmp::min_by_key(a, b, |plan: &Self| plan.cost(sms, shape));
        others.into_iter().fold(first, cheaper)
    }

    fn with_tile(
        tile: &'static Tile,
        sms: usize,
        [m, n, k]: [usize; 3],
        element_bytes: usize,
    ) -> Self {
        let fills = tile.count(m, n) >= sms * THREADS_TO_FILL_AN_SM / tile.threads as usize;
        let room = (MOST_SCRATCH_BYTES / element_bytes / (m * n)).min(MOST_SPLIT_PANELS);
        let split_panels = k.div_ceil(PANEL).min(room);
        let split = !fills && split_panels > 1;
        Self {
            tile,
            split,
            panels_per_round: if split { split_panels } else { MOST_PANELS },
        }
    }

    /// The work of the busiest SM for each step of `k`, padding included.
    fn cost(&self, sms: usize, [m, n, _]: [usize; 3]) -> u128 {
        let ways = if self.split { self.panels_per_round } else { 1 };
        let blocks_per_sm = (self.tile.count(m, n) * ways).div_ceil(sms);
        let per_block = self.tile.rows * self.tile.cols * self.tile.cost as usize;
        blocks_per_sm as u128 * per_block as u128 / ways as u128
    }
}

/// Every choice that a tuning table can make for a gemm.
pub(crate) fn candidates() -> Vec<Choice> {
    TILES
        .iter()
        .map(|tile| Choice::new(tile.name(), &[]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tile_follows_the_shape_of_c() {
        for (shape, tile) in [
            ([4096, 4096, 4096], "128x128"),
            ([1024, 1024, 1024], "128x128"),
            ([65_536, 32, 512], "128x32"),
            ([32, 65_536, 512], "32x128"),
            ([256, 256, 512], "32x32"),
        ] {
            assert_eq!(Plan::built_in(82, shape, 4).tile.name(), tile, "{shape:?}");
        }
    }

    #[test]
    fn only_a_small_grid_with_several_panels_shares_out_k() {
        let split = |shape| Plan::built_in(82, shape, 4).split;
        assert!(split([16, 16, 65_536]) && split([2048, 1, 2048]));
        assert!(!split([16, 16, 1024]) && !split([4096, 4096, 4096]));
    }

    #[test]
    fn a_round_stays_within_the_grid_and_the_scratch_limit() {
        assert_eq!(
            Plan::built_in(170, [1, 1, 1 << 40], 8).panels_per_round,
            65_535
        );
        assert_eq!(
            Plan::built_in(170, [256, 256, 1 << 40], 8).panels_per_round,
            64
        );
    }
}
