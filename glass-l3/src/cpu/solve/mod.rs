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

type Entry<T> = unsafe fn(Cpu, &System<'_, T>) -> Result<()>;

// Statics make the kernels compile once, here, and not in each crate that calls them.
static SINGLE: Entry<f32> = schedule::solve;
static DOUBLE: Entry<f64> = schedule::solve;

/// # Safety
/// The system is valid.
#[inline(always)]
pub(crate) unsafe fn run<T: Scalar>(cpu: Cpu, system: &System<'_, T>) -> Result<()> {
    struct ByScalar;
    impl Family for ByScalar {
        type Of<T: Scalar> = &'static Entry<T>;
    }
    // SAFETY: the caller's promise.
    unsafe { T::pick::<ByScalar>(&SINGLE, &DOUBLE)(cpu, system) }
}
