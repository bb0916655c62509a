use glass_core::backend::Backend;
use glass_core::{Result, Scalar, Stream, VecMut};

use crate::call::Call;
use crate::{cpu, cuda};

/// Exchanges `x[i]` and `y[i]`, bit for bit.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the lengths differ; [`WrongDevice`](crate::Error::WrongDevice)
/// if an operand is not in the memory of the stream's device; [`Driver`](crate::Error::Driver) on a
/// GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let mut x = stream.upload(&[1.0f32, 2.0])?;
/// let mut y = stream.upload(&[3.0f32, 4.0])?;
/// glass_l1::swap(&stream, &mut x, &mut y)?;
/// assert_eq!(stream.download(&x)?, [3.0, 4.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("sswap", "dswap", "cblas_sswap", "cblas_dswap", "cublasSswap"))]
#[doc(alias("cublasDswap"))]
#[inline]
pub fn swap<'x, 'y, T: Scalar>(
    stream: &Stream,
    x: impl Into<VecMut<'x, T>>,
    y: impl Into<VecMut<'y, T>>,
) -> Result<()> {
    let call = Call::new(stream, "swap");
    let (x, y) = (call.output("x", x)?, call.output("y", y)?);
    call.same_length(("x", x.len()), ("y", y.len()))?;
    match stream.backend() {
        // SAFETY: both are borrowed uniquely, and were checked to be host memory of one length.
        Backend::Cpu(cpu) => unsafe { cpu::swap(cpu, x.raw(), y.raw(), y.len()) },
        Backend::Cuda(gpu) => cuda::swap(gpu, x, y)?,
    }
    Ok(())
}
