//! The part of a stream that allocations and other streams refer to: its driver handle, its event,
//! and the launches that a running `Graph` has recorded but not yet queued.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};

use super::commands::Command;
use super::driver::Driver;
use super::lock;
use super::recording::Recording;
use super::stream::{Capture, Event, Stream, StreamRef, captured};
use crate::Result;

/// A recording is flushed at this length, which bounds its memory and lets the GPU start.
const MOST_PENDING: usize = 2048;
const NOBODY: usize = 0;

pub struct StreamState {
    /// Unique in the process.
    pub id: u64,
    /// The running graph's recording, or else an empty one. Of the library's locks, this is taken
    /// last.
    recording: Mutex<Recording>,
    /// The thread that is running a graph. It changes only under the recording's lock.
    recorder: AtomicUsize,
    /// Recorded on another stream when this one has to wait for it.
    pub event: Event,
    pub owned: Stream,
    driver: Arc<Driver>,
    /// The last submission that waited for this stream. One wait covers all of a submission's
    /// operands.
    pub awaited_in: AtomicU64,
    /// The pool's free counter when a wait for this stream last trimmed the pool.
    pub trimmed_after: AtomicU64,
    /// Whether the program holds the stream too, and so may be capturing it.
    shared: AtomicBool,
    retired: AtomicBool,
}

/// A number that no other live thread has.
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| ptr::from_ref(mark).addr())
}

impl StreamState {
    pub fn new(driver: &Arc<Driver>, stream: Stream) -> Result<Arc<Self>> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Ok(Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            recording: Mutex::default(),
            recorder: AtomicUsize::new(NOBODY),
            event: Event::new(driver)?,
            owned: stream,
            driver: Arc::clone(driver),
            awaited_in: AtomicU64::new(0),
            trimmed_after: AtomicU64::new(0),
            shared: AtomicBool::new(false),
            retired: AtomicBool::new(false),
        }))
    }

    pub fn private(driver: &Arc<Driver>) -> Result<Arc<Self>> {
        Self::new(driver, Stream::private(driver)?)
    }

    /// The driver's stream. Work that is queued on it directly overtakes any launches that have not
    /// been [flushed](Self::flush).
    #[inline]
    pub fn stream(&self) -> StreamRef<'_> {
        self.owned.as_ref()
    }

    #[cfg(feature = "cuda")]
    pub fn share(&self) {
        self.shared.store(true, Release);
    }

    /// The stream's capture status. It makes no driver call unless the program holds the stream.
    #[inline]
    pub fn capture(&self) -> Result<Capture> {
        match self.shared.load(Acquire) {
            true => self.stream().capture(),
            false => Ok(Capture::None),
        }
    }

    /// As `capture`, for a destructor: it retries once, and defers any error.
    pub fn is_capturing(&self) -> bool {
        let mut capture = Capture::None;
        self.driver.in_destructor(|| {
            let mut ask = || self.capture().map(|answer| capture = answer);
            ask().inspect_err(|_| _ = ask())
        });
        capture != Capture::None
    }

    /// Marks the stream as finished for good, so that allocations can drop it from their users.
    /// Otherwise a long-lived input would keep every short-lived stream that ever read it.
    pub fn retire(&self) {
        self.retired.store(true, Release);
    }

    pub fn is_retired(&self) -> bool {
        self.retired.load(Acquire)
    }

    /// Whether this thread's launches are being recorded.
    #[inline]
    pub fn is_recording(&self) -> bool {
        self.recorder.load(Relaxed) == this_thread()
    }

    /// Starts recording this thread's launches into a graph's `recording`. Returns false if a graph
    /// is already running.
    pub fn start_recording(&self, recording: &mut Recording) -> bool {
        let mut own = lock(&self.recording);
        let is_free = self.recorder.load(Relaxed) == NOBODY;
        if is_free {
            self.recorder.store(this_thread(), Relaxed);
            recording.begin_run();
            std::mem::swap(&mut *own, recording);
        }
        is_free
    }

    /// Flushes the pending launches, and returns the recording to its graph.
    pub fn stop_recording(&self, recording: &mut Recording) -> Result<()> {
        let mut own = lock(&self.recording);
        let outcome = self.flush_recording(&mut own).and(own.end_run());
        std::mem::swap(&mut *own, recording);
        self.recorder.store(NOBODY, Relaxed);
        outcome
    }

    /// Queues a running graph's pending launches. Anything that observes the stream calls this
    /// first.
    pub fn flush(&self) -> Result<()> {
        self.flush_recording(&mut lock(&self.recording))
    }

    fn flush_recording(&self, recording: &mut Recording) -> Result<()> {
        if recording.pending.len() == 0 {
            return Ok(());
        }
        if self.capture()? != Capture::None {
            return Err(captured(
                "a graph's calls from before the capture cannot be sent",
            ));
        }
        // SAFETY: `launch` was promised that of each command.
        unsafe { recording.flush(&self.driver, self.stream()) }
    }

    /// Queues a kernel or, if `may_defer` and this thread is running a graph, records it.
    ///
    /// # Safety
    /// As [`StreamRef::launch`], and no argument has an uninitialised byte. The function stays loaded
    /// while any graph of this stream lives, and no memory that it touches is freed or used
    /// elsewhere before a [`flush`](Self::flush).
    pub unsafe fn launch(
        &self,
        command: Command,
        arguments: &mut [*mut c_void],
        may_defer: bool,
    ) -> Result<()> {
        let recording = &mut *lock(&self.recording);
        // SAFETY: the caller's promise.
        let mut record = || unsafe { recording.pending.push(command, arguments) };
        // If there is no memory to record the launch, it is queued at once, which is equivalent.
        if !(may_defer && self.is_recording() && record().is_ok()) {
            self.flush_recording(recording)?;
            let Command {
                kernel,
                function,
                shape,
                ..
            } = command;
            // SAFETY: the caller's promise.
            return unsafe {
                self.stream()
                    .launch(kernel.symbol, function, shape, arguments)
            };
        }
        match recording.pending.len() {
            MOST_PENDING.. => self.flush_recording(recording),
            _ => Ok(()),
        }
    }

    /// Flushes the stream, which is not capturing, and waits for it.
    pub fn finish(&self) -> Result<()> {
        self.flush().and(self.stream().synchronize())
    }
}
