//! Timing one contender over several turns.

use std::time::Instant;

use anyhow::Result;

use crate::statistics::quantile;

/// A call that takes this many seconds is its own warm-up.
pub const LONG_CALL: f64 = 0.015;

/// Makes a call the given number of times, and returns the seconds that they took together.
pub type Timed<'a> = dyn FnMut(u64) -> Result<f64> + 'a;

/// The seconds that `work` takes by the host's clock.
pub fn on_host<R>(work: impl FnOnce() -> Result<R>) -> Result<f64> {
    let start = Instant::now();
    work().map(|_| start.elapsed().as_secs_f64())
}

/// How contenders are sampled. Times are in seconds.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// Turns for the contenders that stay to the end.
    pub rounds: usize,
    /// Untimed calls at the start of a turn, which wake the threads and fill the caches.
    pub warm_up: f64,
    /// The warm-up doubles the calls in a sample until it takes this long.
    pub sample: f64,
    /// A turn ends when its samples have taken this long,
    pub timed: f64,
    /// or when it has this many.
    pub samples: usize,
}

impl Pace {
    /// A sample is long enough to hide reading the clock, and short enough to miss most interruptions.
    pub const CPU: Self = Self {
        rounds: 5,
        warm_up: 3e-3,
        sample: 250e-6,
        timed: 4e-3,
        samples: usize::MAX,
    };
    /// For one thread, which has no others to wake.
    pub const SERIAL: Self = Self {
        rounds: 7,
        warm_up: 500e-6,
        timed: 1e-3,
        ..Self::CPU
    };
    /// Each sample is one call from a cold cache, so there is nothing to warm.
    pub const GPU: Self = Self {
        rounds: 3,
        warm_up: 0.0,
        sample: 0.0,
        timed: 2e-3,
        samples: 7,
    };
    /// Each call is timed by itself, as a controller sees it, often enough for a 99th percentile.
    pub const TICKS: Self = Self {
        rounds: 5,
        warm_up: 1e-3,
        sample: 0.0,
        timed: 25e-3,
        samples: 1000,
    };
    /// Every run takes the same time there.
    pub const EMULATED: Self = Self {
        rounds: 1,
        samples: 1,
        ..Self::GPU
    };

    /// The pace of a GPU or of the emulator.
    pub fn on_gpu(is_emulated: bool, is_quick: bool) -> Self {
        match (is_emulated, is_quick) {
            (true, _) => Self::EMULATED,
            (_, true) => Self::GPU.quick(),
            _ => Self::GPU,
        }
    }

    /// Fewer and shorter turns.
    #[must_use]
    pub fn quick(self) -> Self {
        Self {
            rounds: self.rounds.min(3),
            warm_up: self.warm_up * 2.0 / 3.0,
            timed: self.timed / 2.0,
            samples: (self.samples / 2).max(1),
            ..self
        }
    }
}

/// The seconds that one call took, turn by turn.
#[derive(Clone, Debug, Default)]
pub struct Stopwatch {
    /// Each turn's median.
    turns: Vec<f64>,
    samples: Vec<f64>,
}

impl Stopwatch {
    /// Times one turn.
    pub fn take_turn(&mut self, pace: Pace, timed: &mut Timed<'_>) -> Result<()> {
        let (start, mut calls) = (Instant::now(), 1);
        let is_cold = pace.warm_up > 0.0 && !self.is_long();
        for pass in (1..).take_while(|_| is_cold) {
            let seconds = timed(calls)?;
            // The first pass over an operand does not leave all of it in a large cache.
            let is_warm = pass > 1 && start.elapsed().as_secs_f64() >= pace.warm_up;
            if seconds < pace.sample {
                calls *= 2;
            } else if is_warm || seconds >= 2.0 * LONG_CALL * calls as f64 {
                break;
            }
        }
        let (mut samples, mut total) = (Vec::new(), 0.0);
        while samples.is_empty() || (total < pace.timed && samples.len() < pace.samples) {
            let seconds = timed(calls)?;
            total += seconds;
            samples.push(seconds / calls as f64);
        }
        self.record(samples);
        Ok(())
    }

    /// Adds a turn that was timed elsewhere.
    pub fn record(&mut self, samples: Vec<f64>) {
        self.samples.extend(&samples);
        self.turns.push(quantile(samples, 0.5));
    }

    /// How many turns it has had.
    pub fn turns(&self) -> usize {
        self.turns.len()
    }

    /// Every turn's samples.
    pub fn samples(&self) -> &[f64] {
        &self.samples
    }

    /// The contender's figure: the median of its turns' medians.
    pub fn seconds(&self) -> f64 {
        quantile(self.turns.clone(), 0.5)
    }

    /// NaN before the first turn.
    fn fastest(&self) -> f64 {
        self.samples.iter().copied().fold(f64::NAN, f64::min)
    }

    fn is_long(&self) -> bool {
        self.fastest() >= LONG_CALL
    }

    /// Whether even its best sample is so far behind `leader` that more turns would be wasted.
    ///
    /// One unlucky turn must not hide the fastest peer, so only a long call is judged by its first.
    pub fn is_beaten_by(&self, leader: f64) -> bool {
        match self.turns() {
            0 => false,
            1 => self.is_long() && self.fastest() > 2.2 * leader,
            _ => self.fastest() > 1.2 * leader,
        }
    }

    /// Whether its calls are so long that it has had enough: three of 50 ms, or one of a second.
    pub fn has_had_enough(&self) -> bool {
        self.fastest() >= if self.turns() < 3 { 1.0 } else { 0.05 }
    }
}
