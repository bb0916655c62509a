use glass_core::backend::Backend;
use glass_core::{MemoryMut, Result, Scalar, Stream, VecRef};

use crate::call::Call;
use crate::cuda::Reduction;
use crate::{cpu, cuda};

/// The least element, or `None` if `x` is empty. -0 is below +0, and any NaN gives NaN.
///
/// # Errors
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[1.0f32, -2.0, 3.0])?;
/// assert_eq!(glass_l1::min(&stream, &x)?, Some(-2.0));
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn min<'x, T: Scalar>(stream: &Stream, x: impl Into<VecRef<'x, T>>) -> Result<Option<T>> {
    let x = Call::new(stream, "min").input("x", x)?;
    match stream.backend() {
        _ if x.is_empty() => Ok(None),
        // SAFETY: `x` is borrowed, and was checked to be host memory.
        Backend::Cpu(cpu) => Ok(Some(unsafe { cpu::min(cpu, x.raw(), x.len()) })),
        Backend::Cuda(gpu) => cuda::min(x).wait(gpu).map(Some),
    }
}

/// Stores [`min`] of `x` in the one element of `out`, without waiting for the device.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `x` is empty or `out` is not one element;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[1.0f32, -2.0, 3.0])?;
/// let mut out = stream.zeros(1)?;
/// glass_l1::min_into(&stream, &x, &mut out)?;
/// assert_eq!(stream.download(&out)?, [-2.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn min_into<'x, 'o, T: Scalar>(
    stream: &Stream,
    x: impl Into<VecRef<'x, T>>,
    out: impl MemoryMut<'o, Element = T>,
) -> Result<()> {
    let call = Call::new(stream, "min_into");
    let (x, out) = (call.non_empty(x)?, call.result(out)?);
    match stream.backend() {
        // SAFETY: both are borrowed host memory, and `out` was checked to have an element.
        Backend::Cpu(cpu) => unsafe { *out.raw().ptr = cpu::min(cpu, x.raw(), x.len()) },
        Backend::Cuda(gpu) => cuda::min(x).store(gpu, out)?,
    }
    Ok(())
}
