//! Solving positive definite systems.

use glass_core::backend::slice_mut_of;
use glass_core::{BatchMut, MemoryMut, Result, Scalar, Stream};

use super::call::Call;
use super::system::Kind;

/// Replaces each `b[i]` with the `x` for which `a[i] * x = b[i]`, where `a[i]` is symmetric and
/// positive definite.
///
/// This is [`potrf_batched`](crate::potrf_batched) and then [`potrs_batched`](crate::potrs_batched),
/// with their bits. So `a` is left holding the factors, and a member whose status is
/// not 0 has NaN in its lower triangle and in all of its `b`.
///
/// ```
/// use glass_l3::{BatchMut, Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let mut a = stream.upload(&[4.0f32, 2.0, 2.0, 10.0])?;
/// let mut b = stream.upload(&[8.0, 22.0])?;
/// let mut info = stream.zeros(1)?;
/// glass_l3::posv_batched(
///     &stream,
///     BatchMut::packed(&mut a, Layout::col_major(2, 2), 1)?,
///     BatchMut::packed(&mut b, Layout::col_major(2, 1), 1)?,
///     &mut info,
/// )?;
/// assert_eq!(stream.download(&b)?, [1.0, 2.0]);
/// assert_eq!(stream.download(&info)?, [0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `a` is not square, `b` differs from it in rows or count, or
/// `info` is not one status for each matrix;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("posv", "sposv", "dposv"))]
#[inline(always)]
pub fn posv_batched<'i, T: Scalar>(
    stream: &Stream,
    a: BatchMut<'_, T>,
    b: BatchMut<'_, T>,
    info: impl MemoryMut<'i, Element = u32>,
) -> Result<()> {
    let info = slice_mut_of(info);
    let call = Call {
        kind: Kind::Posv,
        a: (a.raw(), a.access()),
        b: Some((b.raw(), b.access())),
        pivots: None,
        info: Some((info.raw(), info.access())),
    };
    // SAFETY: these are the kind's operands, and those that it writes are borrowed uniquely.
    unsafe { call.run(stream) }
}
