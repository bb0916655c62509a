//! Cholesky factorisation.

use glass_core::backend::slice_mut_of;
use glass_core::{BatchMut, MemoryMut, Result, Scalar, Stream};

use super::call::Call;
use super::system::Kind;

/// Replaces the lower triangle of each `a[i]` with the `l` for which `l * lᵀ = a[i]`.
///
/// Nothing above the diagonal is read or written; pass `a.t()` to use the upper triangle instead.
/// `info[i]` becomes 0, or the position, from 1, of the first pivot that is not above zero. That
/// matrix is not positive definite, or holds a NaN, and its whole triangle becomes NaN.
///
/// ```
/// use glass_l3::{BatchMut, Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// // The second matrix is indefinite.
/// let mut a = stream.upload(&[4.0f32, 0.0, 2.0, 10.0, 1.0, 0.0, 2.0, 1.0])?;
/// let mut info = stream.zeros(2)?;
/// let batch = BatchMut::packed(&mut a, Layout::row_major(2, 2), 2)?;
/// glass_l3::potrf_batched(&stream, batch, &mut info)?;
/// assert_eq!(stream.download(a.slice(..4)?)?, [2.0, 0.0, 1.0, 3.0]);
/// assert_eq!(stream.download(&info)?, [0, 2]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `a` is not square, or `info` is not one status for each matrix;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("potrf", "spotrf", "dpotrf", "cusolverDnSpotrfBatched"))]
#[doc(alias("cusolverDnDpotrfBatched", "cholesky"))]
#[inline(always)]
pub fn potrf_batched<'i, T: Scalar>(
    stream: &Stream,
    a: BatchMut<'_, T>,
    info: impl MemoryMut<'i, Element = u32>,
) -> Result<()> {
    let info = slice_mut_of(info);
    let call = Call {
        kind: Kind::Potrf,
        a: (a.raw(), a.access()),
        b: None,
        pivots: None,
        info: Some((info.raw(), info.access())),
    };
    // SAFETY: these are the kind's operands, and those that it writes are borrowed uniquely.
    unsafe { call.run(stream) }
}
