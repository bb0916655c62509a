//! Events.

use std::sync::{Arc, Mutex};

use super::context::Context;
use super::handles::{self, Object};
use super::stream::{Marker, Stream};
use super::work::{Time, Work};
use crate::error::{Result, Status, invalid};
use crate::lock;

const DISABLE_TIMING: u32 = 2;
const ALL_FLAGS: u32 = 7;

pub(crate) struct Event {
    is_timed: bool,
    last_record: Mutex<Option<(Marker, Time)>>,
}

impl Event {
    pub fn create(flags: u32) -> Result<usize> {
        let context = Context::current()?;
        context.check()?;
        if flags & !ALL_FLAGS != 0 {
            return invalid(format!("{flags:#x} are not an event's flags"));
        }
        let event = Self {
            is_timed: flags & DISABLE_TIMING == 0,
            last_record: Mutex::new(None),
        };
        Ok(handles::insert(
            handles::fresh(),
            &context,
            Object::Event(Arc::new(event)),
        ))
    }

    pub fn record(handle: usize, stream: &Stream) -> Result {
        let (context, event) = handles::event(handle)?;
        if context.handle != stream.context.handle {
            return Err(Status::INVALID_HANDLE
                .because("the event and the stream are of different contexts"));
        }
        let time = Time::default();
        let marker = stream.enqueue(Work::Record(Arc::clone(&time)))?;
        *lock(&event.last_record) = Some((marker, time));
        Ok(())
    }

    /// Makes `stream` wait for the record that the event holds now.
    pub fn hold_up(handle: usize, stream: &Stream) -> Result {
        let record = lock(&handles::event(handle)?.1.last_record).clone();
        match record {
            Some((marker, time)) => stream.enqueue(Work::Wait(marker, Some(time))).map(drop),
            None => stream.context.check(),
        }
    }

    /// An event that was never recorded has no marker, and counts as complete.
    pub fn marker(handle: usize) -> Result<Option<Marker>> {
        let (context, event) = handles::event(handle)?;
        context.check()?;
        Ok(lock(&event.last_record).clone().map(|(marker, _)| marker))
    }

    pub fn milliseconds_between(start: usize, end: usize) -> Result<f32> {
        let time = |handle| {
            let (context, event) = handles::event(handle)?;
            context.check()?;
            let record = lock(&event.last_record).clone().filter(|_| event.is_timed);
            let (_, time) = record.ok_or_else(|| {
                Status::INVALID_HANDLE.because("an event has no timing, or was never recorded")
            })?;
            let time = time
                .get()
                .ok_or_else(|| Status::NOT_READY.because("an event has not been reached"))?;
            Ok(*time as f64)
        };
        Ok(((time(end)? - time(start)?) / 1e6) as f32)
    }
}
