//! One reduction for each column of a matrix.

use glass_core::backend::{Cpu, RawMat, RawVec};

use super::operands::Strided;
use super::shares::{for_each_share, tasks};

/// Stores `reduce` of the inputs' `j`th columns at position `j` of `out`.
///
/// # Safety
/// `out` is writable, and has an element for each column, of which there are some.
#[inline(always)]
pub unsafe fn each_column<T: Copy, const N: usize>(
    cpu: Cpu,
    inputs: [RawMat<T>; N],
    out: RawVec<T>,
    reduce: impl Fn(Cpu, [Strided<T>; N]) -> T + Sync,
) {
    /// A call on a short column costs about as much as this many more elements.
    const OVERHEAD: usize = 128;

    let column_bytes = (inputs[0].rows + OVERHEAD).saturating_mul(N * size_of::<T>());
    let bytes = column_bytes.saturating_mul(out.len);
    let wanted = tasks(cpu, bytes);
    // With too few columns to go round, the threads share each one instead.
    let (tasks, inner) = match wanted <= out.len {
        true => (wanted, cpu.serial()),
        false => (1, cpu),
    };
    for_each_share(cpu, tasks, out.len, bytes, |share| {
        for j in share {
            let columns = std::array::from_fn(|i| Strided {
                first: inputs[i].at(0, j),
                inc: inputs[i].row_stride as isize,
            });
            // SAFETY: `j` is below the length of `out`, and no other task has it.
            unsafe { *out.at(j) = reduce(inner, columns) };
        }
    });
}
