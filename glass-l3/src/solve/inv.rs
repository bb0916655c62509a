//! Inverses.

use glass_core::backend::slice_mut_of;
use glass_core::{BatchMut, BatchRef, MemoryMut, Result, Scalar, Stream};

use super::call::Call;
use super::system::Kind;

/// `out[i] = inverse(a[i])`.
///
/// The bits and the statuses are those of [`gesv_batched`](crate::gesv_batched) on the identity, but
/// `a` stays as it is, and `out` is not read. A member whose status is not 0 has NaN in all of its
/// `out`. To solve a system, `gesv_batched` is quicker and more accurate than a product with this.
///
/// ```
/// use glass_l3::{BatchMut, BatchRef, Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let shape = Layout::row_major(2, 2);
/// // The second matrix is singular.
/// let a = stream.upload(&[1.0f32, 1.0, 2.0, 4.0, 1.0, 2.0, 2.0, 4.0])?;
/// let (mut out, mut info) = (stream.zeros(8)?, stream.zeros(2)?);
/// glass_l3::inv_batched(
///     &stream,
///     BatchRef::packed(&a, shape, 2)?,
///     BatchMut::packed(&mut out, shape, 2)?,
///     &mut info,
/// )?;
/// assert_eq!(stream.download(out.slice(..4)?)?, [2.0, -0.5, -1.0, 0.5]);
/// assert_eq!(stream.download(&info)?, [0, 2]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `a` is not square, `out` differs from it in shape or count,
/// or `info` is not one status for each matrix;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("getri", "sgetri", "dgetri", "cublasSgetriBatched"))]
#[doc(alias("cublasDgetriBatched", "cublasSmatinvBatched"))]
#[doc(alias("cublasDmatinvBatched", "inverse"))]
#[inline(always)]
pub fn inv_batched<'i, T: Scalar>(
    stream: &Stream,
    a: BatchRef<'_, T>,
    out: BatchMut<'_, T>,
    info: impl MemoryMut<'i, Element = u32>,
) -> Result<()> {
    let info = slice_mut_of(info);
    let call = Call {
        kind: Kind::Inv,
        a: (a.raw(), a.access()),
        b: Some((out.raw(), out.access())),
        pivots: None,
        info: Some((info.raw(), info.access())),
    };
    // SAFETY: these are the kind's operands, and those that it writes are borrowed uniquely.
    unsafe { call.run(stream) }
}
