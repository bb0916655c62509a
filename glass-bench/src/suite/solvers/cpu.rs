//! Systems on the CPU, beside LAPACK, faer and nalgebra's fixed-size types.

use std::cell::RefCell;
use std::ffi::c_int;
use std::rc::Rc;

use anyhow::{Result, ensure};
use glass_peers::{Peers, Solver};
use rayon::prelude::*;

use super::{Form, Operands, Systems, typical_difference};
use crate::compare::{Clock, Comparison, Contender, Role, Runner, Sampler, peer_name, runner};
use crate::suite::context::Place;
use crate::suite::{Context, Element};

/// From this size, no library factors a matrix faster on one thread than on all.
const ALWAYS_THREADED: usize = 500;
/// Below this size, a first call that is long may only have been loading the library's code, so it is no turn.
const HIDES_LOADING: usize = 2000;

pub(super) fn on_cpu<'c, T: Element>(
    systems: Systems,
    context: &'c Context<'c>,
    peers: &Peers,
) -> Result<Comparison<'c>> {
    let Systems {
        routine,
        n,
        rhs,
        count,
        form,
        ..
    } = systems;
    let place = if form == Form::Serial {
        Place::Serial
    } else {
        Place::Device
    };
    let operands = Rc::new(RefCell::new(Operands::<T>::new(
        context.stream_at(place)?,
        systems,
    )?));
    let shared = Rc::clone(&operands);
    let ours = runner(move |calls| {
        Clock::Host.restoring(
            calls,
            &mut *shared.borrow_mut(),
            Operands::restore,
            Operands::run,
        )
    });
    let mut comparison = context.comparison(place, ours);
    let answer = |contender: &mut Contender<'_>| {
        match n >= HIDES_LOADING {
            true => contender.run_first()?,
            false => contender.run_once()?,
        }
        operands.borrow().answer()
    };
    let ours = answer(&mut comparison.ours)?;

    let all = rayon::current_num_threads();
    let mut thread_counts = match form {
        Form::Batch if count == 1 && n >= ALWAYS_THREADED && systems.factors() => vec![all],
        Form::Batch => vec![1, all],
        Form::Serial | Form::OneByOne => vec![1],
        Form::SharedFactor | Form::Parts => Vec::new(),
    };
    thread_counts.dedup();
    for solver in peers
        .solvers::<T>(routine, [n, rhs])
        .into_iter()
        .map(Rc::new)
    {
        for &threads in thread_counts
            .iter()
            .filter(|&&threads| threads == 1 || count > 1 || solver.has_threads())
        {
            let variant = match threads {
                1 => solver.variant.to_owned(),
                _ => format!("{} on {threads} threads", solver.variant)
                    .trim_start()
                    .to_owned(),
            };
            let library = solver.library.name();
            if context.admits(&peer_name(library, &variant), Role::Rival) {
                let (solver, shared) = (Rc::clone(&solver), Rc::clone(&operands));
                let runner: Runner<'c> = Box::new(move |sampler| {
                    take_turn(&solver, threads, &mut shared.borrow_mut(), sampler)
                });
                let mut contender = Contender::new(Role::Rival, [library, &variant], runner);
                let theirs = answer(&mut contender);
                comparison.enter(
                    contender,
                    theirs.map(|theirs| typical_difference(&ours, &theirs)),
                );
            }
        }
    }
    Ok(comparison)
}

/// One system gets the library's own threads, and a batch is shared among rayon's.
fn take_turn<T: Element>(
    solver: &Solver<T>,
    threads: usize,
    operands: &mut Operands<'_, T>,
    sampler: &mut Sampler<'_>,
) -> Result<()> {
    let Systems { n, rhs, count, .. } = operands.systems;
    let (own_threads, share) = (
        if count == 1 { threads } else { 1 },
        count.div_ceil(threads),
    );
    let solve = |operands: &mut Operands<'_, T>| {
        let [a, b] = &mut operands.working;
        let pivots: &mut [c_int] = bytemuck::cast_slice_mut(operands.their_pivots.as_mut_slice()?);
        let (a, mut b) = (a.as_mut_slice()?, b.as_mut_slice()?);
        let is_solved = if share == count {
            solver.solve(a, pivots, b)
        } else {
            let parts = a
                .chunks_mut(share * n * n)
                .zip(pivots.chunks_mut(share * n));
            let parts = Vec::from_iter(parts.map(|(a, pivots)| {
                (
                    b.split_off_mut(..pivots.len() * rhs).unwrap_or_default(),
                    a,
                    pivots,
                )
            }));
            parts
                .into_par_iter()
                .all(|(b, a, pivots)| solver.solve(a, pivots, b))
        };
        ensure!(is_solved, "it refused a system");
        Ok(())
    };
    let _started = solver.start(own_threads);
    let mut turn =
        || sampler(&mut |calls| Clock::Host.restoring(calls, operands, Operands::restore, solve));
    match share == count {
        true => turn(),
        // A thread of the pool saves the peer a wake-up in each call.
        false => rayon::scope(|_| turn()),
    }
}
