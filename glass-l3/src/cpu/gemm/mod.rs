//! One matrix product on the CPU.
//!
//! From the top: [`repacked`] copies operands that the kernels cannot read, and [`small`] takes what
//! needs no plan. For the rest, [`method`] picks tiles or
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
mod repacked;
mod schedule;
mod small;
mod tile;
mod unbuffered;
mod vector;
mod workspace;

use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, Family, RawMat};
use glass_core::{Result, Scalar};

use super::copy::lies_in_rows;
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

/// [`gemm`] for a call that may have written already. With no memory to pack into, it is only slower.
///
/// # Safety
/// As for [`gemm`].
pub(crate) unsafe fn gemm_regardless<T: Element>(cpu: Cpu, product: &Product<T>) {
    // SAFETY: the caller's promise. A product that failed has terms and elements, and wrote none.
    unsafe {
        if gemm(cpu, product).is_err() {
            unbuffered::run(cpu.level(), product);
        }
    }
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
        if !product.is_in_lines() {
            return repacked::run(cpu, product, gemm_regardless);
        }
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
    let c = if lies_in_rows(&c) { c.t() } else { c };
    let scale = |value: &mut T| {
        *value = if beta.is_zero() {
            T::zero()
        } else {
            beta * *value
        }
    };
    for col in 0..c.cols {
        // SAFETY: only this call uses the column's elements, which are adjacent if their stride is 1.
        unsafe {
            match c.row_stride {
                1 => std::slice::from_raw_parts_mut(c.at(0, col), c.rows)
                    .iter_mut()
                    .for_each(scale),
                _ => (0..c.rows).for_each(|row| scale(&mut *c.at(row, col))),
            }
        }
    }
}
