//! Products whose matrices are taken by index from pools.

use glass_core::backend::{Backend, RawBatch};
use glass_core::{BatchMut, BatchRef, Result, Scalar, Stream, error};

use crate::batch::Indexed;
use crate::product::Product;
use crate::{IndexList, cpu, cuda};

const NAME: &str = "gemm_batched_indexed";

/// `c[z] = alpha * a[x] * b[y] + beta * c[z]` for each `(x, y, z)` of the list. The three batches,
/// or *pools*, may have different lengths.
///
/// Products that name the same output accumulate in the list's order: the first uses `beta` and the
/// rest 1. There are no float atomics, so the bits are those of one call after another. Outputs
/// that the list does not name are untouched. To transpose a pool, use [`BatchRef::t`].
///
/// ```
/// use glass_l3::{BatchMut, BatchRef, Device, IndexList, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let shape = Layout::col_major(1, 1);
/// let factors = stream.upload(&[2.0f32, 3.0])?;
/// let factors = BatchRef::packed(&factors, shape, 2)?;
/// let mut c = stream.upload(&[-1.0; 3])?;
/// let outputs = BatchMut::packed(&mut c, shape, 3)?;
/// let list = IndexList::new(&stream, &[0, 0, 1], &[0, 1, 1], &[2, 0, 2])?;
/// glass_l3::gemm_batched_indexed(&stream, 1.0, factors, factors, 0.0, outputs, &list)?;
/// assert_eq!(stream.download(&c)?, [2.0 * 3.0, -1.0, 2.0 * 2.0 + 3.0 * 3.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the shapes disagree, or a nested pool's matrices are not evenly
/// spaced; [`OutOfBounds`](crate::Error::OutOfBounds) if an index passes its pool's end;
/// [`WrongDevice`](crate::Error::WrongDevice) if a pool or the list is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room for working memory. After any of
/// these, the output is untouched. On a GPU, the driver may fail too.
#[inline]
pub fn gemm_batched_indexed<T: Scalar>(
    stream: &Stream,
    alpha: T,
    a: BatchRef<'_, T>,
    b: BatchRef<'_, T>,
    beta: T,
    c: BatchMut<'_, T>,
    list: &IndexList,
) -> Result<()> {
    let operands = [a.access(), b.access(), c.access(), list.access()];
    stream.check_all(NAME, &["a", "b", "c", "the index list"], operands)?;
    let (a, b, c) = (a.raw(), b.raw(), c.raw());
    let [groups, terms] = list.tables();
    let batch = Indexed {
        first: Product::new(NAME, alpha, a.first, b.first, beta, c.first)?,
        strides: [spacing("a", a)?, spacing("b", b)?, spacing("c", c)?],
        lengths: list.lengths(),
        group_count: list.group_count(),
        term_count: list.count(),
        groups,
        terms,
    };
    list.check_bounds(NAME, [a.count(), b.count(), c.count()])?;
    if batch.group_count == 0 || c.first.rows == 0 || c.first.cols == 0 {
        return Ok(());
    }
    // SAFETY: the pools and the list are on this device, the shapes agree, every index is within
    // its pool, and `c` is unique.
    unsafe {
        match stream.backend() {
            Backend::Cpu(cpu) => cpu::products::indexed(cpu, &batch)?,
            Backend::Cuda(gpu) => cuda::indexed(gpu, &operands, &batch)?,
        }
    }
    Ok(())
}

/// The one stride from each member of a pool to the next.
#[inline]
fn spacing<T: Copy>(name: &str, pool: RawBatch<T>) -> Result<usize> {
    pool.spacing().ok_or_else(|| {
        let (counts, strides) = (pool.counts, pool.strides.map(|stride| stride as isize));
        error!(
            Shape,
            "{NAME}: a pool is evenly spaced, but {name} is {counts:?} at strides {strides:?}"
        )
    })
}
