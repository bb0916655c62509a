//! One matrix product on the CPU.
//!
//! From the top: [`repacked`] copies operands that the kernels cannot read, and a small product goes
//! straight to them. For the rest, [`method`] picks tiles or matrix-vector kernels, [`schedule`] shares
//! the work among threads as a [`grid`], by [`panels`] or as a [`relay`], and [`blocked`] cuts a thread's
//! share to fit its cache, with the [`copies`] that pay. No choice among them changes a bit of the result.

mod blocked;
mod copies;
mod grid;
mod method;
mod panels;
mod relay;
mod repacked;
mod schedule;
mod unbuffered;
mod workspace;

use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, Family, RawMat};
use glass_core::{Result, Scalar};

use super::copy::lies_in_rows;
use super::kernels::{Geometry, plan};
use super::run::Run;
use crate::product::Product;
use copies::crowds_the_cache;

/// Up to this side, choosing blocks, threads and scratch memory would show in a product's time
/// (`gemm` on cubes of 16 to 64).
const SMALL_SIDE: usize = 64;
/// Unless it has this many bytes of multiply-adds, and threads are awake to share them.
const SHARED_FROM: usize = 3 << 19;

/// Up to this `k`, a short A stays in registers.
const HELD_DEPTH: usize = 16;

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
            unbuffered::run(cpu.instruction_set(), product);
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
    // SAFETY: the caller vouches for the product, and no size is 0.
    unsafe {
        if !product.has_unit_stride() {
            return repacked::run(cpu, product, gemm_regardless);
        }
        if m.max(n).max(k) <= SMALL_SIDE {
            let mut run = Run::strided(product, [0; 3], 1);
            run.orient();
            let is_shared = m * n * k * size_of::<T>() >= SHARED_FROM && cpu.threads() > 1;
            if !is_shared && !is_crowded(&run) {
                plan::multiply_one(cpu.instruction_set(), &mut run);
                return Ok(());
            }
        }
        schedule::run(cpu, Geometry::of::<T>(cpu.instruction_set()), product)
    }
}

/// Whether an oriented run is better with the copies that only [`schedule`] makes.
#[inline(always)]
pub(super) fn is_crowded<T: Element>(run: &Run<T>) -> bool {
    /// Less work than this does not repay them.
    const LEAST_SIDE: usize = 32;
    let Product { a, b, .. } = run.shape();
    run.m.min(run.n) >= LEAST_SIDE && (crowds_the_cache(&a) || crowds_the_cache(&b.t()))
}

/// Whether an oriented run has members of so few rows that the matrix-vector kernels are quicker.
#[inline(always)]
pub(super) fn is_flat<T: Element>(geometry: Geometry, run: &Run<T>) -> bool {
    let is_deep_and_wide = run.k > HELD_DEPTH && run.n > SMALL_SIDE;
    is_deep_and_wide && run.m < geometry.lanes && method::streams(geometry, &run.shape().t())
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
