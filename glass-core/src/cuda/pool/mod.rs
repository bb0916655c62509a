//! A GPU's memory, allocated and freed in stream order.
//!
//! It comes from pools of the library's own, since the device's default one has the program's
//! settings. Three things keep what they hold in proportion to what is live:
//!
//! - The driver maps a pool's memory in [chunks](CHUNK), and one live byte keeps a whole chunk. So
//!   allocations are segregated by size class, or long-lived small ones would pin the memory of the
//!   large ones that lay between them.
//! - When a pool grows although much of it is waiting to be freed on other streams, its size class
//!   starts to reuse dropped blocks through a [`Cache`].
//! - A wait returns the idle memory beyond [`MOST_IDLE`] to the device.

mod cache;
mod driver_pool;

use std::cmp::Reverse;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

use super::driver::{Attribute, Driver};
use super::lock;
use super::stream_state::StreamState;
use crate::heap::{reserve, try_collect};
use crate::{Error, Result, error};
use cache::Cache;
use driver_pool::DriverPool;

/// The unit in which the driver gives a pool memory, as seen on an H100.
const CHUNK: usize = 32 << 20;
/// After a wait, the pools together keep at most this much that no buffer uses.
const MOST_IDLE: usize = 256 << 20;
/// A pool that grows with more than this idle is not reusing what has been freed.
const MOST_UNREUSED: usize = 64 << 20;

/// The largest size in each class but the last, which has no limit.
const CLASS_LIMITS: [usize; 8] = [
    2 << 10,
    8 << 10,
    32 << 10,
    128 << 10,
    512 << 10,
    2 << 20,
    8 << 20,
    32 << 20,
];
const CLASSES: usize = CLASS_LIMITS.len() + 1;
/// The index of the pool that all classes share. Each class's own pool has the class's index.
const COMMON: usize = CLASSES;
/// A class may have this much in the common pool, so that a few small buffers need only one chunk.
const MOST_IN_COMMON: usize = 8 << 20;

/// Memory from a [`Pool`].
#[derive(Clone, Copy, Default)]
pub struct Block {
    pub address: u64,
    /// At least what was asked for.
    bytes: usize,
    /// The index of its pool, or `None` for a plain allocation.
    source: Option<usize>,
    /// Whether it goes to its class's cache when it is dropped.
    is_cached: bool,
}

fn class_of(bytes: usize) -> usize {
    CLASS_LIMITS.partition_point(|&limit| limit < bytes)
}

pub struct Pool {
    device_bytes: usize,
    /// Without pools, every allocation is a plain one.
    has_pools: bool,
    /// It is never held while the host waits for the GPU.
    state: Mutex<State>,
    /// A private stream that frees memory which several streams have used, so that none of those
    /// has to wait for the others.
    free_stream: Mutex<Option<Arc<StreamState>>>,
    driver: Arc<Driver>,
}

#[derive(Default)]
struct State {
    /// The common one is made first, and each other when it is first needed.
    pools: [Option<DriverPool>; CLASSES + 1],
    /// The driver has refused a pool, so the classes that have none use the common one.
    is_out_of_pools: bool,
    /// Each class's bytes in the common pool.
    in_common: [usize; CLASSES],
    caches: [Cache; CLASSES],
    frees: u64,
    /// Every stream that may have a free queued.
    streams: Vec<Weak<StreamState>>,
}

impl Pool {
    pub fn new(driver: &Arc<Driver>) -> Result<Self> {
        // SAFETY: the pointer is to a `size_t`.
        let device_bytes = driver.get("reading the GPU's memory size", 0, |api, bytes| unsafe {
            (api.cuDeviceTotalMem_v2)(bytes, driver.device)
        })?;
        let mut state = State::default();
        if driver.attribute(Attribute::HasMemoryPools)? != 0 {
            state.pools[COMMON] = driver.with_context(|| DriverPool::create(driver))?;
        }
        Ok(Self {
            device_bytes,
            has_pools: state.pools[COMMON].is_some(),
            state: Mutex::new(state),
            free_stream: Mutex::default(),
            driver: Arc::clone(driver),
        })
    }

    pub fn register(&self, stream_state: &Arc<StreamState>) -> Result<()> {
        let streams = &mut lock(&self.state).streams;
        streams.retain(|stream_state| stream_state.strong_count() > 0);
        reserve(streams, 1)?;
        streams.push(Arc::downgrade(stream_state));
        Ok(())
    }

    pub fn has_only_retired_streams(&self) -> bool {
        let streams = &lock(&self.state).streams;
        let mut streams = streams.iter().filter_map(Weak::upgrade);
        streams.all(|stream_state| stream_state.is_retired())
    }

    /// Allocates in the order of a stream that is not capturing. Before giving up, it calls
    /// `make_room` and returns all idle memory to the device. The context is current, and `bytes`
    /// is not zero.
    pub fn allocate(
        &self,
        stream_state: &StreamState,
        bytes: usize,
        make_room: impl FnOnce(),
    ) -> Result<Block> {
        if bytes > self.device_bytes {
            let (ordinal, all) = (self.driver.ordinal, self.device_bytes);
            return Err(error!(
                OutOfMemory,
                "out of memory: cannot allocate {bytes} bytes on cuda:{ordinal}, which has {all}"
            ));
        }
        let is_refused = |outcome: &Result<Block>| matches!(outcome, Err(Error::OutOfMemory(_)));
        let mut outcome = self.allocate_in_class(stream_state, bytes);
        if !is_refused(&outcome) {
            return outcome;
        }
        make_room();
        self.release_all_idle()?;
        if !self.has_pools {
            return self.allocate_from(None, stream_state, bytes);
        }
        // With no room for another chunk, any pool may still have a gap.
        for index in (class_of(bytes)..=COMMON).chain(0..class_of(bytes)) {
            if is_refused(&outcome) && lock(&self.state).pools[index].is_some() {
                outcome = self.allocate_from(Some(index), stream_state, bytes);
            }
        }
        outcome
    }

    fn allocate_in_class(&self, stream_state: &StreamState, bytes: usize) -> Result<Block> {
        if !self.has_pools {
            return self.allocate_from(None, stream_state, bytes);
        }
        let (class, mut state) = (class_of(bytes), lock(&self.state));
        if let Some(block) = state.caches[class].take(stream_state, bytes)? {
            return Ok(block);
        }
        let is_caching = !state.caches[class].is_empty();
        let bytes = match is_caching {
            true => cache::rounded(bytes),
            false => bytes,
        };
        let index = state.pool_for(&self.driver, bytes)?;
        let has_several_streams = state.streams.len() > 1;
        drop(state);

        let block = self.allocate_from(Some(index), stream_state, bytes)?;
        let is_growing_unreused = || {
            let pool = &mut lock(&self.state).pools[index];
            pool.as_mut()
                .is_some_and(|pool| pool.has_grown_despite(MOST_UNREUSED))
        };
        Ok(Block {
            is_cached: has_several_streams && is_growing_unreused() || is_caching,
            ..block
        })
    }

    fn allocate_from(
        &self,
        source: Option<usize>,
        stream_state: &StreamState,
        bytes: usize,
    ) -> Result<Block> {
        let (api, ordinal, mut address) = (self.driver.api, self.driver.ordinal, 0);
        let pool = source.and_then(|index| Some(lock(&self.state).pools[index].as_ref()?.handle()));
        let stream = stream_state.stream().handle;
        // SAFETY: the stream is alive, a pool lives as long as `self`, and the pointer is to an address.
        let status = unsafe {
            match pool {
                Some(pool) => (api.cuMemAllocFromPoolAsync)(&mut address, bytes, pool, stream),
                None => (api.cuMemAlloc_v2)(&mut address, bytes),
            }
        };
        api.check(
            status,
            format_args!("allocating {bytes} bytes on cuda:{ordinal}"),
        )?;
        let block = Block {
            address,
            bytes,
            source,
            is_cached: false,
        };
        lock(&self.state).count(block, |used| used + bytes);
        Ok(block)
    }

    /// Frees a block after the work that is queued on `users`. It waits only if the driver has no
    /// pools.
    ///
    /// # Safety
    /// It came from [`allocate`](Self::allocate), and only `users` may have work that needs it. None
    /// of them is capturing.
    pub unsafe fn free<'l>(
        &self,
        block: Block,
        users: impl Iterator<Item = &'l Arc<StreamState>> + Clone,
    ) {
        let driver = &self.driver;
        if block.is_cached && users.clone().next().is_some() {
            let cache = &mut lock(&self.state).caches[class_of(block.bytes)];
            match cache.put(driver, block, users.clone()) {
                Ok(()) => return,
                // No host memory for the cache's record, so free the block through the driver.
                Err(Error::OutOfMemory(_)) => {}
                Err(error) => driver.defer_error(error),
            }
        }
        let last = self.after(users.clone()).unwrap_or_else(|error| {
            driver.defer_error(error);
            None
        });
        if last.is_none() {
            users.for_each(|stream_state| driver.in_destructor(|| stream_state.finish()));
        }
        // SAFETY: the stream is ordered after every user, or else they have all finished.
        driver.release("freeing GPU memory", |api| unsafe {
            match &last {
                Some(stream_state) => {
                    (api.cuMemFreeAsync)(block.address, stream_state.stream().handle)
                }
                None => (api.cuMemFree_v2)(block.address),
            }
        });
        lock(&self.state).count_free(block);
    }

    /// A stream on which to free: one that is ordered after all of `users`. It is `None` if there
    /// are no users or no pools.
    fn after<'l>(
        &self,
        mut users: impl Iterator<Item = &'l Arc<StreamState>> + Clone,
    ) -> Result<Option<Arc<StreamState>>> {
        users
            .clone()
            .try_for_each(|stream_state| stream_state.flush())?;
        if !self.has_pools || users.clone().nth(1).is_none() {
            return Ok(users.next().filter(|_| self.has_pools).cloned());
        }
        let free_stream = &mut *lock(&self.free_stream);
        let free_stream = match free_stream {
            Some(free_stream) => free_stream,
            None => free_stream.insert(StreamState::private(&self.driver)?),
        };
        users.try_for_each(|stream_state| {
            free_stream
                .stream()
                .wait_for_stream(stream_state.stream(), &free_stream.event)
        })?;
        Ok(Some(Arc::clone(free_stream)))
    }

    /// Returns the idle memory beyond the limit to the device. It follows a wait for `stream_state`, and
    /// waits for no other stream. The context is current.
    pub fn trim_after(&self, stream_state: &StreamState) -> Result<()> {
        let mut state = lock(&self.state);
        state.free_finished(&self.driver);
        let frees = state.frees;
        if stream_state.trimmed_after.swap(frees, Relaxed) == frees {
            return Ok(());
        }
        let pools = state.pools.iter_mut().flatten();
        let idle_chunks: usize = pools.map(|pool| pool.idle() / CHUNK).sum();
        if idle_chunks * CHUNK <= MOST_IDLE {
            return Ok(());
        }
        drop(state);
        stream_state.stream().synchronize_in_driver()?;
        // The lock keeps new frees off that stream between the two calls.
        if let Some(free_stream) = &*lock(&self.free_stream) {
            match free_stream.stream().is_about_to_finish()? {
                true => free_stream.stream().synchronize_in_driver()?,
                // The next wait tries again.
                false => stream_state.trimmed_after.store(0, Relaxed),
            }
        }
        lock(&self.state).trim(MOST_IDLE);
        Ok(())
    }

    /// What the pools hold of the device's memory, in use or not, as the driver counts it.
    pub fn reserved(&self) -> usize {
        let pools = &mut lock(&self.state).pools;
        pools.iter_mut().flatten().map(DriverPool::reserved).sum()
    }

    /// Waits for the queued frees, and returns all idle memory to the device.
    fn release_all_idle(&self) -> Result<()> {
        let free_stream = lock(&self.free_stream).clone();
        let streams = try_collect(
            lock(&self.state)
                .streams
                .iter()
                .filter_map(Weak::upgrade)
                .chain(free_stream)
                .map(Ok),
        )?;
        for stream_state in streams {
            if !stream_state.is_retired() && !stream_state.is_capturing() {
                stream_state.stream().synchronize()?;
                stream_state.stream().synchronize_in_driver()?;
            }
        }
        let mut state = lock(&self.state);
        state.free_finished(&self.driver);
        state.trim(0);
        Ok(())
    }
}

impl Drop for Pool {
    /// Every stream has been waited for by now, so that empties the caches.
    fn drop(&mut self) {
        self.driver.in_destructor(|| {
            lock(&self.state).free_finished(&self.driver);
            Ok(())
        });
    }
}

impl State {
    /// The index of the pool for a new allocation, which is made if need be.
    fn pool_for(&mut self, driver: &Arc<Driver>, bytes: usize) -> Result<usize> {
        let class = class_of(bytes);
        if self.in_common[class] + bytes <= MOST_IN_COMMON {
            return Ok(COMMON);
        }
        let pool = &mut self.pools[class];
        if pool.is_none() && !self.is_out_of_pools {
            *pool = DriverPool::create(driver)?;
            self.is_out_of_pools = pool.is_none();
        }
        Ok(if pool.is_some() { class } else { COMMON })
    }

    fn count(&mut self, block: Block, change: impl Fn(usize) -> usize) {
        if block.source == Some(COMMON) {
            let in_common = &mut self.in_common[class_of(block.bytes)];
            *in_common = change(*in_common);
        }
        if let Some(pool) = self.source_of(block) {
            pool.count(change);
        }
    }

    fn count_free(&mut self, block: Block) {
        self.count(block, |used| used - block.bytes);
        self.frees += 1;
        let now = self.frees;
        if let Some(pool) = self.source_of(block) {
            pool.last_free = now;
        }
    }

    fn source_of(&mut self, block: Block) -> Option<&mut DriverPool> {
        self.pools[block.source?].as_mut()
    }

    /// Returns the cached blocks that no queued work needs to their pools.
    fn free_finished(&mut self, driver: &Driver) {
        for class in 0..CLASSES {
            let mut cache = std::mem::take(&mut self.caches[class]);
            cache.remove_finished(|block| {
                // SAFETY: its users have finished. Memory from a pool is freed without a wait.
                driver.release("freeing GPU memory", |api| unsafe {
                    (api.cuMemFree_v2)(block.address)
                });
                self.count_free(block);
            });
            self.caches[class] = cache;
        }
    }

    /// Trims the pools to `allowance` idle bytes in all, favouring those that were freed to most
    /// recently.
    fn trim(&mut self, mut allowance: usize) {
        let mut pools = self.pools.each_mut();
        pools.sort_unstable_by_key(|pool| Reverse(pool.as_ref().map(|pool| pool.last_free)));
        for pool in pools.into_iter().flatten() {
            let idle = pool.idle();
            if idle > allowance {
                pool.trim(allowance);
            }
            allowance = allowance.saturating_sub(idle);
        }
    }
}
