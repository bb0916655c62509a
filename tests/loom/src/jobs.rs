//! The team's contract: each task runs once, before `run` returns, and no worker index is shared.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use loom::cell::Cell;

use crate::{model, team};

/// Plain counters. loom fails the test if two threads touch one with nothing ordering them.
pub struct Counters(Vec<Cell<usize>>);

// SAFETY: loom checks each access.
unsafe impl Sync for Counters {}

impl Counters {
    pub fn new(len: usize) -> Self {
        Self((0..len).map(|_| Cell::new(0)).collect())
    }

    pub fn bump(&self, index: usize) {
        self.0[index].set(self.0[index].get() + 1);
    }

    pub fn values(&self) -> Vec<usize> {
        self.0.iter().map(Cell::get).collect()
    }
}

/// Returns how many tasks the helpers ran.
fn run_job(workers: usize, tasks: usize) -> usize {
    let (by_task, by_worker) = (Counters::new(tasks), Counters::new(workers));
    team::run(workers, tasks, &|worker, task| {
        by_task.bump(task);
        by_worker.bump(worker);
    });
    assert_eq!(by_task.values(), vec![1; tasks]);
    by_worker.values()[1..].iter().sum()
}

#[test]
fn each_task_runs_once_even_if_a_helper_steals_it() {
    static HAS_STOLEN: AtomicBool = AtomicBool::new(false);
    model(3, || _ = HAS_STOLEN.fetch_or(run_job(2, 3) > 1, Relaxed));
    assert!(HAS_STOLEN.load(Relaxed), "no schedule had a helper steal");
}

#[test]
fn a_helper_that_is_late_for_one_job_does_not_disturb_the_next() {
    model(2, || {
        run_job(2, 2);
        run_job(2, 3);
    });
}

#[test]
fn two_helpers_take_different_slots() {
    model(2, || _ = run_job(3, 3));
}

#[test]
fn a_helpers_panic_reaches_the_caller() {
    static HAS_PANICKED: AtomicBool = AtomicBool::new(false);
    model(3, || {
        let by_worker = Counters::new(2);
        let work = |worker, _| {
            by_worker.bump(worker);
            if worker == 1 {
                panic::resume_unwind(Box::new("a task failed"));
            }
        };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| team::run(2, 2, &work)));
        assert_eq!(outcome.is_err(), by_worker.values()[1] > 0);
        HAS_PANICKED.fetch_or(outcome.is_err(), Relaxed);
    });
    assert!(
        HAS_PANICKED.load(Relaxed),
        "no schedule gave the helper a task"
    );
}
