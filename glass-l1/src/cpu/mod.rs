//! The CPU back end: its entry points, each compiled here once for `f32` and once for `f64`.
//!
//! # Safety
//! Every function takes views of host memory that the caller has borrowed for the call. Vectors
//! have equal lengths, and those that it writes are borrowed uniquely.

mod batched;
mod chunk;
mod ranking;
mod reduce;
mod sums;
mod update;
mod updates;

use glass_core::Scalar;
use glass_core::backend::{Cpu, Family, RawMat, RawVec};

use reduce::reduce;
use sums::Total;
use update::update;

/// Defines generic functions whose bodies are not instantiated again in the crates that call them.
macro_rules! precompiled {
    ($(fn $name:ident($($arg:ident: $type:ty),+) $(-> $output:ty)? $body:block)+) => {$(
        #[inline]
        pub unsafe fn $name<T: Scalar>($($arg: $type),+) $(-> $output)? {
            struct Signature;
            impl Family for Signature {
                type Of<T: Scalar> = unsafe fn($($type),+) $(-> $output)?;
            }
            let single = precompiled!(@f32, ($($arg: $type),+) $(-> $output)? $body);
            let double = precompiled!(@f64, ($($arg: $type),+) $(-> $output)? $body);
            // SAFETY: the caller keeps this module's contract.
            unsafe { T::pick::<Signature>(single, double)($($arg),+) }
        }
    )+};
    (@$scalar:ty, ($($arg:ident: $type:ty),+) $(-> $output:ty)? $body:block) => {{
        type T = $scalar;
        #[inline(never)]
        unsafe fn entry($($arg: $type),+) $(-> $output)? {
            // SAFETY: each body asks only for this module's contract.
            unsafe { $body }
        }
        entry
    }};
}

precompiled! {
    fn sum(cpu: Cpu, x: RawVec<T>) -> T {
        reduce(cpu, Total(sums::Plain), [x]) + 0.0
    }
    fn asum(cpu: Cpu, x: RawVec<T>) -> T {
        reduce(cpu, Total(sums::Absolute), [x])
    }
    fn dot(cpu: Cpu, x: RawVec<T>, y: RawVec<T>) -> T {
        reduce(cpu, Total(sums::Product), [x, y]) + 0.0
    }
    fn nrm2(cpu: Cpu, x: RawVec<T>) -> T {
        sums::norm(cpu, x)
    }
    fn min(cpu: Cpu, x: RawVec<T>) -> T {
        reduce(cpu, ranking::MIN, [x])
    }
    fn max(cpu: Cpu, x: RawVec<T>) -> T {
        reduce(cpu, ranking::MAX, [x])
    }
    fn iamax(cpu: Cpu, x: RawVec<T>) -> usize {
        ranking::first_largest(cpu, x)
    }
    fn dot_batched(cpu: Cpu, x: RawMat<T>, y: RawMat<T>, out: RawVec<T>) {
        batched::each_column(cpu, [x, y], out, |cpu, [x, y]| dot(cpu, x, y))
    }
    fn nrm2_batched(cpu: Cpu, x: RawMat<T>, out: RawVec<T>) {
        batched::each_column(cpu, [x], out, |cpu, [x]| nrm2(cpu, x))
    }
    fn axpy(cpu: Cpu, alpha: T, x: RawVec<T>, y: RawVec<T>) {
        if alpha != 0.0 {
            update(cpu, updates::Axpy(alpha), [x, y]);
        }
    }
    fn scal(cpu: Cpu, alpha: T, x: RawVec<T>) {
        update(cpu, updates::Scal(alpha), [x])
    }
    fn copy(cpu: Cpu, from: RawVec<T>, to: RawVec<T>) {
        update(cpu, updates::Assign, [from, to])
    }
    fn swap(cpu: Cpu, x: RawVec<T>, y: RawVec<T>) {
        update(cpu, updates::Swap, [x, y])
    }
    fn div_or_zero(cpu: Cpu, numerator: RawVec<T>, divisor: RawVec<T>, out: RawVec<T>) {
        update(cpu, updates::DivOrZero, [numerator, divisor, out])
    }
    fn clamp(cpu: Cpu, low: T, high: T, x: RawVec<T>) {
        update(cpu, updates::Clamp { low, high }, [x])
    }
    fn clamp_by(cpu: Cpu, low: RawVec<T>, high: RawVec<T>, x: RawVec<T>) {
        update(cpu, updates::ClampBy, [low, high, x])
    }
}

/// The `len` positions from `start` on, of each vector.
#[inline(always)]
fn part<T, const N: usize>(
    mut vectors: [RawVec<T>; N],
    start: usize,
    len: usize,
) -> [RawVec<T>; N] {
    for vector in &mut vectors {
        (vector.ptr, vector.len) = (vector.at(start), len);
    }
    vectors
}

#[inline(always)]
fn are_contiguous<T>(vectors: &[RawVec<T>]) -> bool {
    vectors.iter().all(|vector| vector.inc == 1)
}

/// How many tasks to share out a pass over `elements` elements of type `T` in.
#[inline(always)]
fn tasks<T>(cpu: Cpu, elements: usize) -> usize {
    /// Below twice this, handing over costs more than a second thread saves (`sum`, `axpy`).
    const LEAST_BYTES: usize = 128 << 10;
    /// Tasks beyond one a thread move data between caches, so only long ones are cut further.
    const LONG_BYTES: usize = 16 << 20;

    let bytes = elements.saturating_mul(size_of::<T>());
    if bytes < 2 * LEAST_BYTES {
        return 1;
    }
    match cpu.threads() {
        1 => 1,
        threads => (bytes / LEAST_BYTES).min(threads * (bytes / threads / LONG_BYTES).clamp(1, 8)),
    }
}
