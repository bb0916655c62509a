//! One reduction for each column of a matrix.
//!
//! # Safety
//! Every function takes readable matrices, and a writable `out` with an element for each of their
//! columns, of which there are some. `single` reduces one column in the same way.

mod across;
mod block;
mod crossed;
mod down;
mod few_rows;
mod fold;
mod one_by_one;
mod panels;
mod pass;
mod states;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa};
use glass_core::backend::{Cpu, RawMat, RawVec};

use super::operands::Strided;
use super::registers::vectorized;
use crate::kinds::End;
use crate::order::Rescaling;
use block::Block;
pub use fold::{Best, Ranks};
use fold::{FirstBest, Fold, Norm};

/// For a reduction whose result is an element.
#[inline(always)]
pub unsafe fn values<T: Element, F: Fold<T, N>, const N: usize>(
    cpu: Cpu,
    op: F,
    inputs: [RawMat<T>; N],
    out: RawVec<T>,
    single: impl Fn(Cpu, [Strided<T>; N]) -> T + Sync,
) {
    let x = Block::new(inputs);
    // SAFETY: the module's contract, and each column is delivered once.
    unsafe {
        match panels::suit(cpu, &x) {
            true => panels::reduce(cpu, op, &x, &|j, all| store(out, j, all)),
            false => one_by_one::reduce(cpu, x, out, single),
        }
    }
}

#[inline(always)]
pub unsafe fn positions<T: Element>(
    cpu: Cpu,
    end: End,
    x: RawMat<T>,
    out: RawVec<u64>,
    single: impl Fn(Cpu, [Strided<T>; 1]) -> u64 + Sync,
) {
    let (x, op) = (Block::new([x]), FirstBest(Ranks::new(end)));
    // SAFETY: the module's contract, and each column is delivered once.
    unsafe {
        match panels::suit(cpu, &x) {
            true => panels::reduce(cpu, op, &x, &|j, all| store_positions(cpu, out, j, all)),
            false => one_by_one::reduce(cpu, x, out, single),
        }
    }
}

/// A column that must be rescaled holds minus its scale as its result, until a later pass. That covers
/// only the columns from the first such one to the last.
#[inline(always)]
pub unsafe fn norms<T: Element + Rescaling>(
    cpu: Cpu,
    x: RawMat<T>,
    out: RawVec<T>,
    single: impl Fn(Cpu, [Strided<T>; 1]) -> T + Sync,
) {
    let x = Block::new([x]);
    if !panels::suit(cpu, &x) {
        // SAFETY: the module's contract.
        return unsafe { one_by_one::reduce(cpu, x, out, single) };
    }
    let span = [usize::MAX, 0].map(AtomicUsize::new);
    let first_pass = |j: usize, norms: &[T]| {
        // SAFETY: the module's contract, and each column is delivered once.
        unsafe { store(out, j, norms) };
        if vectorized!(cpu, simd => any_below_zero(simd, norms)) {
            span[0].fetch_min(j, Relaxed);
            span[1].fetch_max(j + norms.len(), Relaxed);
        }
    };
    // SAFETY: the module's contract.
    unsafe { panels::reduce(cpu, Norm(T::one()), &x, &first_pass) };
    let [start, end] = span.map(AtomicUsize::into_inner);
    for scale in [T::FACTOR, T::FACTOR.recip()] {
        // SAFETY: the first pass has written it, and only its own task writes it again.
        let needs = |j: &usize| unsafe { *out.at(*j) } == -scale;
        let Some(first) = (start..end).find(needs) else {
            continue;
        };
        let last = (first..end).rfind(needs).unwrap_or(first);
        let later_pass = |j: usize, norms: &[T]| {
            for (j, &norm) in (first + j..).zip(norms).filter(|(j, _)| needs(j)) {
                // SAFETY: as in the first pass.
                unsafe { *out.at(j) = norm };
            }
        };
        // SAFETY: these are columns of `x`.
        unsafe { panels::reduce(cpu, Norm(scale), &x.columns(first..last + 1), &later_pass) };
    }
}

#[inline(always)]
fn any_below_zero<S: Isa, T: Element>(simd: S, values: &[T]) -> bool {
    let (zero, mut any) = (<T::Vector<S>>::splat(simd, T::zero()), false);
    let registers = values.chunks_exact(<T::Vector<S>>::LEN);
    let rest = registers.remainder();
    for register in registers {
        any |= <T::Vector<S>>::from_slice(simd, register)
            .simd_lt(zero)
            .any_true();
    }
    any || rest.iter().any(|&value| value < T::zero())
}

/// # Safety
/// The positions of `out` from `start` on are this thread's, one for each of `values`.
#[inline(always)]
unsafe fn store<T: Copy>(out: RawVec<T>, start: usize, values: &[T]) {
    // SAFETY: the caller's promise.
    unsafe {
        match out.inc {
            1 => out
                .at(start)
                .copy_from_nonoverlapping(values.as_ptr(), values.len()),
            _ => (start..)
                .zip(values)
                .for_each(|(j, &value)| *out.at(j) = value),
        }
    }
}

/// As [`store`], for elements whose bits are positions.
#[inline(always)]
unsafe fn store_positions<T: Element>(cpu: Cpu, out: RawVec<u64>, start: usize, values: &[T]) {
    const PIECE: usize = 256;
    if T::IS_F64 {
        // SAFETY: the caller's promise.
        return unsafe { store(out, start, bytemuck::cast_slice(values)) };
    }
    let mut wide = [0; PIECE];
    for (start, piece) in (start..).step_by(PIECE).zip(values.chunks(PIECE)) {
        let wide = &mut wide[..piece.len()];
        let pairs = wide.iter_mut().zip(bytemuck::cast_slice::<T, u32>(piece));
        vectorized!(cpu, _simd => for (wide, &narrow) in pairs {
            *wide = narrow.into();
        });
        // SAFETY: the caller's promise.
        unsafe { store(out, start, wide) };
    }
}
