//! Steps one warp until it has to wait, or its time slice ends.

use super::launch::Launch;
use super::order::Thread;
use super::race::Shadow;
use super::warp::{Path, Warp};
use crate::error::{Error, Result, Status};
use crate::lanes::{self, Mask, WARP_SIZE};
use crate::memory::Storage;
use crate::program::{Instruction, Op, Scope};

/// The instructions in a time slice. Shorter ones would interleave warps more finely, but races are
/// found from the happens-before relation, and not from the order that happens to run.
const TIME_SLICE: std::ops::Range<u64> = 200..4000;
/// A warp yields after this many iterations of a spin loop: one with a strong load, during which no
/// strong store changed memory.
const SPINS_BEFORE_YIELD: u32 = 2;

pub(super) enum Pause {
    Exited,
    AtBarrier,
    Preempted,
    Polling { thread: Thread, line: u32 },
}

/// The state that a block's warps share.
pub(super) struct Common {
    pub number: u32,
    pub shared: Storage,
    pub shadow: Shadow,
    pub instructions: u64,
}

pub(super) struct Interpreter<'a, 'job> {
    pub launch: &'a mut Launch<'job>,
    pub block: &'a mut Common,
    pub warp: &'a mut Warp,
}

impl Interpreter<'_, '_> {
    pub fn release(&mut self, scope: Scope, active: Mask) {
        let (history, block, warp) = (&mut self.launch.history, self.block.number, self.warp.index);
        self.warp.clock.release(history, block, warp, scope, active);
    }

    pub fn run(&mut self) -> Result<Pause> {
        let code = &self.launch.job.kernel.code;
        let slice_ends = self.block.instructions + self.launch.rng.u64(TIME_SLICE);
        loop {
            let Some((path, next_rank)) = self.warp.next_path(code) else {
                if self.warp.live == 0 {
                    return Ok(Pause::Exited);
                } else if self.warp.converging.0.is_empty() {
                    return Ok(Pause::AtBarrier);
                }
                self.converge_or_fail()?;
                continue;
            };
            let start = self.launch.counts.instructions;
            let looped = self.follow(path, next_rank)?;
            self.block.instructions += self.launch.counts.instructions - start;
            if let Some(pause) = looped
                .map(|lap| self.end_iteration(lap, slice_ends))
                .transpose()?
                .flatten()
            {
                return Ok(pause);
            }
        }
    }

    /// Runs a path until it splits, waits, meets another or branches back, as every loop must.
    /// In the last case it returns the branch and the path that took it.
    fn follow(&mut self, path: Path, next_rank: u32) -> Result<Option<(usize, Path)>> {
        let code = &self.launch.job.kernel.code;
        let Path { mut pc, lanes } = path;
        loop {
            let instruction = &code[pc];
            if instruction.rank >= next_rank {
                self.warp.ready.add(pc, lanes);
                return Ok(None);
            }
            self.launch.counts.instructions += u64::from(instruction.counted);
            let active = match instruction.guard {
                None => lanes,
                Some((predicate, true)) => lanes & lanes::true_in(&self.warp.registers[predicate]),
                Some((predicate, false)) => {
                    lanes & !lanes::true_in(&self.warp.registers[predicate])
                }
            };
            pc += 1;
            if active == 0 {
                continue;
            }
            let Instruction {
                outputs, inputs, ..
            } = instruction;
            let mut looped = None;
            match &instruction.op {
                Op::Compute(f) => f.apply(&mut self.warp.registers, outputs[0], inputs, active),
                Op::MultiplyAdd(f) => {
                    self.launch.counts.fma_instructions += 1;
                    self.launch.counts.fma_lanes += u64::from(active.count_ones());
                    f.apply(&mut self.warp.registers, outputs[0], inputs, active);
                }
                Op::Memory(access) => self.access(pc - 1, access, active)?,
                Op::ReadForCopy(access) => self.read_for_copy(instruction, access, active)?,
                Op::CommitCopies => self.warp.in_flight.commit(active),
                Op::AwaitCopies { but_groups } => {
                    self.await_copies(instruction, *but_groups, active)?
                }
                Op::Fence(scope) => {
                    self.warp.clock.acquire(*scope);
                    self.release(*scope, active);
                }
                Op::ActiveMask => self.broadcast(instruction, active.into(), active),
                Op::Clock => self.broadcast(instruction, self.launch.counts.instructions, active),
                Op::Trap => {
                    return Err(self.fault(Status::LAUNCH_FAILED, instruction, active, "trap"));
                }
                Op::FailAssertion => {
                    return Err(self.fault(
                        Status::ASSERT,
                        instruction,
                        active,
                        "an assertion failed",
                    ));
                }
                leaves => {
                    match *leaves {
                        Op::Branch(target) if target < pc => {
                            looped = Some((
                                pc - 1,
                                Path {
                                    pc: target,
                                    lanes: active,
                                },
                            ));
                        }
                        Op::Branch(target) => self.warp.ready.add(target, active),
                        Op::Barrier(_) => self.warp.at_barrier.add(pc - 1, active),
                        Op::Collective(_) => self.converge(pc - 1, active)?,
                        _ => self.warp.live &= !active,
                    }
                    self.warp.ready.add(pc, lanes & !active);
                    return Ok(looped);
                }
            }
        }
    }

    /// Only a loop can keep a warp from finishing, so it yields only here.
    fn end_iteration(
        &mut self,
        (branch, path): (usize, Path),
        slice_ends: u64,
    ) -> Result<Option<Pause>> {
        let branch = &self.launch.job.kernel.code[branch];
        let limit = self.launch.job.checks.instruction_limit;
        if self.block.instructions > limit {
            let cause = format!("runaway loop: the block has run over {limit} warp instructions");
            return Err(self.fault(Status::LAUNCH_TIMEOUT, branch, path.lanes, &cause));
        }
        let poll = &mut self.warp.poll;
        if std::mem::take(&mut poll.looked) {
            let is_news =
                std::mem::replace(&mut poll.signals, self.launch.signals) != self.launch.signals;
            poll.idle_laps = if is_news { 0 } else { poll.idle_laps + 1 };
            if poll.idle_laps >= SPINS_BEFORE_YIELD {
                self.warp.polling.add(path.pc, path.lanes);
                let thread = self.thread(lanes::first(path.lanes));
                return Ok(Some(Pause::Polling {
                    thread,
                    line: branch.line,
                }));
            }
        }
        self.warp.ready.add(path.pc, path.lanes);
        Ok((self.block.instructions >= slice_ends).then_some(Pause::Preempted))
    }

    fn broadcast(&mut self, instruction: &Instruction, value: u64, active: Mask) {
        let output = &mut self.warp.registers[instruction.outputs[0]];
        lanes::assign(output, &[value; WARP_SIZE], active);
    }

    pub fn thread(&self, lane: usize) -> Thread {
        Thread {
            block: self.block.number,
            warp: self.warp.index,
            lane,
        }
    }

    /// A fault by the first of `lanes`.
    #[cold]
    pub fn fault(
        &self,
        status: Status,
        instruction: &Instruction,
        lanes: Mask,
        cause: &str,
    ) -> Error {
        let thread = self.thread(lanes::first(lanes));
        self.launch.fault(status, instruction.line, thread, cause)
    }
}
