//! Systems on a GPU, beside a copy and every way that cuSOLVER and cuBLAS have of solving them.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use glass_core::Buffer;
use glass_peers::Routine;

use super::{Form, Operands, Systems, typical_difference};
use crate::compare::{COPY, Comparison, Contender, Role, Runner, runner};
use crate::gpu::copy_baseline::{Depth, Region, move_bytes, padded};
use crate::gpu::harness::address_of;
use crate::suite::context::Place;
use crate::suite::{Context, Element};
use crate::vendors::{BoundSolvers, CUBLAS, CUSOLVER, SolverOperands, Step};

/// A library, the name of a sequence of calls, and the calls.
type Recipe = (&'static str, &'static str, &'static [Step]);

type Run<'c, T> = Box<dyn Fn(&mut Operands<'c, T>) -> Result<()> + 'c>;

/// Those that the sizes do not suit are left out later.
#[rustfmt::skip]
fn recipes(routine: Routine) -> &'static [Recipe] {
    use Step::{Getrf, Getri, Getrs, Matinv, OneGetrf, OneGetrs, OnePotrf, OnePotrs, OneTrsm, Potrf, Potrs, Trsm, Trsv};
    match routine {
        Routine::Potrf => &[(CUSOLVER, "potrfBatched", &[Potrf]), (CUSOLVER, "potrf", &[OnePotrf])],
        Routine::Potrs => &[
            (CUSOLVER, "potrsBatched", &[Potrs]),
            (CUBLAS, "trsmBatched twice", &[Trsm(false), Trsm(true)]),
            (CUSOLVER, "potrs", &[OnePotrs]),
            (CUBLAS, "trsv twice", &[Trsv(false), Trsv(true)]),
        ],
        Routine::Posv => &[
            (CUSOLVER, "potrfBatched, potrsBatched", &[Potrf, Potrs]),
            (CUSOLVER, "potrfBatched, cuBLAS trsmBatched twice", &[Potrf, Trsm(false), Trsm(true)]),
            (CUSOLVER, "potrf, potrs", &[OnePotrf, OnePotrs]),
        ],
        Routine::Trsm => &[(CUBLAS, "trsmBatched", &[Trsm(false)]), (CUBLAS, "trsm", &[OneTrsm]), (CUBLAS, "trsv", &[Trsv(false)])],
        Routine::Getrf => &[(CUBLAS, "getrfBatched", &[Getrf]), (CUSOLVER, "getrf", &[OneGetrf])],
        Routine::Getrs => &[(CUBLAS, "getrsBatched", &[Getrs(false)]), (CUSOLVER, "getrs", &[OneGetrs(false)])],
        Routine::GetrsTransposed => &[(CUBLAS, "getrsBatched", &[Getrs(true)]), (CUSOLVER, "getrs", &[OneGetrs(true)])],
        Routine::Gesv => &[
            (CUBLAS, "getrfBatched, getrsBatched", &[Getrf, Getrs(false)]),
            (CUSOLVER, "getrf, getrs", &[OneGetrf, OneGetrs(false)]),
        ],
        Routine::Inv => &[
            (CUBLAS, "matinvBatched", &[Matinv]),
            (CUBLAS, "getrfBatched, getriBatched", &[Getrf, Getri]),
            (CUBLAS, "getrfBatched, getrsBatched", &[Getrf, Getrs(false)]),
            (CUSOLVER, "getrf, getrs", &[OneGetrf, OneGetrs(false)]),
        ],
    }
}

pub(super) fn on_gpu<'c, T: Element>(
    systems: Systems,
    context: &'c Context<'c>,
) -> Result<Comparison<'c>> {
    let (stream, clock) = (context.stream(), context.clock());
    let mut operands = Operands::<T>::new(stream, systems)?;
    let (addresses, (reads, writes, rest)) = (addresses(&mut operands)?, traffic(&mut operands)?);
    let operands = Rc::new(RefCell::new(operands));
    // Each runner keeps the operands.
    let restoring = |call: Run<'c, T>| -> Runner<'c> {
        let operands = Rc::clone(&operands);
        runner(move |calls| {
            clock.restoring(calls, &mut *operands.borrow_mut(), Operands::restore, &call)
        })
    };
    let answer = |contender: &mut Contender<'_>| {
        contender
            .run_once()
            .and_then(|()| operands.borrow().answer())
    };
    let mut comparison = context.comparison(Place::Device, restoring(Box::new(Operands::run)));
    let ours = answer(&mut comparison.ours)?;

    if let (Some(cublas), Form::Batch) = (&context.cublas, systems.form) {
        let sizes = [systems.n, systems.rhs, systems.count];
        // SAFETY: the addresses are those of the operands, which each runner keeps.
        let peers = Rc::new(unsafe {
            BoundSolvers::new(stream, cublas, context.cusolver.as_ref(), addresses, sizes)
        }?);
        for &(library, variant, steps) in recipes(systems.routine) {
            if context.admits(&format!("{library} {variant}"), Role::Rival)
                && steps.iter().all(|&step| peers.offers(step))
            {
                let peers = Rc::clone(&peers);
                let runner = restoring(Box::new(move |_| {
                    steps.iter().try_for_each(|&step| peers.run(step))
                }));
                let mut contender = Contender::new(Role::Rival, [library, variant], runner);
                let theirs = answer(&mut contender);
                comparison.enter(
                    contender,
                    theirs.map(|theirs| typical_difference(&ours, &theirs)),
                );
            }
        }
    }
    let rest = Rc::new(rest);
    // One system is bound by latency or arithmetic, so a copy would say nothing.
    for depth in Depth::ALL.into_iter().filter(|_| systems.count > 1) {
        let rest = Rc::clone(&rest);
        let copy = move |_: &mut Operands<'c, T>| {
            let _kept = &rest;
            // SAFETY: the regions are `rest` and the operands' buffers, which hold numbers and rows.
            unsafe { move_bytes(stream, reads, writes, depth) }
        };
        let mut contender = Contender::new(Role::Copy, [COPY, ""], restoring(Box::new(copy)));
        contender.run_once()?;
        comparison.peers.push(contender);
    }
    Ok(comparison)
}

/// They stay valid, and ordered after the stream, for as long as the operands live.
fn addresses<T: Element>(operands: &mut Operands<'_, T>) -> Result<SolverOperands<T>> {
    let (s, [a, b]) = (operands.stream, &mut operands.working);
    Ok(SolverOperands {
        a: address_of(s, a.slice_mut(..)?)?,
        b: address_of(s, b.slice_mut(..)?)?,
        pivots: s.kernel_arg_mut(&mut operands.their_pivots)?.address(),
        info: s.kernel_arg_mut(&mut operands.info)?.address(),
    })
}

/// What a copy of the same bytes reads and writes: whole matrices, pivots and statuses. The buffer takes
/// all that is written besides A.
fn traffic<T: Element>(
    operands: &mut Operands<'_, T>,
) -> Result<([Region; 3], [Region; 2], Buffer<u8>)> {
    use Routine::{Gesv, Getrf, Getrs, GetrsTransposed, Inv, Posv, Potrf};
    let (
        s,
        Systems {
            routine, n, count, ..
        },
        at,
    ) = (operands.stream, operands.systems, addresses(operands)?);
    let words = match routine {
        Getrf | Gesv => n + 1,
        Potrf | Posv | Inv => 1,
        _ => 0,
    };
    let region = |address, bytes| Region { address, bytes };
    let [a, b] = [(at.a, 0), (at.b, 1)]
        .map(|(first, i)| region(first as u64, operands.working[i].len() * size_of::<T>()));
    let pivots = region(at.pivots, operands.their_pivots.len() * size_of::<u32>());
    let mut buffer = s.zeros::<u8>(b.bytes + words * count * size_of::<u32>())?;
    let rest = region(s.kernel_arg_mut(&mut buffer)?.address(), buffer.len());
    let reads = [
        Some(a),
        (routine != Inv).then_some(b),
        matches!(routine, Getrs | GetrsTransposed).then_some(pivots),
    ];
    let writes = [
        matches!(routine, Potrf | Posv | Getrf | Gesv).then_some(a),
        Some(rest),
    ];
    Ok((
        padded(reads.into_iter().flatten()),
        padded(writes.into_iter().flatten()),
        buffer,
    ))
}
