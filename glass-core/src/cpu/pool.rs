//! Whether rayon has threads to offer. Left to itself, it panics if its global pool cannot start.

use std::error::Error;
use std::sync::OnceLock;
use std::{io, panic, thread};

use crate::heap::has_room;

/// A thread that starts with the last of the address space aborts in its own set-up, so this much
/// must be spare first. From 32 MiB up, asking leaves glibc's thresholds as they were.
const HEADROOM: usize = 33 << 20;

/// The threads of the current pool, or 1 if there can be none. A thread's answer never changes, which
/// memory that is sized by it relies on.
#[inline]
pub fn threads() -> usize {
    static GLOBAL: OnceLock<usize> = OnceLock::new();
    match rayon::current_thread_index() {
        Some(_) => rayon::current_num_threads(),
        None => *GLOBAL.get_or_init(start_global),
    }
}

/// Starts the pool that rayon would, unless the program has done so.
#[cold]
fn start_global() -> usize {
    if !has_room(HEADROOM) {
        return 1;
    }
    let mut started = Vec::new();
    let spawn = |worker: rayon::ThreadBuilder| {
        if !has_room(HEADROOM) {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        started.push(thread::Builder::new().spawn(|| worker.run())?);
        Ok(())
    };
    let builder = rayon::ThreadPoolBuilder::new().spawn_handler(spawn);
    match builder.build_global() {
        Err(failure) if failure.source().is_some() => {
            // rayon has told them to end. Their stacks are memory that the call may need.
            started.into_iter().for_each(|worker| _ = worker.join());
            1
        }
        // If the program's own attempt came first and failed, only a panic tells.
        _ => panic::catch_unwind(rayon::current_num_threads).unwrap_or(1),
    }
}
