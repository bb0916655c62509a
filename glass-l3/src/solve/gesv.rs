//! Solving general systems.

use glass_core::backend::slice_mut_of;
use glass_core::{BatchMut, MemoryMut, Result, Scalar, Stream};

use super::call::Call;
use super::system::Kind;

/// Replaces each `b[i]` with the `x` for which `a[i] * x = b[i]`.
///
/// This is [`getrf_batched`](crate::getrf_batched) and then [`getrs_batched`](crate::getrs_batched),
/// with their bits. So `a` and `pivots` are left holding the factorisations. A member
/// whose status is not 0 has NaN in all of its `b`.
///
/// ```
/// use glass_l3::{BatchMut, Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let mut a = stream.upload(&[1.0f32, 5.0, 2.0, 4.0])?;
/// let mut b = stream.upload(&[11.0, 10.0])?;
/// let (mut pivots, mut info) = (stream.zeros(2)?, stream.zeros(1)?);
/// glass_l3::gesv_batched(
///     &stream,
///     BatchMut::packed(&mut a, Layout::row_major(2, 2), 1)?,
///     &mut pivots,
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
/// there are not `n` pivots and one status for each matrix;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("gesv", "sgesv", "dgesv", "solve"))]
#[inline(always)]
pub fn gesv_batched<'p, 'i, T: Scalar>(
    stream: &Stream,
    a: BatchMut<'_, T>,
    pivots: impl MemoryMut<'p, Element = u32>,
    b: BatchMut<'_, T>,
    info: impl MemoryMut<'i, Element = u32>,
) -> Result<()> {
    let pivots = slice_mut_of(pivots);
    let info = slice_mut_of(info);
    let call = Call {
        kind: Kind::Gesv,
        a: (a.raw(), a.access()),
        b: Some((b.raw(), b.access())),
        pivots: Some((pivots.raw(), pivots.access())),
        info: Some((info.raw(), info.access())),
    };
    // SAFETY: these are the kind's operands, and those that it writes are borrowed uniquely.
    unsafe { call.run(stream) }
}
