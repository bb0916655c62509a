//! How many threads rayon can provide. rayon panics if its global pool cannot start, so the pool is
//! started here, where a failure means running on one thread.

use std::error::Error;
use std::sync::OnceLock;
use std::{io, panic, thread};

/// Under `ulimit -v`, a thread that starts with the last of the address space aborts the process in
/// its own set-up, where no error can be returned. So threads are started only while this much is
/// free. It is over 32 MiB because a smaller request would raise glibc's `mmap` threshold.
const HEADROOM: usize = 33 << 20;

/// Whether the address space has room for more threads, whose stacks take `bytes` in all.
pub fn has_room_for_threads(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let has_room = probe.try_reserve_exact(bytes.max(HEADROOM)).is_ok();
    std::hint::black_box(&mut probe);
    has_room
}

/// The threads of the current pool, or 1 if none can start. The answer never changes for a given
/// thread, and per-worker scratch is sized by it.
#[inline]
pub fn threads() -> usize {
    static GLOBAL: OnceLock<usize> = OnceLock::new();
    match rayon::current_thread_index() {
        Some(_) => rayon::current_num_threads(),
        None => *GLOBAL.get_or_init(start_global),
    }
}

/// Starts rayon's global pool with its default settings, unless the program already has.
#[cold]
fn start_global() -> usize {
    if !has_room_for_threads(HEADROOM) {
        return 1;
    }
    let mut started = Vec::new();
    let spawn = |worker: rayon::ThreadBuilder| {
        if !has_room_for_threads(HEADROOM) {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        started.push(thread::Builder::new().spawn(|| worker.run())?);
        Ok(())
    };
    let builder = rayon::ThreadPoolBuilder::new().spawn_handler(spawn);
    match builder.build_global() {
        Err(failure) if failure.source().is_some() => {
            // rayon has told the threads that did start to exit. Joining them frees their stacks
            // for the call.
            started.into_iter().for_each(|worker| _ = worker.join());
            1
        }
        // The pool was already initialised. If that was a failed attempt by the program, rayon
        // reveals it only by panicking.
        _ => panic::catch_unwind(rayon::current_num_threads).unwrap_or(1),
    }
}
