//! Timing several calls on a GPU in turns, with few runs for those that are long or far behind.

use anyhow::Result;

use super::Stopwatch;
use crate::gpu::{Call, GpuTimer};

/// A call that is this many times slower than another of its library cannot be that library's best.
const BEHIND_ITS_LIBRARY: f64 = 1.3;
/// No verdict turns on the second digit of a ratio this large.
const BEHIND_US: f64 = 4.0;

/// How long a race on a GPU lasts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GpuPace {
    /// Turns for the contenders that stay to the end.
    pub rounds: usize,
    /// The most runs in a turn.
    pub runs: usize,
    /// A turn ends early once its runs have taken this long.
    pub turn_seconds: f64,
}

impl GpuPace {
    pub const FULL: Self = Self {
        rounds: 5,
        runs: 9,
        turn_seconds: 3e-3,
    };
    pub const QUICK: Self = Self {
        rounds: 3,
        runs: 3,
        turn_seconds: 1e-3,
    };
    /// Every run takes the same time there.
    const EMULATED: Self = Self {
        rounds: 1,
        runs: 1,
        turn_seconds: 0.0,
    };

    pub fn new(emulated: bool, quick: bool) -> Self {
        match (emulated, quick) {
            (true, _) => Self::EMULATED,
            (_, true) => Self::QUICK,
            _ => Self::FULL,
        }
    }

    /// Gives `turn` to each of the field in every round that it `stays` for, given the round and its place.
    pub fn alternate<C>(
        self,
        field: &mut [C],
        stays: impl Fn(&[C], usize, usize) -> bool,
        mut turn: impl FnMut(&mut C) -> Result<()>,
    ) -> Result<()> {
        for round in 0..self.rounds {
            let mut order = Vec::from_iter((0..field.len()).filter(|&at| stays(field, round, at)));
            // Nobody always follows the same contender, or always finds the GPU cooler.
            if round % 2 == 1 {
                order.reverse();
            }
            order.into_iter().try_for_each(|at| turn(&mut field[at]))?;
        }
        Ok(())
    }

    /// Adds one turn of `call`, which has run before, to `watch`.
    pub fn take_turn(
        self,
        timer: &mut GpuTimer<'_>,
        call: &mut Call<'_>,
        watch: &mut Stopwatch,
    ) -> Result<()> {
        self.sample(watch, || timer.seconds(call))
    }

    /// The same, where `run` prepares and times one run.
    pub fn sample(self, watch: &mut Stopwatch, mut run: impl FnMut() -> Result<f64>) -> Result<()> {
        let mut samples = vec![run()?];
        while samples.len() < self.runs && samples.iter().sum::<f64>() < self.turn_seconds {
            samples.push(run()?);
        }
        watch.record(samples);
        Ok(())
    }
}

/// A call in a race.
pub(crate) struct Entrant<'a> {
    pub library: &'static str,
    pub call: Call<'a>,
    pub watch: Stopwatch,
}

impl<'a> Entrant<'a> {
    pub fn new(library: &'static str, call: Call<'a>) -> Self {
        Self {
            library,
            call,
            watch: Stopwatch::default(),
        }
    }
}

/// Times the field, whose first entrant is ours.
pub(crate) fn take_turns(
    timer: &mut GpuTimer<'_>,
    field: &mut [Entrant<'_>],
    pace: GpuPace,
) -> Result<()> {
    pace.alternate(
        field,
        |field, round, at| round == 0 || !is_far_behind(field, at, pace),
        |Entrant { call, watch, .. }| pace.take_turn(timer, call, watch),
    )
}

fn is_far_behind(field: &[Entrant<'_>], at: usize, pace: GpuPace) -> bool {
    let Entrant { library, watch, .. } = &field[at];
    let fellows = field.iter().filter(|other| other.library == *library);
    let its_best = fellows
        .map(|other| other.watch.seconds())
        .fold(f64::INFINITY, f64::min);
    let behind = |seconds: f64| {
        seconds > BEHIND_ITS_LIBRARY * its_best || seconds > BEHIND_US * field[0].watch.seconds()
    };
    // One unlucky run must not hide the fastest peer, so a short call gets a second turn.
    let judged = watch.turns() > 1 || watch.seconds() > pace.turn_seconds;
    judged && watch.fastest_sample().is_some_and(behind)
}
