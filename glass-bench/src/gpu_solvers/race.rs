//! One case against a copy and against every way that cuSOLVER and cuBLAS have of doing it.

use std::mem::discriminant;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::case::{Routine, SolverCase};
use super::systems::Systems;
use crate::gpu::mover::{Depth, move_bytes};
use crate::gpu::{BoundSolvers, Cublas, Cusolver, GpuTimer, Step};
use crate::race::{GpuPace, Stopwatch};
use crate::statistics::quantile;
use crate::suite::{Against, Element, Precision};

/// The most that a typical element of a peer's answer may differ by, relatively. A few of the random
/// matrices are so ill-conditioned that no two orders of operations agree on them.
const MOST_DIFFERENCE: f64 = 1e-3;
/// A contender this far behind the fastest of its kind, after two turns, takes no more.
const FAR_BEHIND: f64 = 1.3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SolverOutcome {
    pub case: SolverCase,
    pub seconds: f64,
    /// The time of a kernel that only moves the same bytes.
    pub copy: f64,
    /// Each sequence of calls, and its time.
    pub peers: Vec<(String, f64)>,
}

impl SolverOutcome {
    pub fn fastest_peer(&self) -> Option<&(String, f64)> {
        self.peers.iter().min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Our speed as a multiple of the copy's, or else of the fastest peer's if there is one.
    pub fn ratio(&self, against: Against) -> Option<f64> {
        let theirs = match against {
            Against::Copy => self.copy,
            _ => self.fastest_peer()?.1,
        };
        Some(theirs / self.seconds)
    }
}

fn recipes(routine: Routine) -> &'static [(&'static str, &'static [Step])] {
    use Step::{Getrf, Getri, Getrs, Matinv, Potrf, Potrs, Trsm, TrsmTransposed};
    match routine {
        Routine::Potrf => &[("cuSOLVER potrf", &[Potrf])],
        Routine::Potrs => &[
            ("cuSOLVER potrs", &[Potrs]),
            ("cuBLAS trsm twice", &[Trsm, TrsmTransposed]),
        ],
        Routine::Posv => &[
            ("cuSOLVER potrf, potrs", &[Potrf, Potrs]),
            (
                "cuSOLVER potrf, cuBLAS trsm twice",
                &[Potrf, Trsm, TrsmTransposed],
            ),
        ],
        Routine::Trsm => &[("cuBLAS trsm", &[Trsm])],
        Routine::Getrf => &[("cuBLAS getrf", &[Getrf])],
        Routine::Getrs => &[("cuBLAS getrs", &[Getrs])],
        Routine::Gesv => &[("cuBLAS getrf, getrs", &[Getrf, Getrs])],
        Routine::Inv => &[
            ("cuBLAS matinv", &[Matinv]),
            ("cuBLAS getrf, getri", &[Getrf, Getri]),
        ],
    }
}

#[derive(Clone, Copy)]
enum Contender {
    Ours,
    Copy(Depth),
    Peer(&'static str, &'static [Step]),
}

pub struct SolverRace<'a> {
    pub cublas: Option<&'a Cublas<'a>>,
    pub cusolver: Option<&'a Cusolver>,
    pub admit: &'a dyn Fn(&str) -> bool,
    pub pace: GpuPace,
}

impl SolverRace<'_> {
    pub fn run(&self, timer: &mut GpuTimer<'_>, case: SolverCase) -> Result<SolverOutcome> {
        match case.precision {
            Precision::F32 => self.run_in::<f32>(timer, case),
            Precision::F64 => self.run_in::<f64>(timer, case),
        }
    }

    fn run_in<T: Element>(
        &self,
        timer: &mut GpuTimer<'_>,
        case: SolverCase,
    ) -> Result<SolverOutcome> {
        let stream = timer.stream();
        let mut systems = Systems::<T>::new(stream, case)?;
        let (operands, (reads, writes)) = (systems.for_peers()?, systems.traffic()?);
        let sizes = [case.n, case.sides, case.count];
        // SAFETY: the operands are those of `systems`, which outlives the peers.
        let bind =
            |cublas| unsafe { BoundSolvers::new(stream, cublas, self.cusolver, operands, sizes) };
        let peers = self.cublas.map(bind).transpose()?;
        let run = |systems: &mut Systems<'_, T>, contender| match contender {
            Contender::Ours => systems.run(),
            // SAFETY: the regions are buffers of `systems`, which hold numbers and rows.
            Contender::Copy(depth) => unsafe { move_bytes(stream, reads, writes, depth) },
            Contender::Peer(_, steps) => peers
                .iter()
                .try_for_each(|peers| steps.iter().try_for_each(|&step| peers.run(step))),
        };

        let offered = |step: &Step| peers.as_ref().is_some_and(|peers| peers.offers(*step));
        let rivals = recipes(case.routine).iter();
        let rivals = rivals.filter(|(name, steps)| (self.admit)(name) && steps.iter().all(offered));
        let mut field = vec![Contender::Ours];
        field.extend(rivals.map(|&(name, steps)| Contender::Peer(name, steps)));
        field.extend(Depth::ALL.map(Contender::Copy));
        let mut ours = Vec::new();
        for &contender in &field {
            systems.restore()?;
            run(&mut systems, contender)?;
            match contender {
                Contender::Ours => ours = systems.answer()?,
                Contender::Peer(name, _) => check_agreement(name, &ours, &systems.answer()?)?,
                Contender::Copy(_) => {}
            }
        }

        let mut field = Vec::from_iter(field.into_iter().map(|each| (each, Stopwatch::default())));
        self.pace.alternate(
            &mut field,
            |field, round, at| round < 2 || is_close(field, at),
            |(contender, watch)| {
                self.pace.sample(watch, || {
                    systems.restore()?;
                    timer.seconds(&mut || run(&mut systems, *contender))
                })
            },
        )?;

        let mut outcome = SolverOutcome {
            case,
            seconds: field[0].1.seconds(),
            copy: f64::INFINITY,
            peers: Vec::new(),
        };
        for (contender, watch) in &field {
            match contender {
                Contender::Ours => {}
                Contender::Copy(_) => outcome.copy = outcome.copy.min(watch.seconds()),
                Contender::Peer(name, _) => {
                    outcome.peers.push(((*name).to_owned(), watch.seconds()))
                }
            }
        }
        Ok(outcome)
    }
}

fn is_close(field: &[(Contender, Stopwatch)], at: usize) -> bool {
    let (contender, watch) = &field[at];
    let is_fellow = |other| discriminant(other) == discriminant(contender);
    let mut fellows = field.iter().filter(|other| is_fellow(&other.0));
    fellows.all(|(_, other)| watch.seconds() <= FAR_BEHIND * other.seconds())
}

fn check_agreement(name: &str, ours: &[f64], theirs: &[f64]) -> Result<()> {
    let differences = ours
        .iter()
        .zip(theirs)
        .map(|(ours, theirs)| (ours - theirs).abs() / ours.abs());
    // Three quarters, since a factorisation by Cholesky's method leaves nearly half of A as it was.
    let typical = quantile(differences.collect(), 0.75);
    ensure!(
        typical <= MOST_DIFFERENCE,
        "{name} differs from our answer by {typical:.0e}"
    );
    Ok(())
}
