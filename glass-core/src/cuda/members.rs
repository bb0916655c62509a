//! A list's pointer table and members, ordered as one operand.

use std::sync::Mutex;

use super::driver::Owner;
use super::order::{Residence, Turn};
use super::{Gpu, lock};
use crate::mode::Mode;
use crate::{Buffer, Result};

pub struct Members<'a> {
    table: Buffer<u64>,
    members: Vec<&'a dyn Residence>,
    owner: Owner,
    has_foreign: bool,
    last_pass: Mutex<Option<Pass>>,
}

/// A visit to every member, which holds until the epoch moves.
struct Pass {
    epoch: u64,
    track: u64,
    mode: Mode,
}

impl<'a> Members<'a> {
    pub(crate) fn new(gpu: &Gpu, table: Buffer<u64>, members: Vec<&'a dyn Residence>) -> Self {
        Self {
            table,
            has_foreign: members.iter().any(|member| member.is_foreign()),
            members,
            owner: gpu.context.owner(),
            last_pass: Mutex::new(None),
        }
    }
}

impl Residence for Members<'_> {
    fn owner(&self) -> Owner {
        self.owner
    }

    fn acquire(&self, turn: &mut Turn<'_>, mode: Mode) -> Result<()> {
        let mut last_pass = lock(&self.last_pass);
        let holds = |pass: &Pass| {
            pass.epoch == turn.clock.epoch && pass.track == turn.track.id && pass.mode >= mode
        };
        // A captured graph has to be told of each member.
        if !self.has_foreign && turn.needs.is_none() && last_pass.as_ref().is_some_and(holds) {
            return Ok(());
        }
        if let Some(table) = self.table.whole().home.0 {
            table.acquire(turn, Mode::Read)?;
        }
        for member in &self.members {
            member.acquire(turn, mode)?;
        }
        let (epoch, track) = (turn.clock.epoch, turn.track.id);
        *last_pass = Some(Pass { epoch, track, mode });
        Ok(())
    }

    fn release(&self, turn: &mut Turn<'_>, mode: Mode) -> Result<()> {
        if !self.has_foreign {
            return Ok(());
        }
        let outcomes = self.members.iter().map(|member| member.release(turn, mode));
        super::order::first_error(outcomes)
    }
}
