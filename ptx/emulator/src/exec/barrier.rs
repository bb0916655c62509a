//! A block's barriers.

use super::launch::Launch;
use super::order::{Thread, VectorClock};
use super::warp::{Path, Warp};
use crate::error::{Error, Result, Status};
use crate::lanes::{self, WARP_SIZE};
use crate::program::{Barrier, Instruction, Op, successors};

const BARRIERS_PER_BLOCK: u32 = 16;

/// A barrier at which some warps have arrived.
struct PendingBarrier {
    number: u32,
    /// How many threads it awaits; 0 for all that are live.
    threads: u32,
    /// The first thread to arrive, and its instruction.
    first: (Thread, usize),
    arrived_warps: usize,
    /// One bit for each warp that waits.
    waiting: u32,
    ayes: u32,
    voters: u32,
    vector_clock: VectorClock,
}

#[derive(Default)]
pub(super) struct Barriers(Vec<PendingBarrier>);

fn barrier_at(code: &[Instruction], pc: usize) -> Barrier {
    match code[pc].op {
        Op::Barrier(barrier) => barrier,
        _ => unreachable!("lanes wait only at barriers"),
    }
}

fn first_thread(block: u32, warp: &Warp, lanes: u32) -> Thread {
    Thread {
        block,
        warp: warp.index,
        lane: lanes::first(lanes),
    }
}

impl Barriers {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// For a warp whose live lanes are all at a barrier.
    pub fn arrive(&mut self, launch: &mut Launch, block: u32, warp: &mut Warp) -> Result {
        let code = &launch.job.kernel.code;
        let operand = |path: Path, index: usize| {
            warp.registers[code[path.pc].inputs[index]][lanes::first(path.lanes)] as u32
        };
        let lead = warp.at_barrier.0[0];
        let (number, threads) = (operand(lead, 0), operand(lead, 1));
        let leader = (first_thread(block, warp, lead.lanes), lead.pc);
        if number >= BARRIERS_PER_BLOCK || !threads.is_multiple_of(WARP_SIZE as u32) {
            let cause = format!("barrier {number} for {threads} threads is not valid");
            return Err(launch.fault(
                Status::ILLEGAL_INSTRUCTION,
                code[lead.pc].line,
                leader.0,
                &cause,
            ));
        }
        let index = self.0.iter().position(|pending| pending.number == number);
        let index = index.unwrap_or_else(|| {
            self.0.push(PendingBarrier {
                number,
                threads,
                first: leader,
                arrived_warps: 0,
                waiting: 0,
                ayes: 0,
                voters: 0,
                vector_clock: VectorClock::default(),
            });
            self.0.len() - 1
        });
        let pending = &mut self.0[index];
        // With a thread count, warps are meant to come by different instructions.
        let (other, other_pc) = if threads == 0 { pending.first } else { leader };
        for &path in &warp.at_barrier.0 {
            let aligned = barrier_at(code, path.pc).aligned || barrier_at(code, other_pc).aligned;
            let agrees = (operand(path, 0), operand(path, 1)) == (number, pending.threads);
            if !agrees || (aligned && path.pc != other_pc) {
                let (other, line) = (launch.describe(other), code[other_pc].line);
                let cause =
                    format!("divergent barrier: it waits here, but {other} waits at line {line}");
                let thread = first_thread(block, warp, path.lanes);
                return Err(launch.fault(
                    Status::LAUNCH_FAILED,
                    code[path.pc].line,
                    thread,
                    &cause,
                ));
            }
            let votes = lanes::true_in(&warp.registers[code[path.pc].inputs[2]]);
            pending.ayes += (votes & path.lanes).count_ones();
        }
        launch.counts.barriers += 1;
        pending.voters += warp.live.count_ones();
        pending.arrived_warps += 1;
        warp.clock
            .share(&launch.history, warp.index, &mut pending.vector_clock);
        if barrier_at(code, lead.pc).waits {
            pending.waiting |= 1 << warp.index;
            warp.blocked = true;
        } else {
            resume(warp);
        }
        Ok(())
    }

    /// Opens each barrier that has all its threads.
    pub fn release(&mut self, launch: &mut Launch, block: u32, warps: &mut [Warp]) -> Result {
        let code = &launch.job.kernel.code;
        let is_complete = |pending: &PendingBarrier, warps: &[Warp]| match pending.threads {
            0 => pending.arrived_warps == warps.iter().filter(|warp| warp.live != 0).count(),
            threads => pending.arrived_warps * WARP_SIZE >= threads as usize,
        };
        while let Some(index) = self
            .0
            .iter()
            .position(|pending| is_complete(pending, warps))
        {
            let mut pending = self.0.swap_remove(index);
            if pending.threads == 0 {
                for warp in warps.iter_mut() {
                    check_skipped_barrier(launch, block, warp, pending.first.1)?;
                    if warp.live == 0 {
                        warp.clock
                            .share(&launch.history, warp.index, &mut pending.vector_clock);
                    }
                }
            }
            for index in lanes::each(pending.waiting) {
                let warp = &mut warps[index];
                for path in &warp.at_barrier.0 {
                    if let Some(tally) = barrier_at(code, path.pc).tally {
                        let values = [tally.of(pending.ayes, pending.voters); WARP_SIZE];
                        lanes::assign(
                            &mut warp.registers[code[path.pc].outputs[0]],
                            &values,
                            path.lanes,
                        );
                    }
                }
                warp.clock.learn(&pending.vector_clock);
                resume(warp);
            }
        }
        Ok(())
    }

    /// For a block in which `warp` waits and nothing can run.
    pub fn deadlock(&self, launch: &Launch, block: u32, warp: &Warp) -> Error {
        let path = warp.at_barrier.0[0];
        let line = launch.job.kernel.code[path.pc].line;
        let waits = self
            .0
            .iter()
            .map(|pending| format!("{} at barrier {}", pending.voters, pending.number));
        let waits = waits.collect::<Vec<_>>().join(", ");
        let cause = format!("deadlock: no more threads can arrive, with {waits}");
        launch.fault(
            Status::LAUNCH_TIMEOUT,
            line,
            first_thread(block, warp, path.lanes),
            &cause,
        )
    }
}

fn resume(warp: &mut Warp) {
    warp.blocked = false;
    for path in warp.at_barrier.0.drain(..) {
        warp.ready.add(path.pc + 1, path.lanes);
    }
}

/// A thread may exit instead of reaching a barrier. But one that stored from code beyond the
/// barrier has bypassed it while still at work, which is an error.
fn check_skipped_barrier(
    launch: &mut Launch,
    block: u32,
    warp: &mut Warp,
    barrier: usize,
) -> Result {
    for lane in lanes::each(std::mem::take(&mut warp.stored) & !warp.live) {
        let store = warp.last_store[lane];
        if reaches(launch, barrier, store) && !reaches(launch, store, barrier) {
            let code = &launch.job.kernel.code;
            let cause = format!(
                "it skipped this barrier, and went on to line {}",
                code[store].line
            );
            let thread = first_thread(block, warp, 1 << lane);
            return Err(launch.fault(Status::LAUNCH_FAILED, code[barrier].line, thread, &cause));
        }
    }
    Ok(())
}

fn reaches(launch: &mut Launch, from: usize, to: usize) -> bool {
    let code = &launch.job.kernel.code;
    *launch.reachable.entry((from, to)).or_insert_with(|| {
        let mut seen = vec![false; code.len()];
        let mut pending = vec![from];
        while let Some(pc) = pending.pop() {
            if !std::mem::replace(&mut seen[pc], true) {
                pending.extend(successors(code, pc));
            }
        }
        seen[to]
    })
}
