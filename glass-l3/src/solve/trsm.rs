//! Solving triangular systems.

use glass_core::{BatchMut, BatchRef, Result, Scalar, Stream};

use super::call::Call;
use super::system::{Kind, Triangle};

/// Replaces each `b[i]` with the `x` for which `t * x = b[i]`, where `t` is a triangle of `a[i]`.
///
/// The rest of `a` is not read. A stride of 0 shares one `a`. There is no status: a zero on the
/// diagonal divides, and gives infinities or NaN. To solve with `tᵀ`, pass `a.t()` and the opposite
/// triangle. For `x * t = b`, pass `b.t()` as well.
///
/// ```
/// use glass_l3::{BatchMut, BatchRef, Device, Layout, Triangle};
///
/// let stream = Device::best()?.stream()?;
/// let a = stream.upload(&[2.0f32, 1.0, f32::NAN, 4.0])?;
/// let mut b = stream.upload(&[4.0, 8.0])?;
/// glass_l3::trsm_batched(
///     &stream,
///     Triangle::Upper,
///     BatchRef::packed(&a, Layout::row_major(2, 2), 1)?,
///     BatchMut::packed(&mut b, Layout::col_major(2, 1), 1)?,
/// )?;
/// assert_eq!(stream.download(&b)?, [1.0, 2.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `a` is not square, or `b` differs from it in rows or count;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("trsm", "strsm", "dtrsm", "cublasStrsmBatched", "cublasDtrsmBatched"))]
#[doc(alias("trsv"))]
#[inline]
pub fn trsm_batched<T: Scalar>(
    stream: &Stream,
    triangle: Triangle,
    a: BatchRef<'_, T>,
    b: BatchMut<'_, T>,
) -> Result<()> {
    let call = Call {
        kind: Kind::Trsm(triangle),
        a: (a.raw(), a.access()),
        b: Some((b.raw(), b.access())),
        pivots: None,
        info: None,
    };
    // SAFETY: these are the kind's operands, and those that it writes are borrowed uniquely.
    unsafe { call.run(stream) }
}
