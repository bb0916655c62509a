//! How a run is mapped to its device, for people to read and for tests to assert.

use std::fmt;

use glass_core::backend::Cpu;

use super::ir::Program;
use super::{cpu, gpu};

/// What [`Kernel::plan`](super::Kernel::plan) says. It displays as one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Plan {
    /// An interpreter, with a SIMD lane for each problem.
    #[non_exhaustive]
    Cpu {
        /// As `GLASS_SIMD` names it.
        instruction_set: &'static str,
        /// How many share the problems.
        threads: usize,
        /// The problems that each instruction is applied to.
        problems_per_pass: usize,
        /// The interpreter's instructions, each of which may stand for many operations.
        instructions: usize,
        /// Each thread's working memory.
        scratch_bytes: usize,
    },
    /// One launch.
    #[non_exhaustive]
    Gpu {
        /// The threads that share a problem.
        lanes: u32,
        /// The problems that a thread interleaves.
        problems_per_thread: u32,
        /// The size of the grid.
        blocks: u32,
        /// The size of a block.
        threads_per_block: u32,
        /// A block's shared memory.
        shared_bytes: u32,
        /// An estimate of a thread's registers. Over 255, the driver's compiler spills some.
        registers: u32,
    },
}

impl Plan {
    pub(super) fn on_cpu(cpu: Cpu, program: &Program, code: &cpu::Code, count: u32) -> Self {
        let split = cpu::Split::new(cpu, program, code, count);
        Self::Cpu {
            instruction_set: cpu.instruction_set().name(),
            threads: split.threads,
            problems_per_pass: split.frames_per_pass * split.problems_per_frame,
            instructions: code.instructions.len(),
            scratch_bytes: split.frames_per_pass * code.frame_bytes,
        }
    }

    pub(super) fn on_gpu(config: gpu::LaunchConfig, count: u32) -> Self {
        let launch = config.launch(count);
        Self::Gpu {
            lanes: config.resources.lanes,
            problems_per_thread: config.mapping.problems_per_thread,
            blocks: launch.grid[0],
            threads_per_block: launch.block[0],
            shared_bytes: launch.shared_bytes,
            registers: config.resources.registers,
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Cpu {
                instruction_set,
                threads,
                problems_per_pass,
                instructions,
                scratch_bytes,
            } => write!(
                f,
                "{instruction_set} on {threads} thread(s): {instructions} instructions over \
                 {problems_per_pass} problems at a time, in {scratch_bytes} bytes"
            ),
            Self::Gpu {
                lanes,
                problems_per_thread,
                blocks,
                threads_per_block,
                shared_bytes,
                registers,
            } => write!(
                f,
                "{lanes} lane(s) for each problem and {problems_per_thread} problem(s) for each thread: \
                 {blocks} block(s) of {threads_per_block}, with {shared_bytes} shared bytes and about \
                 {registers} registers"
            ),
        }
    }
}
