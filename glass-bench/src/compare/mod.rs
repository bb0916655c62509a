//! Timing our call and its peers' in alternating turns, on any device.

mod clock;
mod disturbance;
mod outcome;
mod quiet;

use anyhow::Result;
pub use clock::Clock;
pub use outcome::{Outcome, PeerOutcome, Role, Timing, peer_name};

use crate::stopwatch::{LONG_CALL, Pace, Stopwatch, Timed};

/// The library's name among the contenders.
pub const OURS: &str = "GLASS-rs";
/// The copy baseline's.
pub const COPY: &str = "a copy";
/// Nothing depends on the second digit of a ratio this large.
const FAR_BEHIND_US: f64 = 4.0;

/// Takes the samples of one turn.
pub type Sampler<'a> = dyn FnMut(&mut Timed<'_>) -> Result<()> + Send + 'a;

/// One way of doing a case's work. It prepares a turn, and hands the sampler its call, on the thread
/// that suits it.
pub type Runner<'c> = Box<dyn FnMut(&mut Sampler<'_>) -> Result<()> + 'c>;

/// A [`Runner`] that has nothing to prepare.
pub fn runner<'c>(mut timed: impl FnMut(u64) -> Result<f64> + 'c) -> Runner<'c> {
    Box::new(move |sampler| sampler(&mut timed))
}

/// Our call, or a peer's.
pub struct Contender<'c> {
    library: String,
    variant: String,
    role: Role,
    /// Its call.
    pub runner: Runner<'c>,
    /// The relative difference of its answer from ours, if they were compared.
    pub difference: Option<f64>,
    watch: Stopwatch,
}

impl<'c> Contender<'c> {
    /// A peer that has yet to run.
    pub fn new(role: Role, [library, variant]: [&str; 2], runner: Runner<'c>) -> Self {
        Self {
            library: library.to_owned(),
            variant: variant.to_owned(),
            role,
            runner,
            difference: None,
            watch: Stopwatch::default(),
        }
    }

    /// The library and the variant.
    pub fn name(&self) -> String {
        peer_name(&self.library, &self.variant)
    }

    /// Makes one call, for its answer.
    pub fn run_once(&mut self) -> Result<()> {
        (self.runner)(&mut |timed| timed(1).map(drop))
    }

    /// The same on a CPU, where nothing is compiled at a first call, so a long one counts as a turn.
    pub fn run_first(&mut self) -> Result<()> {
        let mut seconds = 0.0;
        quiet::wait_until_quiet();
        (self.runner)(&mut |timed| timed(1).map(|time| seconds = time))?;
        if seconds >= 2.0 * LONG_CALL {
            self.watch.record(vec![seconds]);
        }
        Ok(())
    }

    fn take_turn(&mut self, pace: Pace) -> Result<()> {
        if pace.warm_up > 0.0 {
            quiet::wait_until_quiet();
        }
        (self.runner)(&mut |timed| self.watch.take_turn(pace, timed))
    }
}

/// A case that is ready to be timed.
pub struct Comparison<'c> {
    /// Our call.
    pub ours: Contender<'c>,
    /// What it is compared with.
    pub peers: Vec<Contender<'c>>,
    /// At full length.
    pub pace: Pace,
    /// What setting it up has found: the first call's time, the tolerance and the absent peers.
    pub found: Outcome,
}

impl<'c> Comparison<'c> {
    /// With no peers yet.
    pub fn new(pace: Pace, ours: Runner<'c>) -> Self {
        Self {
            ours: Contender::new(Role::Other, [OURS, ""], ours),
            peers: Vec::new(),
            pace,
            found: Outcome::default(),
        }
    }

    /// Adds a peer whose answer is not compared with ours.
    #[must_use]
    pub fn against(mut self, role: Role, name: &str, runner: Runner<'c>) -> Self {
        self.peers.push(Contender::new(role, [name, ""], runner));
        self
    }

    /// Adds a peer, given how far its answer is from ours, or else records why it gave none.
    pub fn enter(&mut self, mut peer: Contender<'c>, difference: Result<f64>) {
        match difference {
            Ok(difference) => {
                peer.difference = Some(difference);
                self.peers.push(peer);
            }
            Err(error) => self.note_absent(&peer.name(), &error),
        }
    }

    /// Records why a peer cannot take part.
    pub fn note_absent(&mut self, name: &str, error: &anyhow::Error) {
        self.found.absent.push(format!("{name}: {error:#}"));
    }

    /// Times everyone. A peer that fails is left out, with its reason.
    ///
    /// # Errors
    /// If our call fails.
    pub fn run(mut self) -> Result<Outcome> {
        let (timed, disturbed) = disturbance::watching(|| self.take_turns());
        timed?;
        let has_percentile = self.pace.sample == 0.0 && self.pace.warm_up > 0.0;
        let peer = |peer: Contender<'_>| PeerOutcome {
            time: Timing::of(&peer.watch, has_percentile),
            library: peer.library,
            variant: peer.variant,
            role: peer.role,
            difference: peer.difference,
        };
        Ok(Outcome {
            ours: Some(Timing::of(&self.ours.watch, has_percentile)),
            peers: self.peers.into_iter().map(peer).collect(),
            // A GPU's events do not depend on the host's cores.
            disturbed: disturbed && self.pace.warm_up > 0.0,
            ..self.found
        })
    }

    fn take_turns(&mut self) -> Result<()> {
        for round in 0..self.pace.rounds {
            let is_due = |watch: &Stopwatch| watch.turns() <= round && !watch.has_had_enough();
            let stays =
                |at: &usize| is_due(&self.peers[*at].watch) && !self.is_beaten(&self.peers[*at]);
            let peers = (0..self.peers.len()).filter(stays).map(Some);
            let mut order = Vec::from_iter(
                is_due(&self.ours.watch)
                    .then_some(None)
                    .into_iter()
                    .chain(peers),
            );
            // Nobody always follows the same contender, or always finds the device cooler.
            if round % 2 == 1 {
                order.reverse();
            }
            let mut failures = Vec::new();
            for place in order {
                match place {
                    None => self.ours.take_turn(self.pace)?,
                    Some(at) => failures.extend(
                        self.peers[at]
                            .take_turn(self.pace)
                            .err()
                            .map(|error| (at, error)),
                    ),
                }
            }
            failures.sort_by_key(|failure| failure.0);
            for (at, error) in failures.into_iter().rev() {
                let name = self.peers.remove(at).name();
                self.note_absent(&name, &error);
            }
        }
        Ok(())
    }

    /// Whether a peer is far behind us, a rival, or the best of its own role. The copies are one kernel at
    /// several depths, of which the first round picks one.
    fn is_beaten(&self, peer: &Contender<'_>) -> bool {
        let leads = |other: &&Contender<'_>| {
            other.role == peer.role || (other.role, peer.role) == (Role::Rival, Role::Other)
        };
        let leaders = self
            .peers
            .iter()
            .filter(leads)
            .map(|other| other.watch.seconds());
        let leader = leaders.fold(f64::INFINITY, f64::min);
        (peer.role == Role::Copy && peer.watch.seconds() > leader)
            || peer
                .watch
                .is_beaten_by(leader.min(FAR_BEHIND_US * self.ours.watch.seconds()))
    }
}

/// The largest relative difference between two answers: 1 if either has a NaN.
pub fn difference(ours: &[f64], theirs: &[f64]) -> f64 {
    ours.iter()
        .zip(theirs)
        .map(|(&a, &b)| relative_difference(a, b))
        .fold(0.0, f64::max)
}

pub(crate) fn relative_difference(a: f64, b: f64) -> f64 {
    match (a - b).abs() / a.abs().max(b.abs()) {
        _ if a == b => 0.0,
        gap if gap.is_nan() => 1.0,
        gap => gap,
    }
}
