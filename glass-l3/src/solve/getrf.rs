//! LU factorisation with row swaps.

use glass_core::backend::slice_mut_of;
use glass_core::{BatchMut, MemoryMut, Result, Scalar, Stream};

use super::call::Call;
use super::system::Kind;

/// Replaces each `a[i]` with the `l` and `u` whose product is `a[i]` with its rows swapped. The
/// diagonal of `l` is ones, and is not stored.
///
/// Step `j` swaps row `j` with row `pivots[i * n + j]`, counted from 0: the first from `j` on that
/// has a NaN in column `j`, or else the first of greatest magnitude there. `info[i]` becomes 0, or
/// the position, from 1, of the first pivot that is zero or NaN. The factorisation goes on past a
/// zero pivot without dividing by it, as in LAPACK.
///
/// ```
/// use glass_l3::{BatchMut, Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let mut a = stream.upload(&[1.0f32, 5.0, 2.0, 4.0])?;
/// let (mut pivots, mut info) = (stream.zeros(2)?, stream.zeros(1)?);
/// let batch = BatchMut::packed(&mut a, Layout::row_major(2, 2), 1)?;
/// glass_l3::getrf_batched(&stream, batch, &mut pivots, &mut info)?;
/// assert_eq!(stream.download(&a)?, [2.0, 4.0, 0.5, 3.0]);
/// assert_eq!(stream.download(&pivots)?, [1, 1]);
/// assert_eq!(stream.download(&info)?, [0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `a` is not square, or there are not `n` pivots and one status
/// for each matrix;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("getrf", "sgetrf", "dgetrf", "cublasSgetrfBatched"))]
#[doc(alias("cublasDgetrfBatched", "lu"))]
#[inline(always)]
pub fn getrf_batched<'p, 'i, T: Scalar>(
    stream: &Stream,
    a: BatchMut<'_, T>,
    pivots: impl MemoryMut<'p, Element = u32>,
    info: impl MemoryMut<'i, Element = u32>,
) -> Result<()> {
    let pivots = slice_mut_of(pivots);
    let info = slice_mut_of(info);
    let call = Call {
        kind: Kind::Getrf,
        a: (a.raw(), a.access()),
        b: None,
        pivots: Some((pivots.raw(), pivots.access())),
        info: Some((info.raw(), info.access())),
    };
    // SAFETY: these are the kind's operands, and those that it writes are borrowed uniquely.
    unsafe { call.run(stream) }
}
