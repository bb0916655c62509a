//! Stream capture: which streams feed a graph in place of their queues, and what that forbids.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, ThreadId};

use super::graph::{SharedGraph, Task};
use crate::error::{Error, Result, Status, invalid};
use crate::lock;

/// A `CUstreamCaptureMode`, of a capture or of a thread.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Mode {
    #[default]
    Global,
    ThreadLocal,
    Relaxed,
}

impl Mode {
    pub fn from_number(number: u32) -> Result<Self> {
        match [Self::Global, Self::ThreadLocal, Self::Relaxed].get(number as usize) {
            Some(&mode) => Ok(mode),
            None => invalid(format!("{number} is not a capture mode")),
        }
    }
}

pub(crate) struct Capture {
    /// The graph's handle, which serves as the capture's id too.
    pub handle: usize,
    graph: SharedGraph,
    origin: usize,
    mode: Mode,
    thread: ThreadId,
    invalidated: AtomicBool,
}

impl Capture {
    pub fn is_invalidated(&self) -> bool {
        self.invalidated.load(SeqCst)
    }

    /// Invalidates the capture, and returns the error for the forbidden call.
    pub fn invalidate(&self, status: Status, cause: &str) -> Error {
        self.invalidated.store(true, SeqCst);
        status.because(cause)
    }

    fn check(&self) -> Result {
        match self.is_invalidated() {
            true => {
                Err(Status::STREAM_CAPTURE_INVALIDATED
                    .because("an earlier error ended the capture"))
            }
            false => Ok(()),
        }
    }
}

/// The nodes on which the next captured work depends, for a stream or for an event recorded on it.
#[derive(Clone)]
pub(crate) struct Frontier {
    pub capture: Arc<Capture>,
    nodes: Vec<usize>,
}

/// A context's capturing streams.
#[derive(Default)]
pub(crate) struct Captures(BTreeMap<usize, Frontier>);

impl Captures {
    pub fn of(&self, stream: usize) -> Option<&Frontier> {
        self.0.get(&stream)
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &Capture)> {
        self.0
            .iter()
            .map(|(&stream, frontier)| (stream, &*frontier.capture))
    }

    pub fn begin(&mut self, origin: usize, mode: Mode, handle: usize, graph: SharedGraph) {
        let capture = Arc::new(Capture {
            handle,
            graph,
            origin,
            mode,
            thread: thread::current().id(),
            invalidated: AtomicBool::new(false),
        });
        let nodes = Vec::new();
        self.0.insert(origin, Frontier { capture, nodes });
    }

    /// Gives the graph's handle, and whether the capture is still valid.
    pub fn end(&mut self, stream: usize) -> Result<(usize, Result)> {
        let Some(Frontier { capture, nodes }) = self.of(stream).cloned() else {
            return Err(Status::ILLEGAL_STATE.because("the stream is not capturing"));
        };
        if capture.origin != stream {
            return Err(capture.invalidate(
                Status::STREAM_CAPTURE_UNMATCHED,
                "the capture began on another stream",
            ));
        }
        if capture.mode != Mode::Relaxed && capture.thread != thread::current().id() {
            return Err(capture.invalidate(
                Status::STREAM_CAPTURE_WRONG_THREAD,
                "the capture began on another thread",
            ));
        }
        self.0
            .retain(|_, other| other.capture.handle != capture.handle);
        let joined = match lock(&capture.graph).leads_to(&nodes) {
            true => Ok(()),
            false => Err(Status::STREAM_CAPTURE_UNJOINED
                .because("a stream that the capture forked has not rejoined it")),
        };
        Ok((capture.handle, capture.check().and(joined)))
    }

    /// Adds a node after all that a capturing stream has been given.
    pub fn append(&mut self, stream: usize, node: usize, task: Task) -> Result {
        if let Some(Frontier { capture, nodes }) = self.0.get_mut(&stream) {
            capture.check()?;
            *nodes = vec![lock(&capture.graph).add(node, task, nodes)?];
        }
        Ok(())
    }

    /// Makes a stream wait for a captured event, which draws it into that capture.
    pub fn join(&mut self, stream: usize, event: &Frontier) -> Result {
        let handle = event.capture.handle;
        if !self.iter().any(|(_, capture)| capture.handle == handle) {
            return invalid("the event was last recorded in a capture that has ended");
        }
        event.capture.check()?;
        let own = self.0.entry(stream).or_insert_with(|| event.clone());
        if own.capture.handle != handle {
            return Err(own.capture.invalidate(
                Status::STREAM_CAPTURE_MERGE,
                "the event is of another capture",
            ));
        }
        own.nodes.extend(&event.nodes);
        own.nodes.sort_unstable();
        own.nodes.dedup();
        Ok(())
    }

    /// For a call that allocates, frees or waits, by a thread in the mode `own`.
    pub fn permit_unsafe_call(&self, own: Mode) -> Result {
        let forbids = |capture: &&Capture| match capture.thread == thread::current().id() {
            true => own != Mode::Relaxed && capture.mode != Mode::Relaxed,
            false => own == Mode::Global && capture.mode == Mode::Global,
        };
        match self.iter().map(|(_, capture)| capture).find(forbids) {
            Some(capture) => Err(capture.invalidate(
                Status::STREAM_CAPTURE_UNSUPPORTED,
                "a capture forbids this call, unless the thread's capture mode is relaxed",
            )),
            None => Ok(()),
        }
    }
}
