//! Orders the uses of memory across a device's streams.
//!
//! Each allocation remembers the stream that last wrote it and those that have read it since. A
//! stream that comes next first waits for all that those have queued so far. A program with one
//! stream therefore never records an event. Marking and queueing happen under one lock per device,
//! or two threads with the halves of a split buffer could each miss the other's launch.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::driver;
use crate::Result;
use crate::home::Mode;

/// Identifies a driver context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    pub context: usize,
    pub ordinal: usize,
}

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

/// A stream, as the allocations that it has used remember it.
pub struct Lane {
    pub stream: driver::Stream,
    /// Unique in the process.
    pub id: u64,
    event: driver::Event,
    /// The last turn that waited for this lane: once is enough for any number of operands.
    awaited_in: AtomicU64,
    retired: AtomicBool,
}

impl Lane {
    pub fn new(context: &driver::Context, stream: driver::Stream) -> Result<Arc<Self>> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Ok(Arc::new(Self {
            event: context.new_event()?,
            stream,
            id: NEXT_ID.fetch_add(1, Relaxed),
            awaited_in: AtomicU64::new(0),
            retired: AtomicBool::new(false),
        }))
    }

    /// Says that the stream has finished with every allocation, for good. They may then forget it,
    /// or a long-lived input would keep each short-lived stream that ever read it.
    pub fn retire(&self) {
        self.retired.store(true, Release);
    }
}

/// One stream's hold on the device's clock, while it queues one operation.
pub struct Turn<'t> {
    pub lane: &'t Arc<Lane>,
    pub clock: &'t mut Clock,
}

impl<'t> Turn<'t> {
    pub fn begin(lane: &'t Arc<Lane>, clock: &'t mut Clock) -> Self {
        clock.turn += 1;
        Self { lane, clock }
    }

    fn wait_for(&self, other: &Lane) -> Result<()> {
        if other.id != self.lane.id
            && other.awaited_in.swap(self.clock.turn, Relaxed) != self.clock.turn
        {
            other.stream.record(&other.event)?;
            self.lane.stream.wait(&other.event)?;
        }
        Ok(())
    }
}

/// The streams whose queued work may still use an allocation.
pub struct Users {
    writer: Arc<Lane>,
    /// Each has already waited for the writer.
    readers: Vec<Arc<Lane>>,
}

impl Users {
    pub fn new(writer: &Arc<Lane>) -> Self {
        Self {
            writer: Arc::clone(writer),
            readers: Vec::new(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Lane>> {
        std::iter::once(&self.writer).chain(&self.readers)
    }

    /// The waits come before any change, so that a failed one forgets nobody.
    pub fn admit(&mut self, turn: &mut Turn<'_>, mode: Mode) -> Result<()> {
        let is_this_lane = |lane: &Arc<Lane>| lane.id == turn.lane.id;
        match mode {
            Mode::Read if self.iter().any(is_this_lane) => return Ok(()),
            Mode::Write if self.iter().all(is_this_lane) => return Ok(()),
            Mode::Read => {
                turn.wait_for(&self.writer)?;
                self.readers.retain(|lane| !lane.retired.load(Acquire));
                self.readers.push(Arc::clone(turn.lane));
            }
            Mode::Write => {
                self.iter().try_for_each(|lane| turn.wait_for(lane))?;
                self.writer = Arc::clone(turn.lane);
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
