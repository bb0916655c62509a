//! A context: the memory and streams that one fault takes down together.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use fastrand::Rng;

use super::capture::Captures;
use super::device::Device;
use super::handles::{self, Object};
use super::machine::Machine;
use super::objects::{Context, State};
use super::thread;
use crate::error::{Result, Status};
use crate::lock;
use crate::memory::Heap;

/// Stack size, printf buffer, device heap, launch depth, pending launches, L2 fetch size and
/// persisting L2 size, in the order of `CUlimit`. They are kept, and affect nothing.
const DEFAULT_LIMITS: [usize; 7] = [1024, 1 << 20, 8 << 20, 2, 2048, 64, 0];

impl Context {
    pub fn create(device: &Arc<Device>, handle: usize) {
        let context = Arc::new(Self {
            handle,
            device: Arc::clone(device),
            state: Mutex::new(State {
                heap: Heap::new(handle),
                queues: BTreeMap::new(),
                captures: Captures::default(),
                pools: BTreeMap::new(),
                fault: None,
                rng: Rng::with_seed(device.seed),
                limits: DEFAULT_LIMITS,
                flags: 0,
                cache_config: 0,
            }),
        });
        handles::insert(handle, &context, Object::Context);
    }

    pub fn current() -> Result<Arc<Self>> {
        Machine::get()?;
        let handle = thread::with(|thread| thread.contexts.last().copied()).ok_or_else(|| {
            Status::INVALID_CONTEXT.because("no context is current on this thread")
        })?;
        handles::context(handle).map_err(|_| {
            Status::CONTEXT_IS_DESTROYED.because("this thread's current context has been destroyed")
        })
    }

    pub fn require_current(&self, owner_of: &str) -> Result {
        if Self::current()?.handle == self.handle {
            return Ok(());
        }
        let cause =
            format!("the {owner_of} belongs to a context that is not current on this thread");
        Err(Status::INVALID_CONTEXT.because(cause))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// The state, unless a fault has ended the context.
    pub fn healthy(&self) -> Result<MutexGuard<'_, State>> {
        let state = self.state();
        match &state.fault {
            Some(fault) => Err(fault.clone()),
            None => Ok(state),
        }
    }

    pub fn check(&self) -> Result {
        self.healthy().map(drop)
    }

    /// For a call that allocates, frees or waits.
    pub fn permit_unsafe_call(&self) -> Result {
        let mode = thread::with(|thread| thread.capture_mode);
        self.state().captures.permit_unsafe_call(mode)
    }

    /// Wraps a call that synchronises, which is when pools release memory.
    pub fn waiting(&self, wait: impl FnOnce() -> Result) -> Result {
        self.permit_unsafe_call()?;
        wait()?;
        self.state()
            .pools
            .values_mut()
            .for_each(|pool| pool.trim_to_threshold(&self.device));
        Ok(())
    }

    pub fn destroy(self: &Arc<Self>) {
        // Queued work still runs. Nobody is left to be told of a fault, bar stderr.
        let _ = self.synchronize();
        handles::remove_all_of(self);
        let mut state = self.state();
        state.queues.clear();
        (state.pools.values_mut()).for_each(|pool| pool.destroy(&self.device));
        state.fault = Some(Status::CONTEXT_IS_DESTROYED.because("the context has been destroyed"));
        let bases: Vec<_> = state.heap.iter().map(|(base, _)| base).collect();
        bases
            .into_iter()
            .for_each(|base| self.free_now(&mut state, base));
    }
}

impl Device {
    pub fn retain_primary(self: &Arc<Self>) -> usize {
        let mut users = lock(&self.primary_users);
        if *users == 0 {
            Context::create(self, self.primary_handle);
        }
        *users += 1;
        self.primary_handle
    }

    pub fn release_primary(&self) -> Result {
        let mut users = lock(&self.primary_users);
        *users = (users.checked_sub(1)).ok_or_else(|| {
            Status::INVALID_CONTEXT.because("the primary context is not retained")
        })?;
        if *users == 0 {
            handles::context(self.primary_handle)?.destroy();
        }
        Ok(())
    }
}
