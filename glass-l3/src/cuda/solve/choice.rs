//! Which kernel and plan a call gets. The figures come from timing the alternatives on an H100 or an
//! H200, over the report's solver cases.

use glass_core::Scalar;
use glass_core::backend::{Gpu, Kernel};
use glass_ptx::catalogue::l3::invert::{INVERT_4, INVERT_6, INVERT_8, INVERT_12, INVERT_16};
use glass_ptx::catalogue::l3::solve::{
    CHOLESKY, FACTORS, FORWARD_ONLY, INVERTS, LU, LU_TRANSPOSED, TRANSPOSED, TRIANGLE, TRIANGULAR,
};

use super::block_layout::BlockLayout;
use super::task::Task;
use crate::cuda::arguments::WARP;

/// With fewer threads than this on an SM, a call's time is that of one system.
const BUSY_THREADS_PER_SM: usize = 256;
/// A block that holds more leaves too few others to load while it computes.
const USUAL_BYTES: usize = 40 << 10;

/// Above these rows, in `f32` and `f64`, the blocked solvers are quicker: too few whole systems fit on an SM.
const MOST_ROWS: [usize; 2] = [56, 44];
/// Only the block that factors a matrix could solve with it in the same launch. With more right-hand sides
/// than this, a second launch shares them among blocks.
const MOST_RHS_WHILE_FACTORING: usize = 64;

/// The kernel that takes the whole task, unless several launches are quicker or it does not fit in shared memory.
pub fn in_one_launch<T: Scalar>(gpu: &Gpu, task: &Task) -> Option<(&'static Kernel, BlockLayout)> {
    let most_rows = match (task.does(FACTORS), task.rhs_count) {
        (true, rhs_count) if rhs_count > MOST_RHS_WHILE_FACTORING => 0,
        // These kernels would give it one thread, and the blocked ones give it a thread for each row.
        (false, 1) => WARP,
        _ => MOST_ROWS[usize::from(T::IS_F64)],
    };
    (task.n <= most_rows).then_some(())?;
    let lanes_to_spare = BUSY_THREADS_PER_SM * gpu.sm_count() as usize / task.count();
    let fits = |(kernel, layout): &(&Kernel, BlockLayout)| {
        task.n == 0 || layout.bytes(task) <= kernel.shared_bytes.min(gpu.shared_limit()) as usize
    };
    let is_long_inverse = task.does(INVERTS) && task.does(FACTORS) && lanes_to_spare < task.n;
    let special = is_long_inverse.then(|| inverse_in_registers::<T>(gpu, task.n));
    special
        .flatten()
        .filter(fits)
        .or_else(|| Some(general::<T>(task, lanes_to_spare)).filter(fits))
}

fn inverse_in_registers<T: Scalar>(gpu: &Gpu, n: usize) -> Option<(&'static Kernel, BlockLayout)> {
    let kernels = [INVERT_4, INVERT_6, INVERT_8, INVERT_12, INVERT_16].map(|pair| pair.of::<T>());
    let kernel = kernels
        .into_iter()
        .find(|kernel| n <= kernel.tile[0] as usize)?;
    let (team, threads) = (kernel.tile[1] as usize, 2 * WARP);
    let layout = BlockLayout {
        team,
        threads,
        members: threads / team,
        held_rhs: n,
        inverts_in_place: true,
    };
    gpu.runs(kernel).then_some((kernel, layout))
}

fn general<T: Scalar>(task: &Task, lanes_to_spare: usize) -> (&'static Kernel, BlockLayout) {
    let kernel = match (task.does(TRIANGLE), task.does(FORWARD_ONLY)) {
        (true, true) => TRIANGULAR.of::<T>(),
        (true, false) => CHOLESKY.of::<T>(),
        (false, _) if task.does(TRANSPOSED) => LU_TRANSPOSED.of::<T>(),
        (false, _) => LU.of::<T>(),
    };
    let mut layout = usual_plan(task, lanes_to_spare, kernel.threads as usize);
    let has_too_many_rhs =
        |layout: &BlockLayout| layout.members * layout.held_rhs > 2 * layout.threads;
    while layout.members > 1 && (layout.bytes(task) > USUAL_BYTES || has_too_many_rhs(&layout)) {
        layout.members /= 2;
        layout.team = layout.team.max(WARP / layout.members);
    }
    (kernel, layout)
}

/// Small teams waste the fewest lanes, and large ones finish soonest.
fn usual_plan(task: &Task, lanes_to_spare: usize, most_threads: usize) -> BlockLayout {
    if !task.does(FACTORS) && task.rhs_count > WARP {
        let held_rhs = task.rhs_count.min(most_threads);
        return BlockLayout {
            team: WARP,
            threads: most_threads,
            members: most_threads / held_rhs,
            held_rhs,
            inverts_in_place: false,
        };
    }
    let (smallest, quickest) = match task.n {
        ..=5 => (1, 4),
        6..=9 => (2, 8),
        10..=16 => (4, WARP),
        n if n * task.element_bytes <= 192 => (8, WARP),
        n if n * task.element_bytes <= 256 => (16, WARP),
        _ => (WARP, WARP),
    };
    let team = (1 << lanes_to_spare.max(1).ilog2()).clamp(smallest, quickest);
    let threads = match team {
        _ if team > smallest || task.rhs_count > 1 => most_threads,
        1 => 256 / task.element_bytes,
        ..=8 => 512 / task.element_bytes,
        _ => most_threads,
    };
    BlockLayout {
        team,
        threads,
        members: threads / team,
        held_rhs: task.rhs_count.min(WARP),
        inverts_in_place: false,
    }
}
