//! The CPU's back end: an interpreter with a SIMD lane for each problem.
//!
//! | Module | Stage |
//! |---|---|
//! | [`select`] | fuses multiply-adds into accumulators, and those into register tiles |
//! | [`code`] | gives each value a slot, reusing them so that they stay in cache |
//! | [`interpreter`] | runs each instruction over a few cache lines of problems |
//! | [`tile`], [`transfer`] | its micro-kernel, and its transposing loads and stores |
//!
//! A slot is one cache line: a value in 16 problems of `f32`, or 8 of `f64`. A *frame* has every slot
//! once, and a *pass* runs the program over several frames, which spreads the cost of decoding.

mod code;
mod interpreter;
mod select;
mod tile;
mod transfer;

use glass_core::backend::simd::InstructionSet;
use glass_core::backend::{Cpu, Scratch, even_share};
use glass_core::{Result, Scalar, with_simd};

use super::binding::Bound;
use super::ir::{Program, Real};
use crate::cpu::entries::define_entries;
pub use code::Code;
use interpreter::Job;

/// The bytes in a slot.
const LINE: usize = 64;

// These come from the Kalman steps and the examples of `glass-bench report fused`, on a Zen 3 and a Xeon.

/// A pass has as many frames as fit in this, which is about a first-level cache.
const PASS_BYTES: usize = 48 << 10;
const FRAMES: std::ops::RangeInclusive<usize> = 4..=32;
const INSTRUCTIONS_PER_NANOSECOND: f64 = 2.0;
/// The least work that is worth a thread.
const NANOS_FOR_A_THREAD: usize = 2000;
const TASKS_PER_THREAD: usize = 8;

/// How a batch is cut up.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub frames_per_pass: usize,
    pub problems_per_frame: usize,
    pub threads: usize,
    frames: usize,
}

impl Split {
    pub fn new(cpu: Cpu, program: &Program, code: &Code, count: u32) -> Self {
        let problems_per_frame = LINE / program.precision.bytes();
        let frames = (count as usize).div_ceil(problems_per_frame).max(1);
        let worthwhile = (nanos(program, code, count) / NANOS_FOR_A_THREAD).min(frames);
        let threads = cpu.at_most(worthwhile).threads();
        let fitting = (PASS_BYTES / code.hot_bytes).clamp(*FRAMES.start(), *FRAMES.end());
        // The kernels take up to four vectors at a time.
        let fitting = fitting / 4 * 4;
        Self {
            frames_per_pass: fitting.min(frames.div_ceil(threads)),
            problems_per_frame,
            threads,
            frames,
        }
    }
}

/// Roughly the time that one core takes.
fn nanos(program: &Program, code: &Code, count: u32) -> usize {
    let frames = (count as usize).div_ceil(LINE / program.precision.bytes());
    (frames as f64 * code.cost / INSTRUCTIONS_PER_NANOSECOND) as usize
}

/// Cuts up a batch, and takes every worker's frames.
pub fn prepare(cpu: Cpu, program: &Program, code: &Code, count: u32) -> Result<(Split, Scratch)> {
    let split = Split::new(cpu, program, code, count);
    let bytes = (split.frames_per_pass * code.frame_bytes).saturating_mul(split.threads);
    Ok((split, cpu.scratch(bytes)?))
}

/// # Safety
/// `code` is the program's, `T` is its type, and `bound` was bound to it on a CPU's stream.
pub unsafe fn run<T: Scalar>(
    cpu: Cpu,
    program: &Program,
    code: &Code,
    bound: &Bound<'_>,
) -> Result<()> {
    let claim = cpu.claim(nanos(program, code, bound.count));
    let cpu = *claim;
    let (split, scratch) = prepare(cpu, program, code, bound.count)?;
    let worker_bytes = split.frames_per_pass * code.frame_bytes;
    let passes = split.frames.div_ceil(split.frames_per_pass);
    let tasks = match split.threads {
        1 => 1,
        threads => passes.min(threads * TASKS_PER_THREAD),
    };
    let (run, scratch) = (entries::<T>().run, &scratch);
    cpu.at_most(split.threads).for_each(tasks, |worker, task| {
        let (share, per_pass) = (
            even_share(passes, tasks, task),
            split.frames_per_pass * split.problems_per_frame,
        );
        let job = Job {
            code,
            operands: &program.operands,
            bindings: bound.bindings(),
            problems: share.start * per_pass..(share.end * per_pass).min(bound.count as usize),
            frames_per_pass: split.frames_per_pass,
            memory: scratch.ptr::<u8>().wrapping_add(worker * worker_bytes),
        };
        // SAFETY: the caller's promise. Each worker has its own frames, and each task its own problems.
        unsafe { run(cpu.instruction_set(), &job) }
    });
    Ok(())
}

struct Entries<T> {
    run: unsafe fn(InstructionSet, &Job<'_>),
    element: std::marker::PhantomData<T>,
}

impl<T: Real> Entries<T> {
    const NEW: Self = Self {
        // SAFETY: the caller promises a valid job.
        run: |isa, job| unsafe { with_simd!(isa, simd => interpreter::run::<_, T>(simd, job)) },
        element: std::marker::PhantomData,
    };
}

define_entries!(Entries);
