//! Large systems, in blocks over the products' micro-kernel.
//!
//! The fixed order takes an element's terms one at a time, `x = fma(-l, u, x)`, as `k` rises (or falls, in an
//! upper triangle). A trailing update whose accumulators start from C does just that, so blocking changes no bit.
//! One factor is negated as it is copied, which is exact.

mod cholesky;
pub mod factor;
mod lu;
pub mod substitute;

use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, InstructionSet};

use crate::cpu::caches::l2_bytes;
use crate::cpu::products::blocked::macro_kernel::{self, Pass};
use crate::cpu::products::tuning::Tuning;
use crate::product::Product;

/// `C += A * B`, a term at a time. A is micro-panels with the strides of `a`, `micro_panel_step` apart.
///
/// # Safety
/// As for [`macro_kernel::multiply`].
#[inline(always)]
unsafe fn accumulate<T: Element>(
    isa: InstructionSet,
    [a, b, c]: [RawMat<T>; 3],
    micro_panel_step: usize,
) {
    let (alpha, beta) = (T::one(), T::zero());
    // SAFETY: the caller's promise.
    unsafe {
        macro_kernel::multiply(
            isa,
            &Product {
                alpha,
                beta,
                a,
                b,
                c,
            },
            micro_panel_step,
            Pass::FromC,
        )
    }
}

/// The rows of a packed block of that many columns that stay in the L2 cache: whole micro-panels.
fn rows_in_cache<T>(tuning: &Tuning, cols: usize) -> usize {
    let rows = tuning.a_share * (l2_bytes() / 16) / size_of::<T>() / cols;
    (rows / tuning.mr::<T>()).max(1) * tuning.mr::<T>()
}

/// Swaps each of the `rows` with the one that its pivot names, in the order given, in every column.
///
/// # Safety
/// The matrix is a column-major output, and has those rows and the ones that their pivots name.
unsafe fn swap_rows<T>(
    matrix: &RawMat<T>,
    pivots: *const u32,
    rows: impl Iterator<Item = usize> + Clone,
) {
    for col in 0..matrix.cols {
        let column = matrix.at(0, col);
        for row in rows.clone() {
            // SAFETY: the caller's promise.
            unsafe { column.add(row).swap(column.add(*pivots.add(row) as usize)) };
        }
    }
}
