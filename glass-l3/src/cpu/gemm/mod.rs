//! One matrix product on the CPU.
//!
//! From the top: [`small`] takes what needs no plan. For the rest, [`method`] picks tiles or
//! matrix-vector kernels, [`schedule`] shares the work among threads, [`blocked`] cuts a thread's
//! share to fit its cache, and [`cover`] lays tiles over each block. [`kernels`] is the table of
//! all that depends on the instruction set. No choice among them changes a bit of the result.

mod blocked;
mod cache;
mod cover;
mod grid;
mod kernels;
mod matvec;
mod method;
mod pack;
mod parts;
mod schedule;
mod small;
mod tile;
mod vector;
mod workspace;

use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, Family, RawMat};
use glass_core::{Result, Scalar};

use crate::product::Product;
use kernels::Kernels;

/// Computes a product of any sizes and layouts. It may be called from inside [`Cpu::for_each`].
///
/// # Errors
/// If there is no memory to pack into. C is then untouched.
///
/// # Safety
/// The shapes agree, the matrices are valid host memory, and nothing else uses C, A and B included.
#[inline]
pub(crate) unsafe fn gemm<T: Scalar>(cpu: Cpu, product: &Product<T>) -> Result<()> {
    struct Entry;
    impl Family for Entry {
        type Of<T: Scalar> = unsafe fn(Cpu, &Product<T>) -> Result<()>;
    }
    // SAFETY: both entries ask for what the caller promised.
    unsafe { T::pick::<Entry>(gemm_f32, gemm_f64)(cpu, product) }
}

#[inline(never)]
unsafe fn gemm_f32(cpu: Cpu, product: &Product<f32>) -> Result<()> {
    // SAFETY: as for `gemm`.
    unsafe { multiply(cpu, product) }
}

#[inline(never)]
unsafe fn gemm_f64(cpu: Cpu, product: &Product<f64>) -> Result<()> {
    // SAFETY: as for `gemm`.
    unsafe { multiply(cpu, product) }
}

#[inline(always)]
unsafe fn multiply<T: Element>(cpu: Cpu, product: &Product<T>) -> Result<()> {
    let [m, n, k] = product.sizes();
    if m == 0 || n == 0 {
        return Ok(());
    }
    if k == 0 || product.alpha.is_zero() {
        // SAFETY: the caller vouches for C.
        unsafe { scale(product.beta, product.c) };
        return Ok(());
    }
    let kernels = Kernels::of(cpu.level());
    // SAFETY: the caller vouches for the product, and no size is 0.
    unsafe {
        if small::is_small([m, n, k]) {
            small::run(kernels, product);
            return Ok(());
        }
        schedule::run(cpu, kernels, product)
    }
}

/// `C = beta * C`, without reading C if `beta` is 0.
#[cold]
unsafe fn scale<T: Scalar>(beta: T, c: RawMat<T>) {
    let c = if c.row_stride == 1 { c } else { c.t() };
    for col in 0..c.cols {
        // SAFETY: one stride is 1, so a column is adjacent elements that only this call uses.
        let column = unsafe { std::slice::from_raw_parts_mut(c.at(0, col), c.rows) };
        if beta.is_zero() {
            column.fill(T::zero());
        } else {
            column.iter_mut().for_each(|value| *value = beta * *value);
        }
    }
}
