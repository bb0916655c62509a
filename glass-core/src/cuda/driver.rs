//! Driver calls in one context. Each leaves the calling thread's current context and capture mode
//! as it found them.

use std::cell::Cell;
use std::ffi::CStr;
use std::fmt::Display;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::api::{Api, Handle, SUCCESS, Status};
use super::lock;
use crate::{Error, Result};

/// `CU_STREAM_CAPTURE_MODE_RELAXED`. In any other mode, one of our allocations or waits would
/// invalidate a capture that the program is making on another stream.
const RELAXED: u32 = 2;

/// A fact that the driver knows about a GPU, by its `CUdevice_attribute`.
#[derive(Clone, Copy, Debug)]
pub enum Attribute {
    SmCount = 16,
    ThreadsPerSm = 39,
    CapabilityMajor = 75,
    CapabilityMinor = 76,
    SharedBytesPerSm = 81,
    RegistersPerSm = 82,
    MostSharedBytesPerBlock = 97,
    BlocksPerSm = 106,
    HasMemoryPools = 115,
}

/// Identifies a driver context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContextId {
    pub context: usize,
    pub ordinal: usize,
}

pub struct Driver {
    pub api: &'static Api,
    context: Handle,
    pub device: i32,
    pub ordinal: usize,
    /// An error from a destructor, which the next call returns.
    deferred_error: Mutex<Option<Error>>,
    has_deferred_error: AtomicBool,
    /// Keeps the context alive. It is `None` where the caller borrows the context instead.
    keeper: Option<Box<dyn Send + Sync + std::panic::RefUnwindSafe + std::panic::UnwindSafe>>,
}

thread_local! {
    /// The context of the innermost [`ContextGuard`], so that nested calls skip the push and the
    /// pop.
    static CURRENT: Cell<Handle> = const { Cell::new(Handle::NULL) };
}

/// While it lives, the driver's context is current and the thread's capture mode is relaxed.
struct ContextGuard<'d> {
    driver: &'d Driver,
    outer: Handle,
    pushed: bool,
    mode: u32,
}

impl Drop for ContextGuard<'_> {
    fn drop(&mut self) {
        let driver = self.driver;
        // SAFETY: the pointer is to a mode.
        driver.retry_once(|api| unsafe { (api.cuThreadExchangeStreamCaptureMode)(&mut self.mode) });
        if self.pushed {
            driver.pop();
        }
        CURRENT.set(self.outer);
    }
}

impl Driver {
    /// # Safety
    /// `context` is a context of the device, and outlives the result, or its [keeper](Self::keep).
    #[cfg(feature = "cuda")]
    pub unsafe fn new(api: &'static Api, context: Handle, device: i32, ordinal: usize) -> Self {
        Self {
            api,
            context,
            device,
            ordinal,
            deferred_error: Mutex::default(),
            has_deferred_error: AtomicBool::new(false),
            keeper: None,
        }
    }

    /// Holds what keeps the context alive. Its destructor may make the context current, or destroy it.
    #[cfg(feature = "cuda")]
    pub fn keep(
        &mut self,
        keeper: impl Send + Sync + std::panic::RefUnwindSafe + std::panic::UnwindSafe + 'static,
    ) {
        self.keeper = Some(Box::new(keeper));
    }

    pub fn context_id(&self) -> ContextId {
        ContextId {
            context: self.context.0.addr(),
            ordinal: self.ordinal,
        }
    }

    /// Runs `work` with the context current. It also returns any error that a destructor has
    /// deferred.
    #[inline]
    pub fn with_context<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(with_context) = self.enter() else {
            return work();
        };
        let outcome = self.report().and_then(|()| work());
        drop(with_context);
        self.report().and(outcome)
    }

    /// Runs a destructor's `work` with the context current, and defers its error to the next call.
    pub fn in_destructor(&self, work: impl FnOnce() -> Result<()>) {
        let _visit = self.enter();
        work().unwrap_or_else(|error| self.defer_error(error));
    }

    /// One call in the context. `what` names it in an error.
    #[inline]
    pub fn call(&self, what: impl Display, call: impl FnOnce(&Api) -> Status) -> Result<()> {
        self.with_context(|| self.api.check(call(self.api), what))
    }

    /// One call that gives a result through a pointer.
    pub fn get<T>(
        &self,
        what: impl Display,
        mut value: T,
        call: impl FnOnce(&Api, *mut T) -> Status,
    ) -> Result<T> {
        self.call(what, |api| call(api, &mut value))?;
        Ok(value)
    }

    /// One call from a destructor. It is not retried, because a free that reported failure may
    /// still have released an address that another thread now has.
    pub fn release(&self, what: &str, call: impl FnOnce(&Api) -> Status) {
        self.in_destructor(|| self.call(what, call));
    }

    pub fn defer_error(&self, error: Error) {
        lock(&self.deferred_error).get_or_insert(error);
        self.has_deferred_error.store(true, Relaxed);
    }

    pub fn name(&self) -> Result<String> {
        // SAFETY: the buffer has one byte more than the driver is told.
        let name = self.get("reading the GPU's name", [0u8; 256], |api, name| unsafe {
            (api.cuDeviceGetName)(name.cast(), 255, self.device)
        })?;
        Ok(CStr::from_bytes_until_nul(&name)
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned())
    }

    pub fn attribute(&self, attribute: Attribute) -> Result<u32> {
        // SAFETY: the pointer is to an `int`.
        let value = self.get(
            format_args!("reading the GPU's {attribute:?}"),
            0,
            |api, value| unsafe {
                (api.cuDeviceGetAttribute)(value, attribute as u32, self.device)
            },
        );
        Ok(value?.max(0) as u32)
    }

    /// Returns the deferred error, if there is one.
    #[inline]
    fn report(&self) -> Result<()> {
        if !self.has_deferred_error.load(Relaxed) {
            return Ok(());
        }
        self.has_deferred_error.store(false, Relaxed);
        lock(&self.deferred_error).take().map_or(Ok(()), Err)
    }

    /// `None` if this thread is already inside a guard for the same context.
    fn enter(&self) -> Option<ContextGuard<'_>> {
        let outer = CURRENT.replace(self.context);
        (outer != self.context).then(|| {
            let (pushed, mut mode) = (self.push(), RELAXED);
            // SAFETY: the pointer is to a mode.
            self.retry_once(|api| unsafe { (api.cuThreadExchangeStreamCaptureMode)(&mut mode) });
            ContextGuard {
                driver: self,
                outer,
                pushed,
                mode,
            }
        })
    }

    fn is_current(&self) -> bool {
        let mut current = Handle::NULL;
        // SAFETY: the pointer is to a handle.
        self.retry_once(|api| unsafe { (api.cuCtxGetCurrent)(&mut current) });
        current == self.context
    }

    /// Makes the context current, and returns whether that needs undoing.
    fn push(&self) -> bool {
        // SAFETY: the context is alive.
        !self.is_current()
            && self.retry_once(|api| unsafe { (api.cuCtxPushCurrent_v2)(self.context) })
    }

    fn pop(&self) {
        let mut popped = Handle::NULL;
        // SAFETY: the pointer is to a handle.
        self.retry_once(|api| unsafe { (api.cuCtxPopCurrent_v2)(&mut popped) });
    }

    /// Runs a step that must not be skipped, and retries once. A first failure is deferred to the
    /// next call.
    #[inline]
    fn retry_once(&self, mut step: impl FnMut(&Api) -> Status) -> bool {
        let Err(error) = self.api.check(step(self.api), "using the GPU") else {
            return true;
        };
        self.defer_error(error);
        step(self.api) == SUCCESS
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Some(keeper) = self.keeper.take() {
            let pushed = self.push();
            drop(keeper);
            // Destroying a context pops it.
            if pushed && self.is_current() {
                self.pop();
            }
        }
    }
}
