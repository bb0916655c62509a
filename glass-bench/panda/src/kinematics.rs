//! The flange and its gradient at many poses, by batched products.
//!
//! Only a transform's last column is returned, so only that is carried: a pose has a point, and the
//! point's derivative by each joint passed on the way from the flange to the base.

use glass_l3::{Batch, BatchMut, BatchRef, Buffer, Graph, Layout, Pinned, Result, Scalar, Stream};
use rayon::prelude::*;

use crate::arm::{Flange, JOINTS, RESULTS, pair_at};

/// The last joint turns about the flange's own axis, and so does not move it.
const MOVING: usize = JOINTS - 1;
/// A joint's transform above its derivative, which one product applies to a point.
const STACK: Layout = Layout::col_major(8, 4);
const STACK_SIZE: usize = 32;
/// The stack's first two columns, which are all that depends on the angle.
const TURNING: usize = 16;
/// The elements that a pose carries, and those that are returned.
const CARRIED: usize = 4 * RESULTS;
const RETURNED: usize = 3 * RESULTS;

/// The CPU takes this many poses at a time, so that their matrices stay in its cache.
const POSES_IN_CACHE: usize = 128;
/// Fewer sines and cosines are done before sleeping threads wake (`glass-bench control-loop`).
const POSES_FOR_THREADS: usize = 8192;
const POSES_IN_A_TASK: usize = 1024;

/// The memory for evaluating poses, kept from tick to tick.
pub struct Kinematics<T> {
    graph: Graph,
    walk: Walk<T>,
    /// For each pose of a pass, each moving joint's cosine and sine.
    angles: Pinned<T>,
    flanges: Pinned<T>,
}

/// The device's part.
struct Walk<T> {
    /// The most poses in one pass.
    capacity: usize,
    angles: Buffer<T>,
    /// For each joint, what the cosine and the sine each add to the stack's turning part.
    weights: Buffer<T>,
    /// For each joint, each pose's stack. The constant columns are written once.
    stacks: Batch<T>,
    /// The flange's point as the last joint leaves it, and that point's derivative.
    start: Buffer<T>,
    /// Each step of the walk reads one and writes the other.
    walked: [Buffer<T>; 2],
}

/// The rows that a joint's products give. The base's are the results, with no homogeneous 1 or 0.
fn rows_at(joint: usize) -> usize {
    if joint == 0 { 3 } else { 4 }
}

fn stack_at<T: Scalar>(joint: usize, cos: T, sin: T) -> [T; STACK_SIZE] {
    let (pair, rows) = (pair_at(joint, cos, sin), rows_at(joint));
    std::array::from_fn(|at| match pair.get(at % 8 / rows) {
        Some(matrix) => matrix[at / 8 * 4 + at % 8 % rows],
        None => T::zero(),
    })
}

impl<T: Scalar> Kinematics<T> {
    /// Makes room for `poses` poses.
    ///
    /// # Errors
    /// As [`Stream::zeros`].
    pub fn new(stream: &Stream, poses: usize) -> Result<Self> {
        let capacity = match stream.device().is_cuda() {
            true => poses.max(1),
            false => poses.clamp(1, POSES_IN_CACHE),
        };
        Ok(Self {
            graph: stream.graph(),
            walk: Walk::new(stream, capacity)?,
            angles: stream.pinned(capacity * MOVING * 2)?,
            flanges: stream.pinned(poses.saturating_mul(RETURNED))?,
        })
    }

    /// The flange at each pose. It allocates nothing, up to the poses that there is room for.
    ///
    /// On a GPU, the products are one graph if `stream` is the one that this was made with, and from
    /// 8,192 poses on, rayon's threads take the sines and cosines. Waking those may allocate.
    ///
    /// # Errors
    /// If the stream is another device's, or its GPU fails.
    pub fn evaluate(&mut self, stream: &Stream, poses: &[[T; JOINTS]]) -> Result<&[Flange<T>]> {
        let len = poses.len() * RETURNED;
        if self.flanges.len() < len {
            self.flanges = stream.pinned(len)?;
        }
        let (walk, flanges) = (&mut self.walk, &mut self.flanges[..len]);
        let passes = poses.chunks(walk.capacity);
        for (poses, flanges) in passes.zip(flanges.chunks_mut(walk.capacity * RETURNED)) {
            let angles = &mut self.angles[..poses.len() * MOVING * 2];
            fill_angles(angles, poses);
            self.graph.run(|_| {
                stream.upload_into(angles, walk.angles.slice_mut(..angles.len())?)?;
                walk.run(stream, poses.len())?;
                stream.download_into(walk.walked[0].slice(..flanges.len())?, flanges)
            })?;
        }
        // SAFETY: a `Flange` is `RETURNED` elements in C's layout, and there are that many for each pose.
        Ok(unsafe { std::slice::from_raw_parts(flanges.as_ptr().cast(), poses.len()) })
    }
}

fn fill_angles<T: Scalar>(angles: &mut [T], poses: &[[T; JOINTS]]) {
    let fill = |(angles, poses): (&mut [T], &[[T; JOINTS]])| {
        for (pairs, pose) in angles.chunks_exact_mut(MOVING * 2).zip(poses) {
            for (pair, angle) in pairs.chunks_exact_mut(2).zip(pose) {
                (pair[1], pair[0]) = angle.sin_cos();
            }
        }
    };
    if poses.len() < POSES_FOR_THREADS {
        return fill((angles, poses));
    }
    let tasks = angles.par_chunks_mut(POSES_IN_A_TASK * MOVING * 2);
    tasks.zip(poses.par_chunks(POSES_IN_A_TASK)).for_each(fill);
}

impl<T: Scalar> Walk<T> {
    fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        let (zero, one) = (T::zero(), T::one());
        let mut stacks = stream.batch(STACK, capacity.saturating_mul(MOVING))?;
        let mut weights = Vec::new();
        for joint in 0..MOVING {
            let [by_cos, by_sin] = [stack_at(joint, one, zero), stack_at(joint, zero, one)];
            weights.extend(by_cos[..TURNING].iter().chain(&by_sin[..TURNING]));
            let own = stacks
                .buffer_mut()
                .slice_mut(joint * capacity * STACK_SIZE..)?;
            stream.upload_into(
                &by_cos.repeat(capacity),
                own.slice_mut(..capacity * STACK_SIZE)?,
            )?;
        }
        Ok(Self {
            capacity,
            angles: stream.zeros(capacity * MOVING * 2)?,
            weights: stream.upload(&weights)?,
            stacks,
            start: stream.upload(&stack_at(MOVING, one, zero)[STACK_SIZE - 8..])?,
            walked: [
                stream.zeros(capacity * CARRIED)?,
                stream.zeros(capacity * CARRIED)?,
            ],
        })
    }

    /// Leaves each pose's [`Flange`] at the start of `walked[0]`.
    fn run(&mut self, stream: &Stream, poses: usize) -> Result<()> {
        let (counts, column) = ([MOVING, poses], |rows| Layout::col_major(rows, 1));
        let weights = BatchRef::nested(
            &self.weights,
            Layout::col_major(TURNING, 2),
            counts,
            [2 * TURNING, 0],
        )?;
        let angles = BatchRef::nested(&self.angles, column(2), counts, [2, 2 * MOVING])?;
        let turning = BatchMut::nested(
            self.stacks.buffer_mut(),
            column(TURNING),
            counts,
            [self.capacity * STACK_SIZE, STACK_SIZE],
        )?;
        glass_l3::gemm_batched(stream, T::one(), weights, angles, T::zero(), turning)?;
        (0..MOVING)
            .rev()
            .try_for_each(|joint| self.pass(stream, joint, poses))
    }

    /// Passes one joint. Its transform multiplies the point and all the derivatives so far, and its
    /// own derivative times the point joins them, in front.
    fn pass(&mut self, stream: &Stream, joint: usize, poses: usize) -> Result<()> {
        let (one, zero, rows, derivatives) = (T::one(), T::zero(), rows_at(joint), MOVING - joint);
        let [before, after] = &mut self.walked;
        let carried = Layout::col_major(4, derivatives + 1);
        let carried = match derivatives {
            1 => BatchRef::strided(&self.start, carried, poses, 0)?,
            _ => BatchRef::packed(&*before, carried, poses)?,
        };
        let stacks = self
            .stacks
            .view()
            .slice(joint * self.capacity..)?
            .slice(..poses)?;
        // The stack's first `height` rows times `b`, to each pose's results from element `to` on.
        let mut multiply = |height, b: BatchRef<'_, T>, to: usize| {
            let (shape, stride) = (
                Layout::col_major(height, b.layout().cols()),
                rows * (derivatives + 2),
            );
            let c = BatchMut::strided(after.slice_mut(to..)?, shape, poses, stride)?;
            glass_l3::gemm_batched(stream, one, stacks.block(..height, ..)?, b, zero, c)
        };
        multiply(2 * rows, carried.block(.., ..1)?, 0)?;
        multiply(rows, carried.block(.., 1..)?, 2 * rows)?;
        self.walked.swap(0, 1);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_give_each_pose_its_own_angles() {
        let pose = |at: usize| std::array::from_fn(|joint| (at * JOINTS + joint) as f32);
        let poses: Vec<_> = (0..POSES_FOR_THREADS + 5).map(pose).collect();
        let mut angles = vec![0.0; poses.len() * MOVING * 2];
        fill_angles(&mut angles, &poses);
        let moving = poses.iter().flat_map(|pose| &pose[..MOVING]);
        let expected = moving
            .map(|angle| angle.sin_cos())
            .flat_map(|(sin, cos)| [cos, sin]);
        assert!(expected.eq(angles));
    }
}
