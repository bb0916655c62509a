//! The decompositions as calls on batches: each checks its shape, and runs a kernel that is traced once.

mod cache;
mod det;
mod eigh;
mod lstsq;
mod qr;
mod svd;

use glass_core::{BatchRef, Result, Scalar, error};

pub use det::det_batched;
pub use eigh::eigh_batched;
pub use lstsq::lstsq_batched;
pub use qr::qr_batched;
pub use svd::svd_batched;

use super::algorithms::beyond_limits;
use super::ir::Shape;

fn shape_of<T: Scalar>(batch: &BatchRef<'_, T>) -> Shape {
    let member = batch.raw().first;
    [member.rows, member.cols]
}

/// The shape of `a`, if it is within the limits.
fn checked_shape<T: Scalar>(call: &str, a: &BatchRef<'_, T>) -> Result<Shape> {
    let shape = shape_of(a);
    beyond_limits(shape).map_or(Ok(shape), |why| Err(error!(Shape, "{call}: {why}")))
}

/// The rows of `a`, if it is square and within the limits.
fn checked_order<T: Scalar>(call: &str, a: &BatchRef<'_, T>) -> Result<usize> {
    match checked_shape(call, a)? {
        [rows, cols] if rows == cols => Ok(rows),
        [rows, cols] => Err(error!(
            Shape,
            "{call}: a is {rows}x{cols} but must be square"
        )),
    }
}
