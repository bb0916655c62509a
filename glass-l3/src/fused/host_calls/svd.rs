//! Singular value decompositions.

use glass_core::{BatchMut, BatchRef, MemoryMut, Result, Scalar, Stream};

use super::{cache, checked_shape};

/// The thin decomposition `a = u * diag(values) * v'` of each matrix, with the bits of
/// [`Mat::svd`](crate::fused::Mat::svd).
///
/// For an `m` by `n` matrix and `r = min(m, n)`, `u` is `m` by `r`, `values` is a column of `r` in falling
/// order, and `v` is `n` by `r`. A status is 1 if the matrix is not finite, or 2 if it did not converge, and
/// that member's results are then NaN. The first call for a shape [compiles](crate#decompositions).
///
/// ```
/// use glass_l3::{Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let a = stream.upload_batch(&[1.0f32, 0.0, 0.0, -3.0], Layout::col_major(2, 2), 1)?;
/// let (mut u, mut v) = (stream.batch(a.layout(), 1)?, stream.batch(a.layout(), 1)?);
/// let (mut values, mut info) = (stream.batch(Layout::col_major(2, 1), 1)?, stream.zeros(1)?);
/// glass_l3::svd_batched(&stream, a.view(), u.view_mut(), values.view_mut(), v.view_mut(), &mut info)?;
/// assert_eq!(stream.download(values.buffer())?, [3.0, 1.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `a` is past [the limits](crate::fused#limits), or an output has another shape or count;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("gesvd", "sgesvd", "dgesvd", "cusolverDnSgesvdjBatched"))]
#[doc(alias("cusolverDnDgesvdjBatched", "gesvdj"))]
pub fn svd_batched<'i, T: Scalar>(
    stream: &Stream,
    a: BatchRef<'_, T>,
    u: BatchMut<'_, T>,
    values: BatchMut<'_, T>,
    v: BatchMut<'_, T>,
    info: impl MemoryMut<'i, Element = u32>,
) -> Result<()> {
    const CALL: &str = "svd_batched";
    let ([m, n], info) = (
        checked_shape(CALL, &a)?,
        glass_core::backend::slice_mut_of(info),
    );
    cache::run::<T, _>(stream, (CALL, [m, n, 0]), (a, u, values, v, info), &|k| {
        let svd = k.input("a", m, n).svd();
        k.output("u", svd.u());
        k.output("values", svd.values());
        k.output("v", svd.v());
        k.output_int("info", svd.status());
    })
}
