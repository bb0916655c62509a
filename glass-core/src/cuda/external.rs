//! External buffers: cudarc's `CudaSlice`, `CudaView` and `CudaViewMut` as operands.
//!
//! cudarc orders a slice's uses by its own stream and, in a context with several streams, by a read
//! event and a write event. Each operation waits for those first, and updates them afterwards.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ptr;
use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice,
};

use super::api::Handle;
use super::context_handle::{checked, driver_of};
use super::driver::{ContextId, Driver};
use super::order::{DeviceResource, Submission};
use super::stream::{Capture, Event, Stream, StreamRef};
use super::{lock, probe};
use crate::memory::sealed::Key;
use crate::memory_space::MemorySpace;
use crate::mode::Mode;
use crate::{Memory, MemoryMut, Result, Slice, SliceMut};

/// A cudarc slice or view `S` of `T`s, borrowed to read.
#[repr(transparent)]
struct Input<S, T>(S, PhantomData<T>);

/// The same, borrowed uniquely. cudarc needs `&mut` to record a write, but our views share their
/// memory space, even between threads once they are split.
#[repr(transparent)]
struct Output<S, T>(UnsafeCell<Input<S, T>>);

// SAFETY: `S` is one of cudarc's three types, which hold only a device address, events and a stream.
// All of those are thread-safe, and the host never sees a `T`.
unsafe impl<S, T> Send for Input<S, T> {}
// SAFETY: as for `Send`.
unsafe impl<S, T> Sync for Input<S, T> {}
// SAFETY: the cell is reached only through `with`, under a lock.
unsafe impl<S, T> Sync for Output<S, T> {}

impl<T, S: DevicePtr<T>> DeviceResource for Input<S, T> {
    fn context_id(&self) -> ContextId {
        let context = self.0.stream().context();
        ContextId {
            context: context.cu_ctx().addr(),
            ordinal: context.ordinal(),
        }
    }

    fn acquire(&self, submission: &mut Submission<'_>, _: Mode) -> Result<()> {
        // Dropping the guard would record a read that has not been queued yet.
        wait(submission, self.0.stream(), |ours| {
            std::mem::forget(self.0.device_ptr(ours))
        })
    }

    fn release(&self, submission: &mut Submission<'_>, _: Mode) -> Result<()> {
        announce(submission, self.0.stream(), |own| {
            drop(self.0.device_ptr(own))
        })
    }

    fn is_external(&self) -> bool {
        true
    }
}

impl<S, T> Output<S, T> {
    fn with<R>(&self, work: impl FnOnce(&mut Input<S, T>) -> R) -> R {
        // One lock serves every slice, because the type must stay transparent.
        static LOCK: Mutex<()> = Mutex::new(());
        let _alone = lock(&LOCK);
        // SAFETY: our view has the only borrow of the slice, and the lock admits one thread.
        work(unsafe { &mut *self.0.get() })
    }
}

impl<T, S: DevicePtr<T> + DevicePtrMut<T>> DeviceResource for Output<S, T> {
    fn context_id(&self) -> ContextId {
        self.with(|slice| slice.context_id())
    }

    fn acquire(&self, submission: &mut Submission<'_>, mode: Mode) -> Result<()> {
        self.with(|slice| match mode {
            Mode::Read => slice.acquire(submission, mode),
            Mode::Write => wait(submission, &Arc::clone(slice.0.stream()), |ours| {
                std::mem::forget(slice.0.device_ptr_mut(ours))
            }),
        })
    }

    fn release(&self, submission: &mut Submission<'_>, mode: Mode) -> Result<()> {
        self.with(|slice| match mode {
            Mode::Read => slice.release(submission, mode),
            Mode::Write => announce(submission, &Arc::clone(slice.0.stream()), |own| {
                drop(slice.0.device_ptr_mut(own))
            }),
        })
    }

    fn is_external(&self) -> bool {
        true
    }
}

/// cudarc's stream as one of our [`StreamRef`]s.
fn borrow<'s>(driver: &'s Driver, stream: &'s CudaStream) -> StreamRef<'s> {
    StreamRef {
        driver,
        handle: Handle(stream.cu_stream().cast()),
    }
}

/// Makes our stream wait for a slice's earlier uses. cudarc records no events while its context has
/// only one stream, so this waits for the slice's `own` stream as well as for its events.
fn wait(
    submission: &Submission<'_>,
    own: &CudaStream,
    for_events: impl FnOnce(&CudaStream),
) -> Result<()> {
    let driver = submission.stream_state.stream().driver;
    driver.with_context(|| {
        submission.wait_for_stream(borrow(driver, own), borrow(driver, own).capture()?)?;
        // Waiting for an event that was recorded before a capture would invalidate the capture.
        match submission
            .stream_state
            .owned
            .cudarc
            .as_ref()
            .filter(|_| submission.dependencies.is_none())
        {
            Some(ours) => with_events(driver, ours, for_events),
            None => Ok(()),
        }
    })
}

/// Makes a slice's later uses wait for the work just queued. The slice's `own` stream waits for
/// ours, and its event is recorded there, because cudarc records only if the context handle of the
/// stream that it is given tracks events.
fn announce(
    submission: &Submission<'_>,
    own: &CudaStream,
    record: impl FnOnce(&CudaStream),
) -> Result<()> {
    if submission.dependencies.is_some() {
        return Ok(());
    }
    let ours = submission.stream_state.stream();
    ours.driver.with_context(|| {
        // cudarc may use or free the slice at any time, so a `Graph` cannot hold this launch back.
        submission.stream_state.flush()?;
        if borrow(ours.driver, own).handle != ours.handle {
            borrow(ours.driver, own).wait_for_stream(ours, &submission.stream_state.event)?;
        }
        with_events(ours.driver, own, record)
    })
}

/// Runs a step that uses cudarc's events. cudarc stores their errors in the context, so this
/// collects them.
fn with_events(driver: &Driver, stream: &CudaStream, step: impl FnOnce(&CudaStream)) -> Result<()> {
    step(stream);
    checked(
        driver.api,
        stream.context().check_err(),
        "ordering a CudaSlice",
    )
}

/// A slice's device address. cudarc gives it only by making some stream wait for the slice's last
/// write.
fn address_of<T>(slice: &impl DevicePtr<T>) -> *mut T {
    let through = |stream: &CudaStream| {
        let (address, guard) = slice.device_ptr(stream);
        // Nothing has been queued, so there is no read to record.
        std::mem::forget(guard);
        address
    };
    let (own, context) = (slice.stream(), slice.stream().context());
    let api = probe::api()
        .ok()
        .filter(|_| context.is_managing_stream_synchronization());
    let address = api.and_then(|api| {
        // SAFETY: the slice holds its context.
        let driver = unsafe { driver_of(api, context) };
        let address = driver.with_context(|| match borrow(&driver, own).capture()? {
            Capture::None => Ok(through(own)),
            _ => beside_capture(own, through),
        });
        address.ok()
    });
    ptr::without_provenance_mut(address.unwrap_or_else(|| through(own)) as usize)
}

/// Calls `wait` with a temporary stream, because the slice's own is capturing and cannot wait for
/// work outside the capture.
#[cold]
fn beside_capture(own: &CudaStream, wait: impl FnOnce(&CudaStream) -> u64) -> Result<u64> {
    // SAFETY: `own` holds the context.
    let driver = Arc::new(unsafe { driver_of(probe::api()?, own.context()) });
    let spare = Stream::private(&driver)?;
    let spare = spare.as_ref();
    // SAFETY: the stream is of this context, and outlives the wrapper.
    let address = wait(&*unsafe { own.context().wrap_borrowed_stream(spare.handle.0.cast()) });
    // If the event was recorded inside the capture, waiting has forked the capture into this
    // stream, which must be joined back.
    if spare.capture()? != Capture::None {
        borrow(&driver, own).wait_for_stream(spare, &Event::new(&driver)?)?;
    }
    Ok(address)
}

/// Implements [`Memory`] for shared references to cudarc's types.
macro_rules! inputs {
    ($($type:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T: Pod> Memory<'a> for &'a $type {
            type Element = T;

            fn into_slice(self, _: Key) -> Slice<'a, T> {
                // SAFETY: `Input` is transparent, and cudarc's elements are borrowed for `'a`.
                unsafe {
                    let input: &'a Input<$type, T> = &*ptr::from_ref(self).cast();
                    Slice::new(address_of(self), DeviceSlice::len(self), MemorySpace(Some(input)))
                }
            }
        }
    )+};
}
inputs!(CudaSlice<T>, CudaView<'_, T>, CudaViewMut<'_, T>);

/// Implements [`MemoryMut`] for unique references to them.
macro_rules! outputs {
    ($($type:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T: Pod> MemoryMut<'a> for &'a mut $type {
            type Element = T;

            fn into_slice_mut(self, _: Key) -> SliceMut<'a, T> {
                let (address, len) = (address_of(self), DeviceSlice::len(self));
                // SAFETY: `Output` is a transparent cell, and cudarc's elements are borrowed uniquely
                // for `'a`.
                unsafe {
                    let output: &'a Output<$type, T> = &*ptr::from_mut(self).cast();
                    Slice::new(address, len, MemorySpace(Some(output))).assume_unique()
                }
            }
        }
    )+};
}
outputs!(CudaSlice<T>, CudaViewMut<'_, T>);
