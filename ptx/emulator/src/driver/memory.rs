//! Allocation, and the checks on copies and memsets when they are queued.

use std::ops::Range;
use std::sync::Arc;

use super::graph::Task;
use super::objects::{Context, DeferredBytes, Source, State, Target, Work};
use super::stream::Stream;
use super::{handles, thread};
use crate::error::{Error, Result, Status, invalid};
use crate::memory::{Allocation, Origin, Snapshot, owner_of};

impl State {
    pub fn resolve(
        &mut self,
        status: Status,
        what: &str,
        address: u64,
        len: usize,
    ) -> Result<(&mut Allocation, Range<usize>)> {
        if self.heap.find(address, len).is_none() {
            return Err(status.because(format!(
                "{what}, of {len} bytes, {}",
                self.heap.explain(address)
            )));
        }
        Ok(self.heap.find(address, len).expect("it was just found"))
    }

    /// The live allocation that starts at `base`, if it has one of these origins.
    fn freeable(&mut self, base: u64, origins: &[Origin]) -> Result<&mut Allocation> {
        match self.heap.find(base, 1) {
            Some((allocation, range))
                if range.start == 0
                    && !allocation.is_free_queued
                    && origins.contains(&allocation.origin) =>
            {
                Ok(allocation)
            }
            _ => invalid(format!(
                "{base:#x} is not the start of a live allocation that this call frees"
            )),
        }
    }
}

impl Context {
    pub fn allocate(self: &Arc<Self>, len: usize, origin: Origin) -> Result<u64> {
        self.check()?;
        if len == 0 {
            return invalid("an allocation of 0 bytes");
        }
        let charge = if origin.is_on_host() { 0 } else { len };
        let out_of_memory = || self.out_of_memory(len);
        if !self.device.reserve(charge) {
            // Queued frees may make room.
            if self
                .state()
                .heap
                .iter()
                .any(|(_, allocation)| allocation.is_free_queued)
            {
                self.synchronize()?;
            }
            self.device
                .reserve(charge)
                .then_some(())
                .ok_or_else(out_of_memory)?;
        }
        let Some(base) = self.state().heap.allocate(len, origin) else {
            self.device.give_back(charge);
            return Err(out_of_memory());
        };
        thread::with(|thread| thread.usage.allocations += 1);
        Ok(base)
    }

    fn out_of_memory(&self, len: usize) -> Error {
        let free = self.device.free_memory();
        Status::OUT_OF_MEMORY.because(format!(
            "out of memory: {len} bytes are wanted and {free} are free"
        ))
    }

    /// `None` if there is no room.
    fn allocate_from(&self, pool: usize, stream: usize, len: usize) -> Result<Option<u64>> {
        let state = &mut *self.healthy()?;
        let pool = state.pools.entry(pool).or_default();
        let place = || state.heap.allocate(len, Origin::Pool);
        let base = pool.allocate(&self.device, stream, len, place);
        thread::with(|thread| thread.usage.allocations += u64::from(base.is_some()));
        Ok(base)
    }

    pub fn free_now(&self, state: &mut State, base: u64) {
        if let Some(allocation) = state
            .heap
            .free(base)
            .filter(|freed| !freed.origin.is_on_host())
        {
            let len = allocation.storage.len();
            if !state
                .pools
                .values_mut()
                .any(|pool| pool.take_back(&self.device, base))
            {
                self.device.give_back(len);
            }
            state.pools.retain(|_, pool| !pool.is_finished());
        }
    }

    /// Frees at once. Like a real driver's, it first waits for the context's work, except for
    /// memory from a stream-ordered allocator.
    pub fn free(base: u64, origins: &[Origin]) -> Result {
        let current = Self::current()?;
        if base == 0 {
            return Ok(());
        }
        let owner = owner_of(base).map_or(Ok(current), handles::context)?;
        owner.permit_unsafe_call()?;
        let origin = owner.state().freeable(base, origins)?.origin;
        let outcome = if origin == Origin::Pool {
            owner.check()
        } else {
            owner.synchronize()
        };
        owner.free_now(&mut owner.state(), base);
        outcome
    }

    /// Whether `address` is in memory that the driver allocated for this context.
    pub fn holds(&self, address: u64) -> bool {
        self.state().heap.find(address, 1).is_some()
    }

    fn check_range(&self, what: &str, address: u64, len: usize) -> Result {
        self.healthy()?
            .resolve(Status::INVALID_VALUE, what, address, len)
            .map(drop)
    }
}

impl Stream {
    /// From the device's default pool, which keeps nothing idle, if no other is given.
    pub fn allocate(&self, len: usize, pool: Option<usize>) -> Result<u64> {
        let context = &self.context;
        let base = match pool {
            None => context.allocate(len, Origin::Pool)?,
            Some(pool) => match context.allocate_from(pool, self.id, len)? {
                Some(base) => base,
                // Only this stream's own queued frees are sure to make room.
                None => {
                    self.end()?.wait()?;
                    context
                        .allocate_from(pool, self.id, len)?
                        .ok_or_else(|| context.out_of_memory(len))?
                }
            },
        };
        self.enqueue(Work::Allocate(base)).map(|_| base)
    }

    pub fn free(&self, base: u64) -> Result {
        if base == 0 {
            return self.context.check();
        }
        let mut state = self.context.state();
        (state.freeable(base, &[Origin::Pool, Origin::Device])?).is_free_queued = true;
        (state.pools.values_mut()).for_each(|pool| pool.queue_free(self.id, base));
        drop(state);
        self.enqueue(Work::Free(base)).map(drop)
    }

    pub fn fill(&self, address: u64, pattern: &[u8], count: usize) -> Result {
        if count == 0 {
            return self.context.check();
        }
        if !address.is_multiple_of(pattern.len() as u64) {
            return invalid(format!(
                "a memset of {}-byte values at {address:#x} is misaligned",
                pattern.len()
            ));
        }
        let len = count.saturating_mul(pattern.len());
        self.context.check_range("the memset", address, len)?;
        let pattern = pattern.to_vec();
        self.submit(Task::Fill {
            address,
            len,
            pattern,
        })
    }

    /// Copies between allocations of the driver's. The source may be another context's.
    pub fn copy(&self, to: u64, from: u64, len: usize) -> Result {
        let peer = owner_of(from).filter(|&owner| owner != self.context.handle);
        let peer = peer.map(handles::context).transpose()?;
        peer.as_ref()
            .unwrap_or(&self.context)
            .check_range("the copy's source", from, len)?;
        match peer {
            Some(peer) => self.copy_to(to, len, || {
                Source::Peer(peer, from, DeferredBytes::default())
            }),
            None => {
                self.context
                    .check_range("the copy's destination", to, len)?;
                self.submit(Task::Copy { to, from, len })
            }
        }
    }

    /// `bytes` is called only once the destination is known to have room for `len` of them.
    pub fn upload<'a>(&self, to: u64, len: usize, bytes: impl FnOnce() -> &'a [u8]) -> Result {
        self.copy_to(to, len, || Source::Pageable(Snapshot::of(bytes())))
    }

    fn copy_to(&self, to: u64, len: usize, from: impl FnOnce() -> Source) -> Result {
        self.context
            .check_range("the copy's destination", to, len)?;
        let (from, to) = (from(), Target::Address(to));
        self.enqueue(Work::Copy { from, to, len }).map(drop)
    }

    /// Waits for the stream, as a copy to pageable memory does.
    pub fn download(&self, from: u64, len: usize, deliver: impl FnOnce(&[u8])) -> Result {
        self.context.check_range("the copy's source", from, len)?;
        let deferred = DeferredBytes::default();
        let (from, to) = (Source::Address(from), Target::Caller(Arc::clone(&deferred)));
        thread::with(|thread| thread.usage.waits += 1);
        self.enqueue(Work::Copy { from, to, len })?.wait()?;
        if let Some(Ok(snapshot)) = deferred.get() {
            deliver(&snapshot.bytes);
        }
        Ok(())
    }
}
