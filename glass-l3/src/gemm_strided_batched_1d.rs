//! A batch of products that share their left factor.

use glass_core::{BatchMut, BatchRef, MatRef, Result, Scalar, Stream};

use crate::gemm_batched::strided;

/// `c[i] = alpha * a * b[i] + beta * c[i]` for each matrix of the batches.
///
/// `c` is not read if `beta` is 0, nor `a` and `b` if `alpha` is 0. Each product has the bits that
/// it would have alone.
///
/// `a` is m x k and `b[i]` is k x n, so packed strides are `k * n` for `b` and `m * n` for `c`.
/// Older GLASS for CUDA C++ called the inner size N, with strides `N * K` and `M * K`: swap N and K
/// to port such a call.
///
/// ```
/// use glass_l3::{BatchMut, BatchRef, Device, Layout, MatRef};
///
/// let stream = Device::best()?.stream()?;
/// let rotation = stream.upload(&[0.0f32, -1.0, 1.0, 0.0])?;
/// let points = stream.upload(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?;
/// let mut rotated = stream.zeros(6)?;
/// let point = Layout::col_major(2, 1);
/// glass_l3::gemm_strided_batched_1d(
///     &stream,
///     1.0,
///     MatRef::new(&rotation, Layout::row_major(2, 2))?,
///     BatchRef::packed(&points, point, 3)?,
///     0.0,
///     BatchMut::packed(&mut rotated, point, 3)?,
/// )?;
/// assert_eq!(stream.download(&rotated)?, [-2.0, 1.0, -4.0, 3.0, -6.0, 5.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the shapes or the counts disagree;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room for working memory. After any of
/// these, the output is untouched. On a GPU, the driver may fail too.
#[inline]
pub fn gemm_strided_batched_1d<T: Scalar>(
    stream: &Stream,
    alpha: T,
    a: MatRef<'_, T>,
    b: BatchRef<'_, T>,
    beta: T,
    c: BatchMut<'_, T>,
) -> Result<()> {
    let a = BatchRef::repeat(a, c.count());
    strided("gemm_strided_batched_1d", stream, [alpha, beta], [a, b], c)
}
