//! Long columns whose elements lie close together, each by the engine for one vector.

use glass_core::backend::{Cpu, RawVec};

use super::block::Block;
use crate::cpu::operands::Strided;
use crate::cpu::shares::Shares;

/// Stores `reduce` of the inputs' `j`th columns at position `j` of `out`.
///
/// # Safety
/// `out` is writable, and has an element for each column, of which there are some.
#[inline(always)]
pub unsafe fn reduce<T: Copy, R, const N: usize>(
    cpu: Cpu,
    x: Block<T, N>,
    out: RawVec<R>,
    reduce: impl Fn(Cpu, [Strided<T>; N]) -> R + Sync,
) {
    /// A call on a short column costs about as much as this many more elements.
    const OVERHEAD: usize = 128;

    let column_bytes = (x.rows + OVERHEAD).saturating_mul(N * size_of::<T>());
    let bytes = column_bytes.saturating_mul(out.len);
    let mut shares = Shares::new(cpu, bytes);
    // With too few columns to go round, the threads share each one instead, if that occupies more of them.
    let (threads, mut inner) = (shares.cpu().threads(), cpu.serial());
    if out.len < 2 * threads
        && Shares::new(shares.cpu(), column_bytes).tasks > out.len.min(threads - 1)
    {
        (shares.tasks, inner) = (1, shares.cpu());
    }
    shares.for_each(out.len, |share| {
        for j in share {
            let first = x.at(0, j);
            let columns = std::array::from_fn(|i| Strided {
                first: first[i],
                inc: x.row_strides[i],
            });
            // SAFETY: `j` is below the length of `out`, and no other task has it.
            unsafe { *out.at(j) = reduce(inner, columns) };
        }
    });
}
