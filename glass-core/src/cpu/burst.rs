//! Whether a thread's calls have been coming one after another.
//!
//! Waking a helper costs the caller more than a job of a few microseconds gains from it. But helpers
//! linger, so in a long enough burst of such jobs one waking serves them all.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::team::LINGER;

/// Several times what waking the helpers takes.
const LONG_ENOUGH: Duration = Duration::from_micros(300);

thread_local! {
    /// When the burst began, and its latest call.
    static BURST: Cell<Option<[Instant; 2]>> = const { Cell::new(None) };
}

/// Counts one call, and tells whether it is in a long burst.
pub fn continues() -> bool {
    let now = Instant::now();
    let (burst, is_long) = after_call(BURST.get(), now);
    BURST.set(Some(burst));
    is_long
}

fn after_call(burst: Option<[Instant; 2]>, now: Instant) -> ([Instant; 2], bool) {
    let began = match burst {
        Some([began, latest]) if now - latest < LINGER => began,
        _ => now,
    };
    ([began, now], now - began > LONG_ENOUGH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_many_close_calls_are_a_burst_and_a_pause_ends_it() {
        let (start, mut burst) = (Instant::now(), None);
        let verdicts = [0, 90, 180, 270, 360, 450, 1000, 1001].map(|micros| {
            let (next, is_long) = after_call(burst, start + Duration::from_micros(micros));
            burst = Some(next);
            is_long
        });
        assert_eq!(
            verdicts,
            [false, false, false, false, true, true, false, false]
        );
    }
}
