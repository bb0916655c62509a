//! Noticing that other programs took the cores during a comparison.

use std::fs;
use std::time::Instant;

/// Linux counts processor time in hundredths of a second.
const TICKS_PER_SECOND: f64 = 100.0;
/// The counters are sampled, so they drift apart by a few ticks on an idle machine too.
const SLACK_TICKS: f64 = 4.0;
const TOLERATED_CORES: f64 = 0.15;

/// Runs `work`, and tells whether other programs were busy meanwhile, where the system shows that.
pub(super) fn watching<R>(work: impl FnOnce() -> R) -> (R, bool) {
    let (start, before) = (Instant::now(), others_ticks());
    let result = work();
    let allowed = SLACK_TICKS + TOLERATED_CORES * TICKS_PER_SECOND * start.elapsed().as_secs_f64();
    let taken = others_ticks()
        .zip(before)
        .map(|(after, before)| after - before);
    (result, taken.is_some_and(|ticks| ticks > allowed))
}

/// The whole machine's user, nice and system time, less this process's.
fn others_ticks() -> Option<f64> {
    let sum = |line: &str, first, count| {
        let fields = line.split_whitespace().skip(first).take(count);
        fields
            .map(|field| field.parse::<f64>().ok())
            .sum::<Option<f64>>()
    };
    let (machine, own) = (
        fs::read_to_string("/proc/stat").ok()?,
        fs::read_to_string("/proc/self/stat").ok()?,
    );
    Some(sum(&machine, 1, 3)? - sum(own.rsplit_once(')')?.1, 11, 2)?)
}
