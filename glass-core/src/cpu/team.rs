//! A low-latency fork-join on rayon's pool, for jobs of a few microseconds and up.
//!
//! `rayon::join` from outside the pool puts the caller to sleep and wakes a worker, which costs
//! tens of microseconds each way. Here the caller is worker 0 and starts at once. It spawns a rayon
//! job for each other worker slot, and those helper threads join in if they arrive in time. They then
//! spin for a while, so that the caller's next job finds them awake.
//!
//! Each slot has a contiguous share of the tasks, and a worker that has done its own steals from the
//! others. The caller never waits for a helper that has not begun, and never runs an unrelated rayon
//! job, so a call from inside rayon cannot deadlock. Until it steals, a helper writes only to its own
//! slot: sixteen threads contending for one cache line take longer than a mid-sized call.
//!
//! `tests/loom` model-checks this file, so its synchronisation primitives come from [`sync`].

use std::any::Any;
use std::cell::Cell;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::slice;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::time::Duration;

use super::sync::{
    self, Arc, AtomicBool, AtomicU8, AtomicU64, AtomicUsize, Instant, Mutex, UnsafeCell,
};
use super::{float_mode, pool};

type Work<'w> = dyn Fn(usize, usize) + Sync + 'w;

/// How long an idle helper spins for the next job: about what it would cost to wake it again.
pub const SPIN_TIME: Duration = Duration::from_micros(100);
/// After this long, a helper returns to rayon between jobs, so that it starves no other work.
const TIME_SLICE: Duration = Duration::from_millis(2);
/// A helper that has done its share waits this long for the job to end before it steals tasks.
/// Stealing moves operands between caches, so it pays only if another worker is really late.
const STEAL_DELAY: Duration = Duration::from_micros(2);

/// One step of the job number in [`Team::state`].
const NEXT_JOB: u64 = 1 << 32;

// The values of `Slot::helper`. There are as many `SPAWNED` slots as jobs of this team in rayon's queue.
const VACANT: u8 = 0;
const SPAWNED: u8 = 1;
const OCCUPIED: u8 = 2;

sync::thread_local! {
    static TEAM: Cell<Option<Arc<Team>>> = const { Cell::new(None) };
}

/// What one calling thread shares with its helpers. It is reused from job to job.
struct Team {
    /// The job's number in the high half. The low half is its number of workers, or 0 once it is closed.
    state: AtomicU64,
    /// The caller writes it while no job is open, and workers read it while they are in the job.
    job: UnsafeCell<Job>,
    slots: Vec<Slot>,
    /// The caller's index in rayon's pool, if it is one of the pool's threads.
    caller: Option<usize>,
    /// Saves locking `panic` after every job. It is never cleared, because unwinding drops the team.
    has_panicked: AtomicBool,
    /// A helper's panic, for the caller to resume.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

// SAFETY: `state` and the slots' `is_in_job` flags keep writes of `job` apart from reads, and the
// closure that it points to is `Sync`.
unsafe impl Send for Team {}
// SAFETY: as for `Send`.
unsafe impl Sync for Team {}

#[derive(Clone, Copy)]
struct Job {
    work: *const Work<'static>,
    workers: usize,
    tasks: usize,
}

/// One worker's place in the team, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Slot {
    /// How many tasks of this slot's share have been claimed, by any worker.
    claimed: AtomicUsize,
    /// Set while the slot's helper may be using the job. The caller waits for it to clear.
    is_in_job: AtomicBool,
    /// `VACANT`, `SPAWNED` or `OCCUPIED`.
    helper: AtomicU8,
    /// The thread that had this slot last, whose cache may still hold its share of the operands.
    last_thread: AtomicUsize,
}

impl Slot {
    /// Changes `helper` from `from` to `to`, and returns whether it did.
    fn try_transition(&self, from: u8, to: u8) -> bool {
        // A failed compare-exchange would still take the cache line from its owner, so load first.
        self.helper.load(Relaxed) == from
            && self
                .helper
                .compare_exchange(from, to, SeqCst, Relaxed)
                .is_ok()
    }
}

/// Part `index` of `0..total`, cut into `parts` whose lengths differ by at most one.
#[inline]
pub fn even_share(total: usize, parts: usize, index: usize) -> Range<usize> {
    let start = |part: usize| total / parts * part + part.min(total % parts);
    start(index)..start(index + 1)
}

/// Calls `work(worker, task)` once for each task, on up to `workers` threads, and waits for them all.
pub fn run(workers: usize, tasks: usize, work: &Work<'_>) {
    if workers == 1 {
        return (0..tasks).for_each(|task| work(0, task));
    }
    // SAFETY: only the lifetime changes. `lead` neither returns nor unwinds while a helper is in the job.
    let work = unsafe { std::mem::transmute::<*const Work<'_>, *const Work<'static>>(work) };
    let job = Job {
        work,
        workers,
        tasks,
    };
    // The team is out of the cell while it works, so a nested call gets a team of its own.
    let cached = TEAM.try_with(Cell::take).ok().flatten();
    let team = cached
        .filter(|team| team.slots.len() >= workers)
        .unwrap_or_else(|| Team::new(job));
    float_mode::in_default(&|| Team::lead(&team, job));
    team.resume_panic();
    // During the thread's teardown the team is simply dropped.
    let _ = TEAM.try_with(|cell| cell.set(Some(team)));
}

impl Team {
    fn new(job: Job) -> Arc<Self> {
        let slots = pool::threads().max(job.workers);
        Arc::new(Self {
            state: AtomicU64::new(0),
            job: UnsafeCell::new(job),
            slots: (0..slots).map(|_| Slot::default()).collect(),
            caller: sync::current_thread_index(),
            has_panicked: AtomicBool::new(false),
            panic: Mutex::new(None),
        })
    }

    /// The caller's side: opens the job, works until no task is unclaimed, and closes it.
    fn lead(team: &Arc<Self>, job: Job) {
        // SAFETY: only this thread leads the team, and every helper has left its previous job.
        team.job.with_mut(|cell| unsafe { *cell = job });
        let number = team.state.load(Relaxed).wrapping_add(NEXT_JOB);
        team.state.store(number | job.workers as u64, SeqCst);
        let _close = CloseGuard(team, job.workers);
        Self::spawn_helpers(team, &team.slots[1..job.workers]);
        // SAFETY: the job is open until `_close` is dropped.
        unsafe { team.work(0, job.workers) };
    }

    /// Unwinds if a helper panicked in the job that has just closed.
    fn resume_panic(&self) {
        if self.has_panicked.load(Relaxed) {
            let payload = self
                .panic
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .take();
            panic::resume_unwind(
                payload.expect("a helper stores its panic before it leaves the job"),
            );
        }
    }

    /// Spawns a rayon job for each of these slots that is vacant.
    fn spawn_helpers(team: &Arc<Self>, slots: &[Slot]) {
        // This load pairs with the store in `help`: a helper that is leaving either sees the new
        // job, or is seen here to have left.
        if slots.iter().any(|slot| slot.helper.load(SeqCst) == VACANT) {
            // All are marked before any is spawned, so that each thread can find its previous slot.
            let marked = slots
                .iter()
                .filter(|slot| slot.try_transition(VACANT, SPAWNED));
            for _ in 0..marked.count() {
                let team = Arc::clone(team);
                sync::spawn(move || Self::help(&team));
            }
        }
    }

    /// The spawned job: occupies a slot, preferably this thread's previous one, and serves jobs from it.
    fn help(team: &Arc<Self>) {
        let thread = sync::current_thread_index();
        let slots = || team.slots.iter().enumerate();
        let previous = slots().filter(|(_, slot)| Some(slot.last_thread.load(Relaxed)) == thread);
        let mut search = previous.chain(slots().cycle());
        let found = search.find(|(_, slot)| slot.try_transition(SPAWNED, OCCUPIED));
        let (worker, slot) = found.expect("the search cycles until it succeeds");
        // A caller inside the pool may later run a job that it spawned itself. It has nothing to help with.
        if thread == team.caller {
            return slot.helper.store(VACANT, Release);
        }
        slot.last_thread.store(thread.unwrap_or_default(), Relaxed);
        let last_job = Cell::new(0);
        float_mode::in_default(&|| last_job.set(team.serve(worker)));
        // A job that opened while this helper was leaving saw the slot occupied, and spawned no helper.
        slot.helper.store(VACANT, SeqCst);
        let state = team.state.load(SeqCst);
        if state != last_job.get() && (worker as u64) < state % NEXT_JOB {
            Self::spawn_helpers(team, slice::from_ref(slot));
        }
    }

    /// Joins each job that opens, until the spin time or the time slice runs out. Returns the state
    /// word of the last job that it joined.
    fn serve(&self, worker: usize) -> u64 {
        let arrived = Instant::now();
        let (mut last_busy, mut last_job, mut has_stolen) = (arrived, 0, true);
        loop {
            let state = self.state.load(Relaxed);
            let workers = (state % NEXT_JOB) as usize;
            if worker < workers && state != last_job {
                if last_busy - arrived > TIME_SLICE {
                    return last_job;
                }
                self.join(state, worker, 1);
                (last_busy, last_job, has_stolen) = (Instant::now(), state, false);
                continue;
            }
            let idle = last_busy.elapsed();
            if state == last_job && !has_stolen {
                if idle > STEAL_DELAY {
                    self.join(state, worker, workers);
                    (last_busy, has_stolen) = (Instant::now(), true);
                }
            } else if idle > SPIN_TIME || last_busy - arrived > TIME_SLICE {
                return last_job;
            }
            sync::spin_loop();
        }
    }

    /// Works on `shares` shares of the job whose state word is `state`, unless it has closed.
    fn join(&self, state: u64, worker: usize, shares: usize) {
        let is_in_job = &self.slots[worker].is_in_job;
        // As in Dekker's algorithm: the caller closes the job and then reads this flag, so either it
        // sees the flag and waits, or the load below sees that the job has closed.
        is_in_job.store(true, SeqCst);
        if self.state.load(SeqCst) == state {
            // SAFETY: the caller cannot leave the job while `is_in_job` is set.
            let work = AssertUnwindSafe(|| unsafe { self.work(worker, shares) });
            // Left to rayon, a panic would abort or go to the pool's handler, unseen by the caller.
            if let Err(payload) = panic::catch_unwind(work) {
                *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(payload);
                self.has_panicked.store(true, Relaxed);
            }
        }
        is_in_job.store(false, Release);
    }

    /// Runs the unclaimed tasks of `shares` slots, starting with the worker's own.
    ///
    /// # Safety
    /// A job is open, or its caller is waiting for this thread to leave it. `worker` is one of its workers.
    unsafe fn work(&self, worker: usize, shares: usize) {
        // SAFETY: the cell is not written during a job.
        let Job {
            work,
            workers,
            tasks,
        } = self.job.with(|cell| unsafe { *cell });
        // SAFETY: the caller borrows the closure until the job has closed and every helper has left.
        let work = unsafe { &*work };
        for slot in (worker..workers).chain(0..worker).take(shares) {
            let (share, claimed) = (even_share(tasks, workers, slot), &self.slots[slot].claimed);
            while claimed.load(Relaxed) < share.len() {
                let next = claimed.fetch_add(1, Relaxed);
                if next < share.len() {
                    work(worker, share.start + next);
                }
            }
        }
    }
}

/// Closes a job of this many workers and waits for the helpers in it, on unwinding too.
struct CloseGuard<'t>(&'t Team, usize);

impl Drop for CloseGuard<'_> {
    fn drop(&mut self) {
        const SPINS_BEFORE_YIELDING: u32 = 4096;
        let Self(team, workers) = *self;
        team.state.fetch_and(!(NEXT_JOB - 1), SeqCst);
        let (slots, mut spins) = (&team.slots[..workers], 0);
        for slot in slots {
            while slot.is_in_job.load(SeqCst) {
                if spins < SPINS_BEFORE_YIELDING {
                    spins += 1;
                    sync::spin_loop();
                } else {
                    sync::yield_now();
                }
            }
        }
        slots.iter().for_each(|slot| slot.claimed.store(0, Relaxed));
    }
}
