//! cudarc's `CudaSlice` as an operand.

use std::cell::UnsafeCell;
use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, DevicePtrMut};

use super::api::Handle;
use super::driver::{Driver, Owner};
use super::entrance::{checked, driver_of};
use super::order::{Residence, Turn};
use super::stream::{Capture, Event, Stream, StreamRef};
use super::{lock, probe};
use crate::home::Home;
use crate::memory::sealed::Key;
use crate::mode::Mode;
use crate::{Memory, MemoryMut, Result, Slice, SliceMut};

/// A `CudaSlice` that a view has borrowed uniquely. cudarc wants `&mut` to record a write, but a
/// view's home is shared, even between threads once the view is split.
#[repr(transparent)]
struct Lent<T>(UnsafeCell<CudaSlice<T>>);

// SAFETY: `CudaSlice` is `Send`, and is reached only through `with`, under a lock.
unsafe impl<T> Sync for Lent<T> {}

impl<T> Residence for CudaSlice<T> {
    fn owner(&self) -> Owner {
        let context = self.context();
        Owner {
            context: context.cu_ctx().addr(),
            ordinal: context.ordinal(),
        }
    }

    fn acquire(&self, turn: &mut Turn<'_>, _: Mode) -> Result<()> {
        // The guard would record a read that has not been queued yet.
        wait(turn, self.stream(), |ours| {
            std::mem::forget(self.device_ptr(ours))
        })
    }

    fn release(&self, turn: &mut Turn<'_>, _: Mode) -> Result<()> {
        announce(turn, self.stream(), |own| drop(self.device_ptr(own)))
    }

    fn is_foreign(&self) -> bool {
        true
    }
}

impl<T> Lent<T> {
    fn with<R>(&self, visit: impl FnOnce(&mut CudaSlice<T>) -> R) -> R {
        // One for all, since the type must stay transparent. Nothing blocks while it is held.
        static VISITING: Mutex<()> = Mutex::new(());
        let _alone = lock(&VISITING);
        // SAFETY: the view has the only borrow of the slice, and the lock admits one visitor.
        visit(unsafe { &mut *self.0.get() })
    }
}

impl<T> Residence for Lent<T> {
    fn owner(&self) -> Owner {
        self.with(|slice| slice.owner())
    }

    fn acquire(&self, turn: &mut Turn<'_>, mode: Mode) -> Result<()> {
        self.with(|slice| match mode {
            Mode::Read => slice.acquire(turn, mode),
            Mode::Write => wait(turn, &Arc::clone(slice.stream()), |ours| {
                std::mem::forget(slice.device_ptr_mut(ours))
            }),
        })
    }

    fn release(&self, turn: &mut Turn<'_>, mode: Mode) -> Result<()> {
        self.with(|slice| match mode {
            Mode::Read => slice.release(turn, mode),
            Mode::Write => announce(turn, &Arc::clone(slice.stream()), |own| {
                drop(slice.device_ptr_mut(own))
            }),
        })
    }

    fn is_foreign(&self) -> bool {
        true
    }
}

fn borrow<'s>(driver: &'s Driver, stream: &'s CudaStream) -> StreamRef<'s> {
    StreamRef {
        driver,
        handle: Handle(stream.cu_stream().cast()),
    }
}

/// Orders the turn after a slice's uses. cudarc records no events while it believes that there is
/// one stream, so the slice's `own` stream is followed as well as its events.
fn wait(turn: &Turn<'_>, own: &CudaStream, for_events: impl FnOnce(&CudaStream)) -> Result<()> {
    let driver = turn.track.stream().driver;
    driver.visit(|| {
        turn.follow(borrow(driver, own), borrow(driver, own).capture()?)?;
        // Waiting for an event from before a capture would spoil it.
        match turn
            .track
            .owned
            .cudarc
            .as_ref()
            .filter(|_| turn.needs.is_none())
        {
            Some(ours) => with_events(driver, ours, for_events),
            None => Ok(()),
        }
    })
}

/// Orders a slice's later uses after the turn. Its event is recorded on its `own` stream, since
/// cudarc goes by the handle of the stream that it is given, and ours may be another.
fn announce(turn: &Turn<'_>, own: &CudaStream, record: impl FnOnce(&CudaStream)) -> Result<()> {
    if turn.needs.is_some() {
        return Ok(());
    }
    let ours = turn.track.stream();
    ours.driver.visit(|| {
        // cudarc may use or free the slice at any time, unseen by a graph.
        turn.track.send()?;
        if borrow(ours.driver, own).handle != ours.handle {
            borrow(ours.driver, own).follow(ours, &turn.track.event)?;
        }
        with_events(ours.driver, own, record)
    })
}

/// cudarc puts the failures of its events aside.
fn with_events(driver: &Driver, stream: &CudaStream, step: impl FnOnce(&CudaStream)) -> Result<()> {
    step(stream);
    checked(
        driver.api,
        stream.context().check_err(),
        "ordering a CudaSlice",
    )
}

/// cudarc gives an address only by making some stream wait for the slice's last write.
fn address_of<T>(slice: &CudaSlice<T>) -> *mut T {
    let through = |stream: &CudaStream| {
        let (address, guard) = slice.device_ptr(stream);
        // Nothing has been queued, so there is no read to record.
        std::mem::forget(guard);
        address
    };
    let (own, context) = (slice.stream(), slice.context());
    let api = probe::api()
        .ok()
        .filter(|_| context.is_managing_stream_synchronization());
    let address = api.and_then(|api| {
        // SAFETY: the slice holds its context.
        let driver = unsafe { driver_of(api, context) };
        let address = driver.visit(|| match borrow(&driver, own).capture()? {
            Capture::None => Ok(through(own)),
            _ => beside_capture(own, through),
        });
        address.ok()
    });
    std::ptr::without_provenance_mut(address.unwrap_or_else(|| through(own)) as usize)
}

/// Lets `wait` use a spare stream, where a wait for work outside a capture does no harm.
#[cold]
fn beside_capture(own: &CudaStream, wait: impl FnOnce(&CudaStream) -> u64) -> Result<u64> {
    // SAFETY: `own` holds the context.
    let driver = Arc::new(unsafe { driver_of(probe::api()?, own.context()) });
    let spare = Stream::private(&driver)?;
    let spare = spare.as_ref();
    // SAFETY: the stream is of this context, and outlives the wrapper.
    let address = wait(&*unsafe { own.context().wrap_borrowed_stream(spare.handle.0.cast()) });
    // If the event was the capture's own, the spare stream is now part of it, and must rejoin.
    if spare.capture()? != Capture::None {
        borrow(&driver, own).follow(spare, &Event::new(&driver)?)?;
    }
    Ok(address)
}

impl<'a, T: Pod> Memory<'a> for &'a CudaSlice<T> {
    type Element = T;

    fn into_slice(self, _: Key) -> Slice<'a, T> {
        // SAFETY: the slice owns that many elements, and is borrowed for `'a`.
        unsafe { Slice::new(address_of(self), self.len(), Home(Some(self))) }
    }
}

impl<'a, T: Pod> MemoryMut<'a> for &'a mut CudaSlice<T> {
    type Element = T;

    fn into_slice_mut(self, _: Key) -> SliceMut<'a, T> {
        let (ptr, len) = (address_of(self), self.len());
        // SAFETY: `Lent` is a transparent cell, and the slice is borrowed uniquely for `'a`.
        unsafe {
            let lent: &'a Lent<T> = &*std::ptr::from_mut(self).cast();
            Slice::new(ptr, len, Home(Some(lent))).assume_unique()
        }
    }
}
