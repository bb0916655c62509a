//! One reduction for each column of a matrix.

use glass_core::backend::{Cpu, RawMat, RawVec};

use super::tasks;

/// Stores `reduce` of the inputs' `j`th columns at position `j` of `out`.
///
/// # Safety
/// `out` is writable, and has an element for each column.
#[inline(always)]
pub unsafe fn each_column<T: Copy, const N: usize>(
    cpu: Cpu,
    inputs: [RawMat<T>; N],
    out: RawVec<T>,
    reduce: impl Fn(Cpu, [RawVec<T>; N]) -> T + Sync,
) {
    /// A call on a short column costs about as much as this many more elements.
    const OVERHEAD: usize = 128;

    let len = inputs[0].rows;
    let wanted = tasks::<T>(
        cpu,
        len.saturating_add(OVERHEAD).saturating_mul(out.len * N),
    );
    // With too few columns to go round, the threads share each one instead.
    let (tasks, inner) = match wanted <= out.len {
        true => (wanted, cpu.serial()),
        false => (1, cpu),
    };
    let share = out.len.div_ceil(tasks);
    cpu.for_each(tasks, |_, task| {
        for j in task * share..out.len.min((task + 1) * share) {
            let columns = inputs.map(|matrix| RawVec {
                ptr: matrix.at(0, j),
                len,
                inc: if len > 1 {
                    matrix.row_stride as isize
                } else {
                    1
                },
            });
            // SAFETY: `j` is below the length of `out`, and no other task has it.
            unsafe { *out.at(j) = reduce(inner, columns) };
        }
    });
}
