//! Everything that [`team`](super::team) takes from the standard library and rayon to synchronise
//! its threads. `tests/loom` compiles that module against loom's versions of these names.

pub use std::hint::spin_loop;
pub use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize};
pub use std::sync::{Arc, Mutex};
pub use std::thread::yield_now;
pub use std::thread_local;
pub use std::time::Instant;

pub use rayon::{current_thread_index, spawn};

/// The standard `UnsafeCell` with loom's interface, which shows loom each access.
pub struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    #[inline]
    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    #[inline]
    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}
