//! `posv` and `gesv` on the CPU, against nalgebra's fixed-size types, faer and a LAPACK loop.
//!
//! Every contender solves the same thousand systems in the same memory, which is refilled before
//! each sample, outside the clock.

use std::time::Instant;

use anyhow::{Result, ensure};
use glass_core::{BatchMut, Device, Layout, Stream};
use glass_peers::{FIXED_SIZES, Factorisation, Library, Peers, Solver};
use rayon::prelude::*;

use crate::race::{Pace, Stopwatch, wait_until_quiet};
use crate::statistics::geometric_mean;
use crate::suite::{Element, uniform};
use crate::table::{duration, table};

const COUNT: usize = 1000;

/// How the systems reach the library.
#[derive(Clone, Copy, PartialEq)]
enum Calls {
    /// In one call, which has this many threads.
    Batch(usize),
    /// In a call each, with its views made inside the clock.
    OneByOne,
}

pub struct Outcome {
    n: usize,
    calls: Calls,
    /// These times are for one system.
    seconds: f64,
    rival: Library,
    rival_seconds: f64,
}

/// With no `sizes`, it takes those at which nalgebra has types, and two more. Each size gives four
/// outcomes, in the order of the table's columns.
pub fn measure(
    device: &Device,
    peers: &Peers,
    sizes: &[usize],
    pace: Pace,
) -> Result<Vec<Outcome>> {
    let usual = [&FIXED_SIZES[..], &[24, 32]].concat();
    let mut forms = vec![
        Calls::Batch(1),
        Calls::Batch(rayon::current_num_threads()),
        Calls::OneByOne,
    ];
    forms.dedup();
    let mut outcomes = Vec::new();
    for calls in forms {
        let stream = match calls {
            Calls::Batch(1) => device.serial_stream()?,
            _ => device.stream()?,
        };
        for &n in if sizes.is_empty() { &usual } else { sizes } {
            for factorisation in [Factorisation::Cholesky, Factorisation::Lu] {
                outcomes
                    .push(Systems::<f32>::new(factorisation, n).race(&stream, peers, calls, pace)?);
                outcomes
                    .push(Systems::<f64>::new(factorisation, n).race(&stream, peers, calls, pace)?);
            }
        }
    }
    Ok(outcomes)
}

/// A peer and its threads, or else the library.
type Contender<'p, T> = Option<(&'p Solver<T>, usize)>;

struct Systems<T> {
    factorisation: Factorisation,
    n: usize,
    /// The matrices and the right-hand sides, before and after.
    given: [Vec<T>; 2],
    solved: [Vec<T>; 2],
    pivots: Vec<u32>,
    info: Vec<u32>,
}

impl<T: Element> Systems<T> {
    /// Well-conditioned systems. For LU, each has its rows in an order of its own.
    fn new(factorisation: Factorisation, n: usize) -> Self {
        let mut a = Vec::new();
        for member in 0..COUNT {
            let mut rows = Vec::from_iter(0..n);
            if factorisation == Factorisation::Lu {
                rows.sort_by(|&i, &j| {
                    uniform(2, member * n + i).total_cmp(&uniform(2, member * n + j))
                });
            }
            let element = |i: usize, j: usize| {
                let diagonal = if i == j { n as f32 } else { 0.0 };
                uniform(0, (member * n + i.min(j)) * n + i.max(j)) - 0.5 + diagonal
            };
            for j in 0..n {
                a.extend(rows.iter().map(|&i| <T as From<f32>>::from(element(i, j))));
            }
        }
        let given = [a, (0..COUNT * n).map(|i| uniform(1, i).into()).collect()];
        Self {
            factorisation,
            n,
            solved: given.clone(),
            given,
            pivots: vec![0; COUNT * n],
            info: vec![0; COUNT],
        }
    }

    fn race(mut self, stream: &Stream, peers: &Peers, calls: Calls, pace: Pace) -> Result<Outcome> {
        let mut solvers = peers.solvers::<T>(self.factorisation, self.n);
        let is_nalgebra = |solver: &Solver<T>| solver.library == Library::Nalgebra;
        if calls == Calls::OneByOne && solvers.iter().any(is_nalgebra) {
            solvers.retain(is_nalgebra);
        }
        let mut field: Vec<(Contender<'_, T>, Stopwatch)> = vec![Default::default()];
        for solver in &solvers {
            field.push((Some((solver, 1)), Stopwatch::default()));
            if let Calls::Batch(threads @ 2..) = calls {
                field.push((Some((solver, threads)), Stopwatch::default()));
            }
        }
        self.sample(stream, None, calls)?;
        let ours = self.solved[1].clone();
        for _ in 0..pace.rounds {
            let leader = field[1..]
                .iter()
                .map(|(_, watch)| watch.seconds())
                .fold(f64::INFINITY, f64::min);
            for (contender, watch) in &mut field {
                if contender.is_none() || !watch.is_beaten_by(leader) {
                    watch.record(self.take_turn(stream, *contender, calls, pace)?);
                    self.compare(
                        &ours,
                        contender.map_or("itself", |(solver, _)| solver.library.name()),
                    )?;
                }
            }
        }
        let rivals = field
            .iter()
            .filter_map(|(contender, watch)| Some(((*contender)?.0.library, watch.seconds())));
        let (rival, rival_seconds) = rivals
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .expect("faer is compiled in");

        Ok(Outcome {
            n: self.n,
            calls,
            seconds: field[0].1.seconds() / COUNT as f64,
            rival,
            rival_seconds: rival_seconds / COUNT as f64,
        })
    }

    fn take_turn(
        &mut self,
        stream: &Stream,
        contender: Contender<'_, T>,
        calls: Calls,
        pace: Pace,
    ) -> Result<Vec<f64>> {
        wait_until_quiet();
        let mut turn = || {
            let mut samples = Vec::new();
            for length in [pace.warm_up, pace.timed] {
                samples.clear();
                let start = Instant::now();
                while samples.is_empty() || start.elapsed() < length {
                    samples.push(self.sample(stream, contender, calls)?);
                }
            }
            Ok(samples)
        };
        match contender {
            // A thread of the pool saves the peer a wake-up in each call.
            Some((_, 2..)) => rayon::scope(|_| turn()),
            _ => turn(),
        }
    }

    /// The seconds that all the systems take.
    fn sample(
        &mut self,
        stream: &Stream,
        contender: Contender<'_, T>,
        calls: Calls,
    ) -> Result<f64> {
        let Self {
            n, factorisation, ..
        } = *self;
        let ([a, b], mut is_solved) = (&mut self.solved, true);
        a.copy_from_slice(&self.given[0]);
        b.copy_from_slice(&self.given[1]);
        let start = Instant::now();
        match contender {
            Some((solver, 1)) => is_solved = solver.solve(a, b),
            Some((solver, threads)) => {
                let share = COUNT.div_ceil(threads);
                let parts = a
                    .par_chunks_mut(share * n * n)
                    .zip(b.par_chunks_mut(share * n));
                is_solved = parts.all(|(a, b)| solver.solve(a, b));
            }
            None => {
                let count = if calls == Calls::OneByOne { 1 } else { COUNT };
                solve_in_runs(
                    stream,
                    factorisation,
                    [n, count],
                    [a, b],
                    [&mut self.pivots, &mut self.info],
                )?;
            }
        }
        let seconds = start.elapsed().as_secs_f64();
        ensure!(
            is_solved && self.info.iter().all(|&status| status == 0),
            "a system of size {n} was refused"
        );
        Ok(seconds)
    }

    fn compare(&self, ours: &[T], peer: &str) -> Result<()> {
        // A solution's elements are at most about `2 / n`.
        let agrees = |(&x, &y): (&T, &T)| Into::<f64>::into((x - y).abs() / T::epsilon()) < 16.0;
        let n = self.n;
        ensure!(
            ours.iter().zip(&self.solved[1]).all(agrees),
            "the solutions of size {n} differ from {peer}'s"
        );
        Ok(())
    }
}

fn solve_in_runs<T: Element>(
    stream: &Stream,
    factorisation: Factorisation,
    [n, count]: [usize; 2],
    [a, b]: [&mut [T]; 2],
    [pivots, info]: [&mut [u32]; 2],
) -> Result<()> {
    let matrices = a
        .chunks_exact_mut(count * n * n)
        .zip(b.chunks_exact_mut(count * n));
    let numbers = pivots
        .chunks_exact_mut(count * n)
        .zip(info.chunks_exact_mut(count));
    for ((a, b), (pivots, info)) in matrices.zip(numbers) {
        let a = BatchMut::packed(a, Layout::col_major(n, n), count)?;
        let b = BatchMut::packed(b, Layout::col_major(n, 1), count)?;
        match factorisation {
            Factorisation::Cholesky => glass_l3::posv_batched(stream, a, b, info)?,
            Factorisation::Lu => glass_l3::gesv_batched(stream, a, pivots, b, info)?,
        }
    }
    Ok(())
}

impl Outcome {
    fn ratio(&self) -> f64 {
        self.rival_seconds / self.seconds
    }

    fn cell(&self) -> String {
        format!(
            "{}, {:.2}x {}",
            duration(self.seconds),
            self.ratio(),
            self.rival.name()
        )
    }
}

/// A table for each way of calling, and its verdict.
pub fn text(outcomes: &[Outcome]) -> String {
    let mut text = String::new();
    for form in outcomes.chunk_by(|one, next| one.calls == next.calls) {
        let (title, [mean_target, least_target]) = match form[0].calls {
            Calls::Batch(1) => (format!("A batch of {COUNT} on one thread"), [2.5, 1.2]),
            Calls::Batch(threads) => (
                format!("A batch of {COUNT} on {threads} threads"),
                [2.5, 1.2],
            ),
            Calls::OneByOne => ("One system in each call".to_owned(), [0.6, 0.6]),
        };
        let rows = form.chunks_exact(4).map(|row| {
            std::array::from_fn(|i| {
                i.checked_sub(1)
                    .map_or(row[0].n.to_string(), |i| row[i].cell())
            })
        });
        let columns = [
            ("Size", 4),
            ("posv, f32", 24),
            ("posv, f64", 24),
            ("gesv, f32", 24),
            ("gesv, f64", 24),
        ];
        text += &format!(
            "{title}: the time for a system, and the ratio to its rival\n\n{}\n",
            table(&columns, rows)
        );
        let held = form.iter().filter(|outcome| (3..=16).contains(&outcome.n));
        let ratios: Vec<_> = held.map(Outcome::ratio).collect();
        if let Some(least) = ratios.iter().copied().reduce(f64::min) {
            let mean = geometric_mean(&ratios);
            let verdict = if mean >= mean_target && least >= least_target {
                "met"
            } else {
                "missed"
            };
            text += &format!(
                "Sizes 3 to 16: geometric mean {mean:.2}x, least {least:.2}x; the target of {mean_target}x / {least_target}x is {verdict}.\n\n"
            );
        }
    }
    text
}
