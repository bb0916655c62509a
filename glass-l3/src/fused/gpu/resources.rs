//! What a lowered program needs of a GPU: shared memory, registers and time.

use std::collections::HashSet;

use glass_core::occupancy::Limits;

use super::machine::{Inst, Thread};
use crate::fused::ir::{Op, Precision, Type};

const MAX_WARPS_PER_BLOCK: u32 = 4;
pub const MAX_REGISTERS: u32 = 255;
/// For addresses, counters and the compiler's temporaries.
const FIXED_REGISTERS: u32 = 20;
/// Room for the compiler to start loads early.
const SPARE_REGISTERS: u32 = 8;
/// The shared memory that the system takes for each block, on GPUs that take any.
const RESERVED_SHARED_BYTES: u32 = 1024;
/// The warp schedulers of a multiprocessor. They share one path to shared memory.
const SCHEDULERS: u32 = 4;

// These come from `glass-bench report fused` with each number of lanes forced, on an H100.

/// A warp alone on its scheduler stalls for this many cycles for each instruction that it issues.
const STALLS: f64 = 4.0;
/// The estimated registers from which ptxas spills, in a loop and in straight-line code. Both are
/// above 255, because it reschedules and rematerialises values.
const SPILLS_FROM: [u32; 2] = [270, 315];
/// How much slower a loop's body is for each register that it spills.
const COST_OF_A_SPILL: f64 = 0.03;
/// Longer code than this outgrows the instruction cache.
const CACHED_INSTRUCTIONS: f64 = 7500.0;

#[derive(Clone, Copy, Debug)]
pub struct Resources {
    pub lanes: u32,
    /// An estimate, from the most values that are live at once.
    pub registers: u32,
    pub warp_bytes: u32,
    pub common_bytes: u32,
    /// One warp's issue slots, with loops at their usual length.
    pub work: f64,
    /// Whether the warp does no more than stream scalars through a short formula.
    pub is_streaming: bool,
}

/// The first and last instruction at which a register or a buffer is live, and its index.
type LiveRange = (usize, usize, usize);

/// The live ranges of `len` registers or buffers. `uses` reports each that an instruction touches,
/// and whether it overwrites it.
fn lifetimes(
    thread: &Thread,
    len: usize,
    uses: impl Fn(&Inst, &mut dyn FnMut(usize, bool)),
) -> Vec<LiveRange> {
    let (mut ranges, mut current) = (Vec::<LiveRange>::new(), vec![None; len]);
    // For each open loop: its start, and the ranges that began before it and are used in it.
    let mut loops: Vec<(usize, Vec<usize>)> = Vec::new();
    for (now, inst) in thread.insts.iter().enumerate() {
        match inst {
            Inst::While { .. } => loops.push((now, Vec::new())),
            Inst::End => {
                for range in loops.pop().into_iter().flat_map(|(_, kept)| kept) {
                    // A phi is free from its last use until it is overwritten.
                    if current[ranges[range].2] == Some(range) {
                        ranges[range].1 = now;
                    }
                }
            }
            _ => {}
        }
        uses(inst, &mut |item, overwrites| {
            let range = current[item].filter(|_| !overwrites).unwrap_or_else(|| {
                ranges.push((now, now, item));
                ranges.len() - 1
            });
            (current[item], ranges[range].1) = (Some(range), now);
            if let Some((_, kept)) = loops
                .iter_mut()
                .find(|&&mut (start, _)| start > ranges[range].0)
            {
                kept.push(range);
            }
        });
    }
    ranges
}

impl Resources {
    /// Also places the buffers. It is `None` if they do not fit in `shared_limit` with one warp to a block.
    pub fn of(thread: &mut Thread, precision: Precision, shared_limit: u32) -> Option<Self> {
        let (common_bytes, warp_bytes) = place_buffers(thread, precision, shared_limit)?;
        let live = registers(thread, precision);
        let (registers, work) = (
            live.iter().copied().max().unwrap_or(FIXED_REGISTERS),
            work(thread, precision, &live),
        );
        let has_long_loop =
            |inst: &Inst| matches!(*inst, Inst::While { usual_trips, .. } if usual_trips > 0.0);
        Some(Self {
            lanes: thread.lanes as u32,
            registers,
            warp_bytes,
            common_bytes,
            work,
            is_streaming: thread.lanes == 1
                && thread.buffers.is_empty()
                && work < 400.0
                && !thread.insts.iter().any(has_long_loop),
        })
    }

    pub fn shared_bytes(&self, warps: u32) -> u32 {
        self.common_bytes + warps * self.warp_bytes
    }

    /// The block size that keeps the most warps on a multiprocessor, and how many that is.
    pub fn occupancy(&self, limits: &Limits, shared_limit: u32) -> (u32, u32) {
        let registers = (self.registers + SPARE_REGISTERS)
            .min(MAX_REGISTERS)
            .next_multiple_of(8);
        let by_registers = limits.registers_per_sm / (32 * registers * SCHEDULERS) * SCHEDULERS;
        let resident = |warps: u32| {
            let bytes = self.shared_bytes(warps) + RESERVED_SHARED_BYTES;
            let blocks = (limits.shared_bytes_per_sm / bytes).min(limits.blocks_per_sm);
            let blocks = blocks.min(by_registers.min(limits.threads_per_sm / 32) / warps);
            (warps, blocks.max(1) * warps)
        };
        let sizes = [1, 2, MAX_WARPS_PER_BLOCK].into_iter();
        let sizes = sizes.filter(|&warps| self.shared_bytes(warps) <= shared_limit);
        sizes
            .map(resident)
            .max_by_key(|&(_, resident)| resident)
            .unwrap_or((1, 1))
    }

    /// The register limit at which this many warps fit on a multiprocessor. Without one, ptxas
    /// takes many more than it needs. It is at least 64: below that, more warps are not worth the
    /// risk of spills.
    pub fn registers_for(warps: u32, limits: &Limits) -> u32 {
        let each = limits.registers_per_sm / (32 * warps.next_multiple_of(SCHEDULERS));
        (each / 8 * 8).clamp(64, MAX_REGISTERS)
    }

    /// About how many cycles a batch takes, if `resident` warps fit on each of `sm_count` multiprocessors.
    #[inline]
    pub fn time(&self, count: u32, sm_count: u32, resident: u32) -> f64 {
        let warps = f64::from(count.div_ceil(32 / self.lanes));
        let each = (warps / f64::from(sm_count * SCHEDULERS)).max(1.0);
        let at_once = each.min(f64::from(resident) / f64::from(SCHEDULERS));
        each * self.work * (1.0 + STALLS / at_once)
    }
}

/// First fit, in order of first use. Returns the bytes that are common to a block, and those of each warp.
fn place_buffers(thread: &mut Thread, precision: Precision, limit: u32) -> Option<(u32, u32)> {
    let ranges = lifetimes(thread, thread.buffers.len(), |inst, touch| {
        inst.buffer()
            .into_iter()
            .for_each(|buffer| touch(buffer, false));
    });
    let problems = thread.problems_per_warp();
    let bytes = |elements: u32| {
        elements
            .checked_mul(precision.bytes() as u32)?
            .checked_next_multiple_of(16)
    };
    let mut common_bytes = 0u32;
    for buffer in thread
        .buffers
        .iter_mut()
        .filter(|buffer| buffer.common.is_some())
    {
        buffer.start = common_bytes;
        common_bytes = common_bytes.checked_add(bytes(buffer.len)?)?;
    }
    let room = limit.checked_sub(common_bytes)?;
    // The start, the end and the last use of each buffer that is in use, by start.
    let (mut taken, mut warp_bytes) = (Vec::<(u32, u32, usize)>::new(), 0);
    for (first, last, buffer) in ranges {
        let buffer = &mut thread.buffers[buffer];
        if buffer.common.is_some() {
            continue;
        }
        let size = bytes(buffer.stride.checked_mul(problems)?)?;
        taken.retain(|&(.., last_use)| last_use >= first);
        let (mut start, mut position) = (0, 0);
        while let Some(&(next, end, _)) = taken.get(position)
            && next - start < size
        {
            (start, position) = (end, position + 1);
        }
        let end = start.checked_add(size).filter(|&end| end <= room)?;
        taken.insert(position, (start, end, last));
        (buffer.start, warp_bytes) = (start, end.max(warp_bytes));
    }
    Some((common_bytes, warp_bytes))
}

/// The register pressure at each instruction.
fn registers(thread: &Thread, precision: Precision) -> Vec<u32> {
    let ranges = lifetimes(thread, thread.registers.len(), |inst, touch| {
        inst.for_each_input(|reg| touch(reg as usize, false));
        inst.results()
            .iter()
            .for_each(|&reg| touch(reg as usize, true));
    });
    let mut changes = vec![0i32; thread.insts.len()];
    for (first, last, reg) in ranges {
        let width = match thread.registers[reg] {
            Type::Real => precision.bytes() as i32 / 4,
            Type::Int => 1,
            Type::Mask => 0,
        };
        changes[first] += width;
        changes[last] -= width;
    }
    let bases: HashSet<_> = thread
        .insts
        .iter()
        .filter_map(|inst| match inst {
            Inst::ReadShared(_, at) | Inst::WriteShared(_, at, _) => {
                Some((thread.buffers[at.buffer].stride, at.pattern))
            }
            _ => None,
        })
        .collect();
    let live = changes.iter().scan(
        FIXED_REGISTERS + (bases.len() as u32).min(16),
        |live, &change| {
            *live = live.wrapping_add_signed(change);
            Some(*live)
        },
    );
    live.collect()
}

/// The instructions of one loop's body, or of the top level, without those of inner loops.
#[derive(Default)]
struct Region {
    trips: f64,
    instructions: f64,
    issue_slots: f64,
    shared_passes: f64,
    registers: u32,
}

impl Region {
    fn work(&self) -> f64 {
        let spilled = f64::from(
            self.registers
                .saturating_sub(SPILLS_FROM[usize::from(self.trips <= 1.0)]),
        );
        let uncached = (self.instructions / CACHED_INSTRUCTIONS).max(1.0);
        // Issuing and shared memory overlap, but not perfectly.
        let cycles = self
            .issue_slots
            .hypot(self.shared_passes * f64::from(SCHEDULERS));
        self.trips * cycles * (1.0 + COST_OF_A_SPILL * spilled) * uncached.powi(3)
    }
}

fn work(thread: &Thread, precision: Precision, live: &[u32]) -> f64 {
    let (mut total, mut outer) = (30.0, Vec::new());
    let mut region = Region {
        trips: 1.0,
        ..Region::default()
    };
    for (inst, &live) in thread.insts.iter().zip(live) {
        if let Inst::While { usual_trips, .. } = inst {
            let trips = region.trips * usual_trips;
            outer.push(std::mem::replace(
                &mut region,
                Region {
                    trips,
                    ..Region::default()
                },
            ));
        }
        let (slots, passes) = cost(thread, inst, precision.bytes() as f64 / 4.0);
        region.instructions += cost(thread, inst, 1.0).0;
        region.issue_slots += slots;
        region.shared_passes += passes;
        region.registers = region.registers.max(live);
        if let Inst::End = inst {
            total += std::mem::replace(&mut region, outer.pop().unwrap_or_default()).work();
        }
    }
    total + region.work()
}

/// An instruction's issue slots and shared-memory wavefronts on Hopper, where shared memory serves
/// one a cycle. `words` is the size of a real in 32-bit words.
fn cost(thread: &Thread, inst: &Inst, words: f64) -> (f64, f64) {
    match *inst {
        Inst::Op(Op::Copy | Op::Neg | Op::Abs, ..) | Inst::Wait | Inst::SyncWarp => (0.25, 0.0),
        Inst::Op(Op::Div | Op::Sqrt | Op::IntDiv, ..) => (14.0 * words, 0.0),
        Inst::Op(_, to, _) | Inst::Blend(to, ..) => match thread.registers[to as usize] {
            Type::Real => (words, 0.0),
            Type::Int | Type::Mask => (1.5, 0.0),
        },
        Inst::Shuffle(..) => (words, words),
        Inst::ReadShared((_, len), at) | Inst::WriteShared((_, len), at, _) => {
            let is_shared = thread.buffers[at.buffer].common.is_some() || thread.lanes > 1;
            let is_broadcast =
                is_shared && thread.patterns[at.pattern].iter().all(|&step| step == 0);
            let passes = len as f64 * words;
            (
                1.0,
                if is_broadcast {
                    (passes / 2.0).max(1.0)
                } else {
                    passes
                },
            )
        }
        Inst::Stage(_, buffer) => {
            let elements = thread.buffers[buffer].len * thread.problems_per_warp();
            let passes = f64::from(elements) * words / 32.0;
            (12.0 + passes / 2.0, passes)
        }
        Inst::Load(..) | Inst::Store(..) => (2.0, 4.0),
        Inst::Problem(_) | Inst::Locate(_) | Inst::While { .. } | Inst::End => (3.0, 0.0),
    }
}
