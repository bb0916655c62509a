//! Wall-clock timing of one contender over several turns.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::statistics::quantile;

/// Long enough that reading the clock is lost in it, and short enough to miss most interruptions.
const SAMPLE: Duration = Duration::from_micros(250);
/// A call this long is its own warm-up.
pub const LONG_CALL: f64 = 0.015;

/// How long a race lasts.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// Turns for the contenders that stay to the end.
    pub rounds: usize,
    /// Untimed calls at the start of a turn, which wake the threads and fill the caches.
    pub warm_up: Duration,
    /// Timed calls in a turn.
    pub timed: Duration,
}

impl Pace {
    /// For published figures.
    pub const FULL: Self = Self {
        rounds: 5,
        warm_up: Duration::from_millis(3),
        timed: Duration::from_millis(4),
    };
    /// For many cases on one thread, which has no helpers to wake.
    pub(crate) const BRIEF: Self = Self {
        rounds: 7,
        warm_up: Duration::from_micros(500),
        timed: Duration::from_millis(1),
    };
    /// For a look while tuning.
    pub const QUICK: Self = Self {
        rounds: 3,
        warm_up: Duration::from_millis(2),
        timed: Duration::from_millis(2),
    };
}

/// The seconds that one call took, turn by turn.
#[derive(Clone, Debug, Default)]
pub struct Stopwatch {
    turns: Vec<f64>,
    fastest_sample: Option<f64>,
}

impl Stopwatch {
    /// Times one turn of `repeat`, which makes the number of calls that it is given.
    pub fn take_turn(
        &mut self,
        pace: Pace,
        repeat: &mut dyn FnMut(u64) -> Result<f64>,
    ) -> Result<()> {
        let mut time = |calls| {
            let start = Instant::now();
            repeat(calls).map(|_| start.elapsed())
        };
        let mut calls = 1;
        if !self.is_long() {
            let (start, mut blocks) = (Instant::now(), 0);
            // The first pass over an operand does not leave all of it in a large cache.
            while start.elapsed() < pace.warm_up || blocks < 2 {
                calls *= if time(calls)? < SAMPLE { 2 } else { 1 };
                blocks += 1;
            }
        }
        let (start, mut samples) = (Instant::now(), Vec::new());
        while samples.is_empty() || start.elapsed() < pace.timed {
            samples.push(time(calls)?.as_secs_f64() / calls as f64);
        }
        self.record(samples);
        Ok(())
    }

    /// Adds a turn that was timed elsewhere.
    pub fn record(&mut self, samples: Vec<f64>) {
        self.fastest_sample = samples
            .iter()
            .copied()
            .chain(self.fastest_sample)
            .reduce(f64::min);
        self.turns.push(quantile(samples, 0.5));
    }

    /// How many turns it has had.
    pub fn turns(&self) -> usize {
        self.turns.len()
    }

    /// The contender's figure: the median of its turns' medians.
    pub fn seconds(&self) -> f64 {
        quantile(self.turns.clone(), 0.5)
    }

    pub(super) fn fastest_sample(&self) -> Option<f64> {
        self.fastest_sample
    }

    fn is_long(&self) -> bool {
        self.fastest_sample
            .is_some_and(|seconds| seconds >= LONG_CALL)
    }

    /// Whether even its best sample is so far behind `leader` that more turns would be wasted.
    ///
    /// One unlucky turn must not hide the fastest peer, so only a long call is judged by its first.
    pub fn is_beaten_by(&self, leader: f64) -> bool {
        let margin = match self.turns() {
            1 if self.is_long() => 2.2,
            0 | 1 => return false,
            _ => 1.2,
        };
        self.fastest_sample
            .is_some_and(|seconds| seconds > margin * leader)
    }
}
