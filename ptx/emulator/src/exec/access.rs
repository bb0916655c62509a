//! Loads, stores and atomics, and the checks of their alignment and order.

use super::interpreter::Interpreter;
use super::order::Observer;
use super::race::{Hazard, Race};
use super::traffic;
use crate::error::{Error, Result, Status};
use crate::lanes::{self, Lanes, Mask};
use crate::memory::{Space, space_of, window};
use crate::program::{Access, Action, Instruction, Scope};

/// The part of an instruction's access that falls in one state space.
pub(super) struct Request<'a> {
    pub instruction: &'a Instruction,
    pub access: &'a Access,
    pub space: Space,
    pub addresses: &'a Lanes,
}

impl Interpreter<'_, '_> {
    pub fn access(&mut self, pc: usize, access: &Access, active: Mask) -> Result {
        let instruction = &self.launch.job.kernel.code[pc];
        let scope = access.strong.unwrap_or(Scope::Device);
        if access.releases {
            self.release(scope, active);
        }
        let bases = &self.warp.registers[instruction.inputs[0]];
        let addresses: Lanes = std::array::from_fn(|lane| bases[lane].wrapping_add(access.offset));
        let mut remaining = active;
        while remaining != 0 {
            let (mut space, mut lanes) = (access.space, remaining);
            if space == Space::Generic {
                space = space_of(addresses[lanes::first(remaining)]);
                lanes &= lanes::those(|lane| space_of(addresses[lane]) == space);
            }
            remaining &= !lanes;
            let significant = if window(space) == 0 {
                u64::MAX
            } else {
                u32::MAX.into()
            };
            let addresses = &std::array::from_fn(|lane| addresses[lane] & significant);
            self.serve(
                &Request {
                    instruction,
                    access,
                    space,
                    addresses,
                },
                lanes,
            )?;
            traffic::count(&mut self.launch.counts, access, space, addresses, lanes);
            if access.asynchronous && self.launch.job.checks.races {
                self.warp.in_flight.start(addresses, access.width(), lanes);
            }
            if access.writes() && matches!(space, Space::Global | Space::Shared) {
                self.warp.stored |= lanes;
                lanes::each(lanes).for_each(|lane| self.warp.last_store[lane] = pc);
            }
        }
        if access.strong.is_some() {
            if access.writes() {
                self.launch.history.publish(self.block.number);
            }
            if access.reads() {
                self.warp.clock.observe(&self.launch.history);
                self.warp.poll.looked = true;
            }
        }
        if access.acquires {
            self.warp.clock.acquire(scope);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn check_alignment(&self, request: &Request, active: Mask) -> Result {
        let addresses = request.addresses;
        let excess = request.access.width() as u64 - 1;
        if addresses.iter().fold(0, |all, address| all | address) & excess != 0 {
            let misaligned = active & lanes::those(|lane| addresses[lane] & excess != 0);
            if misaligned != 0 {
                let problem = format!(
                    "is misaligned: address {:#x}",
                    addresses[lanes::first(misaligned)]
                );
                return Err(self.refuse(Status::MISALIGNED_ADDRESS, request, misaligned, &problem));
            }
        }
        Ok(())
    }

    pub fn serve(&mut self, request: &Request, active: Mask) -> Result {
        let &Request { access, space, .. } = request;
        self.check_alignment(request, active)?;
        if space == Space::Param && access.writes() {
            return Err(self.refuse(
                Status::ILLEGAL_ADDRESS,
                request,
                active,
                "is to read-only memory",
            ));
        }
        let is_shared = matches!(space, Space::Global | Space::Shared);
        let ordered = match is_shared && self.launch.job.checks.races {
            true => self.check_races(request, active),
            false => Ok(()),
        };
        // No order is promised among the lanes of an atomic.
        let later = match access.action {
            Action::Atomic(_) => active & !(Mask::MAX << self.launch.rng.u32(..32)),
            _ => 0,
        };
        match (self.transfer(request, active & !later)).and_then(|()| self.transfer(request, later))
        {
            // Report the root cause: a bad address before a race, and a race before a read of
            // unwritten memory.
            Err(error) if error.status == Status::ILLEGAL_ADDRESS => Err(error),
            moved => ordered.and(moved),
        }
    }

    #[inline(always)]
    pub fn segment(&mut self, instruction: &Instruction, active: Mask) -> Result<u32> {
        let thread = self.thread(0);
        let segment = self.launch.history.segment(&mut self.warp.clock, thread);
        segment.ok_or_else(|| {
            let cause = "it comes after more synchronisations than the race check can follow";
            self.fault(Status::NOT_SUPPORTED, instruction, active, cause)
        })
    }

    fn check_races(&mut self, request: &Request, active: Mask) -> Result {
        let thread = self.thread(0);
        let segment = self.segment(request.instruction, active)?;
        let view = Observer {
            history: &self.launch.history,
            clock: &self.warp.clock,
            block: thread.block,
            warp: thread.warp,
        };
        let shadow = match request.space {
            Space::Shared => &mut self.block.shadow,
            _ => &mut self.launch.global_shadow,
        };
        let outcome = shadow.record(&view, segment, request.access, request.addresses, active);
        outcome.map_err(
            |Race {
                 lane,
                 earlier,
                 hazard,
             }| {
                let other = self.launch.describe(self.launch.history.author(earlier));
                let problem = match hazard {
                    Hazard::AfterWrite => format!("races with a write by {other}"),
                    Hazard::AfterRead => format!("races with an earlier access by {other}"),
                    Hazard::InFlight => {
                        format!("races with a `cp.async` that {other} has not waited for")
                    }
                    Hazard::StaleCache => format!(
                        "goes through the read-only cache, and so races with a write by {other}"
                    ),
                };
                self.refuse(Status::LAUNCH_FAILED, request, 1 << lane, &problem)
            },
        )
    }

    #[cold]
    pub fn refuse(&self, status: Status, request: &Request, lanes: Mask, problem: &str) -> Error {
        let space = match request.space {
            Space::Generic | Space::Global => "global",
            Space::Const => "constant",
            Space::Shared => "shared",
            Space::Local => "local",
            Space::Param | Space::Argument => "parameter",
        };
        let action = match request.access.action {
            Action::Load => "load",
            Action::Store => "store",
            Action::Atomic(_) => "atomic",
        };
        let cause = format!(
            "a {space} {action} of {} bytes {problem}",
            request.access.width()
        );
        self.fault(status, request.instruction, lanes, &cause)
    }
}
