//! Counts the calling thread's heap allocations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static COUNT: Cell<usize> = const { Cell::new(0) };
    static BYTES: Cell<usize> = const { Cell::new(0) };
}

/// The system's allocator, counting for each thread. A suite installs it with
/// `#[global_allocator]`. The emulator has an allocator of its own, so its work is not counted.
pub struct CountingAllocator;

fn count(layout: Layout) {
    COUNT.set(COUNT.get() + 1);
    BYTES.set(BYTES.get().wrapping_add(layout.size()));
}

// SAFETY: every call goes to `System` unchanged. The default `realloc` calls `alloc`.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout);
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(ptr, layout) }
    }
}

/// The number of allocations that this thread makes during `work`.
pub fn allocations_in(work: impl FnOnce()) -> usize {
    let start = COUNT.get();
    drop(std::hint::black_box(Box::new(0u8)));
    assert_eq!(COUNT.get(), start + 1, "CountingAllocator is not installed");
    work();
    COUNT.get() - start - 1
}

/// The sum of their sizes, whether or not they were freed again.
pub fn bytes_allocated_in(work: impl FnOnce()) -> usize {
    let start = BYTES.get();
    allocations_in(work);
    BYTES.get().wrapping_sub(start)
}
