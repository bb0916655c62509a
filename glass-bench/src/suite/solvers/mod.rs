//! Factorisations and solves, on either device.

mod cpu;
mod gpu;
mod groups;
mod operands;

use std::fmt;

use anyhow::Result;
use cpu::on_cpu;
use glass_core::Stream;
use glass_peers::Routine;
use gpu::on_gpu;
pub(super) use groups::{batches_on_gpu, large, small_on_cpu};
use operands::Operands;
pub(super) use operands::add_to_diagonals;

use super::{Context, Element, Precision, for_type, meaning_of, word_for};
use crate::compare::{Clock, Comparison, Runner, relative_difference};
use crate::statistics::quantile;

const ROUTINES: [(&str, Routine); 9] = [
    ("potrf", Routine::Potrf),
    ("potrs", Routine::Potrs),
    ("posv", Routine::Posv),
    ("trsm", Routine::Trsm),
    ("getrf", Routine::Getrf),
    ("getrs", Routine::Getrs),
    ("gesv", Routine::Gesv),
    ("inv", Routine::Inv),
    ("getrs_transposed", Routine::GetrsTransposed),
];
const FORMS: [(&str, Form); 4] = [
    ("serial", Form::Serial),
    ("one-by-one", Form::OneByOne),
    ("shared", Form::SharedFactor),
    ("parts", Form::Parts),
];
/// The most that a typical element of a peer's answer may differ by, relatively.
const TOLERANCE: f64 = 1e-3;

/// Packed column-major systems, named like `solvers/posv/f32/7x1/1000`, where 7x1 is the shape of B.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Systems {
    pub routine: Routine,
    pub precision: Precision,
    pub n: usize,
    /// The right-hand sides of each.
    pub rhs: usize,
    pub count: usize,
    pub form: Form,
}

/// How the systems reach the library. Any but the first is the last word of the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// In one call.
    Batch,
    /// `serial`: the same, on one of the CPU's threads.
    Serial,
    /// `one-by-one`: in a call each on the CPU, with the views made inside the clock.
    OneByOne,
    /// `shared`: in one call, with one factor for all.
    SharedFactor,
    /// `parts`: by a factorisation and then a solve.
    Parts,
}

/// B's columns, where the routine fixes them.
fn fixed_rhs(routine: Routine, n: usize) -> Option<usize> {
    match routine {
        Routine::Potrf | Routine::Getrf => Some(0),
        Routine::Inv => Some(n),
        _ => None,
    }
}

impl Systems {
    /// The systems of this name, whether or not the suite lists them.
    pub fn parse(name: &str) -> Option<Self> {
        let words = Vec::from_iter(name.split('/'));
        let ["solvers", routine, precision, shape, count, form @ ..] = &words[..] else {
            return None;
        };
        let (n, rhs) = shape.split_once('x')?;
        let systems = Self {
            routine: meaning_of(&ROUTINES, routine)?,
            precision: Precision::parse(precision)?,
            n: n.parse().ok()?,
            rhs: rhs.parse().ok()?,
            count: count.parse().ok()?,
            form: match form {
                [] => Form::Batch,
                [word] => meaning_of(&FORMS, word)?,
                _ => return None,
            },
        };
        let Self {
            routine,
            n,
            rhs,
            count,
            ..
        } = systems;
        let elements = n as f64 * (n as f64 + rhs as f64) * count as f64;
        let is_possible = match systems.form {
            Form::SharedFactor => !systems.factors(),
            Form::Parts => matches!(routine, Routine::Posv | Routine::Gesv),
            _ => true,
        };
        let has_its_rhs = fixed_rhs(routine, n).map_or(rhs > 0, |fixed| rhs == fixed);
        ((1.0..1e12).contains(&elements) && has_its_rhs && is_possible).then_some(systems)
    }

    /// Whether the routine is given matrices, and not their factors.
    fn factors(self) -> bool {
        use Routine::{Getrs, GetrsTransposed, Potrs, Trsm};
        !matches!(self.routine, Potrs | Trsm | Getrs | GetrsTransposed)
    }

    /// Our call alone, on operands of its own, after one run.
    pub(super) fn ours<'c>(self, stream: &'c Stream, clock: Clock<'c>) -> Result<Runner<'c>> {
        fn of<'c, T: Element>(
            systems: Systems,
            stream: &'c Stream,
            clock: Clock<'c>,
        ) -> Result<Runner<'c>> {
            let mut operands = Operands::<T>::new(stream, systems)?;
            operands.restore().and_then(|()| operands.run())?;
            Ok(crate::compare::runner(move |calls| {
                clock.restoring(calls, &mut operands, Operands::restore, Operands::run)
            }))
        }
        for_type!(self.precision, of(self, stream, clock))
    }

    /// Makes the operands, and compares each peer's answer with ours.
    pub(super) fn set_up<'c>(self, context: &'c Context<'c>) -> Result<Comparison<'c>> {
        let mut comparison = match &context.cpu_peers {
            Some(peers) => for_type!(self.precision, on_cpu(self, context, peers)),
            None => for_type!(self.precision, on_gpu(self, context)),
        }?;
        comparison.found.tolerance = TOLERANCE;
        Ok(comparison)
    }
}

/// The relative difference that three quarters of the elements stay within. A few of the random matrices
/// are so ill-conditioned that no two orders of operations agree on them.
fn typical_difference(ours: &[f64], theirs: &[f64]) -> f64 {
    quantile(
        ours.iter()
            .zip(theirs)
            .map(|(&a, &b)| relative_difference(a, b))
            .collect(),
        0.75,
    )
}

impl fmt::Display for Systems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            precision,
            n,
            rhs,
            count,
            ..
        } = self;
        write!(
            f,
            "solvers/{}/{precision}/{n}x{rhs}/{count}",
            word_for(&ROUTINES, self.routine)
        )?;
        match self.form {
            Form::Batch => Ok(()),
            form => write!(f, "/{}", word_for(&FORMS, form)),
        }
    }
}
