//! Factorisations and solves on a GPU: one launch, in which a block takes a run of whole systems.

mod arguments;
mod choice;
mod plan;
mod task;

use glass_core::backend::{Access, Gpu, Launch};
use glass_core::{Result, Scalar};
use glass_ptx::catalogue::l3::solve::FACTORS;
use glass_ptx::catalogue::l3::solve_large::SOLVE_LARGE;

use super::arguments::WARP;
use crate::solve::system::System;
use plan::Plan;
use task::Task;

/// Blocks for each SM that a call with few systems tries to reach, by sharing out right-hand sides.
const WANTED_BLOCKS_PER_SM: usize = 4;
/// Systems that do not fit in shared memory have this much scratch between them, or else what one needs.
const MOST_SCRATCH: usize = 64 << 20;

/// # Safety
/// As for this crate's back end.
pub(crate) unsafe fn run<T: Scalar>(gpu: &Gpu, system: &System<'_, T>) -> Result<()> {
    let task = Task::new(system);
    let Some((kernel, plan)) = choice::in_shared::<T>(gpu, &task) else {
        // SAFETY: the caller's promise.
        return unsafe { in_scratch::<T>(gpu, &system.accesses, &task) };
    };
    let (function, systems) = (gpu.load(kernel)?, plan.arguments(&task)?);
    let wanted = WANTED_BLOCKS_PER_SM * gpu.sm_count() as usize;
    let shape = Launch {
        grid: [
            systems.tiles,
            shares(&task, &plan, wanted / systems.tiles as usize),
            1,
        ],
        block: [plan.threads as u32, 1, 1],
        shared_bytes: systems.bytes as u32,
    };
    // SAFETY: the kernel guards every edge and every pivot, and the caller vouches for the operands.
    gpu.enqueue(&system.accesses, |queue| unsafe {
        queue.launch(function, shape, (systems,))
    })
}

/// # Safety
/// As for [`run`].
unsafe fn in_scratch<T: Scalar>(gpu: &Gpu, accesses: &[Access<'_>], task: &Task) -> Result<()> {
    let kernel = SOLVE_LARGE.of::<T>();
    let threads = kernel.threads as usize;
    let plan = Plan {
        team: WARP,
        threads,
        members: 1,
        held_sides: task.sides.min(threads),
        overwrites: false,
    };
    let bytes = plan.bytes(task);
    let most = (MOST_SCRATCH / bytes).clamp(1, WANTED_BLOCKS_PER_SM * gpu.sm_count() as usize);
    let along = task.count().min(most);
    let across = shares(task, &plan, most / along);
    let shape = Launch {
        grid: [along as u32, across, 1],
        ..Launch::linear(1, kernel.threads)
    };
    let function = gpu.load(kernel)?;
    gpu.enqueue(accesses, |queue| {
        // Memory that could be had has sizes that the arguments can count.
        let scratch = queue.scratch::<u8>(along * across as usize * bytes)?;
        // SAFETY: each block has its bytes of the scratch, and the rest is as in `run`.
        unsafe { queue.launch(function, shape, (plan.arguments(task)?, scratch)) }
    })
}

/// Among how many blocks, up to `most`, a member's right-hand sides are shared out. Only one block
/// may factor it.
fn shares(task: &Task, plan: &Plan, most: usize) -> u32 {
    match task.does(FACTORS) {
        true => 1,
        false => task.sides.div_ceil(plan.held_sides).min(most).max(1) as u32,
    }
}
