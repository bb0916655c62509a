//! Runs a launch, a warp at a time, and checks it.

mod access;
mod async_copy;
mod barrier;
mod block;
mod collective;
mod in_flight;
mod interpreter;
mod job;
mod launch;
mod mma;
mod order;
mod race;
mod traffic;
mod transfer;
mod warp;

use std::collections::VecDeque;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::error::{Result, Status};
use crate::memory::{Heap, Storage};
use crate::report::Counts;
use block::{Block, TimeSlice};
pub(crate) use job::{Checks, Job, Shape};
use launch::Launch;
use order::History;
use race::Shadow;

/// How many time slices each resident block must spin without progress before that counts as a
/// deadlock. It lets each of a warp's 32 possible paths be seen twice.
const STALLED_SLICES: usize = 80;

pub(crate) fn run(job: &Job, heap: &mut Heap) -> Result<Counts> {
    let mut parameters = Storage::small(job.arguments.bytes.len());
    parameters.restore(0, job.arguments);
    let mut rng = Rng::with_seed(job.seed);
    let mut launch = Launch {
        job,
        heap,
        parameters,
        counts: Counts::default(),
        block_order: random_order(&mut rng, job.shape.blocks()),
        rng,
        history: History::new(),
        global_shadow: Shadow::default(),
        signals: 0,
        reachable: FxHashMap::default(),
    };
    launch.run_blocks()?;
    Ok(launch.counts)
}

fn random_order(rng: &mut Rng, count: u64) -> (u64, u64) {
    loop {
        let step = rng.u64(1..=count);
        let (mut a, mut b) = (count, step);
        while b != 0 {
            (a, b) = (b, a % b);
        }
        if a == 1 {
            return (rng.u64(..count), step);
        }
    }
}

impl Launch<'_> {
    /// Blocks run one after another, and overlap only when one polls for another's store.
    fn run_blocks(&mut self) -> Result {
        let count = u32::try_from(self.job.shape.blocks()).map_err(|_| {
            Status::NOT_SUPPORTED.because("a grid of 2^32 blocks is too long to emulate")
        })?;
        let mut unstarted = 0..count;
        let mut polling = VecDeque::new();
        let mut spare = None;
        let mut fruitless = 0;
        let mut prefers_new = true;
        loop {
            let has_room = polling.len() < self.job.resident_blocks;
            let starts = has_room && (prefers_new || polling.is_empty());
            let mut block = if let Some(number) = starts.then(|| unstarted.next()).flatten() {
                let mut block = spare.take().unwrap_or_else(|| Block::new(self));
                block.start(self, number);
                block
            } else if let Some(block) = polling.pop_front() {
                block
            } else {
                return Ok(());
            };
            prefers_new = !starts;
            let signals = self.signals;
            match block.run_slice(self)? {
                TimeSlice::Finished => (spare, fruitless) = (Some(block), 0),
                TimeSlice::Polling { stuck_at } => {
                    match stuck_at.filter(|_| signals == self.signals) {
                        Some((thread, line))
                            if fruitless > STALLED_SLICES * (polling.len() + 1) =>
                        {
                            let cause =
                                "deadlock: it polls memory that no resident thread will change";
                            return Err(self.fault(Status::LAUNCH_TIMEOUT, line, thread, cause));
                        }
                        Some(_) => fruitless += 1,
                        None => fruitless = 0,
                    }
                    polling.push_back(block);
                }
            }
        }
    }
}
