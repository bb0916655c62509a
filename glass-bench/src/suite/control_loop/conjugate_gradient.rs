//! A conjugate-gradient solve as a control loop's tick: the iteration of `glass-l1`'s example.

use anyhow::{Result, ensure};
use glass_core::{Buffer, Layout, MatRef, Stream};
use glass_l1 as l1;

use crate::compare::{Clock, Comparison, Role};
use crate::stopwatch::Pace;
use crate::suite::context::Place;
use crate::suite::{Case, Context};

const ITERATIONS: usize = 20;
const UNKNOWNS: [usize; 4] = [64, 199, 512, 2048];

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

/// A tick lasts until the host has the residual's norm. `report panda` includes them.
pub(super) fn cases() -> Vec<Case> {
    let case = |n| {
        Case::custom("conjugate-gradient", format!("f64/{n}"), move |context| {
            set_up(context, n)
        })
    };
    UNKNOWNS.map(|n| case(n).with_alias("panda")).into()
}

/// Ours is in a graph, which on the CPU changes nothing. Every tick of everyone must have the same bits.
fn set_up<'c>(context: &'c Context<'c>, unknowns: usize) -> Result<Comparison<'c>> {
    let serial = context.stream_at(Place::Serial)?;
    let expected = Solver::new(serial, unknowns)?.solve(serial)?;
    let contender = |place, in_graph| -> Result<_> {
        let stream = context.stream_at(place)?;
        let (mut solver, mut graph) = (Solver::new(stream, unknowns)?, stream.graph());
        Ok(Clock::Host.calling(move || {
            let norm = match in_graph {
                true => graph.run(|s| solver.solve(s)),
                false => solver.solve(stream),
            }?;
            ensure!(
                norm.to_bits() == expected.to_bits(),
                "the residual is {norm}, not {expected}"
            );
            Ok(())
        }))
    };
    let baselines = [
        (Place::Serial, "one CPU core"),
        (Place::Threads, "all CPU cores"),
        (Place::Device, "no graph"),
    ];
    let mut comparison = Comparison::new(Pace::TICKS, contender(Place::Device, true)?);
    for (place, name) in baselines
        .into_iter()
        .take(if context.bench.is_gpu() { 3 } else { 1 })
    {
        let mut runner = contender(place, false)?;
        // Other bits from one of our own calls fail the case, where a peer's failure would not.
        runner(&mut |timed| timed(1).map(drop))?;
        comparison = comparison.against(Role::Baseline, name, runner);
    }
    Ok(comparison)
}
