//! QR factorisations.

use glass_core::{BatchMut, BatchRef, Result, Scalar, Stream};

use super::{cache, checked_shape};

/// The thin factorisation `a = q * r` of each matrix, with the bits of [`Mat::qr`](crate::fused::Mat::qr).
///
/// For an `m` by `n` matrix, `q` has `min(m, n)` orthonormal columns, and `r` has as many rows, with zeros
/// below a diagonal that is not negative. A matrix that is not finite gives NaN, but for those zeros. The
/// first call for a shape [compiles](crate#decompositions).
///
/// ```
/// use glass_l3::{Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let a = stream.upload_batch(&[3.0f32, 4.0], Layout::col_major(2, 1), 1)?;
/// let (mut q, mut r) = (stream.batch(a.layout(), 1)?, stream.batch(Layout::col_major(1, 1), 1)?);
/// glass_l3::qr_batched(&stream, a.view(), q.view_mut(), r.view_mut())?;
/// assert_eq!(stream.download(r.buffer())?, [5.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `a` is past [the limits](crate::fused#limits), or an output has another shape or count;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("geqrf", "sgeqrf", "dgeqrf", "cublasSgeqrfBatched"))]
#[doc(alias("cublasDgeqrfBatched", "orgqr"))]
pub fn qr_batched<T: Scalar>(
    stream: &Stream,
    a: BatchRef<'_, T>,
    q: BatchMut<'_, T>,
    r: BatchMut<'_, T>,
) -> Result<()> {
    const CALL: &str = "qr_batched";
    let [m, n] = checked_shape(CALL, &a)?;
    cache::run::<T, _>(stream, (CALL, [m, n, 0]), (a, r, q), &|k| {
        // Storing R first frees its registers for Q.
        let qr = k.input("a", m, n).qr();
        k.output("r", qr.r());
        k.output("q", qr.q());
    })
}
