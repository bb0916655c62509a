//! What the driver keeps for each of the program's threads.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::capture::Mode;
use super::objects::Recorder;
use crate::control::{Rewriter, Usage};
use crate::error::Error;

#[derive(Default)]
pub(crate) struct ThreadState {
    /// Handles; the last is current.
    pub contexts: Vec<usize>,
    /// The id of its per-thread default stream in any context, once it has used one.
    pub own_stream: Option<usize>,
    pub capture_mode: Mode,
    pub usage: Usage,
    /// The value of `usage.driver_calls` at which a call is to fail.
    pub failing_call: Option<u64>,
    pub last_error: Option<Error>,
    pub recorders: Vec<Arc<Recorder>>,
    pub rewriter: Option<Rewriter>,
}

pub(crate) fn with<T>(f: impl FnOnce(&mut ThreadState) -> T) -> T {
    thread_local! {
        // Never dropped, since the destructors of other thread-locals may call the driver.
        static STATE: RefCell<ManuallyDrop<ThreadState>> = RefCell::default();
    }
    STATE.with_borrow_mut(|state| f(state))
}
