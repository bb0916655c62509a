//! A fork-join on rayon's pool for jobs of a few microseconds and up.
//!
//! `rayon::join` from outside the pool puts the caller to sleep and wakes a worker, which costs
//! tens of microseconds each way. Here the caller starts work at once, and helpers join in if they
//! arrive in time. It never waits for a helper that has not begun and never runs another job, so
//! calls from inside rayon cannot deadlock.

use std::cell::{Cell, UnsafeCell};
use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};
use std::{hint, thread};

use super::{float_mode, pool};
use crate::Result;
use crate::heap::{Shared, has_room, try_collect};

type Work<'w> = dyn Fn(usize, usize) + Sync + 'w;

/// How long an idle helper waits for the next job: about what it would cost to wake it again.
const LINGER: Duration = Duration::from_micros(100);
/// After this long a helper goes back to the pool between jobs, so that other work gets its turn.
const TENURE: Duration = Duration::from_millis(2);

/// More than rayon allocates to queue a job. It aborts if it cannot.
const INVITATION_BYTES: usize = 4096;

/// The state word: a job's number, whether helpers may enter it, and how many are inside.
const NEXT_JOB: u64 = 1 << 32;
const OPEN: u64 = 1 << 31;
const INSIDE: u64 = OPEN - 1;

thread_local! {
    static TEAM: Cell<Option<Shared<Team>>> = const { Cell::new(None) };
}

/// One calling thread's helpers.
struct Team {
    state: AtomicU64,
    /// Written by the caller while no job is open, and read by those inside one.
    job: UnsafeCell<Job>,
    seats: Vec<Seat>,
    caller: Option<usize>,
}

#[derive(Clone, Copy)]
struct Job {
    work: *const Work<'static>,
    workers: usize,
    tasks: usize,
}

/// A worker's share of the tasks, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Seat {
    taken: AtomicUsize,
    has_helper: AtomicBool,
}

// SAFETY: `state` guards `job`, and the work that it points to is `Sync`.
unsafe impl Send for Team {}
// SAFETY: as for `Send`.
unsafe impl Sync for Team {}

/// Part `index` of `0..total`, cut into `parts` whose lengths differ by at most one.
#[inline]
pub fn even_share(total: usize, parts: usize, index: usize) -> Range<usize> {
    let start = |part: usize| total / parts * part + part.min(total % parts);
    start(index)..start(index + 1)
}

pub fn run(workers: usize, tasks: usize, work: &Work<'_>) {
    let alone = || (0..tasks).for_each(|task| work(0, task));
    if workers == 1 {
        return alone();
    }
    // SAFETY: only the lifetime changes. `lead` does not return or unwind while a helper is inside.
    let work = unsafe { std::mem::transmute::<*const Work<'_>, *const Work<'static>>(work) };
    let job = Job {
        work,
        workers,
        tasks,
    };
    let kept = TEAM.try_with(Cell::take).ok().flatten();
    let team = kept.filter(|team| team.seats.len() >= workers);
    let Some(team) = team.or_else(|| Team::new(job).ok()) else {
        return float_mode::in_default(&alone);
    };
    float_mode::in_default(&|| Team::lead(&team, job));
    // During the thread's teardown the team is simply dropped.
    let _ = TEAM.try_with(|cell| cell.set(Some(team)));
}

impl Team {
    fn new(job: Job) -> Result<Shared<Self>> {
        let seats = pool::threads().max(job.workers);
        Shared::new(Self {
            state: AtomicU64::new(0),
            job: UnsafeCell::new(job),
            seats: try_collect((0..seats).map(|_| Ok(Seat::default())))?,
            caller: rayon::current_thread_index(),
        })
    }

    fn lead(team: &Shared<Self>, job: Job) {
        // SAFETY: only this thread leads the team, and its last job was closed and emptied.
        unsafe { *team.job.get() = job };
        let seats = &team.seats[..job.workers];
        seats.iter().for_each(|seat| seat.taken.store(0, Relaxed));
        team.state.fetch_add(NEXT_JOB | OPEN, Release);
        let _close = Close(team);
        for (worker, seat) in seats.iter().enumerate().skip(1) {
            if !seat.has_helper.load(Acquire) && has_room(INVITATION_BYTES) {
                seat.has_helper.store(true, Relaxed);
                let team = team.clone();
                rayon::spawn(move || team.help(worker));
            }
        }
        // SAFETY: the job is open until `_close` is dropped.
        unsafe { team.work(0) };
    }

    fn help(&self, worker: usize) {
        // A caller inside the pool may later pick up its own unanswered invitation.
        if rayon::current_thread_index() != self.caller {
            float_mode::in_default(&|| self.serve(worker));
        }
        self.seats[worker].has_helper.store(false, Release);
    }

    fn serve(&self, worker: usize) {
        let arrived = Instant::now();
        let (mut last_busy, mut last_job) = (arrived, None);
        loop {
            let state = self.state.load(Relaxed);
            let number = Some(state / NEXT_JOB);
            let is_new = state & OPEN != 0 && number != last_job;
            if is_new && self.enter(state) {
                // SAFETY: the job cannot end while this helper is counted as inside.
                unsafe { self.work(worker) };
                self.state.fetch_sub(1, Release);
                (last_busy, last_job) = (Instant::now(), number);
                if last_busy - arrived > TENURE {
                    return;
                }
            } else if !is_new && last_busy.elapsed() > LINGER {
                return;
            } else {
                hint::spin_loop();
            }
        }
    }

    fn enter(&self, state: u64) -> bool {
        let entered = self
            .state
            .compare_exchange(state, state + 1, AcqRel, Relaxed);
        entered.is_ok()
    }

    /// # Safety
    /// A job is open or waiting for this thread to leave.
    unsafe fn work(&self, worker: usize) {
        // SAFETY: during a job the cell is not written, and the work is still borrowed.
        let (Job { workers, tasks, .. }, work) =
            unsafe { (*self.job.get(), &*(*self.job.get()).work) };
        if worker >= workers {
            return;
        }
        for seat in (worker..workers).chain(0..worker) {
            let (share, taken) = (even_share(tasks, workers, seat), &self.seats[seat].taken);
            while taken.load(Relaxed) < share.len() {
                let next = taken.fetch_add(1, Relaxed);
                if next < share.len() {
                    work(worker, share.start + next);
                }
            }
        }
    }
}

/// Ends a job and waits for the helpers inside it, on unwinding too.
struct Close<'t>(&'t Team);

impl Drop for Close<'_> {
    fn drop(&mut self) {
        const SPINS_BEFORE_YIELDING: u32 = 4096;
        self.0.state.fetch_and(!OPEN, Relaxed);
        let mut spins = 0;
        while self.0.state.load(Acquire) & INSIDE != 0 {
            if spins < SPINS_BEFORE_YIELDING {
                spins += 1;
                hint::spin_loop();
            } else {
                thread::yield_now();
            }
        }
    }
}
