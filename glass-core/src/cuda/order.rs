//! Orders the uses of memory across a device's streams.
//!
//! Each allocation remembers the stream that last wrote it and those that have read it since. A
//! stream that comes next first waits for all that those have queued so far. A program with one
//! stream therefore never records an event. Marking and queueing happen under one lock per device,
//! or two threads with the halves of a split buffer could each miss the other's launch.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::driver::ContextId;
use super::stream::{Capture, StreamRef, captured};
use super::stream_state::StreamState;
use crate::Result;
use crate::heap::reserve;
use crate::mode::Mode;

/// Memory on a GPU that knows how to take its turn.
pub(crate) trait DeviceResource: Send + Sync {
    fn context_id(&self) -> ContextId;

    /// Makes the turn's stream wait for the uses that conflict with this one.
    fn acquire(&self, submission: &mut Submission<'_>, mode: Mode) -> Result<()>;

    /// Called once the work is queued.
    fn release(&self, _submission: &mut Submission<'_>, _mode: Mode) -> Result<()> {
        Ok(())
    }

    /// Whether code outside this crate can use it, unseen by the [`SubmissionCounters`].
    fn is_external(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub struct SubmissionCounters {
    /// Counts turns, from 1.
    submission: u64,
    /// Counts changes of any allocation's users. While it stands still, a list that was acquired
    /// need not visit its members again.
    pub epoch: u64,
}

/// A capture that the program is making, and the memory, by its address, that its graph will need.
pub struct CaptureDependencies {
    pub capture: Capture,
    pub memory: HashMap<u64, Arc<dyn Send + Sync>>,
}

/// One stream's hold on the device's clock, while it queues one operation.
pub struct Submission<'t> {
    pub stream_state: &'t Arc<StreamState>,
    pub counters: &'t mut SubmissionCounters,
    /// `Some` while the stream is being captured.
    pub dependencies: Option<&'t mut CaptureDependencies>,
}

impl<'t> Submission<'t> {
    pub fn begin(
        stream_state: &'t Arc<StreamState>,
        counters: &'t mut SubmissionCounters,
        dependencies: Option<&'t mut CaptureDependencies>,
    ) -> Self {
        counters.submission += 1;
        Self {
            stream_state,
            counters,
            dependencies,
        }
    }

    fn wait_for(&self, other: &StreamState) -> Result<()> {
        if other.id == self.stream_state.id
            || other.is_retired()
            || other.awaited_in.swap(self.counters.submission, Relaxed) == self.counters.submission
        {
            return Ok(());
        }
        other.flush()?;
        self.wait_for_stream(other.stream(), other.capture()?)
    }

    /// Orders this turn's work after all that `other` has been given.
    pub fn wait_for_stream(&self, other: StreamRef<'_>, its_capture: Capture) -> Result<()> {
        let own = self.stream_state.stream();
        let own_capture = self
            .dependencies
            .as_ref()
            .map_or(Capture::None, |dependencies| dependencies.capture);
        match its_capture {
            _ if other.handle == own.handle => Ok(()),
            _ if its_capture == own_capture => own.wait_for_stream(other, &self.stream_state.event),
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
    writer: Arc<StreamState>,
    /// Each has already waited for the writer.
    readers: Vec<Arc<StreamState>>,
}

impl Users {
    pub fn new(writer: &Arc<StreamState>) -> Self {
        Self {
            writer: Arc::clone(writer),
            readers: Vec::new(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<StreamState>> + Clone {
        std::iter::once(&self.writer).chain(&self.readers)
    }

    /// The waits come before any change, so that a failed one forgets nobody.
    pub fn admit(&mut self, submission: &mut Submission<'_>, mode: Mode) -> Result<()> {
        let is_this_stream =
            |stream_state: &Arc<StreamState>| stream_state.id == submission.stream_state.id;
        match mode {
            Mode::Read if self.iter().any(is_this_stream) => return Ok(()),
            Mode::Write if self.iter().all(is_this_stream) => return Ok(()),
            Mode::Read => {
                reserve(&mut self.readers, 1)?;
                submission.wait_for(&self.writer)?;
                self.readers
                    .retain(|stream_state| !stream_state.is_retired());
                self.readers.push(Arc::clone(submission.stream_state));
            }
            Mode::Write => {
                self.iter()
                    .try_for_each(|stream_state| submission.wait_for(stream_state))?;
                self.writer = Arc::clone(submission.stream_state);
                self.readers.clear();
            }
        }
        submission.counters.epoch += 1;
        Ok(())
    }
}

/// Runs every step, even after one has failed.
pub fn first_error(steps: impl Iterator<Item = Result<()>>) -> Result<()> {
    steps.reduce(Result::and).unwrap_or(Ok(()))
}
