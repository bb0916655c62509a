//! A warp's registers, and where each of its lanes has got to.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::in_flight::InFlight;
use super::job::{Job, coordinates};
use super::order::Clock;
use crate::lanes::{Lanes, Mask, WARP_SIZE};
use crate::memory::Storage;
use crate::program::{Instruction, Preset};

/// What a register holds before it is written.
const GARBAGE: u64 = 0xffff_dead_ffff_dead;

/// Lanes that are at the same instruction.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub pc: usize,
    pub lanes: Mask,
}

#[derive(Default)]
pub(super) struct Paths(pub Vec<Path>);

impl Paths {
    pub fn add(&mut self, pc: usize, lanes: Mask) {
        match self.0.iter_mut().find(|path| path.pc == pc) {
            Some(path) => path.lanes |= lanes,
            None if lanes != 0 => self.0.push(Path { pc, lanes }),
            None => {}
        }
    }

    pub fn remove(&mut self, lanes: Mask) {
        self.0.retain_mut(|path| {
            path.lanes &= !lanes;
            path.lanes != 0
        });
    }
}

/// Recognises a loop that waits for another thread's store.
#[derive(Default)]
pub(super) struct Poll {
    /// A strong load ran since the last backward branch.
    pub looked: bool,
    /// The launch's count of signals at that branch.
    pub signals: u64,
    pub idle_laps: u32,
    /// A hash of the registers when the warp last yielded.
    fingerprint: u64,
}

pub(super) struct Warp {
    pub index: usize,
    pub registers: Vec<Lanes>,
    /// Each lane's local memory, one after another.
    pub local: Storage,
    pub local_stride: usize,
    pub clock: Clock,
    /// The lanes that exist and have not exited. Each is on one of the four lists of paths.
    pub live: Mask,
    pub ready: Paths,
    /// Set aside so that the other paths can run.
    pub polling: Paths,
    /// At a shuffle, a vote or a warp's barrier.
    pub converging: Paths,
    pub at_barrier: Paths,
    /// It has arrived at a barrier, and waits for other warps.
    pub blocked: bool,
    /// The lanes that have stored since the block's last barrier, and by which instruction.
    pub stored: Mask,
    pub last_store: [usize; WARP_SIZE],
    pub poll: Poll,
    pub in_flight: InFlight,
}

impl Warp {
    pub fn new(job: &Job, index: usize) -> Self {
        let local_stride = job.kernel.local.size().next_multiple_of(16);
        let mut registers = vec![[GARBAGE; WARP_SIZE]; job.kernel.register_count];
        for &(register, preset) in &job.kernel.presets {
            let by_lane =
                |value: &dyn Fn(u64) -> u64| std::array::from_fn(|lane| value(lane as u64));
            let uniform = |value: u32| [value.into(); WARP_SIZE];
            registers[register] = match preset {
                Preset::Constant(value) => [value; WARP_SIZE],
                Preset::Global(global, offset) => {
                    [job.globals[global].wrapping_add(offset); WARP_SIZE]
                }
                Preset::Thread(axis) => by_lane(&|lane| {
                    coordinates((index * WARP_SIZE) as u64 + lane, job.shape.block)[axis]
                }),
                Preset::Lane => by_lane(&|lane| lane),
                Preset::LaneMask([below, equal, above]) => by_lane(&|lane| {
                    let bit = 1 << lane;
                    (u64::from(below) * (bit - 1))
                        | (u64::from(equal) * bit)
                        | (u64::from(above) * !(2 * bit - 1))
                }),
                Preset::Warp => uniform(index as u32),
                Preset::BlockSize(axis) => uniform(job.shape.block[axis]),
                Preset::GridSize(axis) => uniform(job.shape.grid[axis]),
                Preset::Multiprocessors => uniform(job.multiprocessors),
                Preset::DynamicSharedSize => uniform(job.shape.dynamic_shared_bytes),
                Preset::Block(_) | Preset::Multiprocessor => continue,
            };
        }
        Self {
            index,
            registers,
            local: Storage::small(local_stride * WARP_SIZE),
            local_stride,
            clock: Clock::default(),
            live: 0,
            ready: Paths::default(),
            polling: Paths::default(),
            converging: Paths::default(),
            at_barrier: Paths::default(),
            blocked: false,
            stored: 0,
            last_store: [0; WARP_SIZE],
            poll: Poll::default(),
            in_flight: InFlight::default(),
        }
    }

    /// Makes a new or finished warp part of the block at `block`.
    pub fn start(&mut self, job: &Job, block: [u64; 3], multiprocessor: u32) {
        for &(register, preset) in &job.kernel.presets {
            match preset {
                Preset::Block(axis) => self.registers[register].fill(block[axis]),
                Preset::Multiprocessor => self.registers[register].fill(multiprocessor.into()),
                _ => {}
            }
        }
        let threads = job.shape.threads() - (self.index * WARP_SIZE) as u32;
        self.live = !Mask::MAX.unbounded_shl(threads);
        self.ready.add(0, self.live);
        self.local.forget_writes();
        self.clock.start();
        self.in_flight.clear();
        self.stored = 0;
        self.poll = Poll::default();
    }

    /// Takes the path that is furthest behind, with the rank at which it catches the next one.
    pub fn next_path(&mut self, code: &[Instruction]) -> Option<(Path, u32)> {
        if self.ready.0.is_empty() {
            std::mem::swap(&mut self.ready, &mut self.polling);
        }
        let paths = &mut self.ready.0;
        let behind = (0..paths.len()).min_by_key(|&index| code[paths[index].pc].rank)?;
        let path = paths.swap_remove(behind);
        let next_rank = paths.iter().map(|other| code[other.pc].rank).min();
        Some((path, next_rank.unwrap_or(u32::MAX)))
    }

    /// Whether the registers are as they were when this was last asked.
    pub fn is_unchanged(&mut self) -> bool {
        let fingerprint = FxBuildHasher.hash_one(&self.registers);
        std::mem::replace(&mut self.poll.fingerprint, fingerprint) == fingerprint
    }
}
