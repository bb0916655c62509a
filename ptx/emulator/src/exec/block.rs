//! A block, whose warps get time slices in a random order.

use super::barrier::Barriers;
use super::interpreter::{Common, Interpreter, Pause};
use super::launch::Launch;
use super::order::Thread;
use super::race::Shadow;
use super::warp::Warp;
use crate::error::Result;
use crate::lanes::WARP_SIZE;
use crate::memory::Storage;

pub(super) struct Block {
    common: Common,
    warps: Vec<Warp>,
    order: Vec<usize>,
    barriers: Barriers,
}

pub(super) enum TimeSlice {
    Finished,
    Polling {
        /// A polling thread and its line, if the time slice made no progress.
        stuck_at: Option<(Thread, u32)>,
    },
}

impl Block {
    pub fn new(launch: &Launch) -> Self {
        let job = launch.job;
        let dynamic = job
            .kernel
            .shared
            .dynamic(job.shape.dynamic_shared_bytes as usize);
        let warps = 0..(job.shape.threads() as usize).div_ceil(WARP_SIZE);
        Self {
            common: Common {
                number: 0,
                shared: Storage::small(dynamic.offset + dynamic.size),
                shadow: Shadow::default(),
                instructions: 0,
            },
            order: warps.clone().collect(),
            warps: warps.map(|index| Warp::new(job, index)).collect(),
            barriers: Barriers::default(),
        }
    }

    /// Makes a new or finished block the launch's next.
    pub fn start(&mut self, launch: &Launch, number: u32) {
        self.common.number = number;
        self.common.instructions = 0;
        self.common.shared.forget_writes();
        self.common.shadow.clear();
        self.barriers.clear();
        let coordinates = launch.block_coordinates(number);
        for warp in &mut self.warps {
            warp.start(launch.job, coordinates, number % launch.job.multiprocessors);
        }
    }

    pub fn run_slice(&mut self, launch: &mut Launch) -> Result<TimeSlice> {
        let number = self.common.number;
        loop {
            launch.rng.shuffle(&mut self.order);
            let (mut ran, mut polled, mut progressed, mut stuck_at) = (false, false, false, None);
            for &index in &self.order {
                let warp = &mut self.warps[index];
                if warp.live == 0 || warp.blocked {
                    continue;
                }
                ran = true;
                let block = &mut self.common;
                match (Interpreter {
                    launch,
                    block,
                    warp,
                })
                .run()?
                {
                    Pause::Exited | Pause::Preempted => progressed = true,
                    Pause::AtBarrier => self.barriers.arrive(launch, number, warp)?,
                    Pause::Polling { thread, line } => {
                        polled = true;
                        progressed |= !warp.is_unchanged();
                        stuck_at = Some((thread, line));
                    }
                }
                self.barriers.release(launch, number, &mut self.warps)?;
            }
            if polled {
                let stuck_at = stuck_at.filter(|_| !progressed);
                return Ok(TimeSlice::Polling { stuck_at });
            }
            if !ran {
                return match self.warps.iter().find(|warp| warp.blocked) {
                    Some(warp) => Err(self.barriers.deadlock(launch, number, warp)),
                    None => Ok(TimeSlice::Finished),
                };
            }
        }
    }
}
