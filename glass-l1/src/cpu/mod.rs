//! The CPU back end: its entry points, each compiled here once for `f32` and once for `f64`.
//!
//! # Safety
//! Every function takes views of host memory that the caller has borrowed for the call. Vectors
//! have `len` elements, and those that it writes are borrowed uniquely.

mod assign;
mod batched;
mod chunk;
mod operands;
mod ranking;
mod reduce;
mod registers;
mod shares;
mod sums;
mod update;
mod updates;

use glass_core::Scalar;
use glass_core::backend::{Cpu, Family, RawMat, RawVec};

use operands::{Operands, Strided};
use reduce::reduce;
use sums::Total;
use update::update;

/// Defines generic functions whose bodies are not instantiated again in the crates that call them.
macro_rules! precompiled {
    ($(fn $name:ident($($arg:ident: $type:ty),+) $(-> $output:ty)? $body:block)+) => {$(
        #[inline]
        pub unsafe fn $name<T: Scalar>($($arg: impl Into<$type>),+) $(-> $output)? {
            struct Signature;
            impl Family for Signature {
                type Of<T: Scalar> = unsafe fn($($type),+) $(-> $output)?;
            }
            let single = precompiled!(@f32, ($($arg: $type),+) $(-> $output)? $body);
            let double = precompiled!(@f64, ($($arg: $type),+) $(-> $output)? $body);
            // SAFETY: the caller keeps this module's contract.
            unsafe { T::pick::<Signature>(single, double)($($arg.into()),+) }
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
    fn sum(cpu: Cpu, x: Strided<T>, len: usize) -> T {
        // Unlike a fused product, an addition to +0 never gives -0, so no +0 need be added.
        reduce(cpu, Total(sums::Plain), Operands::new([x], len))
    }
    fn asum(cpu: Cpu, x: Strided<T>, len: usize) -> T {
        reduce(cpu, Total(sums::Absolute), Operands::new([x], len))
    }
    fn dot(cpu: Cpu, x: Strided<T>, y: Strided<T>, len: usize) -> T {
        reduce(cpu, Total(sums::Product), Operands::new([x, y], len)) + 0.0
    }
    fn nrm2(cpu: Cpu, x: Strided<T>, len: usize) -> T {
        sums::norm(cpu, Operands::new([x], len))
    }
    fn min(cpu: Cpu, x: Strided<T>, len: usize) -> T {
        reduce(cpu, ranking::MIN, Operands::new([x], len))
    }
    fn max(cpu: Cpu, x: Strided<T>, len: usize) -> T {
        reduce(cpu, ranking::MAX, Operands::new([x], len))
    }
    fn iamax(cpu: Cpu, x: Strided<T>, len: usize) -> usize {
        ranking::first_largest(cpu, Operands::new([x], len))
    }
    fn dot_batched(cpu: Cpu, x: RawMat<T>, y: RawMat<T>, out: RawVec<T>) {
        let len = x.rows;
        batched::each_column(cpu, [x, y], out, |cpu, [x, y]| dot(cpu, x, y, len))
    }
    fn nrm2_batched(cpu: Cpu, x: RawMat<T>, out: RawVec<T>) {
        let len = x.rows;
        batched::each_column(cpu, [x], out, |cpu, [x]| nrm2(cpu, x, len))
    }
    fn axpy(cpu: Cpu, alpha: T, x: Strided<T>, y: Strided<T>, len: usize) {
        if alpha != 0.0 {
            update(cpu, updates::Axpy(alpha), Operands::new([x, y], len));
        }
    }
    fn scal(cpu: Cpu, alpha: T, x: Strided<T>, len: usize) {
        update(cpu, updates::Scal(alpha), Operands::new([x], len))
    }
    fn copy(cpu: Cpu, from: Strided<T>, to: Strided<T>, len: usize) {
        update(cpu, assign::Assign, Operands::new([from, to], len))
    }
    fn swap(cpu: Cpu, x: Strided<T>, y: Strided<T>, len: usize) {
        update(cpu, updates::Swap, Operands::new([x, y], len))
    }
    fn div_or_zero(cpu: Cpu, numerator: Strided<T>, divisor: Strided<T>, out: Strided<T>, len: usize) {
        update(cpu, updates::DivOrZero, Operands::new([numerator, divisor, out], len))
    }
    fn clamp(cpu: Cpu, low: T, high: T, x: Strided<T>, len: usize) {
        update(cpu, updates::Clamp { low, high }, Operands::new([x], len))
    }
    fn clamp_by(cpu: Cpu, low: Strided<T>, high: Strided<T>, x: Strided<T>, len: usize) {
        update(cpu, updates::ClampBy, Operands::new([low, high, x], len))
    }
}
