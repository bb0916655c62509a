use glass_core::backend::{Backend, LoopNest};
use glass_core::{BatchMut, BatchRef, Result, Scalar, Stream};

use crate::call::Call;
use crate::{cpu, cuda};

/// `y[m] += alpha * x[m]` for each matrix of the batches, with the bits of [`axpy`](crate::axpy). If
/// `alpha` is 0, `y` is untouched, whatever `x` holds.
///
/// The layouts may differ, and so may the nesting. Pass `x.t()` to add the transposes, or
/// [`BatchRef::repeat`] to add one matrix to all.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the counts or the shapes differ;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// use glass_l1::Layout;
///
/// let stream = glass_l1::Device::best()?.stream()?;
/// let p = stream.upload_batch(&[1.0f32, 2.0, 4.0, 3.0], Layout::col_major(2, 2), 1)?;
/// let mut symmetric = p.try_clone(&stream)?;
/// glass_l1::add_batched(&stream, 1.0, p.view().t(), symmetric.view_mut())?;
/// assert_eq!(stream.download(&symmetric)?, [2.0, 6.0, 6.0, 6.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("geam", "sgeam", "dgeam", "cublasSgeam", "cublasDgeam", "omatadd"))]
#[inline]
pub fn add_batched<T: Scalar>(
    stream: &Stream,
    alpha: T,
    x: BatchRef<'_, T>,
    y: BatchMut<'_, T>,
) -> Result<()> {
    Call::new(stream, "add_batched").paired_batches(("x", x), ("y", y.as_ref()))?;
    if alpha.is_zero() {
        return Ok(());
    }
    // SAFETY: both are borrowed memory of the device, whose shapes were checked; `y` is unique.
    LoopNest::for_batches([x.raw(), y.raw()], |nest| unsafe {
        match stream.backend() {
            Backend::Cpu(cpu) => cpu::add_tiles::<T>(cpu, alpha, nest),
            Backend::Cuda(gpu) => cuda::add_tiles(gpu, alpha, &nest, &[x.access(), y.access()])?,
        }
        Ok(())
    })
}
