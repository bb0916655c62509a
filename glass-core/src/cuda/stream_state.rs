//! A stream as the rest of its device sees it, with the launches that a graph is holding back.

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

/// A longer list is sent in parts, which bounds its memory and lets the GPU start.
const LONGEST_LIST: usize = 2048;
const NOBODY: usize = 0;

pub struct StreamState {
    /// Unique in the process.
    pub id: u64,
    /// A running graph's, or else an empty one. Of the library's locks, this is taken last.
    recording: Mutex<Recording>,
    /// The thread that is running a graph. It changes only under the tape's lock.
    recorder: AtomicUsize,
    /// For this track's own waits.
    pub event: Event,
    pub owned: Stream,
    driver: Arc<Driver>,
    /// The last turn that waited for this track: once is enough for any number of operands.
    pub awaited_in: AtomicU64,
    /// The pool's count of frees when a wait for this track last trimmed it.
    pub trimmed_after: AtomicU64,
    /// The program has the stream too, and so may be capturing it.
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

    /// What is queued on this overtakes any launches that have not been [sent](Self::flush).
    #[inline]
    pub fn stream(&self) -> StreamRef<'_> {
        self.owned.as_ref()
    }

    #[cfg(feature = "cuda")]
    pub fn share(&self) {
        self.shared.store(true, Release);
    }

    /// It makes no driver call unless the program has the stream.
    #[inline]
    pub fn capture(&self) -> Result<Capture> {
        match self.shared.load(Acquire) {
            true => self.stream().capture(),
            false => Ok(Capture::None),
        }
    }

    /// For a destructor, which must go on whatever the driver says.
    pub fn is_capturing(&self) -> bool {
        let mut capture = Capture::None;
        self.driver.in_destructor(|| {
            let mut ask = || self.capture().map(|answer| capture = answer);
            ask().inspect_err(|_| _ = ask())
        });
        capture != Capture::None
    }

    /// Says that the stream has finished with every allocation, for good. They may then forget it,
    /// or a long-lived input would keep each short-lived stream that ever read it.
    pub fn retire(&self) {
        self.retired.store(true, Release);
    }

    pub fn is_retired(&self) -> bool {
        self.retired.load(Acquire)
    }

    /// Whether this thread's launches go on a tape.
    #[inline]
    pub fn is_recording(&self) -> bool {
        self.recorder.load(Relaxed) == this_thread()
    }

    /// Takes a graph's tape for this thread's launches, unless a graph is running already.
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

    /// Sends what is left, and gives the tape back.
    pub fn stop_recording(&self, recording: &mut Recording) -> Result<()> {
        let mut own = lock(&self.recording);
        let outcome = self.flush_recording(&mut own).and(own.end_run());
        std::mem::swap(&mut *own, recording);
        self.recorder.store(NOBODY, Relaxed);
        outcome
    }

    /// Queues the launches that a graph is holding back, for whatever must observe the stream.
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

    /// Queues a kernel or, if `may_defer` and this thread is running a graph, adds it to the tape.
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
        // A launch that the list has no room for is sent at once, which means the same.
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
            LONGEST_LIST.. => self.flush_recording(recording),
            _ => Ok(()),
        }
    }

    /// Waits for all that the stream has been given. It is not capturing.
    pub fn finish(&self) -> Result<()> {
        self.flush().and(self.stream().synchronize())
    }
}
