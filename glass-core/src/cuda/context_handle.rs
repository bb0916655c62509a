//! The cudarc `CudaContext` through which a GPU was opened. `no_context_handle.rs` replaces this
//! file when the `cuda` feature is off.
//!
//! cudarc orders a context's slices across streams only if it has counted more than the default
//! stream on that very `CudaContext`. So our streams are created through it.

use std::sync::{Arc, Mutex};

use cudarc::driver::{CudaContext, DriverError};

use super::api::{Api, Handle, NO_DEVICE, NOT_READY, SUCCESS};
use super::driver::Driver;
use super::stream::{Capture, Stream, StreamRef, captured};
use super::{lock, probe};
use crate::{Error, Result, error};

pub struct ContextHandle {
    /// Declared first, and so dropped first: `driver` holds the last reference, and drops it with
    /// the context current.
    cudarc: Arc<CudaContext>,
    pub driver: Arc<Driver>,
    /// Whether the program has seen this handle, and so may have slices and queued work of its own
    /// on it.
    is_shared: Mutex<bool>,
}

/// The number of GPUs, which is not zero.
pub fn device_count() -> Result<usize> {
    let (api, mut count) = (probe::api()?, 0);
    // SAFETY: the pointer is to an `int`.
    let status = match unsafe { (api.cuInit)(0) } {
        // SAFETY: as above.
        SUCCESS => unsafe { (api.cuDeviceGetCount)(&mut count) },
        failure => failure,
    };
    match status {
        SUCCESS if count > 0 => Ok(count as usize),
        SUCCESS | NO_DEVICE => Err(error!(Unavailable, "the NVIDIA driver finds no device")),
        _ => Err(api.explain(Error::Unavailable, &"starting the NVIDIA driver", status)),
    }
}

/// A [`Driver`] for a cudarc context.
///
/// # Safety
/// The context outlives the result.
pub unsafe fn driver_of(api: &'static Api, context: &CudaContext) -> Driver {
    // SAFETY: the caller's promise.
    unsafe {
        Driver::new(
            api,
            Handle(context.cu_ctx().cast()),
            context.cu_device(),
            context.ordinal(),
        )
    }
}

/// Converts one of cudarc's results to ours.
pub fn checked<T>(api: &Api, outcome: Result<T, DriverError>, what: &str) -> Result<T> {
    outcome.map_err(|failure| api.explain(Error::Driver, &what, failure.0 as u32))
}

impl ContextHandle {
    /// Opens a device's primary context. [`device_count`] must have succeeded first.
    pub fn primary(ordinal: i32) -> Result<Self> {
        let (api, what) = (probe::api()?, format!("opening cuda:{ordinal}"));
        let unavailable = |status| api.explain(Error::Unavailable, &what, status);
        let check = |status| match status {
            SUCCESS => Ok(()),
            _ => Err(unavailable(status)),
        };
        let (mut device, mut context) = (0, Handle::NULL);
        // cudarc would replace the thread's current context, so ours is pushed over that first.
        // SAFETY: the pointers are to an `int` and a handle, and the context stays retained until
        // `with_context` returns.
        unsafe {
            check((api.cuDeviceGet)(&mut device, ordinal))?;
            check((api.cuDevicePrimaryCtxRetain)(&mut context, device))?;
            let opened = Driver::new(api, context, device, ordinal as usize).with_context(|| {
                let cudarc = CudaContext::new(ordinal as usize)
                    .map_err(|failure| unavailable(failure.0 as u32))?;
                Ok(Self::new(api, cudarc, false))
            });
            check((api.cuDevicePrimaryCtxRelease_v2)(device)).and(opened)
        }
    }

    pub fn of_cudarc(context: &Arc<CudaContext>) -> Result<Self> {
        Ok(Self::new(probe::api()?, Arc::clone(context), true))
    }

    fn new(api: &'static Api, cudarc: Arc<CudaContext>, is_shared: bool) -> Self {
        // SAFETY: the driver is given a reference to keep.
        let mut driver = unsafe { driver_of(api, &cudarc) };
        driver.keep(Arc::clone(&cudarc));
        Self {
            cudarc,
            driver: Arc::new(driver),
            is_shared: Mutex::new(is_shared),
        }
    }

    pub fn share(&self) {
        *lock(&self.is_shared) = true;
    }

    /// Creates a stream without synchronising the whole context. cudarc does that for a handle's
    /// first stream, since it has recorded no events for its slices until then. But all of their
    /// work is on the default stream, so waiting for that is enough.
    pub fn new_stream(&self, driver: &Arc<Driver>) -> Result<Stream> {
        let (cudarc, is_shared) = (&self.cudarc, lock(&self.is_shared));
        driver.with_context(|| {
            let stream = if !*is_shared {
                // SAFETY: nobody else has the handle, so it has no slices to track meanwhile.
                unsafe { cudarc.disable_event_tracking() };
                let stream = cudarc.new_stream();
                // SAFETY: as above.
                unsafe { cudarc.enable_event_tracking() };
                stream
            } else if cudarc.is_in_multi_stream_mode() || !cudarc.is_event_tracking() {
                cudarc.new_stream()
            } else {
                finish_default_stream(driver)?;
                cudarc.default_stream().fork()
            };
            Ok(Stream::of_cudarc(
                driver,
                checked(driver.api, stream, "creating a stream")?,
            ))
        })
    }
}

fn finish_default_stream(driver: &Driver) -> Result<()> {
    let stream = StreamRef {
        driver,
        handle: Handle::NULL,
    };
    if stream.capture()? != Capture::None {
        return Err(captured(
            "a cudarc context's first stream cannot follow its default one",
        ));
    }
    // SAFETY: the default stream always exists.
    match unsafe { (driver.api.cuStreamQuery)(stream.handle) } {
        NOT_READY => stream.synchronize(),
        status => driver.api.check(status, "asking about the default stream"),
    }
}
