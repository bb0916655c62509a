//! A batch of products at strides.

use glass_core::backend::Backend;
use glass_core::{BatchMut, BatchRef, Result, Scalar, Stream};

use crate::batch::Strided;
use crate::counts::{common_counts, nested_as};
use crate::product::{Product, check_shapes};
use crate::{cpu, cuda};

/// `c[i] = alpha * a[i] * b[i] + beta * c[i]` for each matrix of the batches.
///
/// `c` is not read if `beta` is 0, nor `a` and `b` if `alpha` is 0. Each product has the bits that
/// it would have alone. A stride of 0 shares one `a` or one `b`. [Nested](BatchRef::nested) batches
/// pair with each other if their counts are equal, and with a plain batch of the same total.
///
/// ```
/// use glass_l3::{BatchMut, BatchRef, Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let (matrix, column) = (Layout::row_major(2, 2), Layout::col_major(2, 1));
/// // Two robots, each with one matrix for its own two columns.
/// let a = stream.upload(&[0.0f32, 1.0, 1.0, 0.0, 2.0, 0.0, 0.0, 2.0])?;
/// let b = stream.upload(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])?;
/// let mut c = stream.zeros(8)?;
/// glass_l3::gemm_batched(
///     &stream,
///     1.0,
///     BatchRef::nested(&a, matrix, [2, 2], [4, 0])?,
///     BatchRef::packed(&b, column, 4)?,
///     0.0,
///     BatchMut::packed(&mut c, column, 4)?,
/// )?;
/// assert_eq!(stream.download(&c)?, [2.0, 1.0, 4.0, 3.0, 10.0, 12.0, 14.0, 16.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the shapes or the counts disagree;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room for working memory. After any of
/// these, the output is untouched. On a GPU, the driver may fail too.
#[doc(alias("bmm", "gemm_batch_strided", "gemmStridedBatched"))]
#[doc(alias("cublasSgemmStridedBatched", "cublasDgemmStridedBatched"))]
#[inline]
pub fn gemm_batched<T: Scalar>(
    stream: &Stream,
    alpha: T,
    a: BatchRef<'_, T>,
    b: BatchRef<'_, T>,
    beta: T,
    c: BatchMut<'_, T>,
) -> Result<()> {
    strided("gemm_batched", stream, [alpha, beta], [a, b], c)
}

/// A small batch takes only tens of nanoseconds, so the operands must stay in registers: they pass
/// through no `Result`, and only the GPU's branch takes their address.
#[inline(always)]
pub(crate) fn strided<T: Scalar>(
    name: &str,
    stream: &Stream,
    [alpha, beta]: [T; 2],
    [a, b]: [BatchRef<'_, T>; 2],
    c: BatchMut<'_, T>,
) -> Result<()> {
    let operands = [a.access(), b.access(), c.access()];
    stream.check_all(name, &["a", "b", "c"], operands)?;
    let (a, b, c) = (a.raw(), b.raw(), c.raw());
    check_shapes(name, &a.first, &b.first, &c.first)?;
    let (mut counts, mut strides) = (c.counts, [a.strides, b.strides, c.strides]);
    let is_like_c = |[outer, inner]: [usize; 2]| outer == c.counts[0] && inner == c.counts[1];
    if !(is_like_c(a.counts) && is_like_c(b.counts)) {
        counts = common_counts(
            name,
            [("c", c.counts), ("b", b.counts), ("a", a.counts)],
            true,
        )?;
        let nested = |batch| nested_as(batch, counts).strides;
        strides = [nested(a), nested(b), nested(c)];
    }
    if c.count() == 0 || c.first.rows == 0 || c.first.cols == 0 {
        return Ok(());
    }
    let [a, b, c] = [a.first, b.first, c.first];
    let [a_strides, b_strides, c_strides] = strides;
    let first = Product {
        alpha,
        beta,
        a,
        b,
        c,
    };
    let batch = || Strided {
        first,
        counts,
        a_strides,
        b_strides,
        c_strides,
    };
    // SAFETY: the views are on this device, their shapes and counts agree, and `c` is unique.
    unsafe {
        match stream.backend() {
            Backend::Cpu(cpu) => cpu::products::strided(cpu, &batch())?,
            Backend::Cuda(gpu) => cuda::strided(gpu, &{ operands }, &batch())?,
        }
    }
    Ok(())
}
