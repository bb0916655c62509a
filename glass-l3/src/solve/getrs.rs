//! Solving with a matrix or its transpose, from its LU factors.

use glass_core::backend::slice_of;
use glass_core::{BatchMut, BatchRef, Memory, Result, Scalar, Slice, Stream};

use super::call::Call;
use super::system::Kind;

/// Replaces each `b[i]` with the `x` for which `a[i] * x = b[i]`, given the factors and pivots that
/// [`getrf_batched`](crate::getrf_batched) made of `a`.
///
/// `b` has any number of columns. A stride of 0 shares one factor, and `pivots` then holds `n` either
/// for each member or for each stored factor. A pivot of `n` or more makes all of that member's `b`
/// NaN. There is no status: a singular factor divides by zero.
///
/// ```
/// use glass_l3::{BatchMut, BatchRef, Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let lu = stream.upload(&[2.0f32, 4.0, 0.5, 3.0])?;
/// let pivots = stream.upload(&[1, 1])?;
/// let mut b = stream.upload(&[6.0, 6.0, 1.0, 2.0])?;
/// glass_l3::getrs_batched(
///     &stream,
///     BatchRef::strided(&lu, Layout::row_major(2, 2), 2, 0)?,
///     &pivots,
///     BatchMut::packed(&mut b, Layout::col_major(2, 1), 2)?,
/// )?;
/// assert_eq!(stream.download(&b)?, [1.0, 1.0, 1.0, 0.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `lu` is not square, `b` differs from it in rows or count, or
/// `pivots` has another length;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("getrs", "sgetrs", "dgetrs", "cublasSgetrsBatched"))]
#[doc(alias("cublasDgetrsBatched"))]
#[inline]
pub fn getrs_batched<'p, T: Scalar>(
    stream: &Stream,
    lu: BatchRef<'_, T>,
    pivots: impl Memory<'p, Element = u32>,
    b: BatchMut<'_, T>,
) -> Result<()> {
    solve(Kind::Getrs, stream, lu, slice_of(pivots), b)
}

/// Replaces each `b[i]` with the `x` for which `a[i]ᵀ * x = b[i]`, given the factors and pivots that
/// [`getrf_batched`](crate::getrf_batched) made of `a`. It is LAPACK's `getrs` with `trans = 'T'`.
///
/// It solves with `uᵀ` and then with `lᵀ`, and undoes the row swaps from the last to the first. Shared
/// factors, pivots out of range and singular factors are as in [`getrs_batched`].
///
/// ```
/// use glass_l3::{Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let mut a = stream.upload_batch(&[1.0f32, 2.0, 4.0, 4.0], Layout::row_major(2, 2), 1)?;
/// let mut b = stream.upload_batch(&[5.0, 6.0], Layout::col_major(2, 1), 1)?;
/// let (mut pivots, mut info) = (stream.zeros(2)?, stream.zeros(1)?);
/// glass_l3::getrf_batched(&stream, a.view_mut(), &mut pivots, &mut info)?;
/// glass_l3::getrs_transposed_batched(&stream, a.view(), &pivots, b.view_mut())?;
/// assert_eq!(stream.download(b.buffer())?, [1.0, 1.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// As [`getrs_batched`].
#[doc(alias("getrs"))]
#[inline]
pub fn getrs_transposed_batched<'p, T: Scalar>(
    stream: &Stream,
    lu: BatchRef<'_, T>,
    pivots: impl Memory<'p, Element = u32>,
    b: BatchMut<'_, T>,
) -> Result<()> {
    solve(Kind::GetrsTransposed, stream, lu, slice_of(pivots), b)
}

/// `kind` is `Getrs` or `GetrsTransposed`.
#[inline(always)]
fn solve<T: Scalar>(
    kind: Kind,
    stream: &Stream,
    lu: BatchRef<'_, T>,
    pivots: Slice<'_, u32>,
    b: BatchMut<'_, T>,
) -> Result<()> {
    let call = Call {
        kind,
        a: (lu.raw(), lu.access()),
        b: Some((b.raw(), b.access())),
        pivots: Some((pivots.raw(), pivots.access())),
        info: None,
    };
    // SAFETY: these are the kind's operands, and those that it writes are borrowed uniquely.
    unsafe { call.run(stream) }
}
