//! A list's pointer table and matrices on a GPU, ordered across streams as one operand.

use std::sync::Mutex;

use super::driver::ContextId;
use super::order::{DeviceResource, Submission};
use super::{Gpu, lock};
use crate::mode::Mode;
use crate::{Buffer, Result};

pub struct ListResource<'a> {
    table: Buffer<u64>,
    members: Vec<&'a dyn DeviceResource>,
    context_id: ContextId,
    has_external: bool,
    last_pass: Mutex<Option<Pass>>,
}

/// The last time that every member was acquired. It need not be repeated for the same stream until
/// the [epoch](super::order::SubmissionCounters::epoch) changes.
struct Pass {
    epoch: u64,
    stream_state: u64,
    mode: Mode,
}

impl<'a> ListResource<'a> {
    pub(crate) fn new(gpu: &Gpu, table: Buffer<u64>, members: Vec<&'a dyn DeviceResource>) -> Self {
        Self {
            table,
            has_external: members.iter().any(|member| member.is_external()),
            members,
            context_id: gpu.context.context_id(),
            last_pass: Mutex::new(None),
        }
    }
}

impl DeviceResource for ListResource<'_> {
    fn context_id(&self) -> ContextId {
        self.context_id
    }

    fn acquire(&self, submission: &mut Submission<'_>, mode: Mode) -> Result<()> {
        let mut last_pass = lock(&self.last_pass);
        let holds = |pass: &Pass| {
            pass.epoch == submission.counters.epoch
                && pass.stream_state == submission.stream_state.id
                && pass.mode >= mode
        };
        // A captured graph has to be told of each member.
        if !self.has_external
            && submission.dependencies.is_none()
            && last_pass.as_ref().is_some_and(holds)
        {
            return Ok(());
        }
        if let Some(table) = self.table.whole().space.0 {
            table.acquire(submission, Mode::Read)?;
        }
        for member in &self.members {
            member.acquire(submission, mode)?;
        }
        let (epoch, stream_state) = (submission.counters.epoch, submission.stream_state.id);
        *last_pass = Some(Pass {
            epoch,
            stream_state,
            mode,
        });
        Ok(())
    }

    fn release(&self, submission: &mut Submission<'_>, mode: Mode) -> Result<()> {
        if !self.has_external {
            return Ok(());
        }
        let outcomes = self
            .members
            .iter()
            .map(|member| member.release(submission, mode));
        super::order::first_error(outcomes)
    }
}
