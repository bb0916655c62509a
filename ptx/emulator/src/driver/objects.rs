//! What a context holds. These types refer to each other, so they share a file; what each does is in
//! the file of its name.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Instant;

use fastrand::Rng;

use super::capture::{Captures, Frontier};
use super::device::Device;
use super::graph::UserObject;
use super::module::Function;
use super::pool::Pool;
use crate::error::{Error, Result};
use crate::exec::Shape;
use crate::memory::{Heap, Snapshot};
use crate::report::LaunchReport;

pub(crate) struct Context {
    pub handle: usize,
    pub device: Arc<Device>,
    pub(super) state: Mutex<State>,
}

/// Locked while a kernel runs. No thread holds two contexts' locks at once.
pub(crate) struct State {
    pub heap: Heap,
    pub queues: BTreeMap<usize, Queue>,
    pub captures: Captures,
    pub pools: BTreeMap<usize, Pool>,
    /// Sticky: every later call in the context returns it.
    pub fault: Option<Error>,
    pub rng: Rng,
    pub limits: [usize; 7],
    pub flags: u32,
    pub cache_config: u32,
}

#[derive(Default)]
pub(crate) struct Queue {
    pub(super) pending: VecDeque<Work>,
    pub(super) finished: u64,
    /// Emulated nanoseconds.
    pub clock: u64,
    pub launches: u64,
    /// It does not synchronise with the legacy default stream.
    pub(super) non_blocking: bool,
    pub(super) abandoned: bool,
    /// The position at which a query last found it busy, and when one first did so there.
    pub(super) polled_at: Option<(u64, Instant)>,
}

/// A place in a stream: all that was queued before it.
#[derive(Clone)]
pub(crate) struct Marker {
    pub(super) context: Weak<Context>,
    pub(super) queue: usize,
    pub(super) position: u64,
}

/// A stream's clock at an event, once the stream has got there.
pub(crate) type Time = Arc<OnceLock<u64>>;

/// Bytes that are filled in later, or from elsewhere.
pub(crate) type DeferredBytes = Arc<OnceLock<Result<Snapshot>>>;

pub(crate) enum Source {
    /// Memory of the stream's own context.
    Address(u64),
    /// Pageable host memory, which is read when the copy is queued.
    Pageable(Snapshot),
    Peer(Arc<Context>, u64, DeferredBytes),
}

pub(crate) enum Target {
    Address(u64),
    /// Pageable host memory, which the caller waits to fill.
    Caller(DeferredBytes),
}

pub(crate) enum Work {
    Nothing,
    Launch(Box<Launch>),
    Copy {
        from: Source,
        to: Target,
        len: usize,
    },
    Fill {
        address: u64,
        len: usize,
        pattern: Vec<u8>,
    },
    Allocate(u64),
    Free(u64),
    /// Keeps a graph's objects alive until its launch has finished.
    Hold {
        _objects: Vec<Arc<UserObject>>,
    },
    Record(Time),
    Wait(Marker, Option<Time>),
}

pub(crate) struct Launch {
    pub(super) function: Arc<Function>,
    pub(super) shape: Shape,
    pub(super) arguments: Snapshot,
    /// Each recorder that wants the report, and the launch's place in it.
    pub(super) recorders: Vec<(Arc<Recorder>, usize)>,
}

/// Collects the reports of the launches that a thread queues.
#[derive(Default)]
pub(crate) struct Recorder {
    /// A slot for each launch, filled when it has run.
    pub reports: Mutex<Vec<Option<LaunchReport>>>,
    pub markers: Mutex<Vec<Marker>>,
}

pub(crate) struct Event {
    pub(super) is_timed: bool,
    pub(super) last_record: Mutex<Option<Record>>,
}

#[derive(Clone)]
pub(super) enum Record {
    Queued(Marker, Time),
    Captured(Frontier),
}
