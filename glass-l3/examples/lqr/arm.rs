//! The problems: a 7-joint arm, linearised along a trajectory, whose state is its angles and then their rates.

use glass_l3::{Batch, Layout, Result, Stream};

pub const CONTROLS: usize = 7;
pub const STATES: usize = 2 * CONTROLS;
pub const KNOTS: usize = 32;
/// Seconds between knots.
const STEP: f32 = 0.02;

/// Each batch of dynamics has every problem at the first knot, then at the second, and so on.
pub struct Problems {
    pub count: usize,
    pub knots: usize,
    /// The next state is `a x + b u`.
    pub a: Batch<f32>,
    pub b: Batch<f32>,
    /// A knot costs `x' q x + u' r u`, and the last state `x' q x`. Each is a batch of one.
    pub q: Batch<f32>,
    pub r: Batch<f32>,
}

/// What a recursion writes, in the order of the dynamics.
pub struct Policy {
    /// The best control is `-gain x`.
    pub gains: Batch<f32>,
    /// Those of the Cholesky factorisations: all 0 if the problems are convex.
    pub statuses: glass_l3::Buffer<u32>,
}

impl Problems {
    /// A stand-in for a rigid-body model: gravity's pull and the joints' coupling vary with the pose.
    pub fn new(stream: &Stream, count: usize, knots: usize) -> Result<Self> {
        let poses: Vec<[f32; CONTROLS]> = (0..knots * count)
            .map(|at| {
                let phase = 0.1 * (at / count) as f32 + 0.37 * (at % count) as f32;
                std::array::from_fn(|joint| (phase + joint as f32).sin())
            })
            .collect();
        let one_if = |is: bool| f32::from(u8::from(is));
        let a = |at: usize, row: usize, col: usize| {
            one_if(row == col)
                + STEP * one_if(col == row + CONTROLS)
                + STEP * one_if(row == col + CONTROLS) * 9.8 * poses[at][col % CONTROLS]
        };
        let b = |at: usize, row: usize, col: usize| {
            let joint = row % CONTROLS;
            let mobility = one_if(joint == col) + 0.2 * poses[at][joint] * poses[at][col];
            mobility
                * if row < CONTROLS {
                    STEP * STEP / 2.0
                } else {
                    STEP
                }
        };
        let q = |_, row, col| one_if(row == col) * if row < CONTROLS { 10.0 } else { 0.1 };
        Ok(Self {
            count,
            knots,
            a: tabulate(stream, [STATES, STATES], poses.len(), a)?,
            b: tabulate(stream, [STATES, CONTROLS], poses.len(), b)?,
            q: tabulate(stream, [STATES, STATES], 1, q)?,
            r: tabulate(stream, [CONTROLS, CONTROLS], 1, |_, row, col| {
                0.01 * one_if(row == col)
            })?,
        })
    }

    pub fn empty_policy(&self, stream: &Stream) -> Result<Policy> {
        Ok(Policy {
            gains: stream.batch(Layout::col_major(CONTROLS, STATES), self.knots * self.count)?,
            statuses: stream.zeros(self.knots * self.count)?,
        })
    }
}

fn tabulate(
    stream: &Stream,
    [rows, cols]: [usize; 2],
    count: usize,
    element: impl Fn(usize, usize, usize) -> f32,
) -> Result<Batch<f32>> {
    let mut host = Vec::with_capacity(rows * cols * count);
    for member in 0..count {
        for col in 0..cols {
            host.extend((0..rows).map(|row| element(member, row, col)));
        }
    }
    stream.upload_batch(&host, Layout::col_major(rows, cols), count)
}
