//! Factorisations and solves on the CPU.
//!
//! [`schedule`] shares the members among threads, and picks what a SIMD lane holds.
//!
//! | Module | A lane holds | For |
//! |---|---|---|
//! | [`lanes`] | a member | batches of small matrices |
//! | [`columns`] | a row | factoring one larger matrix |
//! | [`sides`] | a right-hand side | many of them, or a shared factor |
//!
//! [`alone`] takes one member through the last two, or through scalars, and [`tiny`] through registers.
//! The arithmetic is in [`steps`].
//!
//! A *valid* system is a checked one whose memory is the host's and is borrowed for the call.

mod alone;
mod columns;
mod grid;
mod lanes;
mod number;
mod outcome;
mod schedule;
mod sides;
mod steps;
mod tiny;
mod transfer;

use glass_core::backend::{Cpu, Family};
use glass_core::{Result, Scalar};

use crate::solve::system::System;

/// The entries are not generic, so the kernels compile once, here, and not in each crate that calls them.
///
/// # Safety
/// The system is valid.
#[inline(always)]
pub(crate) unsafe fn run<T: Scalar>(cpu: Cpu, system: &System<'_, T>) -> Result<()> {
    struct Entry;
    impl Family for Entry {
        type Of<T: Scalar> = unsafe fn(Cpu, &System<'_, T>) -> Result<()>;
    }
    // SAFETY: both entries ask for what the caller promised.
    unsafe { T::pick::<Entry>(solve_f32, solve_f64)(cpu, system) }
}

#[inline(never)]
unsafe fn solve_f32(cpu: Cpu, system: &System<'_, f32>) -> Result<()> {
    // SAFETY: as for `run`.
    unsafe { schedule::solve(cpu, system) }
}

#[inline(never)]
unsafe fn solve_f64(cpu: Cpu, system: &System<'_, f64>) -> Result<()> {
    // SAFETY: as for `run`.
    unsafe { schedule::solve(cpu, system) }
}
