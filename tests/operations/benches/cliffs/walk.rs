//! Walks one dimension of a call, and finds the neighbouring sizes whose speeds differ most.

use glass_l3::Result;
use glass_test_data::{Rng, TestScalar};

use crate::call::Call;
use crate::timer::{Timer, median};

/// A jump counts if the slower call takes longer than this, in seconds.
const SHORTEST: f64 = 10e-6;
/// A walk ends at the first call that takes longer than this,
const LONGEST: f64 = 3e-3;
/// and does not start if its first call has more work than this, times the root of the threads.
const MAX_FIRST_WORK: f64 = 3e7;
/// Two sizes whose times for each unit of work differ by this factor are bisected.
const SUSPECT: f64 = 1.5;
/// How many times each of two neighbours is measured again, in alternation.
const ROUNDS: usize = 7;

/// A measured call.
#[derive(Clone, Copy)]
pub struct Point<T: 'static> {
    pub call: Call<T>,
    pub seconds: f64,
}

/// The factor between two calls' times for each unit of work. It is at least 1.
pub fn jump<T: TestScalar>(pair: &[Point<T>; 2]) -> f64 {
    let [a, b] = pair.map(|point| point.seconds / point.call.work());
    a.max(b) / a.min(b)
}

pub struct Walk<'t, T: 'static> {
    pub timer: &'t mut Timer<T>,
    pub start: Call<T>,
    pub dimension: usize,
    /// The least jump that the caller reports.
    pub threshold: f64,
}

impl<T: TestScalar> Walk<'_, T> {
    /// Whether the first call is small enough.
    pub fn can_start(&self, threads: usize) -> bool {
        self.start.fits() && self.start.work() < MAX_FIRST_WORK * (threads as f64).sqrt()
    }

    /// The pairs of neighbours that bisection ends at, each measured again, or `None` if the walk
    /// had no two sizes of the right duration.
    pub fn run(&mut self, rng: &mut Rng) -> Result<Option<Vec<[Point<T>; 2]>>> {
        let (mut last, mut found) = (self.measure(1)?, None);
        while last.seconds < LONGEST {
            let size = next_size(rng, last.call.sizes[self.dimension]);
            if !self.start.with_size(self.dimension, size).fits() {
                break;
            }
            let pair = [last, self.measure(size)?];
            if is_long_enough(&pair) {
                let pairs: &mut Vec<_> = found.get_or_insert_default();
                pairs.extend(self.bisect(pair)?);
            }
            last = pair[1];
        }
        Ok(found)
    }

    fn measure(&mut self, size: usize) -> Result<Point<T>> {
        let call = self.start.with_size(self.dimension, size);
        let seconds = self.timer.time(&call)?;
        Ok(Point { call, seconds })
    }

    /// Keeps the half with the larger jump, until the sizes are neighbours or the jump has gone.
    fn bisect(&mut self, mut pair: [Point<T>; 2]) -> Result<Option<[Point<T>; 2]>> {
        while jump(&pair) >= SUSPECT.min(self.threshold) && is_long_enough(&pair) {
            let [low, high] = pair.map(|point| point.call.sizes[self.dimension]);
            if high == low + 1 {
                return Ok(Some(self.measure_again(low)?).filter(is_long_enough));
            }
            let middle = self.measure(low.midpoint(high))?;
            let (lower, upper) = ([pair[0], middle], [middle, pair[1]]);
            pair = if jump(&lower) > jump(&upper) {
                lower
            } else {
                upper
            };
        }
        Ok(None)
    }

    /// Medians of alternating measurements, so that a disturbance falls on both calls or on neither.
    fn measure_again(&mut self, low: usize) -> Result<[Point<T>; 2]> {
        let rounds = (0..ROUNDS).map(|_| Ok([self.measure(low)?, self.measure(low + 1)?]));
        let rounds = rounds.collect::<Result<Vec<_>>>()?;
        Ok([0, 1].map(|which| Point {
            call: rounds[0][which].call,
            seconds: median(&mut Vec::from_iter(
                rounds.iter().map(|pair| pair[which].seconds),
            )),
        }))
    }
}

fn is_long_enough<T>(pair: &[Point<T>; 2]) -> bool {
    pair.iter().any(|point| point.seconds > SHORTEST)
}

/// Every power of two, where cache-set conflicts show, and one random size between each two.
fn next_size(rng: &mut Rng, size: usize) -> usize {
    match size.is_power_of_two() && size > 1 {
        true => size + 1 + rng.below(size - 1),
        false => (size + 1).next_power_of_two(),
    }
}
