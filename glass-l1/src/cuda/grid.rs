//! Chooses the launch configuration for the reduction of one vector.

use glass_core::backend::{Gpu, Kernel, Launch, Queue};
use glass_core::{Result, error, param_struct};
use glass_ptx::catalogue::l1::extremes::{GUARDED_IN_FLIGHT, UNGUARDED_IN_FLIGHT};
use glass_ptx::catalogue::l1::short_vectors::{GROUP_SIZE, SEGMENT};
use glass_ptx::catalogue::l1::sum::{self, MERGED_BY_A_THREAD, VALUE_BYTES};

use crate::order::{CHUNK, LANE_BYTES};

const _: () = assert!(sum::CHUNK as usize == CHUNK);
const _: () = assert!(sum::LANE_BYTES as usize == LANE_BYTES);

pub const WARP: usize = 32;
/// This many blocks fill the GPU. Beyond it, each warp should take several chunks instead.
const ENOUGH_BLOCKS: usize = 256;
/// More chunks than this for each warp gain nothing.
const LONG_RUN: usize = 4;

/// The stream's zeroed buffer holds the atomic counter, and then, at this offset, the slots of
/// `flagged_partials.cuh`.
const TICKET_BYTES: usize = 256;
const MAX_FLAGGED: usize = 4096;
const _: () = assert!(TICKET_BYTES + MAX_FLAGGED * VALUE_BYTES as usize <= Queue::ZERO_BYTES);

/// How the blocks pass their partial results to the block that merges them.
#[derive(Clone, Copy)]
enum Partials {
    /// In scratch memory, ordered by fences.
    Fenced,
    /// In the stream's zeroed buffer, where a slot that is not zero is ready.
    Flagged,
}

param_struct! {
    /// Mirrors `Grid` in `grid.cuh`.
    pub struct Grid {
        len: u64,
        /// How many elements each warp reduces.
        per_warp: u64,
        /// The address of one partial result for each block.
        values: u64,
        /// The address of the `u32` counter.
        ticket: u64,
    }
}

impl Grid {
    /// For `reduce.cuh`: each warp and each block reduces one subtree of the fixed order.
    pub fn of_subtrees(
        gpu: &Gpu,
        queue: &mut Queue<'_>,
        kernel: &Kernel,
        len: usize,
    ) -> Result<(Launch, Self)> {
        let (total, most_warps) = (len.div_ceil(CHUNK), kernel.threads as usize / WARP);
        // For a few chunks, one block is faster than a merge across blocks. Beyond that, use as
        // many SMs as possible.
        let warps = match total <= most_warps {
            true => total,
            false => total.div_ceil(gpu.sm_count() as usize).clamp(2, most_warps),
        };
        let warps = warps.next_power_of_two();
        let most_blocks = warps * WARP * MERGED_BY_A_THREAD as usize;
        let worthwhile = (total / (warps * ENOUGH_BLOCKS)).clamp(1, LONG_RUN);
        let needed = total.div_ceil(most_blocks * warps).next_power_of_two();
        Self::new(
            queue,
            len,
            warps,
            CHUNK * needed.max(1 << worthwhile.ilog2()),
            Partials::Fenced,
        )
    }

    /// Whether this `kernel` of `short_vectors.cu` can take `len` positions of `bytes` each, and is
    /// faster than the general one.
    pub fn is_short(gpu: &Gpu, kernel: &Kernel, len: usize, bytes: usize) -> bool {
        /// About what an SM's registers hold. Beyond it, the blocks are not all resident at once
        /// (measured by `dot/f64/3000000` on an H200).
        const BYTES_PER_SM: usize = 192 << 10;

        let threads = kernel.threads as usize;
        let most = threads * threads * SEGMENT as usize;
        (1..=most.min(BYTES_PER_SM * gpu.sm_count() as usize / bytes)).contains(&len)
    }

    /// For `short_vectors.cu`: each thread loads one segment of a lane. Blocks are as small as they
    /// can be while one block has a thread for every block's partial result. The vector [is
    /// short](Self::is_short).
    pub fn of_segments<T>(
        queue: &mut Queue<'_>,
        kernel: &Kernel,
        len: usize,
    ) -> Result<(Launch, Self)> {
        let (segment, group, lanes) = (
            SEGMENT as usize,
            GROUP_SIZE as usize,
            LANE_BYTES / size_of::<T>(),
        );
        let all = len.div_ceil(CHUNK) * group;
        let threads = match all {
            _ if all == group => len.div_ceil(lanes * segment) * lanes,
            _ if all <= kernel.threads as usize => all,
            _ => ((all - 1).isqrt() + 1).next_power_of_two().max(group),
        };
        Self::new(
            queue,
            len,
            threads / WARP,
            WARP * segment,
            Partials::Flagged,
        )
    }

    /// For `extremes.cu`: each warp makes a few rounds of loads, or more if there would be too many
    /// blocks. The vector is not empty.
    pub fn in_any_order<T>(
        gpu: &Gpu,
        queue: &mut Queue<'_>,
        kernel: &Kernel,
        len: usize,
    ) -> Result<(Launch, Self)> {
        // These were measured with the benchmark's `vectors` cases on an H200.
        /// Up to this size, one block is faster than a merge across blocks.
        const SINGLE_BLOCK_BYTES: usize = 56 << 10;
        const WARPS: usize = 8;
        const BLOCKS_PER_SM: usize = 4;
        const MAX_ROUNDS: usize = 8;

        let [short, round] =
            [GUARDED_IN_FLIGHT, UNGUARDED_IN_FLIGHT].map(|each| each as usize * WARP);
        if len <= SINGLE_BLOCK_BYTES / size_of::<T>() {
            let most_warps = kernel.threads as usize / WARP;
            let per_warp = match len <= WARPS * short {
                true => short,
                false => len.div_ceil(most_warps).next_multiple_of(round),
            };
            return Self::new(
                queue,
                len,
                len.div_ceil(per_warp),
                per_warp,
                Partials::Flagged,
            );
        } else if len.div_ceil(WARPS * short) <= MAX_FLAGGED.min(gpu.sm_count() as usize) {
            return Self::new(queue, len, WARPS, short, Partials::Flagged);
        }
        let rounds = len.div_ceil(WARPS * round);
        let worthwhile = rounds.div_ceil(BLOCKS_PER_SM * gpu.sm_count() as usize);
        let each = worthwhile.min(MAX_ROUNDS).max(rounds.div_ceil(MAX_FLAGGED));
        Self::new(queue, len, WARPS, each * round, Partials::Flagged)
    }

    fn new(
        queue: &mut Queue<'_>,
        len: usize,
        warps: usize,
        per_warp: usize,
        values: Partials,
    ) -> Result<(Launch, Self)> {
        // A block counts its own positions in 32 bits.
        if i32::try_from(warps * per_warp).is_err() {
            return Err(error!(Overflow, "{len} elements are too many for a GPU"));
        }
        let blocks = len.div_ceil(warps * per_warp).max(1);
        let mut grid = Self {
            len: len as u64,
            per_warp: per_warp as u64,
            values: 0,
            ticket: 0,
        };
        if blocks > 1 {
            let zeros = queue.zeros()?;
            let values: *mut u8 = match values {
                Partials::Fenced => queue.scratch(blocks * VALUE_BYTES as usize)?,
                Partials::Flagged => zeros.wrapping_add(TICKET_BYTES),
            };
            (grid.values, grid.ticket) = (values.addr() as u64, zeros.addr() as u64);
        }
        Ok((Launch::linear(blocks as u32, (warps * WARP) as u32), grid))
    }
}
