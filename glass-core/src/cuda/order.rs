//! Orders the uses of memory across a device's streams.
//!
//! Each allocation remembers the stream that last wrote it, and those that have read it since.
//! Before a conflicting use, another stream waits for an event on each of those. A program with one
//! stream therefore never records an event.
//!
//! Updating those records and queueing the work happen under one lock per device. Otherwise two
//! threads with the halves of a split buffer could each miss the other's launch.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::driver::ContextId;
use super::stream::{Capture, StreamRef, captured};
use super::stream_state::StreamState;
use crate::Result;
use crate::heap::reserve;
use crate::mode::Mode;

/// Something on a GPU whose uses must be ordered across streams: an allocation, a list, a cudarc
/// slice or a generated module.
pub(crate) trait DeviceResource: Send + Sync {
    fn context_id(&self) -> ContextId;

    /// Makes the submitting stream wait for the uses that conflict with this one.
    fn acquire(&self, submission: &mut Submission<'_>, mode: Mode) -> Result<()>;

    /// Called once the work is queued.
    fn release(&self, _submission: &mut Submission<'_>, _mode: Mode) -> Result<()> {
        Ok(())
    }

    /// Whether code outside this crate can use it without a [`Submission`].
    fn is_external(&self) -> bool {
        false
    }
}

/// What the submission lock protects.
#[derive(Default)]
pub struct SubmissionCounters {
    /// Numbers the submissions, from 1.
    submission: u64,
    /// Increases whenever any allocation's users change. While it is unchanged, a list that was
    /// acquired once need not acquire its members again.
    pub epoch: u64,
}

/// A capture that the program is making, and the resources that its graph must keep alive, by
/// address.
pub struct CaptureDependencies {
    pub capture: Capture,
    pub memory: HashMap<u64, Arc<dyn Send + Sync>>,
}

/// The queueing of one operation on one stream, under the submission lock.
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

    /// Orders this submission after all the work that is queued on `other`.
    pub fn wait_for_stream(&self, other: StreamRef<'_>, its_capture: Capture) -> Result<()> {
        let own = self.stream_state.stream();
        let own_capture = self
            .dependencies
            .as_ref()
            .map_or(Capture::None, |dependencies| dependencies.capture);
        match its_capture {
            _ if other.handle == own.handle => Ok(()),
            _ if its_capture == own_capture => own.wait_for_stream(other, &self.stream_state.event),
            // A captured graph cannot depend on work outside the capture, so the host waits for
            // that work.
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

    /// Makes the submitting stream wait for the conflicting users, and records it as a user. The
    /// waits come first, so that a failed one loses no record.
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
