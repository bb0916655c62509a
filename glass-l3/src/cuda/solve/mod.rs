//! Factorisations and solves on a GPU. Small systems take one launch, in which a block holds several whole
//! ones in shared memory. Larger ones are [blocked], and take many.

mod arguments;
mod block_layout;
mod blocked;
mod choice;
mod launcher;
mod steps;
mod task;

use glass_core::backend::{Access, Gpu};
use glass_core::{Result, Scalar};
use glass_ptx::catalogue::l3::solve::{FACTORS, INVERTS};

use super::arguments::{Batch, Operand};
use super::elements;
use crate::solve::system::System;
use arguments::PerMember;
use launcher::Launcher;
use task::Task;

/// The factors of an inverse have this much scratch for each SM, or else what one matrix needs.
const COPIED_BYTES_PER_SM: usize = 256 << 10;
/// A stream keeps this much between calls, so a warm call allocates nothing.
const MOST_COPIED_BYTES: usize = 32 << 20;

/// # Safety
/// As for this crate's back end.
pub(crate) unsafe fn run<T: Scalar>(gpu: &Gpu, system: &System<'_, T>) -> Result<()> {
    let task = Task::new(system);
    // SAFETY: the caller's promise.
    unsafe {
        match choice::in_one_launch::<T>(gpu, &task) {
            Some((kernel, layout)) => {
                let (function, (shape, systems)) = (gpu.load(kernel)?, layout.launch(gpu, &task)?);
                gpu.enqueue(&system.accesses, |queue| {
                    queue.launch(function, shape, (systems,))
                })
            }
            None if task.does(INVERTS) => invert_by_copies::<T>(gpu, &system.accesses, &task),
            None => Launcher::<T>::run(gpu, &system.accesses, |to| in_steps(to, &task)),
        }
    }
}

/// Factors if the task does, and then solves.
fn in_steps<T: Scalar>(to: &mut Launcher<'_, '_, T>, task: &Task) -> Result<()> {
    let factorisation = task.does(FACTORS).then(|| task.factorisation());
    let substitution = (task.rhs_count > 0).then(|| task.substitution());
    for part in factorisation.into_iter().chain(substitution) {
        match choice::in_one_launch::<T>(to.gpu, &part) {
            Some((kernel, layout)) => {
                let (shape, systems) = layout.launch(to.gpu, &part)?;
                to.launch(kernel, shape, (systems,))?;
            }
            None => blocked::run(to, &part)?,
        }
    }
    Ok(())
}

/// An inverse leaves A as it is, so copies are factored, as many at a time as fit in the scratch.
///
/// # Safety
/// As for [`run`].
#[cold]
unsafe fn invert_by_copies<T: Scalar>(
    gpu: &Gpu,
    accesses: &[Access<'_>; 4],
    task: &Task,
) -> Result<()> {
    let (n, [outer, inner]) = (task.n, task.counts);
    // `out` has as many distinct elements as the copies, so none of this overflows.
    let member_bytes = n * (n * size_of::<T>() + size_of::<u32>());
    let room = MOST_COPIED_BYTES.min(COPIED_BYTES_PER_SM * gpu.sm_count() as usize);
    let most = (room / member_bytes).max(1);
    let evenly = |count: usize, most: usize| count.div_ceil(count.div_ceil(most.max(1)));
    let at_once = [evenly(outer, most / inner), evenly(inner, most)];
    let members = at_once[0] * at_once[1];
    gpu.with_temporary(members * member_bytes, |memory| {
        let [a, b, pivots, info] = *accesses;
        let accesses = [a, b, pivots, info, memory.access()];
        // Neighbouring threads copy a column, so a row-major A is copied as its transpose.
        let oriented = |x: Operand| if task.a.is_col_major() { x } else { x.t() };
        let copies = Operand {
            address: memory.raw().ptr.addr() as u64,
            row_stride: 1,
            col_stride: n as i64,
            outer_stride: (n * n * at_once[1]) as i64,
            inner_stride: (n * n) as i64,
        };
        let pivots = PerMember {
            address: copies.address + (members * n * n * size_of::<T>()) as u64,
            strides: [n * at_once[1], n].map(|stride| stride as u64),
        };
        let starts = |axis: usize| (0..task.counts[axis]).step_by(at_once[axis]);
        let part = |first| task.members::<T>(first, at_once);
        let parts = starts(0).flat_map(|o| starts(1).map(move |i| part([o, i])));
        let on_copies = |part| Task {
            a: oriented(copies),
            pivots,
            ..part
        };
        // A shorter last part may need other kernels.
        parts
            .clone()
            .try_for_each(|part| Launcher::<T>::check(gpu, |to| in_steps(to, &on_copies(part))))?;
        for part in parts {
            let batch = Batch {
                sizes: [n as u64, n as u64, 0],
                count: part.count() as u64,
                inner_count: part.counts[1] as u64,
                operands: [oriented(part.a), Operand::default(), copies],
                ..Batch::default()
            };
            // SAFETY: the caller's promise, and the temporary memory holds the part's copies and pivots.
            unsafe {
                elements::copy::<T>(gpu, &accesses, batch, elements::Lists::default())?;
                Launcher::<T>::run(gpu, &accesses, |to| in_steps(to, &on_copies(part)))?;
            }
        }
        Ok(())
    })
}
