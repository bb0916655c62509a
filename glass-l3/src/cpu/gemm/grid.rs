//! Cuts C into the blocks that threads take.

use glass_core::backend::simd::Element;

use super::method::Method;
use crate::cpu::kernels::Geometry;
use crate::cpu::parts::{is_col_major, nth_step, output_block};
use crate::product::Product;

/// A thread gets a further task, to even out delays, for each this much [`work`] over the threads, up to
/// [`MOST_TASKS_PER_THREAD`] of them. Smaller tasks read more twice, which two threads never regain
/// (`gemm/256x256x256`), but among many some are always slow (`gemm/1024x1024x1024`).
const WORK_PER_TASK: usize = 1 << 21;
const MOST_TASKS_PER_THREAD: usize = 8;

// Rough costs, in multiply-adds, which only have to rank the cuts.
/// Of reading an element of A or B in place, of packing it, and of turning a row-major A.
const READING: usize = 2;
const PACKING: usize = 10;
const TURNING: usize = 24;
/// Of a cache line of C that two threads write, in whole vectors.
const SHARING_A_LINE: usize = 100;

/// A product's time, in vector multiply-adds.
#[inline(always)]
pub(super) fn work<T: Element>(geometry: Geometry, product: &Product<T>) -> usize {
    /// What it costs to bring in a vector of A, which is all the work of a thin product.
    const READ: usize = 4;
    let [m, n, k] = product.sizes();
    (geometry.padded(m) >> geometry.lanes.trailing_zeros())
        .saturating_mul(n + READ)
        .saturating_mul(k)
}

/// The size of each task's block of C.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    rows: usize,
    cols: usize,
}

impl Grid {
    /// The cut that `threads` threads finish soonest, counting what each task must read again.
    pub fn choose<T: Element>(
        geometry: Geometry,
        method: &Method,
        product: &Product<T>,
        threads: usize,
    ) -> Self {
        let [m, n, k] = product.sizes();
        let whole = Self { rows: m, cols: n };
        if threads == 1 {
            return whole;
        }
        let Method::Tiles(blocking) = method else {
            return Self {
                rows: geometry.padded(m.div_ceil(threads)),
                cols: n,
            };
        };
        let per_thread = work(geometry, product)
            / threads
            / (WORK_PER_TASK / threads.min(MOST_TASKS_PER_THREAD));
        let tasks = threads * per_thread.clamp(1, MOST_TASKS_PER_THREAD);
        let cost = |packs| {
            if packs { PACKING } else { READING }
        };
        let a_cost = match is_col_major(&product.a) {
            true => cost(blocking.copies.packs_a),
            false => TURNING,
        };
        let b_cost = cost(blocking.copies.packs_b) + SHARING_A_LINE * geometry.lanes / k;
        let time = |grid: &Self| {
            let a_blocks = grid.rows.min(m).div_ceil(blocking.rows);
            let task = grid.rows * (grid.cols + a_cost) + grid.cols * a_blocks * b_cost;
            grid.tasks(product).div_ceil(threads) * task
        };
        let cut = |row_parts: usize| {
            let rows = m.div_ceil(row_parts);
            // Whole tiles are fastest, but would cut a short C too unevenly.
            let unit = if rows > 2 * geometry.tile_rows {
                geometry.tile_rows
            } else {
                geometry.lanes
            };
            Self {
                rows: rows.next_multiple_of(unit),
                cols: n.div_ceil(tasks / row_parts),
            }
        };
        (1..=tasks).map(cut).min_by_key(time).unwrap_or(whole)
    }

    pub fn tasks<T: Copy>(&self, product: &Product<T>) -> usize {
        product.c.rows.div_ceil(self.rows) * product.c.cols.div_ceil(self.cols)
    }

    /// Tasks go down the columns, so that one thread's run of them shares its part of B.
    pub fn task<T: Element>(&self, product: &Product<T>, index: usize) -> Product<T> {
        let [m, n, _] = product.sizes();
        let row_parts = m.div_ceil(self.rows);
        let rows = nth_step(m, self.rows, index % row_parts);
        output_block(product, rows, nth_step(n, self.cols, index / row_parts))
    }
}

#[cfg(test)]
mod tests {
    use glass_core::backend::simd::InstructionSet;

    use super::*;
    use crate::cpu::parts::col_major;

    #[test]
    fn a_c_of_a_vector_and_a_half_is_cut_by_columns() {
        let geometry = Geometry {
            level: InstructionSet::available().next().unwrap(),
            lanes: 16,
            tile_rows: 64,
            tile_cols: 6,
            turned_cols: 8,
        };
        let matrix = |rows, cols| col_major(std::ptr::null_mut::<f32>(), rows, cols, rows);
        let (a, b, c) = (matrix(24, 500), matrix(500, 4000), matrix(24, 4000));
        let (method, product) = Method::choose(
            geometry,
            &Product {
                alpha: 1.0,
                beta: 0.0,
                a,
                b,
                c,
            },
        );
        let grid = Grid::choose(geometry, &method, &product, 16);
        assert!(grid.rows >= 24, "{grid:?}");
    }
}
