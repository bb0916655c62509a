//! Solving with Cholesky factors.

use glass_core::{BatchMut, BatchRef, Result, Scalar, Stream};

use super::call::Call;
use super::system::Kind;

/// Replaces each `b[i]` with the `x` for which `l[i] * l[i]ᵀ * x = b[i]`.
///
/// `l` is what [`potrf_batched`](crate::potrf_batched) left, and only its lower triangle is read. A
/// stride of 0 shares one factor. `b` has any number of columns. A failed factor gives NaN.
///
/// ```
/// use glass_l3::{BatchMut, BatchRef, Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let l = stream.upload(&[2.0f32, 0.0, 1.0, 3.0])?;
/// let mut b = stream.upload(&[6.0, 12.0, 4.0, 2.0])?;
/// glass_l3::potrs_batched(
///     &stream,
///     BatchRef::strided(&l, Layout::row_major(2, 2), 2, 0)?,
///     BatchMut::packed(&mut b, Layout::col_major(2, 1), 2)?,
/// )?;
/// assert_eq!(stream.download(&b)?, [1.0, 1.0, 1.0, 0.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `l` is not square, or `b` differs from it in rows or count;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("potrs", "spotrs", "dpotrs", "cusolverDnSpotrsBatched"))]
#[doc(alias("cusolverDnDpotrsBatched"))]
#[inline]
pub fn potrs_batched<T: Scalar>(
    stream: &Stream,
    l: BatchRef<'_, T>,
    b: BatchMut<'_, T>,
) -> Result<()> {
    let call = Call {
        kind: Kind::Potrs,
        a: (l.raw(), l.access()),
        b: Some((b.raw(), b.access())),
        pivots: None,
        info: None,
    };
    // SAFETY: these are the kind's operands, and those that it writes are borrowed uniquely.
    unsafe { call.run(stream) }
}
