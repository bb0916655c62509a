//! How many threads a job is worth.
//!
//! That depends on its length, and on two things that only a clock can tell:
//!
//! - whether the helper threads are awake. They spin for a while after each job, so they are in a
//!   burst of calls. Otherwise each costs a wake-up and then that spin, which only a long job repays.
//! - how many other threads are making calls. They divide the pool among them.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Instant;

use super::Cpu;
use super::team::SPIN_TIME;

// Times are in nanoseconds. `glass-bench report many-cores` chose them, on 16 cores of a Xeon.

/// A shorter job stays on its thread: telling the helpers and hearing back takes up to 2 µs.
const SHARED_FROM: usize = 2500;
/// The least work for each helper that is awake, and for each that must be woken.
const AWAKE_SHARE: usize = 750;
const ASLEEP_SHARE: usize = 60_000;
/// Calls are a burst once they have followed each other closely for this long.
const BURST_FROM: u64 = 300_000;
/// A thread counts the other callers this often, and is itself counted for twice as long after a call.
const CENSUS_PERIOD: u64 = 100_000;

/// Until when each calling thread counts as busy. A counter of the calls in progress would be simpler,
/// but sixteen cores that update one cache line wait longer for it than a short job takes.
static BUSY_UNTIL: [AtomicU64; 128] = [const { AtomicU64::new(0) }; 128];

thread_local! {
    static HISTORY: Cell<History> = const { Cell::new(History::NEW) };
}

/// One thread's recent calls.
#[derive(Clone, Copy)]
struct History {
    burst_began: u64,
    last_ended: Option<u64>,
    /// This thread's entry in [`BUSY_UNTIL`], and what it last wrote there.
    slot: Option<usize>,
    busy_until: u64,
    callers: usize,
    next_census: u64,
}

impl History {
    const NEW: Self = Self {
        burst_began: 0,
        last_ended: None,
        slot: None,
        busy_until: 0,
        callers: 1,
        next_census: 0,
    };

    /// Records a job that starts `now`, and tells whether it is part of a burst.
    fn begin(&mut self, now: u64) -> bool {
        let spin_time = SPIN_TIME.as_nanos() as u64;
        if (self.last_ended).is_none_or(|ended| now > ended.saturating_add(spin_time)) {
            self.burst_began = now;
        }
        now - self.burst_began > BURST_FROM
    }

    fn stay_busy(&mut self, until: u64) {
        static NEXT_SLOT: AtomicUsize = AtomicUsize::new(0);
        let next_slot = || NEXT_SLOT.fetch_add(1, Relaxed) % BUSY_UNTIL.len();
        self.busy_until = until.saturating_add(2 * CENSUS_PERIOD);
        BUSY_UNTIL[*self.slot.get_or_insert_with(next_slot)].store(self.busy_until, Relaxed);
    }

    /// The threads that are making calls, this one included.
    fn callers(&mut self, now: u64, nanos: u64) -> usize {
        // Work that is bound by memory may take several times its estimate.
        let latest_end = now.saturating_add(nanos.saturating_mul(4));
        if latest_end.saturating_add(CENSUS_PERIOD) > self.busy_until {
            self.stay_busy(latest_end);
        }
        if now >= self.next_census {
            let busy = BUSY_UNTIL.iter().filter(|until| until.load(Relaxed) > now);
            (self.callers, self.next_census) = (busy.count().max(1), now + CENSUS_PERIOD);
        }
        self.callers
    }
}

/// The threads that a job can use if they are awake. From two they rise one at a time, so that a job whose
/// estimate is poor is not several times quicker than its neighbour.
fn worth_awake(nanos: usize) -> usize {
    (nanos / AWAKE_SHARE).min(2 + (nanos - SHARED_FROM) / (AWAKE_SHARE / 3))
}

fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

/// A [`Cpu`] with the threads that one job is to use. Drop it when the job ends.
pub struct Claim {
    cpu: Cpu,
    is_timed: bool,
}

impl Cpu {
    /// The threads for a job that would take one core about `nanos`. A short job reads no clock, and
    /// does not start rayon's pool.
    #[inline]
    pub fn claim(self, nanos: usize) -> Claim {
        match self.most_threads == 1 || nanos < SHARED_FROM {
            true => Claim {
                cpu: self.serial(),
                is_timed: false,
            },
            false => self.claim_threads(nanos),
        }
    }

    fn claim_threads(self, nanos: usize) -> Claim {
        let (mut threads, is_outermost) = (worth_awake(nanos), !self.is_awake);
        if is_outermost {
            let (mut history, now) = (HISTORY.get(), now());
            if !history.begin(now) {
                threads = 1 + nanos / ASLEEP_SHARE;
            }
            let callers = history.callers(now, nanos as u64);
            HISTORY.set(history);
            if threads > 1 {
                threads = threads.min(self.threads() / callers);
            }
        }
        Claim {
            cpu: self.at_most(threads).awake(),
            is_timed: is_outermost,
        }
    }
}

impl Deref for Claim {
    type Target = Cpu;

    #[inline]
    fn deref(&self) -> &Cpu {
        &self.cpu
    }
}

impl Drop for Claim {
    #[inline]
    fn drop(&mut self) {
        fn record_end() {
            let (mut history, now) = (HISTORY.get(), now());
            history.last_ended = Some(now);
            // A job that was overestimated must not keep others from the threads.
            if history.busy_until > now + 4 * CENSUS_PERIOD {
                history.stay_busy(now);
            }
            HISTORY.set(history);
        }
        if self.is_timed {
            record_end();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bursts<const N: usize>(starts_in_micros: [u64; N], micros: u64) -> [bool; N] {
        let mut history = History::NEW;
        starts_in_micros.map(|start| {
            let is_burst = history.begin(start * 1000);
            history.last_ended = Some((start + micros) * 1000);
            is_burst
        })
    }

    #[test]
    fn only_many_close_calls_are_a_burst_and_a_pause_ends_it() {
        assert_eq!(
            bursts([0, 90, 180, 270, 360, 450, 1000, 1001], 5),
            [false, false, false, false, true, true, false, false]
        );
    }

    #[test]
    fn the_pause_is_measured_from_the_end_of_the_last_call() {
        assert_eq!(bursts([0, 250, 500], 240), [false, false, true]);
        assert_eq!(bursts([0, 2000, 4000], 240), [false; 3]);
    }

    #[test]
    fn a_caller_counts_the_others_only_while_they_are_busy() {
        // Far in the future, so that the calls of other tests have all ended.
        let now = u64::MAX / 2;
        let [mut first, mut second] = [History::NEW; 2];
        assert_eq!(first.callers(now, 5000), 1);
        assert_eq!(second.callers(now, 5000), 2);
        assert_eq!(second.callers(now + 1_000_000, 5000), 1);
    }
}
