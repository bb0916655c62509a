//! The launch shape and the shared-memory layout of the kernels for batches of small systems. Results are
//! bit-identical for every layout.
//!
//! A block's shared memory holds all its members' A, then their B, and then their pivots and statuses. Each matrix is
//! stored in *planes*: strips of columns that are one 128-bit vector wide, with a vector for each row. B is stored
//! transposed, so that each right-hand side is a row.

use glass_core::Result;
use glass_core::backend::{Gpu, Launch};
use glass_ptx::catalogue::l3::solve::{FACTORS, QUAD, TRIANGLE, VECTOR_BYTES};

use super::arguments::{OperandBuffer, Systems};
use super::task::Task;
use crate::cuda::arguments::{Divisor, Operand, WARP, grid_length};

const VECTOR: usize = VECTOR_BYTES as usize;
/// Shared memory serves this many vectors at once, if they are in different banks.
const VECTORS_AT_ONCE: usize = 8;

/// Blocks for each SM that a call with few systems tries to reach, by sharing out right-hand sides.
const WANTED_BLOCKS_PER_SM: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockLayout {
    /// The lanes that factor one matrix: a power of two.
    pub team: usize,
    /// A block's threads: at least a team for each member.
    pub threads: usize,
    /// The systems in a block. If it factors them, their teams fill whole warps.
    pub members: usize,
    /// The right-hand sides of each system that are in shared memory at once.
    pub held_rhs: usize,
    /// Whether B is an inverse that takes the place of A.
    pub inverts_in_place: bool,
}

/// The bytes between an operand's planes, and between its members.
#[derive(Clone, Copy)]
struct Pitches {
    plane: usize,
    member: usize,
}

impl BlockLayout {
    /// A block's shared memory.
    pub fn bytes(&self, task: &Task) -> usize {
        let [a, b] = self.pitches(task);
        let matrices = a.member + if self.inverts_in_place { 0 } else { b.member };
        ((matrices + record_pitch(task)) * self.members).next_multiple_of(VECTOR)
    }

    /// Grid x runs along the members, and y along their right-hand sides unless the block also factors.
    /// The task has some members, and some right-hand sides unless it factors.
    pub fn launch(&self, gpu: &Gpu, task: &Task) -> Result<(Launch, Systems)> {
        let systems = self.arguments(task)?;
        let wanted = WANTED_BLOCKS_PER_SM * gpu.sm_count() as usize / systems.tiles as usize;
        let rhs_blocks = match task.does(FACTORS) {
            true => 1,
            false => task.rhs_count.div_ceil(self.held_rhs).min(wanted).max(1),
        };
        let shape = Launch {
            grid: [systems.tiles, rhs_blocks as u32, 1],
            block: [self.threads as u32, 1, 1],
            shared_bytes: systems.bytes,
        };
        Ok((shape, systems))
    }

    fn arguments(&self, task: &Task) -> Result<Systems> {
        let ([a, b], [outer, inner]) = (self.pitches(task), task.counts);
        let inner_tiles = inner.div_ceil(self.members);
        let b_start = if self.inverts_in_place {
            0
        } else {
            a.member * self.members
        };
        Ok(Systems {
            a: self.buffer(task.a, [task.n, task.n], 0, &a),
            b: self.buffer(task.b, [self.held_rhs, task.n], b_start, &b),
            rhs_count: task.rhs_count as u64,
            inner_count: inner as u64,
            pivots: task.pivots,
            info: task.info,
            bytes: self.bytes(task) as u32,
            records: (b_start + b.member * self.members) as u32,
            tiles: grid_length(outer * inner_tiles)?,
            inner_tiles: Divisor::new(inner_tiles),
            tile_members: self.members as u32,
            n: Divisor::if_in_range(task.n),
            held_rhs: Divisor::if_in_range(self.held_rhs),
            record_pitch: record_pitch(task) as u32,
            log_team: self.team.ilog2(),
            steps: task.steps,
        })
    }

    /// Odd numbers of vectors spread neighbouring planes and members over the banks.
    fn pitches(&self, task: &Task) -> [Pitches; 2] {
        let padded = task.n.next_multiple_of(QUAD as usize);
        let planes = padded * task.element_bytes / VECTOR;
        // The lanes that shared memory serves in one pass read this many neighbouring rows of each member.
        let rows_at_once = match self.team {
            WARP.. => 1,
            team => (team * VECTORS_AT_ONCE / WARP).max(1),
        };
        let pitches = |rows: usize, granule: usize| {
            let plane = if planes > 2 { rows | 1 } else { rows };
            let vectors = (planes * plane).div_ceil(granule) | 1;
            Pitches {
                plane: plane * VECTOR,
                member: usize::from(rows > 0) * vectors * granule * VECTOR,
            }
        };
        let a = pitches(padded, rows_at_once);
        [
            a,
            if self.inverts_in_place {
                a
            } else {
                pitches(self.held_rhs, 1)
            },
        ]
    }

    fn buffer(
        &self,
        operand: Operand,
        [rows, cols]: [usize; 2],
        start: usize,
        pitches: &Pitches,
    ) -> OperandBuffer {
        let by_rows = operand.col_stride.unsigned_abs() < operand.row_stride.unsigned_abs();
        let line_length = if by_rows { cols } else { rows };
        OperandBuffer {
            operand,
            start: start as u32,
            member_pitch: pitches.member as u32,
            plane_pitch: pitches.plane as u32,
            by_rows: by_rows.into(),
            line_length: Divisor::if_in_range(line_length),
            elements: Divisor::if_in_range(rows * cols),
            members_at_once: (self.threads / (rows * cols).max(1)).clamp(1, self.members) as u32,
            padding: 0,
        }
    }
}

/// The bytes of a member's pivots and status. An odd number of words avoids bank conflicts.
fn record_pitch(task: &Task) -> usize {
    match task.does(TRIANGLE) {
        true => 0,
        false => ((task.n + 1) | 1) * size_of::<u32>(),
    }
}
