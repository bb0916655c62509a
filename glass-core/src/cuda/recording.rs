//! The state of a [`Graph`](crate::Graph): the launches that have been recorded but not yet queued,
//! and a cache of the CUDA graphs built from earlier ones.
//!
//! A cached graph is launched only if its launches equal the pending ones, byte for byte, so it
//! cannot be stale.

use std::sync::Arc;

use super::commands::Commands;
use super::driver::Driver;
use super::graph_exec::GraphExec;
use super::stream::StreamRef;
use crate::heap::reserve;
use crate::{Error, Result};

/// The cache's size. A run needs a graph for each stretch of launches between two flushes.
const MOST_EXECS: usize = 64;
/// A graph of one node saves nothing.
const FEWEST_COMMANDS: usize = 2;

#[derive(Default)]
pub struct Recording {
    pub pending: Commands,
    /// Each graph, with the number of the last run that used it. The least recently used comes
    /// first.
    execs: Vec<(GraphExec, u64)>,
    run: u64,
    /// A failed flush. Another thread may have made it, but the graph's run must return the error
    /// too.
    failure: Option<Error>,
}

impl Recording {
    pub fn begin_run(&mut self) {
        self.run += 1;
    }

    /// Discards any pending launches, and returns the error of any flush during the run.
    pub fn end_run(&mut self) -> Result<()> {
        self.pending.clear();
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Queues the pending launches, and discards them even if that fails.
    ///
    /// # Safety
    /// As [`Commands::launch_each`], and the functions stay loaded while the recording lives.
    pub unsafe fn flush(&mut self, driver: &Arc<Driver>, stream: StreamRef<'_>) -> Result<()> {
        // SAFETY: the caller's promise, and the graph performs exactly the pending launches.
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

    /// Removes from the cache, updates or builds a graph that equals the pending launches. It is
    /// `None` if they are too few, the cache is full of this run's graphs, or the driver fails.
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
        // Prefer not to update a graph that this run has used, since the next run will probably
        // need it unchanged.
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
