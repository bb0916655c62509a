//! The Franka Emika Panda arm: its flange's position, and how that moves with each joint.
//!
//! It is the workload of the `panda` examples of `glass-l3`, and of the benchmarks.
//!
//! ```
//! let stream = glass_l3::Device::best()?.stream()?;
//! let mut kinematics = glass_panda::Kinematics::<f64>::new(&stream, 1)?;
//! let upright = kinematics.evaluate(&stream, &[[0.0; 7]])?[0];
//! assert!((upright.position[2] - 0.926).abs() < 1e-12);
//! # Ok::<(), glass_l3::Error>(())
//! ```

use glass_l3::{BatchMut, BatchRef, Buffer, Layout, MatRef, Result, Scalar, Slice, Stream};

/// The number of joints, all of which turn.
pub const JOINTS: usize = 7;

/// The maker's modified Denavit-Hartenberg table, as given in Peter Corke's Robotics Toolbox for
/// Python: `a` and `d` in metres, then the cosine and the sine of `alpha`.
const TABLE: [[f64; 4]; JOINTS] = [
    [0.0, 0.333, 1.0, 0.0],
    [0.0, 0.0, 0.0, -1.0],
    [0.0, 0.316, 0.0, 1.0],
    [0.0825, 0.0, 0.0, 1.0],
    [-0.0825, 0.384, 0.0, -1.0],
    [0.0, 0.0, 0.0, 1.0],
    [0.088, 0.107, 0.0, 1.0],
];

const SHAPE: Layout = Layout::col_major(4, 4);
const SIZE: usize = 16;

/// A pose's results: the flange's transform, then its derivative by each joint, last joint first.
pub const RESULTS: usize = 1 + JOINTS;

/// The CPU takes this many poses at a time, so that their matrices stay in its cache.
const POSES_IN_CACHE: usize = 128;

/// A joint's transform `Rx(alpha) Tx(a) Rz(angle) Tz(d)` and its derivative by the angle, each
/// column-major.
///
/// # Panics
/// If `joint`, which counts from 0, is not below [`JOINTS`].
pub fn transform_and_derivative<T: Scalar>(joint: usize, angle: T) -> [[T; SIZE]; 2] {
    let [a, d, cos_twist, sin_twist] = TABLE[joint].map(|x| T::from(x).unwrap_or_default());
    let (sin, cos) = angle.sin_cos();
    let (zero, one) = (T::zero(), T::one());
    #[rustfmt::skip]
    let both = [
        [
            cos, sin * cos_twist, sin * sin_twist, zero,
            -sin, cos * cos_twist, cos * sin_twist, zero,
            zero, -sin_twist, cos_twist, zero,
            a, -d * sin_twist, d * cos_twist, one,
        ],
        [
            -sin, cos * cos_twist, cos * sin_twist, zero,
            -cos, -sin * cos_twist, -sin * sin_twist, zero,
            zero, zero, zero, zero,
            zero, zero, zero, zero,
        ],
    ];
    both
}

/// Where the flange is at one pose. It displays as a table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Flange<T> {
    /// x, y and z, in metres.
    pub position: [T; 3],
    /// The position's derivative by each joint's angle.
    pub gradient: [[T; 3]; JOINTS],
}

impl<T: Scalar> Flange<T> {
    /// Reads the translations of one pose's [`RESULTS`].
    ///
    /// # Panics
    /// If there are fewer matrices than that.
    pub fn from_results(results: &[T]) -> Self {
        let translation = |matrix: usize| [12, 13, 14].map(|i| results[matrix * SIZE + i]);
        Self {
            position: translation(0),
            gradient: std::array::from_fn(|joint| translation(JOINTS - joint)),
        }
    }
}

/// The memory for evaluating poses, kept from tick to tick.
pub struct Kinematics<T> {
    /// The most poses in one pass.
    capacity: usize,
    /// For each joint, each pose's transform and derivative.
    joints: Buffer<T>,
    /// Each step of the walk reads one and writes the other.
    walked: [Buffer<T>; 2],
    /// The host's copy of the joints, and later of the results.
    host: Vec<T>,
    flanges: Vec<Flange<T>>,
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
        let (joints, results) = (capacity * JOINTS * 2 * SIZE, capacity * RESULTS * SIZE);
        Ok(Self {
            capacity,
            joints: stream.zeros(joints)?,
            walked: [stream.zeros(results)?, stream.zeros(results)?],
            host: vec![T::zero(); joints],
            flanges: Vec::with_capacity(poses),
        })
    }

    /// The flange at each pose. It allocates nothing, up to the poses that there is room for.
    ///
    /// # Errors
    /// If the stream is another device's, or its GPU fails.
    pub fn evaluate(&mut self, stream: &Stream, poses: &[[T; JOINTS]]) -> Result<&[Flange<T>]> {
        self.flanges.clear();
        for poses in poses.chunks(self.capacity) {
            self.upload_joints(stream, poses)?;
            self.walk(stream, poses.len())?;
            let results = &mut self.host[..poses.len() * RESULTS * SIZE];
            stream.download_into(self.walked[0].slice(..results.len())?, results)?;
            let each_pose = results.chunks(RESULTS * SIZE);
            self.flanges.extend(each_pose.map(Flange::from_results));
        }
        Ok(&self.flanges)
    }

    fn upload_joints(&mut self, stream: &Stream, poses: &[[T; JOINTS]]) -> Result<()> {
        let host = &mut self.host[..poses.len() * JOINTS * 2 * SIZE];
        for (joint, pairs) in host.chunks_mut(poses.len() * 2 * SIZE).enumerate() {
            for (pair, pose) in pairs.chunks_exact_mut(2 * SIZE).zip(poses) {
                pair.copy_from_slice(transform_and_derivative(joint, pose[joint]).as_flattened());
            }
        }
        stream.upload_into(host, self.joints.slice_mut(..host.len())?)
    }

    /// Walks from the flange to the base. Each pose carries the product of the transforms so far,
    /// and its derivative by each joint passed; the last joint's own pair is where that starts.
    fn walk(&mut self, stream: &Stream, poses: usize) -> Result<()> {
        let pairs_of = |joint: usize| self.joints.slice(joint * poses * 2 * SIZE..);
        for joint in (0..JOINTS - 1).rev() {
            let [before, after] = &mut self.walked;
            let carried = JOINTS - joint;
            let source = match carried {
                2 => pairs_of(JOINTS - 1)?,
                _ => before.slice(..)?,
            };
            step(stream, [poses, carried], pairs_of(joint)?, source, after)?;
            self.walked.swap(0, 1);
        }
        Ok(())
    }
}

/// Passes one joint: its transform multiplies every carried matrix at once, and its derivative
/// times the first of them is carried from here on too.
fn step<T: Scalar>(
    stream: &Stream,
    counts @ [poses, carried]: [usize; 2],
    pairs: Slice<'_, T>,
    before: Slice<'_, T>,
    after: &mut Buffer<T>,
) -> Result<()> {
    let (one, zero) = (T::one(), T::zero());
    let (old_stride, new_stride) = (carried * SIZE, (carried + 1) * SIZE);

    let b = BatchRef::nested(before, SHAPE, counts, [old_stride, SIZE])?;
    let c = BatchMut::nested(&mut *after, SHAPE, counts, [new_stride, SIZE])?;
    if poses == 1 {
        glass_l3::gemm_strided_batched_1d(stream, one, MatRef::new(pairs, SHAPE)?, b, zero, c)?;
    } else {
        // An inner stride of 0 shares each pose's transform among that pose's matrices.
        let transforms = BatchRef::nested(pairs, SHAPE, counts, [2 * SIZE, 0])?;
        glass_l3::gemm_batched(stream, one, transforms, b, zero, c)?;
    }

    let derivatives = BatchRef::strided(pairs.slice(SIZE..)?, SHAPE, poses, 2 * SIZE)?;
    let products = BatchRef::strided(before, SHAPE, poses, old_stride)?;
    let newest = BatchMut::strided(after.slice_mut(old_stride..)?, SHAPE, poses, new_stride)?;
    glass_l3::gemm_batched(stream, one, derivatives, products, zero, newest)
}

impl<T: Scalar> std::fmt::Display for Flange<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [x, y, z] = self.position;
        writeln!(f, "{:12}{:>10}{:>10}{:>10}", "", "x", "y", "z")?;
        writeln!(f, "{:12}{x:10.6}{y:10.6}{z:10.6}", "position")?;
        for (joint, [x, y, z]) in (1..).zip(self.gradient) {
            writeln!(f, "by q{joint:<8}{x:10.6}{y:10.6}{z:10.6}")?;
        }
        Ok(())
    }
}
