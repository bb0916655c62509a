//! One call's scratch memory: a part that all threads share, and a part for each.

use glass_core::Result;
use glass_core::backend::{Cpu, Scratch};

use crate::cpu::cache::PAGE;

/// Parts start on pages of their own, or a prefetcher would take lines from a neighbour.
pub(super) struct Workspace<T> {
    start: *mut T,
    shared_len: usize,
    own_len: usize,
    _memory: Scratch,
}

// SAFETY: it only hands out addresses; whoever writes through them answers for data races.
unsafe impl<T> Sync for Workspace<T> {}

impl<T> Workspace<T> {
    /// Has an own part for each worker that a `for_each` of at most `tasks` tasks can use.
    pub fn new(cpu: Cpu, shared_len: usize, own_len: usize, tasks: usize) -> Result<Self> {
        let [shared_len, own_len] =
            [shared_len, own_len].map(|len| len.next_multiple_of(PAGE / size_of::<T>()));
        let len = shared_len + own_len * cpu.threads().min(tasks);
        let memory = cpu.scratch(len * size_of::<T>())?;
        Ok(Self {
            start: memory.ptr(),
            shared_len,
            own_len,
            _memory: memory,
        })
    }

    pub fn shared(&self) -> *mut T {
        self.start
    }

    pub fn own(&self, worker: usize) -> *mut T {
        self.start
            .wrapping_add(self.shared_len + worker * self.own_len)
    }
}
