//! What a [`Graph`](crate::Graph) holds: the launches not yet sent, and plans made of earlier ones.
//!
//! A plan is launched only when it equals the list in hand, byte for byte, so none can be stale.

use std::sync::Arc;

use super::commands::Commands;
use super::driver::Driver;
use super::plan::Plan;
use super::stream::StreamRef;
use crate::heap::reserve;
use crate::{Error, Result};

/// A run is cut into lists wherever it observes the stream, and each kind of list has a plan.
const MOST_PLANS: usize = 64;
/// A graph of one node saves nothing.
const FEWEST_COMMANDS: usize = 2;

#[derive(Default)]
pub struct Tape {
    pub unsent: Commands,
    /// Each with the last run that used it; the least recently used first.
    plans: Vec<(Plan, u64)>,
    run: u64,
    /// Another thread may have sent the launches that were lost, but the run must hear of it.
    failure: Option<Error>,
}

impl Tape {
    pub fn begin_run(&mut self) {
        self.run += 1;
    }

    /// Forgets any launches that are still unsent.
    pub fn end_run(&mut self) -> Result<()> {
        self.unsent.clear();
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Queues the unsent launches, and forgets them even if that fails.
    ///
    /// # Safety
    /// As [`Commands::launch_each`], and the functions stay loaded while the tape lives.
    pub unsafe fn send(&mut self, driver: &Arc<Driver>, stream: StreamRef<'_>) -> Result<()> {
        // SAFETY: the caller's promise, and a plan does just what the list does.
        let outcome = driver.visit(|| unsafe {
            match self.take_plan(driver) {
                Some(plan) => {
                    let outcome = plan.launch(stream);
                    self.plans.push((plan, self.run));
                    outcome
                }
                None => self.unsent.launch_each(stream),
            }
        });
        self.unsent.clear();
        outcome.inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// A plan that equals the unsent list, unless one is not worth having or cannot be had.
    ///
    /// # Safety
    /// As [`Plan::build`].
    unsafe fn take_plan(&mut self, driver: &Arc<Driver>) -> Option<Plan> {
        let (list, plans) = (&self.unsent, &mut self.plans);
        if list.len() < FEWEST_COMMANDS || reserve(plans, 1).is_err() {
            return None;
        }
        if let Some(equal) = plans
            .iter()
            .position(|(plan, _)| plan.commands.equals(list))
        {
            return Some(plans.remove(equal).0);
        }
        // A plan that this run has used is likely to be wanted as it is by the next.
        let is_full = plans.len() == MOST_PLANS;
        let alike = plans
            .iter()
            .position(|(plan, _)| plan.commands.has_the_kernels_of(list));
        if let Some(alike) = alike.filter(|&alike| is_full || plans[alike].1 != self.run) {
            return plans.remove(alike).0.updated(list).ok();
        }
        if is_full {
            if plans[0].1 == self.run {
                return None;
            }
            plans.remove(0);
        }
        // SAFETY: the caller's promise.
        unsafe { Plan::build(driver, list) }.ok()
    }
}
