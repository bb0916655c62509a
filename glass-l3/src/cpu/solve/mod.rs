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

use glass_core::backend::Cpu;
use glass_core::backend::simd::{Element, InstructionSet};
use glass_core::{Result, Scalar};

use super::entries::define_entries;
use crate::solve::system::{Kind, System};
use grid::Member;

/// One small system takes so little time that it goes straight to its kernel, and the rest of the
/// system is never stored. Reading that back in wider words than were stored would also wait for the
/// previous call to end, where the two can otherwise overlap.
///
/// # Safety
/// The system is valid.
#[inline(always)]
pub(crate) unsafe fn run<T: Scalar>(cpu: Cpu, system: System<'_, T>) -> Result<()> {
    let (kind, n, columns) = (system.kind, system.a.first.rows, system.b.first.cols);
    let needs_no_scratch = || {
        (n > 0 && alone::scratch_bytes::<T>(kind, n, columns) == 0)
            || tiny::suits(cpu.instruction_set().kind(), kind, [n, columns])
    };
    // SAFETY: the caller's promise, and the first branch has its conditions.
    unsafe {
        if system.a.count() == 1 && needs_no_scratch() {
            (entries().one)(
                cpu.instruction_set(),
                kind,
                &Member::first(&system),
                n,
                columns,
            );
            return Ok(());
        }
        (entries().any)(cpu, &{ system })
    }
}

struct Entries<T> {
    one: unsafe fn(InstructionSet, Kind, &Member<T>, usize, usize),
    any: unsafe fn(Cpu, &System<'_, T>) -> Result<()>,
}

impl<T: Element> Entries<T> {
    const NEW: Self = Self {
        one: schedule::solve_one,
        any: schedule::solve,
    };
}

define_entries!(Entries);
