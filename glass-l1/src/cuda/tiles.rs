//! Launches the updates of matrices and batches.

use glass_core::backend::{AXES, Access, Gpu, LoopNest, TileUpdate};
use glass_core::{Result, Scalar};
use glass_ptx::catalogue::strided_copy::{self as kernels, COMBINE_TILES, COPY_TILES};

use super::update;

const _: () = assert!(
    kernels::AXES as usize == AXES
        && kernels::STEPS == TileUpdate::STEPS
        && kernels::TILE == TileUpdate::TILE
);

/// # Safety
/// `operands` hold the nest's elements, and the output's is unique. The same holds below.
pub unsafe fn copy_tiles<T: Scalar>(
    gpu: &Gpu,
    nest: &LoopNest<T, 2>,
    operands: &[Access<'_>],
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        match nest.vectors() {
            Some(vectors) => update::copy_raw(gpu, vectors, operands),
            None => gpu.update_tiles(TileUpdate::Copy(COPY_TILES), nest, operands),
        }
    }
}

/// The nest is of the factors and of what they multiply.
pub unsafe fn mul_tiles<T: Scalar>(
    gpu: &Gpu,
    nest: &LoopNest<T, 2>,
    operands: &[Access<'_>],
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { gpu.update_tiles(TileUpdate::Multiply(COMBINE_TILES), nest, operands) }
}

/// The nest is of x, the alphas and y.
pub unsafe fn axpy_tiles<T: Scalar>(
    gpu: &Gpu,
    nest: &LoopNest<T, 3>,
    operands: &[Access<'_>],
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { gpu.update_tiles(TileUpdate::Axpy(COMBINE_TILES), nest, operands) }
}

/// The nest is of x and y.
pub unsafe fn add_tiles<T: Scalar>(
    gpu: &Gpu,
    alpha: T,
    nest: &LoopNest<T, 2>,
    operands: &[Access<'_>],
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        match nest.vectors() {
            Some(vectors) => {
                update::axpy_raw(gpu, (alpha, std::ptr::null_mut()), vectors, operands)
            }
            None => gpu.update_tiles(TileUpdate::Add(COMBINE_TILES, alpha), nest, operands),
        }
    }
}
