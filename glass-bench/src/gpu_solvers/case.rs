//! The solvers' cases on a GPU, their names and their targets.

use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::suite::{Against, GpuTarget, Precision};

/// The first word of a filter that asks for these cases.
pub const FILTER: &str = "solvers";
const STREAMED_BYTES: usize = 200_000_000;
/// One past a multiple of four is the kernel's worst size.
const STREAMED_SIZES: [usize; 11] = [3, 4, 5, 6, 7, 8, 9, 12, 13, 14, 16];
const RACED_SIZES: [usize; 10] = [3, 4, 6, 7, 8, 12, 14, 16, 24, 32];
const RACED_COUNTS: [usize; 2] = [1_000, 100_000];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Routine {
    Potrf,
    Potrs,
    Posv,
    Trsm,
    Getrf,
    Getrs,
    Gesv,
    Inv,
}

use Routine::{Gesv, Getrf, Getrs, Inv, Posv, Potrf, Potrs, Trsm};

impl Routine {
    const ALL: [Self; 8] = [Potrf, Potrs, Posv, Trsm, Getrf, Getrs, Gesv, Inv];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn overwrites_a(self) -> bool {
        matches!(self, Potrf | Posv | Getrf | Gesv)
    }

    /// B's columns, where the call fixes them.
    fn fixed_sides(self, n: usize) -> Option<usize> {
        match self {
            Potrf | Getrf => Some(0),
            Inv => Some(n),
            _ => None,
        }
    }
}

/// A batch of packed column-major systems.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SolverCase {
    pub routine: Routine,
    pub precision: Precision,
    pub n: usize,
    /// B's columns.
    pub sides: usize,
    pub count: usize,
}

impl SolverCase {
    /// With one right-hand side, which is all that cuSOLVER takes.
    fn new(routine: Routine, precision: Precision, n: usize, count: usize) -> Self {
        Self {
            routine,
            precision,
            n,
            sides: routine.fixed_sides(n).unwrap_or(1),
            count,
        }
    }

    fn parse(words: &[&str]) -> Option<Self> {
        let &[routine, precision, shape, count] = words else {
            return None;
        };
        let routine = Routine::ALL
            .into_iter()
            .find(|known| known.name() == routine)?;
        let precision = Precision::ALL
            .into_iter()
            .find(|known| known.name() == precision)?;
        let (n, sides) = shape.split_once('x')?;
        let (n, sides, count): (usize, _, usize) =
            (n.parse().ok()?, sides.parse().ok()?, count.parse().ok()?);
        let bytes = n
            .checked_add(sides)?
            .checked_mul(n)?
            .checked_mul(count)?
            .checked_mul(8)?;
        let suits = routine
            .fixed_sides(n)
            .map_or(sides > 0, |fixed| sides == fixed);
        (bytes > 0 && suits).then_some(Self {
            sides,
            ..Self::new(routine, precision, n, count)
        })
    }
}

/// `posv/f32/7x1/1000`, where 7x1 is the shape of B.
impl fmt::Display for SolverCase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            n, sides, count, ..
        } = self;
        let (routine, precision) = (self.routine.name(), self.precision.name());
        write!(f, "{routine}/{precision}/{n}x{sides}/{count}")
    }
}

pub fn targets() -> Vec<GpuTarget<SolverCase>> {
    let of_type = |precision: Precision| {
        let streamed = |routines: &[Routine]| {
            let sizes = |&routine| {
                let count = |n: usize| STREAMED_BYTES / (n * n * precision.bytes());
                STREAMED_SIZES.map(|n| SolverCase::new(routine, precision, n, count(n)))
            };
            routines.iter().flat_map(sizes).collect()
        };
        let raced = Routine::ALL.into_iter().flat_map(|routine| {
            let sizes =
                move |count| RACED_SIZES.map(|n| SolverCase::new(routine, precision, n, count));
            RACED_COUNTS.into_iter().flat_map(sizes)
        });
        let target = |name, against, mean, floor, cases| GpuTarget {
            name: format!("{name}-{}", precision.name()),
            against,
            mean,
            floor,
            cases,
        };
        [
            target(
                "cholesky-200mb",
                Against::Copy,
                0.7,
                0.45,
                streamed(&[Potrf, Posv]),
            ),
            target(
                "general-200mb",
                Against::Copy,
                0.5,
                0.25,
                streamed(&[Gesv, Inv, Trsm]),
            ),
            target(
                "batches",
                Against::CusolverOrCublas,
                5.0,
                1.5,
                raced.collect(),
            ),
        ]
    };
    Precision::ALL.into_iter().flat_map(of_type).collect()
}

/// A small case of each routine, which is all that the emulator has time for.
pub fn few() -> Vec<SolverCase> {
    Vec::from(Routine::ALL.map(|routine| SolverCase::new(routine, Precision::F32, 5, 8)))
}

pub fn is_filter(filter: &str) -> bool {
    filter.split('/').next() == Some(FILTER)
}

/// The cases that a filter such as `solvers/posv,gesv/f32` names.
pub fn select(filter: &str) -> Result<Vec<SolverCase>> {
    let words: Vec<_> = filter.split('/').skip(1).collect();
    if let Some(case) = SolverCase::parse(&words) {
        return Ok(vec![case]);
    }
    let mut cases = Vec::new();
    for GpuTarget {
        name, cases: own, ..
    } in targets()
    {
        cases.extend(own.into_iter().filter(|case| {
            let (whole, group) = (case.to_string(), name.rsplit_once('-').map(|parts| parts.0));
            let answers_to = |word| {
                word == name || Some(word) == group || whole.split('/').any(|part| part == word)
            };
            words.iter().all(|either| either.split(',').any(answers_to))
        }));
    }
    ensure!(
        !cases.is_empty(),
        "no case answers to `{filter}`: `--list {FILTER}` names them"
    );
    Ok(cases)
}
