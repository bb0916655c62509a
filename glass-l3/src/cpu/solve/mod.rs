//! Factorisations and solves on the CPU.
//!
//! [`schedule`] shares the work among threads, and picks what a SIMD lane holds, by the numbers in [`tuning`].
//!
//! | Module | A lane holds | For |
//! |---|---|---|
//! | [`compact`] | a member | batches of small matrices |
//! | [`panel`] | a row | factoring one mid-sized matrix, or a panel of a large one |
//! | [`right_hand_sides`] | a right-hand side | many of them, or a shared factor |
//! | [`blocked`] | a row of a micro-tile | large systems |
//!
//! [`single`] takes one member through the middle two, or through scalars, and [`tiny`] through registers.
//! [`staged`] separates factoring from solving, for large systems and for threads. The arithmetic is in [`steps`].
//!
//! A *valid* system is a checked one whose memory is the host's and is borrowed for the call.

mod blocked;
mod compact;
mod grid;
mod interleave;
mod number;
mod outcome;
mod panel;
mod right_hand_sides;
mod schedule;
mod single;
mod staged;
mod steps;
mod tiny;
mod tuning;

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
        ((1..tuning::BLOCKED_SUBSTITUTION_FROM).contains(&n)
            && single::scratch_bytes::<T>(kind, n, columns) == 0)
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
