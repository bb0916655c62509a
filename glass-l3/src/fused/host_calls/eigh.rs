//! Symmetric eigenproblems.

use glass_core::{BatchMut, BatchRef, MemoryMut, Result, Scalar, Stream};

use super::{cache, checked_order};

/// The eigenvalues and eigenvectors of each symmetric matrix, up to 64x64, with the bits of
/// [`Mat::eigh`](crate::fused::Mat::eigh).
///
/// Only the lower triangle of `a` counts. Each of `values` is a column, in rising order, and `vectors` has
/// the orthonormal eigenvectors as columns. A status is 1 if the matrix is not finite, or 2 if it did not
/// converge, and that member's results are then NaN. The first call for a shape [compiles](crate#decompositions).
///
/// ```
/// use glass_l3::{Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let a = stream.upload_batch(&[3.0f32, 0.0, 0.0, -1.0], Layout::col_major(2, 2), 1)?;
/// let mut values = stream.batch(Layout::col_major(2, 1), 1)?;
/// let (mut vectors, mut info) = (stream.batch(a.layout(), 1)?, stream.zeros(1)?);
/// glass_l3::eigh_batched(&stream, a.view(), values.view_mut(), vectors.view_mut(), &mut info)?;
/// assert_eq!(stream.download(values.buffer())?, [-1.0, 3.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `a` is not square or is too large, or an output has another shape or count;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("syev", "ssyev", "dsyev", "cusolverDnSsyevjBatched"))]
#[doc(alias("cusolverDnDsyevjBatched", "syevj"))]
pub fn eigh_batched<'i, T: Scalar>(
    stream: &Stream,
    a: BatchRef<'_, T>,
    values: BatchMut<'_, T>,
    vectors: BatchMut<'_, T>,
    info: impl MemoryMut<'i, Element = u32>,
) -> Result<()> {
    const CALL: &str = "eigh_batched";
    let (n, info) = (
        checked_order(CALL, &a)?,
        glass_core::backend::slice_mut_of(info),
    );
    cache::run::<T, _>(
        stream,
        (CALL, [n, n, 0]),
        (a, values, vectors, info),
        &|k| {
            let eigh = k.input("a", n, n).eigh();
            k.output("values", eigh.values());
            k.output("vectors", eigh.vectors());
            k.output_int("info", eigh.status());
        },
    )
}
