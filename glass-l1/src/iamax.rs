use glass_core::backend::Backend;
use glass_core::{MemoryMut, Result, Scalar, Stream, VecRef};

use crate::call::Call;
use crate::cuda::Reduction;
use crate::{cpu, cuda};

/// The first `i`, from 0, at which `|x[i]|` is greatest, or `None` if `x` is empty. If there are
/// NaNs, it is the position of the first.
///
/// # Errors
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[1.0f32, -7.0, 7.0])?;
/// assert_eq!(glass_l1::iamax(&stream, &x)?, Some(1));
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("isamax", "idamax", "cblas_isamax", "cblas_idamax", "cublasIsamax"))]
#[doc(alias("cublasIdamax"))]
#[inline]
pub fn iamax<'x, T: Scalar>(stream: &Stream, x: impl Into<VecRef<'x, T>>) -> Result<Option<usize>> {
    let x = Call::new(stream, "iamax").input("x", x)?;
    match stream.backend() {
        _ if x.is_empty() => Ok(None),
        // SAFETY: `x` is borrowed, and was checked to be host memory.
        Backend::Cpu(cpu) => Ok(Some(unsafe { cpu::iamax(cpu, x.raw(), x.len()) })),
        Backend::Cuda(gpu) => Ok(Some(cuda::iamax(x).wait(gpu)? as usize)),
    }
}

/// Stores [`iamax`] of `x` in the one element of `out`, without waiting for the device.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `x` is empty or `out` is not one element;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[1.0f32, -7.0, 7.0])?;
/// let mut out = stream.zeros(1)?;
/// glass_l1::iamax_into(&stream, &x, &mut out)?;
/// assert_eq!(stream.download(&out)?, [1]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn iamax_into<'x, 'o, T: Scalar>(
    stream: &Stream,
    x: impl Into<VecRef<'x, T>>,
    out: impl MemoryMut<'o, Element = u64>,
) -> Result<()> {
    let call = Call::new(stream, "iamax_into");
    let (x, out) = (call.non_empty(x)?, call.result(out)?);
    match stream.backend() {
        // SAFETY: both are borrowed host memory, and `out` was checked to have an element.
        Backend::Cpu(cpu) => unsafe { *out.raw().ptr = cpu::iamax(cpu, x.raw(), x.len()) as u64 },
        Backend::Cuda(gpu) => cuda::iamax(x).store(gpu, out)?,
    }
    Ok(())
}
