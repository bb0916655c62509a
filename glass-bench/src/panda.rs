//! The Panda arm's gradient: its inputs, and the same products in other code.

use glass_cpu_ref::{Matrix, ordered};
use glass_panda::{Flange, JOINTS, RESULTS, transform_and_derivative};

use crate::inputs::uniform;

/// In metres, for an arm about a metre long in `f32`.
pub(crate) const TOLERANCE: f32 = 1e-5;

pub(crate) type Pose = [f32; JOINTS];

/// Random angles within two radians of zero.
pub(crate) fn poses(count: usize) -> Vec<Pose> {
    let pose = |at| std::array::from_fn(|joint| 4.0 * uniform(joint, at) - 2.0);
    (0..count).map(pose).collect()
}

/// The transforms and their derivatives, multiplied from the flange to the base as 4x4s of any kind.
#[inline]
pub(crate) fn products<T: glass_core::Scalar, M: Copy>(
    pose: &[T; JOINTS],
    wrap: impl Fn([T; 16]) -> M,
    times: impl Fn(&M, &M) -> M,
) -> [M; RESULTS] {
    let pair = |joint: usize| transform_and_derivative(joint, pose[joint]).map(&wrap);
    let [transform, derivative] = pair(JOINTS - 1);
    let mut carried = [derivative; RESULTS];
    carried[0] = transform;
    for joint in (0..JOINTS - 1).rev() {
        let ([transform, derivative], count) = (pair(joint), JOINTS - joint);
        carried[count] = times(&derivative, &carried[0]);
        for matrix in &mut carried[..count] {
            *matrix = times(&transform, matrix);
        }
    }
    carried
}

/// The flange in `f64`, by the oracle's products.
pub(crate) fn with_oracle(pose: &Pose) -> Flange<f64> {
    let times = |a: &[f64; 16], b: &[f64; 16]| {
        let [a, b] = [a, b].map(|columns| Matrix::from_fn(4, 4, |i, j| columns[i + 4 * j]));
        let product = ordered::gemm(1.0, &a, &b, 0.0, &a).expect("all three are 4x4");
        std::array::from_fn(|at| product.as_slice()[at])
    };
    Flange::from_results(products(&pose.map(f64::from), |columns| columns, times).as_flattened())
}

/// The position and the gradient, in a row.
pub(crate) fn numbers<T: Copy>(flange: &Flange<T>) -> impl Iterator<Item = T> {
    flange
        .position
        .into_iter()
        .chain(flange.gradient.into_iter().flatten())
}
