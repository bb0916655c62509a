//! Events.

use std::sync::{Arc, Mutex};

use super::handles::{self, Object};
use super::objects::{Context, Event, Marker, Record, Time, Work};
use super::stream::Stream;
use crate::error::{Result, Status, invalid};
use crate::lock;

const DISABLE_TIMING: u32 = 2;
const ALL_FLAGS: u32 = 7;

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
        let frontier = context.healthy()?.captures.of(stream.id).cloned();
        if let Some(frontier) = frontier {
            *lock(&event.last_record) = Some(Record::Captured(frontier));
            return Ok(());
        }
        let time = Time::default();
        let marker = stream.enqueue(Work::Record(Arc::clone(&time)))?;
        *lock(&event.last_record) = Some(Record::Queued(marker, time));
        Ok(())
    }

    /// Makes `stream` wait for the record that the event holds now.
    pub fn make_stream_wait(handle: usize, stream: &Stream) -> Result {
        let record = lock(&handles::event(handle)?.1.last_record).clone();
        match record {
            Some(Record::Queued(marker, time)) => {
                stream.refuse_capture(
                    Status::STREAM_CAPTURE_ISOLATION,
                    "a capture cannot wait for work outside it",
                )?;
                stream.enqueue(Work::Wait(marker, Some(time))).map(drop)
            }
            Some(Record::Captured(frontier)) if stream.is_legacy() => {
                Err(frontier.capture.invalidate(
                    Status::STREAM_CAPTURE_IMPLICIT,
                    "the legacy stream cannot join a capture",
                ))
            }
            Some(Record::Captured(frontier)) => stream
                .context
                .healthy()?
                .captures
                .join(stream.id, &frontier),
            None => stream.context.check(),
        }
    }

    /// An event that was never recorded has no marker, and counts as complete.
    pub fn marker(handle: usize) -> Result<Option<Marker>> {
        let (context, event) = handles::event(handle)?;
        context.check()?;
        match lock(&event.last_record).clone() {
            Some(Record::Queued(marker, _)) => Ok(Some(marker)),
            Some(Record::Captured(frontier)) => Err(frontier.capture.invalidate(
                Status::CAPTURED_EVENT,
                "the event was last recorded in a capture",
            )),
            None => Ok(None),
        }
    }

    pub fn milliseconds_between(start: usize, end: usize) -> Result<f32> {
        let time = |handle| {
            let (context, event) = handles::event(handle)?;
            context.check()?;
            let record = lock(&event.last_record).clone().filter(|_| event.is_timed);
            let Some(Record::Queued(_, time)) = record else {
                return Err(
                    Status::INVALID_HANDLE.because("an event has no timing, or was never recorded")
                );
            };
            let time = time
                .get()
                .ok_or_else(|| Status::NOT_READY.because("an event has not been reached"))?;
            Ok(*time as f64)
        };
        Ok(((time(end)? - time(start)?) / 1e6) as f32)
    }
}
