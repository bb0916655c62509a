//! A batch of products reached through pointer arrays.

use glass_core::backend::Backend;
use glass_core::{ListMut, ListRef, Result, Scalar, Stream};

use crate::batch::Listed;
use crate::counts::same_count;
use crate::product::{Product, check_shapes};
use crate::{cpu, cuda};

/// `c[i] = alpha * a[i] * b[i] + beta * c[i]` for each member of the lists.
///
/// `c` is not read if `beta` is 0, nor `a` and `b` if `alpha` is 0. Each product has the bits that
/// it would have alone. A warm call makes the same few driver calls however long the lists are.
///
/// ```
/// use glass_l3::{Device, Layout, ListMut, ListRef};
///
/// let stream = Device::best()?.stream()?;
/// let shape = Layout::row_major(2, 2);
/// let shears = [
///     stream.upload(&[1.0f32, 1.0, 0.0, 1.0])?,
///     stream.upload(&[1.0, 0.0, 3.0, 1.0])?,
/// ];
/// let shears = ListRef::new(&stream, shape, shears.iter())?;
/// let mut squares = ListMut::owned(&stream, shape, vec![stream.zeros(4)?, stream.zeros(4)?])?;
/// glass_l3::gemm_batched_1d(&stream, 1.0, &shears, &shears, 0.0, &mut squares)?;
/// assert_eq!(stream.download(squares.get(1)?)?, [1.0, 0.0, 6.0, 1.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the shapes or the counts disagree;
/// [`WrongDevice`](crate::Error::WrongDevice) if a list is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room for working memory. After any of
/// these, the output is untouched. On a GPU, the driver may fail too.
#[doc(alias("gemm_batch", "gemmBatched", "cublasSgemmBatched"))]
#[doc(alias("cublasDgemmBatched"))]
#[inline]
pub fn gemm_batched_1d<T: Scalar>(
    stream: &Stream,
    alpha: T,
    a: &ListRef<'_, T>,
    b: &ListRef<'_, T>,
    beta: T,
    c: &mut ListMut<'_, T>,
) -> Result<()> {
    const NAME: &str = "gemm_batched_1d";
    let operands = [a.access(), b.access(), c.access()];
    stream.check_all(NAME, &["a", "b", "c"], operands)?;
    let (a, b, c) = (a.raw(), b.raw(), c.raw());
    same_count(NAME, ("a", a.count), ("c", c.count))?;
    same_count(NAME, ("b", b.count), ("c", c.count))?;
    check_shapes(NAME, &a.shape, &b.shape, &c.shape)?;
    let batch = || Listed {
        shape: Product {
            alpha,
            beta,
            a: a.shape,
            b: b.shape,
            c: c.shape,
        },
        count: c.count,
        a: a.table,
        b: b.table,
        c: c.table,
        alignments: [a.alignment, b.alignment, c.alignment],
    };
    if c.count == 0 || c.shape.rows == 0 || c.shape.cols == 0 {
        return Ok(());
    }
    // SAFETY: the lists are on this device, their shapes and counts agree, and `c`'s members are
    // unique.
    unsafe {
        match stream.backend() {
            Backend::Cpu(cpu) => cpu::products::listed(cpu, &batch())?,
            Backend::Cuda(gpu) => cuda::listed(gpu, &operands, &batch())?,
        }
    }
    Ok(())
}
