//! The race on the CPU.

use std::time::Instant;

use anyhow::Result;
use glass_core::Stream;
use glass_peers::{Peer, Peers};

use super::stopwatch::LONG_CALL;
use super::{
    Outcome, Pace, PeerOutcome, Stopwatch, difference, disturbance, peer_name, wait_until_quiet,
};
use crate::suite::{Case, Element, Job, Precision, rivals};

/// Races the library against each peer that `admit` accepts, given its name and whether it is a rival.
pub fn race_on_cpu(
    stream: &Stream,
    peers: &Peers,
    case: Case,
    pace: Pace,
    admit: &dyn Fn(&str, bool) -> bool,
) -> Result<Outcome> {
    match case.precision {
        Precision::F32 => race::<f32>(Job::new(stream, case)?, peers, pace, admit),
        Precision::F64 => race::<f64>(Job::new(stream, case)?, peers, pace, admit),
    }
}

struct Contender<T> {
    /// `None` is the library itself.
    peer: Option<Peer<T>>,
    rival: bool,
    watch: Stopwatch,
    difference: f64,
}

type Driver<'a> = dyn FnMut(&mut dyn FnMut(u64) -> Result<f64>) -> Result<f64> + Send + 'a;

impl<T: Element> Contender<T> {
    /// Hands `driver` the contender's call, with the cores free and on the thread that suits it.
    fn drive(peer: Option<&Peer<T>>, job: &mut Job<'_, T>, driver: &mut Driver<'_>) -> Result<f64> {
        let Some(peer) = peer else {
            let mut repeat = job.ours()?;
            wait_until_quiet();
            return driver(&mut repeat);
        };
        let mut repeat = peer.bind(job.operands()?);
        wait_until_quiet();
        peer.on_its_thread(|| driver(&mut |calls| Ok(repeat(calls))))
    }

    /// Makes one call for its answer. A long one also serves as the first turn.
    fn answer(&mut self, job: &mut Job<'_, T>) -> Result<Vec<f64>> {
        job.answer(&mut |job| {
            Self::drive(self.peer.as_ref(), job, &mut |repeat| {
                let start = Instant::now();
                let value = repeat(1)?;
                let seconds = start.elapsed().as_secs_f64();
                if seconds >= 2.0 * LONG_CALL {
                    self.watch.record(vec![seconds]);
                }
                Ok(value)
            })
        })
    }

    fn take_turn(&mut self, job: &mut Job<'_, T>, pace: Pace) -> Result<()> {
        let watch = &mut self.watch;
        Self::drive(self.peer.as_ref(), job, &mut |repeat| {
            watch.take_turn(pace, repeat).map(|()| 0.0)
        })?;
        Ok(())
    }
}

fn race<T: Element>(
    mut job: Job<'_, T>,
    peers: &Peers,
    pace: Pace,
    admit: &dyn Fn(&str, bool) -> bool,
) -> Result<Outcome> {
    let case = job.case;
    let enter = |peer, rival| Contender {
        peer,
        rival,
        watch: Stopwatch::default(),
        difference: 0.0,
    };
    let mut field = vec![enter(None, false)];
    let ours = field[0].answer(&mut job)?;
    for peer in peers.offering::<T>(case.work) {
        let rival = rivals(case.work).contains(&peer.library.name());
        if admit(&peer_name(peer.library.name(), &peer.variant), rival) {
            let mut contender = enter(Some(peer), rival);
            contender.difference = difference(&ours, &contender.answer(&mut job)?);
            field.push(contender);
        }
    }

    let (timed, disturbed) = disturbance::watching(|| take_turns(&mut field, &mut job, pace));
    timed?;

    let outcome = |contender: &Contender<T>| {
        let peer = contender.peer.as_ref()?;
        Some(PeerOutcome {
            library: peer.library.name().to_owned(),
            variant: peer.variant.clone(),
            rival: contender.rival,
            seconds: contender.watch.seconds(),
            turns: contender.watch.turns(),
            difference: contender.difference,
        })
    };
    let peers = field.iter().filter_map(outcome).collect();
    let seconds = field[0].watch.seconds();
    Outcome {
        case,
        seconds,
        peers,
        disturbed,
        upheld_by_oracle: false,
    }
    .arbitrated(&job, &ours)
}

fn take_turns<T: Element>(
    field: &mut [Contender<T>],
    job: &mut Job<'_, T>,
    pace: Pace,
) -> Result<()> {
    for round in 0..pace.rounds {
        let timed_rivals = field
            .iter()
            .filter(|entry| entry.rival && entry.watch.turns() > 0);
        let leader = timed_rivals
            .map(|entry| entry.watch.seconds())
            .fold(f64::INFINITY, f64::min);
        let mut order: Vec<_> = field.iter_mut().collect();
        // Nobody always follows the same contender.
        if round % 2 == 1 {
            order.reverse();
        }
        for contender in order {
            let beaten = contender.peer.is_some() && contender.watch.is_beaten_by(leader);
            if contender.watch.turns() <= round && !beaten {
                contender.take_turn(job, pace)?;
            }
        }
    }
    Ok(())
}
