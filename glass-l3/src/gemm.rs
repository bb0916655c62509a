//! One matrix product.

use glass_core::backend::Backend;
use glass_core::{MatMut, MatRef, Result, Scalar, Stream};

use crate::product::{Product, check_shapes};
use crate::{cpu, cuda};

/// `c = alpha * a * b + beta * c`, where `a` is `m` x `k`, `b` is `k` x `n` and `c` is `m` x `n`.
///
/// Each matrix may have any [`Layout`](crate::Layout); for a transpose, pass
/// [`MatRef::t`]. If `beta` is 0, `c` is not read; if `alpha` or `k` is 0, `a` and `b` are not.
///
/// The result has the same bits on every device. For each element, `k` is cut into panels of 1024.
/// A panel's dot product `p` has one accumulator, which starts at +0 and takes one fused
/// multiply-add for each term, in increasing `k`. The first panel gives `c = fma(alpha, p, beta *
/// c)`, or `alpha * p` if `beta` is 0, and each later one gives `c = fma(alpha, p, c)`.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the shapes do not agree;
/// [`WrongDevice`](crate::Error::WrongDevice) if a matrix is not on `stream`'s device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room for working memory. After any of
/// these, `c` is untouched. On a GPU, the driver may fail too.
///
/// # Examples
/// ```
/// use glass_l3::{Device, Layout, MatMut, MatRef, gemm};
///
/// let stream = Device::best()?.stream()?;
/// let numbers = stream.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
/// let mut gram = stream.zeros::<f32>(4)?;
///
/// let a = MatRef::new(&numbers, Layout::row_major(2, 3))?;
/// gemm(&stream, 1.0, a, a.t(), 0.0, MatMut::new(&mut gram, Layout::row_major(2, 2))?)?;
/// assert_eq!(stream.download(&gram)?, [14.0, 32.0, 32.0, 77.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
#[doc(alias("sgemm", "dgemm", "cblas_sgemm", "cblas_dgemm", "cublasSgemm"))]
#[doc(alias("cublasDgemm", "matmul", "gemv", "sgemv", "dgemv", "cublasSgemv"))]
#[doc(alias("cublasDgemv", "ger", "cublasSger", "cublasDger"))]
#[inline(always)]
pub fn gemm<T: Scalar>(
    stream: &Stream,
    alpha: T,
    a: MatRef<'_, T>,
    b: MatRef<'_, T>,
    beta: T,
    c: MatMut<'_, T>,
) -> Result<()> {
    // Built in place: moving it out of a `Result` is a tenth of the time of a 16x16 product.
    let product = Product {
        alpha,
        beta,
        a: a.raw(),
        b: b.raw(),
        c: c.raw(),
    };
    check_shapes("gemm", &product.a, &product.b, &product.c)?;
    let operands = [a.access(), b.access(), c.access()];
    stream.check_all("gemm", &["a", "b", "c"], operands)?;
    match stream.backend() {
        // SAFETY: the views are host memory, the shapes agree, and `c` is borrowed uniquely.
        Backend::Cpu(cpu) => unsafe { cpu::products::gemm(cpu, &product) },
        // SAFETY: as above, in the memory of this GPU.
        Backend::Cuda(gpu) => unsafe { cuda::gemm(gpu, &{ operands }, &product) },
    }
}
