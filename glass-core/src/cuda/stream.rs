//! The driver's streams and events.

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use super::api::{Api, CAPTURE_IMPLICIT, Handle, NOT_READY, SUCCESS, Status};
use super::driver::Driver;
use super::kernel::Launch;
use super::wait;
use crate::{Error, Result, error};

const NON_BLOCKING: u32 = 1;
const NO_TIMING: u32 = 2;
const WAITING: &str = "waiting for the GPU";
/// A wait queries the stream itself for this long, as an event would add a microsecond.
const STREAM_QUERY_TIME: Duration = Duration::from_micros(100);

/// A stream that is alive for `'s`.
#[derive(Clone, Copy)]
pub struct StreamRef<'s> {
    pub driver: &'s Driver,
    pub handle: Handle,
}

/// Whether the program is capturing a stream into a graph of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Capture {
    None,
    Active {
        id: u64,
        graph: Handle,
    },
    /// The capture has been invalidated, or this is the legacy default stream and a blocking stream
    /// is capturing.
    Unusable,
}

/// The error for `what`, which a capture does not allow.
#[cold]
pub fn captured(what: &str) -> Error {
    error!(
        Driver,
        "{what} while a CUDA graph capture is under way on the stream"
    )
}

impl StreamRef<'_> {
    pub fn capture(self) -> Result<Capture> {
        let (mut state, mut id, mut graph, none) = (0, 0, Handle::NULL, Handle::NULL);
        self.driver.with_context(|| {
            let api = self.driver.api;
            // SAFETY: the stream is alive, and the last two results may be left out.
            match unsafe {
                (api.cuStreamGetCaptureInfo_v2)(
                    self.handle,
                    &mut state,
                    &mut id,
                    &mut graph,
                    none,
                    none,
                )
            } {
                CAPTURE_IMPLICIT => Ok(Capture::Unusable),
                status => api
                    .check(status, "asking about the stream")
                    .map(|()| match state {
                        0 => Capture::None,
                        1 => Capture::Active { id, graph },
                        _ => Capture::Unusable,
                    }),
            }
        })
    }

    /// Waits for all the work that is queued on the stream. If polling fails, it falls back on
    /// `cuStreamSynchronize`. If that fails too the context is dead, so either way none of the work
    /// can still run.
    pub fn synchronize(self) -> Result<()> {
        self.driver.call(WAITING, |api| {
            let status = match wait::spin(STREAM_QUERY_TIME, || self.query()) {
                NOT_READY => self.wait_through_event(),
                status => status,
            };
            if status != SUCCESS {
                // SAFETY: the stream is alive.
                unsafe { (api.cuStreamSynchronize)(self.handle) };
            }
            status
        })
    }

    /// A long wait polls an event, which completes even if other threads keep adding work to the
    /// stream.
    #[cold]
    fn wait_through_event(self) -> Status {
        let (api, mut event) = (self.driver.api, Handle::NULL);
        // SAFETY: the stream is alive, and so is the event between its creation and its destruction.
        unsafe {
            let created = (api.cuEventCreate)(&mut event, NO_TIMING);
            if created != SUCCESS {
                return created;
            }
            let waited = match (api.cuEventRecord)(event, self.handle) {
                SUCCESS => wait::spin_then_sleep(|| (api.cuEventQuery)(event)),
                failure => failure,
            };
            let destroyed = (api.cuEventDestroy_v2)(event);
            if waited == SUCCESS { destroyed } else { waited }
        }
    }

    /// `cuStreamSynchronize`, for a stream that has just finished. A pool releases memory that was
    /// freed on the stream only after this call; a query is not enough.
    pub fn synchronize_in_driver(self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.driver.call(WAITING, |api| unsafe {
            (api.cuStreamSynchronize)(self.handle)
        })
    }

    /// Whether the stream has finished, given the few microseconds that it takes to pass an event
    /// which another stream has just reached.
    pub fn is_about_to_finish(self) -> Result<bool> {
        const EVENT_LATENCY: Duration = Duration::from_micros(20);
        self.driver
            .with_context(|| match wait::spin(EVENT_LATENCY, || self.query()) {
                NOT_READY => Ok(false),
                status => self.driver.api.check(status, WAITING).map(|()| true),
            })
    }

    fn query(self) -> Status {
        // SAFETY: the stream is alive.
        unsafe { (self.driver.api.cuStreamQuery)(self.handle) }
    }

    pub fn record(self, event: &Event) -> Result<()> {
        // SAFETY: both are alive.
        self.driver.call("recording an event", |api| unsafe {
            (api.cuEventRecord)(event.handle, self.handle)
        })
    }

    /// Makes this stream wait for the work that is queued on `earlier`, by recording `event` there.
    pub fn wait_for_stream(self, earlier: Self, event: &Event) -> Result<()> {
        earlier.record(event)?;
        self.wait_for(event)
    }

    /// Makes this stream wait for the event's latest record.
    pub fn wait_for(self, event: &Event) -> Result<()> {
        // SAFETY: both are alive.
        self.driver.call("ordering two streams", |api| unsafe {
            (api.cuStreamWaitEvent)(self.handle, event.handle, 0)
        })
    }

    /// # Safety
    /// The range is allocated until the stream has passed this point.
    pub unsafe fn zero(self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.driver.call("zeroing GPU memory", |api| unsafe {
            (api.cuMemsetD8Async)(address, 0, bytes, self.handle)
        })
    }

    /// # Safety
    /// Both ranges are allocated, and left alone, until the stream has passed this point.
    pub unsafe fn copy_in(self, from: *const u8, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.driver.call("copying to the GPU", |api| unsafe {
            (api.cuMemcpyHtoDAsync_v2)(to, from, bytes, self.handle)
        })
    }

    /// # Safety
    /// As [`copy_in`](Self::copy_in).
    pub unsafe fn copy_out(self, from: u64, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.driver.call("copying from the GPU", |api| unsafe {
            (api.cuMemcpyDtoHAsync_v2)(to, from, bytes, self.handle)
        })
    }

    /// # Safety
    /// As [`copy_in`](Self::copy_in), and the ranges do not overlap.
    pub unsafe fn copy_within(self, from: u64, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.driver.call("copying on the GPU", |api| unsafe {
            (api.cuMemcpyDtoDAsync_v2)(to, from, bytes, self.handle)
        })
    }

    /// # Safety
    /// `function` is loaded in this context, and `arguments` point to values of its parameters. All
    /// that it touches with them is allocated until the stream has passed this point.
    pub unsafe fn launch(
        self,
        name: &str,
        function: Handle,
        shape: Launch,
        arguments: &mut [*mut c_void],
    ) -> Result<()> {
        let Launch {
            grid: [gx, gy, gz],
            block: [bx, by, bz],
            shared_bytes,
        } = shape;
        let arguments = arguments.as_mut_ptr();
        // SAFETY: the caller's promise.
        self.driver
            .call(format_args!("launching {name}"), |api| unsafe {
                (api.cuLaunchKernel)(
                    function,
                    gx,
                    gy,
                    gz,
                    bx,
                    by,
                    bz,
                    shared_bytes,
                    self.handle,
                    arguments,
                    Handle::NULL,
                )
            })
    }
}

/// An owned driver stream.
pub struct Stream {
    handle: Handle,
    /// The cudarc stream, which the program may hold too. It is `None` for a private stream.
    #[cfg(feature = "cuda")]
    pub cudarc: Option<Arc<cudarc::driver::CudaStream>>,
    driver: Arc<Driver>,
}

impl Stream {
    /// A stream that the program never sees, and so never captures.
    pub fn private(driver: &Arc<Driver>) -> Result<Self> {
        // SAFETY: the pointer is to a handle.
        let create = |api: &Api, handle| unsafe { (api.cuStreamCreate)(handle, NON_BLOCKING) };
        driver.with_context(|| {
            Ok(Self {
                handle: driver.get("creating a stream", Handle::NULL, create)?,
                #[cfg(feature = "cuda")]
                cudarc: None,
                driver: Arc::clone(driver),
            })
        })
    }

    /// `stream` is of the driver's context.
    #[cfg(feature = "cuda")]
    pub fn of_cudarc(driver: &Arc<Driver>, stream: Arc<cudarc::driver::CudaStream>) -> Self {
        Self {
            handle: Handle(stream.cu_stream().cast()),
            cudarc: Some(stream),
            driver: Arc::clone(driver),
        }
    }

    #[inline]
    pub fn as_ref(&self) -> StreamRef<'_> {
        StreamRef {
            driver: &self.driver,
            handle: self.handle,
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        #[cfg(feature = "cuda")]
        if let Some(stream) = self.cudarc.take() {
            // cudarc would leave the context current.
            return self.driver.in_destructor(|| {
                drop(stream);
                Ok(())
            });
        }
        // SAFETY: the stream is ours, and the driver lets its queued work finish.
        self.driver.release("destroying a stream", |api| unsafe {
            (api.cuStreamDestroy_v2)(self.handle)
        });
    }
}

pub struct Event {
    handle: Handle,
    driver: Arc<Driver>,
}

impl Event {
    pub fn new(driver: &Arc<Driver>) -> Result<Self> {
        // SAFETY: the pointer is to a handle.
        let create = |api: &Api, handle| unsafe { (api.cuEventCreate)(handle, NO_TIMING) };
        driver.with_context(|| {
            Ok(Self {
                handle: driver.get("creating an event", Handle::NULL, create)?,
                driver: Arc::clone(driver),
            })
        })
    }

    pub fn synchronize(&self) -> Result<()> {
        self.driver
            .call(WAITING, |_| wait::spin_then_sleep(|| self.query()))
    }

    /// A failed query counts as false, and its error is deferred to the next call.
    pub fn is_reached(&self) -> bool {
        let mut status = NOT_READY;
        self.driver.release("asking about an event", |_| {
            status = self.query();
            if status == NOT_READY { SUCCESS } else { status }
        });
        status == SUCCESS
    }

    fn query(&self) -> Status {
        // SAFETY: the event is alive.
        unsafe { (self.driver.api.cuEventQuery)(self.handle) }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is ours, and the driver lets a queued record or wait finish.
        self.driver.release("destroying an event", |api| unsafe {
            (api.cuEventDestroy_v2)(self.handle)
        });
    }
}
