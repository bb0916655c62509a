//! Waiting for the last contender's idle threads to stop spinning.

use std::time::{Duration, Instant};
use std::{fs, thread};

/// Longer than OpenMP's default spin of 200 ms.
const PATIENCE: Duration = Duration::from_millis(300);
/// Longer than the spin that `use_best_settings` leaves, for systems that do not show their threads.
const BLIND_WAIT: Duration = Duration::from_millis(5);

/// Returns once no other thread of this process wants a core.
pub(super) fn wait_until_quiet() {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        match running_threads() {
            Some(0 | 1) => return,
            Some(_) => thread::yield_now(),
            None => return thread::sleep(BLIND_WAIT),
        }
    }
}

fn running_threads() -> Option<usize> {
    let tasks = fs::read_dir("/proc/self/task").ok()?;
    let states = tasks.filter_map(|task| fs::read_to_string(task.ok()?.path().join("stat")).ok());
    let is_running = |stat: &String| {
        stat.rsplit_once(") ")
            .is_some_and(|(_, rest)| rest.starts_with('R'))
    };
    Some(states.filter(is_running).count())
}
