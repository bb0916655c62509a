//! The CPU back end: its entry points, each compiled here once for `f32` and once for `f64`.
//!
//! # Safety
//! Every function takes views of host memory that the caller has borrowed for the call. Vectors
//! have `len` elements, and matrices and loop nests are those of checked views. Outputs are borrowed exclusively.

mod assign;
mod chunk;
mod columns;
mod formulas;
mod operands;
mod ranking;
mod reduce;
mod registers;
mod shares;
mod sums;
mod tiles;
mod update;

use glass_core::Scalar;
use glass_core::backend::{Cpu, Family, LoopNest, RawMat, RawVec};

use crate::kinds::{End, Summary};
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
        // A sum that starts at +0 is never -0, so it needs no `+ 0.0` as `dot` does.
        reduce(cpu, Total(sums::Plain), Operands::new([x], len))
    }
    fn asum(cpu: Cpu, x: Strided<T>, len: usize) -> T {
        reduce(cpu, Total(sums::Absolute), Operands::new([x], len))
    }
    fn dot(cpu: Cpu, x: Strided<T>, y: Strided<T>, len: usize) -> T {
        // Adding +0 makes a total of -0 positive.
        reduce(cpu, Total(sums::Product), Operands::new([x, y], len)) + 0.0
    }
    fn nrm2(cpu: Cpu, x: Strided<T>, len: usize) -> T {
        sums::norm(cpu, Operands::new([x], len))
    }
    fn extremum(cpu: Cpu, end: End, x: Strided<T>, len: usize) -> T {
        match end {
            End::Least => reduce(cpu, ranking::MIN, Operands::new([x], len)).0,
            End::Greatest => reduce(cpu, ranking::MAX, Operands::new([x], len)).0,
        }
    }
    fn first_extreme(cpu: Cpu, end: End, x: Strided<T>, len: usize) -> usize {
        match end {
            End::Least => ranking::locate(cpu, ranking::MIN, Operands::new([x], len)),
            End::Greatest => ranking::locate(cpu, ranking::MAX, Operands::new([x], len)),
        }
    }
    fn iamax(cpu: Cpu, x: Strided<T>, len: usize) -> usize {
        ranking::locate(cpu, ranking::MaxAbs, Operands::new([x], len))
    }
    fn dot_batched(cpu: Cpu, x: RawMat<T>, y: RawMat<T>, out: RawVec<T>) {
        let (op, len) = (Total(sums::Product), x.rows);
        columns::values(cpu, op, [x, y], out, |cpu, [x, y]| dot(cpu, x, y, len))
    }
    fn summarize_columns(cpu: Cpu, summary: Summary, x: RawMat<T>, out: RawVec<T>) {
        let len = x.rows;
        match summary {
            Summary::Sum => {
                // The argument is a mask: +0 has no bit set, and -0 only the sign.
                let op = Total(sums::ClearBits(0.0));
                columns::values(cpu, op, [x], out, |cpu, [x]| sum(cpu, x, len))
            }
            Summary::Asum => {
                let op = Total(sums::ClearBits(-0.0));
                columns::values(cpu, op, [x], out, |cpu, [x]| asum(cpu, x, len))
            }
            Summary::Nrm2 => columns::norms(cpu, x, out, |cpu, [x]| nrm2(cpu, x, len)),
            Summary::Extremum(end) => {
                let op = columns::Best(columns::Ranks::new(end));
                columns::values(cpu, op, [x], out, |cpu, [x]| extremum(cpu, end, x, len))
            }
        }
    }
    fn locate_in_columns(cpu: Cpu, end: End, x: RawMat<T>, out: RawVec<u64>) {
        let len = x.rows;
        columns::positions(cpu, end, x, out, |cpu, [x]| first_extreme::<T>(cpu, end, x, len) as u64)
    }
    fn copy_tiles(cpu: Cpu, nest: LoopNest<T, 2>) {
        tiles::copy(cpu, &nest)
    }
    fn mul_tiles(cpu: Cpu, nest: LoopNest<T, 2>) {
        tiles::for_each_line(cpu, &nest, &|cpu, Operands { vectors: [alphas, x], len }| {
            match alphas.inc {
                0 => scal::<T>(cpu, *alphas.first, x, len),
                _ => mul::<T>(cpu, alphas, x, len),
            }
        })
    }
    fn add_tiles(cpu: Cpu, alpha: T, nest: LoopNest<T, 2>) {
        tiles::for_each_line(cpu, &nest, &|cpu, Operands { vectors: [x, y], len }| {
            axpy::<T>(cpu, alpha, x, y, len)
        })
    }
    fn axpy_tiles(cpu: Cpu, nest: LoopNest<T, 3>) {
        tiles::for_each_line(cpu, &nest, &|cpu, line| match line.vectors {
            [x, alphas, y] if alphas.inc == 0 => axpy::<T>(cpu, *alphas.first, x, y, line.len),
            _ => update(cpu, formulas::AxpyEach, line),
        })
    }
    fn fill(cpu: Cpu, value: T, x: Strided<T>, len: usize) {
        update(cpu, formulas::Fill(value), Operands::new([x], len))
    }
    fn mul(cpu: Cpu, x: Strided<T>, y: Strided<T>, len: usize) {
        update(cpu, formulas::Mul, Operands::new([x, y], len))
    }
    fn axpy(cpu: Cpu, alpha: T, x: Strided<T>, y: Strided<T>, len: usize) {
        if alpha != 0.0 {
            update(cpu, formulas::Axpy(alpha), Operands::new([x, y], len));
        }
    }
    fn scal(cpu: Cpu, alpha: T, x: Strided<T>, len: usize) {
        update(cpu, formulas::Scal(alpha), Operands::new([x], len))
    }
    fn copy(cpu: Cpu, from: Strided<T>, to: Strided<T>, len: usize) {
        update(cpu, assign::Assign, Operands::new([from, to], len))
    }
    fn swap(cpu: Cpu, x: Strided<T>, y: Strided<T>, len: usize) {
        update(cpu, formulas::Swap, Operands::new([x, y], len))
    }
    fn div_or_zero(cpu: Cpu, numerator: Strided<T>, divisor: Strided<T>, out: Strided<T>, len: usize) {
        update(cpu, formulas::DivOrZero, Operands::new([numerator, divisor, out], len))
    }
    fn clamp(cpu: Cpu, low: T, high: T, x: Strided<T>, len: usize) {
        update(cpu, formulas::Clamp { low, high }, Operands::new([x], len))
    }
    fn clamp_by(cpu: Cpu, low: Strided<T>, high: Strided<T>, x: Strided<T>, len: usize) {
        update(cpu, formulas::ClampBy, Operands::new([low, high, x], len))
    }
}
