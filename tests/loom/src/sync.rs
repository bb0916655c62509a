//! loom's versions of the names in `glass-core/src/cpu/sync.rs`.

use std::cell::{Cell, RefCell};
use std::ops::Sub;
use std::sync::atomic::Ordering::{self, SeqCst};
use std::time::Duration;

pub use loom::cell::UnsafeCell;
pub use loom::hint::spin_loop;
pub use loom::sync::Mutex;
use loom::sync::atomic::{self, fence};
use loom::thread::JoinHandle;
pub use loom::thread::yield_now;
/// The team does not synchronise through its reference count, so loom need not explore that.
pub use std::sync::Arc;

/// loom's macro does not take a `const` initialiser.
macro_rules! loom_local {
    (static $name:ident: $type:ty = const { $value:expr };) => {
        loom::thread_local!(static $name: $type = $value);
    };
}
pub(crate) use loom_local as thread_local;

/// loom treats `SeqCst` accesses as `AcqRel`, and supports only `SeqCst` fences. So such a write is
/// followed by a fence, as on x86. The model therefore cannot tell a `SeqCst` load from an `Acquire` one.
fn fence_if_sequential(ordering: Ordering) {
    if ordering == SeqCst {
        fence(SeqCst);
    }
}

macro_rules! atomics {
    ($($name:ident($value:ty) $(, $update:ident)*;)+) => {$(
        #[derive(Default)]
        pub struct $name(atomic::$name);

        #[allow(dead_code, reason = "the team does not use every method of every type")]
        impl $name {
            pub fn new(value: $value) -> Self {
                Self(atomic::$name::new(value))
            }

            pub fn load(&self, ordering: Ordering) -> $value {
                self.0.load(ordering)
            }

            pub fn store(&self, value: $value, ordering: Ordering) {
                self.0.store(value, ordering);
                fence_if_sequential(ordering);
            }

            pub fn compare_exchange(&self, from: $value, to: $value, success: Ordering, failure: Ordering) -> Result<$value, $value> {
                let outcome = self.0.compare_exchange(from, to, success, failure);
                fence_if_sequential(success);
                outcome
            }

            $(pub fn $update(&self, value: $value, ordering: Ordering) -> $value {
                let old = self.0.$update(value, ordering);
                fence_if_sequential(ordering);
                old
            })*
        }
    )+};
}

atomics! {
    AtomicBool(bool);
    AtomicU8(u8);
    AtomicU64(u64), fetch_and;
    AtomicUsize(usize), fetch_add;
}

loom::thread_local! {
    static NOW: Cell<Duration> = Cell::default();
    static INDEX: Cell<Option<usize>> = Cell::default();
}

std::thread_local! {
    // A model's threads are all coroutines on one real thread, so they share this.
    static SPAWNED: RefCell<Vec<JoinHandle<()>>> = RefCell::default();
}

/// A clock that each reading advances by over half of the spin time. So a helper steals at its first
/// chance, spins once more for another job, and then leaves.
#[derive(Clone, Copy)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        NOW.with(|now| Self(now.replace(now.get() + crate::team::SPIN_TIME * 3 / 5)))
    }

    pub fn elapsed(self) -> Duration {
        Self::now() - self
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        self.0 - earlier.0
    }
}

pub fn current_thread_index() -> Option<usize> {
    INDEX.with(Cell::get)
}

/// Each job gets a new thread, which may start at any later time, as it may in rayon's pool.
pub fn spawn(job: impl FnOnce() + Send + 'static) {
    let index = SPAWNED.with_borrow(Vec::len);
    let thread = loom::thread::spawn(move || {
        INDEX.with(|own| own.set(Some(index)));
        job();
    });
    SPAWNED.with_borrow_mut(|threads| threads.push(thread));
}

pub fn join_spawned() {
    while let Some(thread) = SPAWNED.with_borrow_mut(Vec::pop) {
        thread.join().unwrap();
    }
}
