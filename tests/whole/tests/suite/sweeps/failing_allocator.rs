//! A heap that can be made to run out, for every thread of a process.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::SeqCst;

use glass_testkit::CountingAllocator;

const UNLIMITED: isize = isize::MAX;
/// Smaller allocations are records of a fixed size, the library's or rayon's, and abort if refused.
const LEAST_REFUSED: usize = 4096;

/// How many more allocations succeed. It is negative once one has not.
static LEFT: AtomicIsize = AtomicIsize::new(UNLIMITED);

thread_local! {
    /// The largest piece that the thread has freed. As on a real heap, it can have that again.
    static FREED: Cell<usize> = const { Cell::new(0) };
}

pub struct FailingAllocator;

fn grants(bytes: usize) -> bool {
    if LEFT.load(SeqCst) == UNLIMITED || bytes < LEAST_REFUSED {
        return true;
    }
    let reused = FREED.get().checked_sub(bytes);
    reused.map(|rest| FREED.set(rest)).is_some() || LEFT.fetch_sub(1, SeqCst) > 0
}

// SAFETY: a call goes on unchanged, or reports failure with a null pointer.
unsafe impl GlobalAlloc for FailingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match grants(layout.size()) {
            // SAFETY: the caller's promise.
            true => unsafe { CountingAllocator.alloc(layout) },
            false => std::ptr::null_mut(),
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        match grants(layout.size()) {
            // SAFETY: the caller's promise.
            true => unsafe { CountingAllocator.alloc_zeroed(layout) },
            false => std::ptr::null_mut(),
        }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        FREED.set(FREED.get().max(layout.size()));
        // SAFETY: the caller's promise.
        unsafe { CountingAllocator.dealloc(ptr, layout) }
    }
}

/// Runs `work` with a heap that is full after `allocations`, and says whether it needed more. The
/// test must have the process to itself.
pub fn with_heap_for<R>(allocations: usize, work: impl FnOnce() -> R) -> (R, bool) {
    FREED.set(0);
    LEFT.store(allocations as isize, SeqCst);
    let result = work();
    let left = LEFT.swap(UNLIMITED, SeqCst);
    (result, left < 0)
}
