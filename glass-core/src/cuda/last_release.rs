//! Frees a captured graph's resources when the program has already dropped every device and stream
//! of that GPU.
//!
//! The driver reports a graph's destruction in a callback, which may not call the driver. While the
//! program has a device or a stream, their calls and drops run the [deferred](super::deferred)
//! cleanup. Once it has none, the callback starts a thread to run it.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, Weak};
use std::thread;

use super::context::Context;
use super::lock;

/// Whether the process is exiting. It is held while a GPU with no handles is released, so that none
/// is opened meanwhile, and so that the driver does not shut down under the releasing thread.
static IS_EXITING: Mutex<bool> = Mutex::new(false);

/// Counts a GPU as open. A device's clones and streams share one.
pub struct OpenHandle(Arc<Context>);

impl OpenHandle {
    pub fn new(context: &Arc<Context>) -> Self {
        let _alone = lock(&IS_EXITING);
        context.open_handles.fetch_add(1, SeqCst);
        Self(Arc::clone(context))
    }
}

impl Drop for OpenHandle {
    /// A graph that was destroyed before the decrement is cleaned up here. The callback of a later
    /// one sees a count of 0.
    fn drop(&mut self) {
        let _alone = lock(&IS_EXITING);
        if self.0.open_handles.fetch_sub(1, SeqCst) == 1 {
            self.0.deferred.poll();
        }
    }
}

/// What a graph's callback holds. It does not keep the GPU open.
pub struct LastRelease {
    context: Weak<Context>,
    open_handles: Arc<AtomicUsize>,
}

impl LastRelease {
    pub fn of(context: &Arc<Context>) -> Self {
        #[cfg(feature = "cuda")]
        register_exit_handler();
        Self {
            context: Arc::downgrade(context),
            open_handles: Arc::clone(&context.open_handles),
        }
    }

    /// Starts the cleanup thread if the GPU has no open handle. It neither calls the driver nor
    /// waits. If the thread cannot start, the cleanup runs when the GPU is next opened.
    pub fn start_if_closed(self) {
        if self.open_handles.load(SeqCst) == 0 {
            let _ = thread::Builder::new().spawn(move || self.run());
        }
    }

    fn run(self) {
        let is_exiting = lock(&IS_EXITING);
        if *is_exiting || self.open_handles.load(SeqCst) > 0 {
            return;
        }
        // Cleaning up a stream that was dropped during a capture means waiting for it. The program
        // may start to capture it again at any moment, and a wait from this thread would invalidate
        // that capture.
        let context = self.context.upgrade();
        if let Some(context) = context.filter(|context| context.pool.has_only_retired_streams()) {
            context.deferred.poll();
        }
    }
}

/// Makes `exit` wait for a running cleanup thread. Handlers run in reverse order of registration,
/// so this one runs before the driver's.
#[cfg(feature = "cuda")]
fn register_exit_handler() {
    unsafe extern "C" {
        fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    }
    extern "C" fn note_exit() {
        *lock(&IS_EXITING) = true;
    }
    static REGISTERED: std::sync::Once = std::sync::Once::new();
    // SAFETY: that is the C library's signature, and the handler does not unwind.
    REGISTERED.call_once(|| _ = unsafe { atexit(note_exit) });
}
