//! Orders the uses of memory across a device's streams.
//!
//! Each allocation remembers the stream that last wrote it and those that have read it since. A
//! stream that comes next first waits for all that those have queued so far. A program with one
//! stream therefore never records an event. Marking and queueing happen under one lock per device,
//! or two threads with the halves of a split buffer could each miss the other's launch.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::driver::Owner;
use super::stream::{Capture, StreamRef, captured};
use super::track::Track;
use crate::Result;
use crate::heap::reserve;
use crate::mode::Mode;

/// Memory on a GPU that knows how to take its turn.
pub(crate) trait Residence: Send + Sync {
    fn owner(&self) -> Owner;

    /// Makes the turn's stream wait for the uses that conflict with this one.
    fn acquire(&self, turn: &mut Turn<'_>, mode: Mode) -> Result<()>;

    /// Called once the work is queued.
    fn release(&self, _turn: &mut Turn<'_>, _mode: Mode) -> Result<()> {
        Ok(())
    }

    /// Whether code outside this crate can use it, unseen by the [`Clock`].
    fn is_foreign(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub struct Clock {
    /// Counts turns, from 1.
    turn: u64,
    /// Counts changes of any allocation's users. While it stands still, a list that was acquired
    /// need not visit its members again.
    pub epoch: u64,
}

/// A capture that the program is making, and the memory, by its address, that its graph will need.
pub struct Needs {
    pub capture: Capture,
    pub memory: HashMap<u64, Arc<dyn Send + Sync>>,
}

/// One stream's hold on the device's clock, while it queues one operation.
pub struct Turn<'t> {
    pub track: &'t Arc<Track>,
    pub clock: &'t mut Clock,
    /// `Some` while the stream is being captured.
    pub needs: Option<&'t mut Needs>,
}

impl<'t> Turn<'t> {
    pub fn begin(
        track: &'t Arc<Track>,
        clock: &'t mut Clock,
        needs: Option<&'t mut Needs>,
    ) -> Self {
        clock.turn += 1;
        Self {
            track,
            clock,
            needs,
        }
    }

    fn wait_for(&self, other: &Track) -> Result<()> {
        if other.id == self.track.id
            || other.is_retired()
            || other.awaited_in.swap(self.clock.turn, Relaxed) == self.clock.turn
        {
            return Ok(());
        }
        other.send()?;
        self.follow(other.stream(), other.capture()?)
    }

    /// Orders this turn's work after all that `other` has been given.
    pub fn follow(&self, other: StreamRef<'_>, its_capture: Capture) -> Result<()> {
        let own = self.track.stream();
        let own_capture = self
            .needs
            .as_ref()
            .map_or(Capture::None, |needs| needs.capture);
        match its_capture {
            _ if other.handle == own.handle => Ok(()),
            _ if its_capture == own_capture => own.follow(other, &self.track.event),
            // A graph cannot depend on work outside it, so that work has to be over.
            Capture::None => other.synchronize(),
            _ => Err(captured(
                "an operand was last used on another stream, which cannot be waited for",
            )),
        }
    }
}

/// The streams whose queued work may still use an allocation.
#[derive(Clone)]
pub struct Users {
    writer: Arc<Track>,
    /// Each has already waited for the writer.
    readers: Vec<Arc<Track>>,
}

impl Users {
    pub fn new(writer: &Arc<Track>) -> Self {
        Self {
            writer: Arc::clone(writer),
            readers: Vec::new(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Track>> + Clone {
        std::iter::once(&self.writer).chain(&self.readers)
    }

    /// The waits come before any change, so that a failed one forgets nobody.
    pub fn admit(&mut self, turn: &mut Turn<'_>, mode: Mode) -> Result<()> {
        let is_this_track = |track: &Arc<Track>| track.id == turn.track.id;
        match mode {
            Mode::Read if self.iter().any(is_this_track) => return Ok(()),
            Mode::Write if self.iter().all(is_this_track) => return Ok(()),
            Mode::Read => {
                reserve(&mut self.readers, 1)?;
                turn.wait_for(&self.writer)?;
                self.readers.retain(|track| !track.is_retired());
                self.readers.push(Arc::clone(turn.track));
            }
            Mode::Write => {
                self.iter().try_for_each(|track| turn.wait_for(track))?;
                self.writer = Arc::clone(turn.track);
                self.readers.clear();
            }
        }
        turn.clock.epoch += 1;
        Ok(())
    }
}

/// Runs every step, even after one has failed.
pub fn first_error(steps: impl Iterator<Item = Result<()>>) -> Result<()> {
    steps.reduce(Result::and).unwrap_or(Ok(()))
}
