//! A conjugate-gradient solve as a control loop's tick: the iteration of `glass-l1`'s example.

use anyhow::{Result, ensure};
use glass_core::{Buffer, Device, Layout, MatRef, Stream};
use glass_l1 as l1;
use serde::{Deserialize, Serialize};

use crate::Bench;
use crate::table::{duration, table};
use crate::ticks::{Entry, Length, race};

const ITERATIONS: usize = 20;
/// The unknowns, and the ticks in each round.
const SIZES: [(usize, usize); 4] = [(64, 200), (199, 200), (512, 100), (2048, 20)];

/// How long a solve of 20 iterations takes in f64, until the host has the residual's norm.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SolverTick {
    /// The side of the dense matrix.
    pub unknowns: usize,
    /// Where and how it ran.
    pub code: String,
    /// Seconds.
    pub median: f64,
    /// The seconds that 99 in 100 ticks stayed within.
    pub p99: f64,
}

/// A chain of masses and springs, and the solver's vectors and scalars.
struct Solver {
    stiffness: Buffer<f64>,
    force: Buffer<f64>,
    zeros: Buffer<f64>,
    vectors: [Buffer<f64>; 4],
    scalars: [Buffer<f64>; 3],
}

impl Solver {
    fn new(s: &Stream, n: usize) -> Result<Self> {
        let spring = |at: usize| [2.0, -1.0, 0.0][(at % n).abs_diff(at / n).min(2)];
        Ok(Self {
            stiffness: s.upload(&(0..n * n).map(spring).collect::<Vec<_>>())?,
            force: s.upload(&vec![1.0; n])?,
            zeros: s.zeros(n)?,
            vectors: [s.zeros(n)?, s.zeros(n)?, s.zeros(n)?, s.zeros(n)?],
            scalars: [s.zeros(1)?, s.zeros(1)?, s.zeros(1)?],
        })
    }

    fn solve(&mut self, s: &Stream) -> glass_core::Result<f64> {
        let square = Layout::col_major(self.force.len(), self.force.len());
        let [x, residual, direction, image] = &mut self.vectors;
        let [mut squares, mut divisor, step] = self.scalars.each_mut();
        l1::copy(s, &self.zeros, &mut *x)?;
        l1::copy(s, &self.force, &mut *residual)?;
        l1::copy(s, &self.force, &mut *direction)?;
        l1::dot_into(s, &*residual, &*residual, &mut *squares)?;
        for _ in 0..ITERATIONS {
            let repeated = MatRef::new(&*direction, square.with_ld(0))?;
            l1::dot_batched(
                s,
                MatRef::new(&self.stiffness, square)?,
                repeated,
                &mut *image,
            )?;
            l1::dot_into(s, &*direction, &*image, &mut *divisor)?;
            l1::div_or_zero(s, &*squares, &*divisor, &mut *step)?;
            l1::axpy_by(s, &*step, &*direction, &mut *x)?;
            l1::scal(s, -1.0, &mut *step)?;
            l1::axpy_by(s, &*step, &*image, &mut *residual)?;
            std::mem::swap(&mut squares, &mut divisor);
            l1::dot_into(s, &*residual, &*residual, &mut *squares)?;
            l1::div_or_zero(s, &*squares, &*divisor, &mut *step)?;
            l1::scal_by(s, &*step, &mut *direction)?;
            l1::axpy(s, 1.0, &*residual, &mut *direction)?;
        }
        l1::nrm2(s, &*residual)
    }
}

/// Times the solve on the bench's device and on one core, checking that every tick has the same
/// bits. The host's clock would time the emulator itself, so that has no results.
pub(crate) fn measure(bench: &Bench, quick: bool) -> Result<Vec<SolverTick>> {
    let (serial, threaded) = (Device::cpu().serial_stream()?, Device::cpu().stream()?);
    let mut ways = vec![
        ("the CPU, one core", &serial, false),
        ("the CPU, all cores", &threaded, false),
    ];
    if bench.is_gpu() {
        ways.splice(
            ..0,
            [
                ("the GPU, in a graph", &bench.stream, true),
                ("the GPU, call by call", &bench.stream, false),
            ],
        );
    }
    let sizes = if quick { &SIZES[..2] } else { &SIZES };
    let mut ticks = Vec::new();
    for &(unknowns, count) in sizes.iter().filter(|_| !bench.is_emulated()) {
        let expected = Solver::new(&serial, unknowns)?.solve(&serial)?;
        let mut field = Vec::<Entry<'_>>::new();
        for &(code, stream, in_graph) in &ways {
            let (mut solver, mut graph) = (Solver::new(stream, unknowns)?, stream.graph());
            let tick = move || {
                let norm = match in_graph {
                    true => graph.run(|s| solver.solve(s)),
                    false => solver.solve(stream),
                }?;
                ensure!(
                    norm.to_bits() == expected.to_bits(),
                    "{code}: the residual is {norm}, not {expected}"
                );
                Ok(())
            };
            field.push((code, Box::new(tick)));
        }
        ticks.extend(
            race(field, Length::new(count, quick))?
                .into_iter()
                .map(|times| SolverTick {
                    unknowns,
                    code: times.code,
                    median: times.median,
                    p99: times.p99,
                }),
        );
    }
    Ok(ticks)
}

pub(crate) fn text(ticks: &[SolverTick]) -> String {
    let columns = [
        ("Unknowns", 8),
        ("Conjugate gradients on", -22),
        ("Median", 8),
        ("99th percentile", 15),
    ];
    let row = |tick: &SolverTick| {
        [
            tick.unknowns.to_string(),
            tick.code.clone(),
            duration(tick.median),
            duration(tick.p99),
        ]
    };
    table(&columns, ticks.iter().map(row))
}
