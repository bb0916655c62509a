//! Determinants.

use glass_core::{BatchMut, BatchRef, Result, Scalar, Stream};

use super::{cache, checked_order};

/// The determinant of each matrix, up to 64x64, with the bits of [`Lu::det`](crate::fused::Lu::det). Each of
/// `out` is 1x1. The first call for a shape [compiles](crate#decompositions).
///
/// ```
/// use glass_l3::{Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let a = stream.upload_batch(&[1.0f32, 4.0, 2.0, 4.0], Layout::col_major(2, 2), 1)?;
/// let mut out = stream.batch(Layout::col_major(1, 1), 1)?;
/// glass_l3::det_batched(&stream, a.view(), out.view_mut())?;
/// assert_eq!(stream.download(out.buffer())?, [-4.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `a` is not square or is too large, or `out` has another shape or count;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias = "determinant")]
pub fn det_batched<T: Scalar>(
    stream: &Stream,
    a: BatchRef<'_, T>,
    out: BatchMut<'_, T>,
) -> Result<()> {
    const CALL: &str = "det_batched";
    let n = checked_order(CALL, &a)?;
    cache::run::<T, _>(stream, (CALL, [n, n, 0]), (a, out), &|k| {
        k.output("out", k.input("a", n, n).lu().det());
    })
}
