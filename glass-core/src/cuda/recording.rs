//! What a [`Graph`](crate::Graph) holds: the launches not yet sent, and plans made of earlier ones.
//!
//! A plan is launched only when it equals the list in hand, byte for byte, so none can be stale.

use std::sync::Arc;

use super::commands::Commands;
use super::driver::Driver;
use super::graph_exec::GraphExec;
use super::stream::StreamRef;
use crate::heap::reserve;
use crate::{Error, Result};

/// A run is cut into lists wherever it observes the stream, and each kind of list has a plan.
const MOST_EXECS: usize = 64;
/// A graph of one node saves nothing.
const FEWEST_COMMANDS: usize = 2;

#[derive(Default)]
pub struct Recording {
    pub pending: Commands,
    /// Each with the last run that used it; the least recently used first.
    execs: Vec<(GraphExec, u64)>,
    run: u64,
    /// Another thread may have sent the launches that were lost, but the run must hear of it.
    failure: Option<Error>,
}

impl Recording {
    pub fn begin_run(&mut self) {
        self.run += 1;
    }

    /// Forgets any launches that are still unsent.
    pub fn end_run(&mut self) -> Result<()> {
        self.pending.clear();
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Queues the unsent launches, and forgets them even if that fails.
    ///
    /// # Safety
    /// As [`Commands::launch_each`], and the functions stay loaded while the tape lives.
    pub unsafe fn flush(&mut self, driver: &Arc<Driver>, stream: StreamRef<'_>) -> Result<()> {
        // SAFETY: the caller's promise, and a plan does just what the list does.
        let outcome = driver.with_context(|| unsafe {
            match self.take_exec(driver) {
                Some(exec) => {
                    let outcome = exec.launch(stream);
                    self.execs.push((exec, self.run));
                    outcome
                }
                None => self.pending.launch_each(stream),
            }
        });
        self.pending.clear();
        outcome.inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// A plan that equals the unsent list, unless one is not worth having or cannot be had.
    ///
    /// # Safety
    /// As [`GraphExec::build`].
    unsafe fn take_exec(&mut self, driver: &Arc<Driver>) -> Option<GraphExec> {
        let (list, execs) = (&self.pending, &mut self.execs);
        if list.len() < FEWEST_COMMANDS || reserve(execs, 1).is_err() {
            return None;
        }
        if let Some(equal) = execs
            .iter()
            .position(|(exec, _)| exec.commands.equals(list))
        {
            return Some(execs.remove(equal).0);
        }
        // A plan that this run has used is likely to be wanted as it is by the next.
        let is_full = execs.len() == MOST_EXECS;
        let alike = execs
            .iter()
            .position(|(exec, _)| exec.commands.has_the_kernels_of(list));
        if let Some(alike) = alike.filter(|&alike| is_full || execs[alike].1 != self.run) {
            return execs.remove(alike).0.updated(list).ok();
        }
        if is_full {
            if execs[0].1 == self.run {
                return None;
            }
            execs.remove(0);
        }
        // SAFETY: the caller's promise.
        unsafe { GraphExec::build(driver, list) }.ok()
    }
}
