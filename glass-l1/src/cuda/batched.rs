//! Launches the reductions of many vectors, a half-warp to each.

use glass_core::backend::Gpu;
use glass_core::{MatRef, Result, Scalar, VecMut};

use super::reduce::run_length;
use super::{TEAMS, kernels, striding};

pub fn dot_batched<T: Scalar>(
    gpu: &Gpu,
    x: MatRef<'_, T>,
    y: MatRef<'_, T>,
    out: VecMut<'_, T>,
) -> Result<()> {
    let operands = [x.access(), y.access(), out.access()];
    let (x, y, out, kernel) = (x.raw(), y.raw(), out.raw(), kernels::dot_batched());
    let shape = striding(gpu, &kernel, out.len.div_ceil(TEAMS))?;
    #[rustfmt::skip]
    let args = (
        x.ptr, x.row_stride as i64, x.col_stride as u64,
        y.ptr, y.row_stride as i64, y.col_stride as u64,
        x.rows as u64, run_length(x.rows)?, out.len as u64, out.ptr, out.inc as i64,
    );
    // SAFETY: `x` and `y` have one shape, and `out` has an element for each column.
    gpu.enqueue(&operands, |queue| unsafe {
        queue.launch(&kernel, shape, args)
    })
}

pub fn nrm2_batched<T: Scalar>(gpu: &Gpu, x: MatRef<'_, T>, out: VecMut<'_, T>) -> Result<()> {
    let operands = [x.access(), out.access()];
    let (x, out, kernel) = (x.raw(), out.raw(), kernels::nrm2_batched());
    let shape = striding(gpu, &kernel, out.len.div_ceil(TEAMS))?;
    #[rustfmt::skip]
    let args = (
        x.ptr, x.row_stride as i64, x.col_stride as u64,
        x.rows as u64, run_length(x.rows)?, out.len as u64, out.ptr, out.inc as i64,
    );
    // SAFETY: `out` has an element for each column of `x`.
    gpu.enqueue(&operands, |queue| unsafe {
        queue.launch(&kernel, shape, args)
    })
}
