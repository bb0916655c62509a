//! Working memory that is kept between calls, so that a warm call allocates nothing.
//!
//! One process-wide pool owns the blocks, up to [`POOL_BYTES`]. A thread keeps a lease on each
//! block that it used last, and reclaims it with one atomic swap of its `is_idle` flag. To make
//! room for a new block, the pool claims idle ones in the same way, whichever thread leases them,
//! and frees them.

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::block::Block;
use crate::Result;

const PAGE: usize = 4096;
/// Enough for the packed operands of a large product on 16 cores with 2 MiB of L2 cache each.
const POOL_BYTES: usize = 64 << 20;

static POOL: Mutex<Vec<Pooled>> = Mutex::new(Vec::new());

thread_local! {
    /// A stack, so that nested uses each get the block that they had last time. A lease is taken
    /// out while in use, so nothing is borrowed across a join.
    static LEASES: RefCell<Vec<Lease>> = const { RefCell::new(Vec::new()) };
}

/// Memory for one call. When dropped, it is kept for the thread's next one if the pool has room.
pub struct Scratch(Option<Lease>);

impl Scratch {
    pub(super) fn take(bytes: usize) -> Result<Self> {
        // It fails only while the thread is being torn down.
        let last = LEASES
            .try_with(|leases| leases.borrow_mut().pop())
            .ok()
            .flatten();
        match last.filter(|Lease(header)| header.capacity >= bytes && header.claim()) {
            Some(lease) => Ok(Self(Some(lease))),
            None => Lease::new(bytes).map(|lease| Self(Some(lease))),
        }
    }

    /// The start of the memory. Threads may write disjoint parts through it.
    #[inline]
    pub fn ptr<T>(&self) -> *mut T {
        let start = |Lease(header): &Lease| header.start.cast();
        self.0.as_ref().map_or(std::ptr::null_mut(), start)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(lease) = self
            .0
            .take()
            .filter(|Lease(header)| header.unpooled.is_none())
        {
            lease.0.is_idle.store(true, Release);
            let _ = LEASES.try_with(|leases| leases.borrow_mut().push(lease));
        }
    }
}

/// The part of a block that its thread and the pool share. It has its own cache lines, because
/// every call writes it.
#[repr(align(128))]
struct Header {
    is_idle: AtomicBool,
    /// Dangling once the pool has claimed the block.
    start: *mut u8,
    capacity: usize,
    /// The block itself, if the pool had no room for it.
    unpooled: Option<Block>,
}

// SAFETY: only whoever made or last claimed the block uses `start`.
unsafe impl Send for Header {}
// SAFETY: as for `Send`.
unsafe impl Sync for Header {}

impl Header {
    /// Whether the block was idle. If so, the caller alone may now use it or free it.
    fn claim(&self) -> bool {
        self.is_idle.swap(false, Acquire)
    }
}

struct Pooled {
    header: Arc<Header>,
    block: Block,
}

/// A thread's handle on a block.
struct Lease(Arc<Header>);

impl Lease {
    /// Allocates a block, marked as in use, and adds it to the pool if there is room.
    #[cold]
    fn new(bytes: usize) -> Result<Self> {
        let block = Block::zeroed(bytes, PAGE)?;
        let mut header = Header {
            is_idle: AtomicBool::new(false),
            start: block.ptr(),
            capacity: block.capacity(),
            unpooled: None,
        };
        let mut pool = pool();
        if !make_room(&mut pool, block.allocated_bytes()) {
            header.unpooled = Some(block);
            return Ok(Self(Arc::new(header)));
        }
        let header = Arc::new(header);
        pool.push(Pooled {
            header: header.clone(),
            block,
        });
        Ok(Self(header))
    }
}

impl Drop for Lease {
    /// Frees the block, unless the pool already has.
    #[cold]
    fn drop(&mut self) {
        pool().retain(|pooled| !Arc::ptr_eq(&pooled.header, &self.0));
    }
}

fn pool() -> MutexGuard<'static, Vec<Pooled>> {
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Frees idle blocks until one of `wanted` bytes fits, and tells whether it does.
///
/// The largest are freed first, because reallocating one costs the least relative to the work that
/// uses it.
fn make_room(pool: &mut Vec<Pooled>, wanted: usize) -> bool {
    let is_idle = |pooled: &Pooled| pooled.header.is_idle.load(Relaxed);
    let bytes = |pooled: &Pooled| pooled.block.allocated_bytes();
    let in_use = pool.iter().filter(|pooled| !is_idle(pooled));
    if wanted > POOL_BYTES - in_use.map(bytes).sum::<usize>() {
        return false;
    }
    while wanted > POOL_BYTES - pool.iter().map(bytes).sum::<usize>() {
        let idle = (0..pool.len()).filter(|&i| is_idle(&pool[i]));
        let Some(largest) = idle.max_by_key(|&i| bytes(&pool[i])) else {
            return false;
        };
        if pool[largest].header.claim() {
            pool.swap_remove(largest);
        }
    }
    true
}

/// Frees every idle block, and tells whether there was one.
#[cold]
pub fn release_idle() -> bool {
    let mut pool = pool();
    let blocks = pool.len();
    pool.retain(|pooled| !pooled.header.claim());
    pool.len() < blocks
}
