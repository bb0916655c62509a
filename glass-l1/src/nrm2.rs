use glass_core::backend::Backend;
use glass_core::{MatRef, MemoryMut, Result, Scalar, Stream, VecMut, VecRef};

use crate::call::Call;
use crate::cuda::Reduction;
use crate::kinds::Summary;
use crate::{columns, cpu, cuda};

/// The Euclidean norm, `sqrt(x[0]² + x[1]² + ...)`; +0 if `x` is empty.
///
/// It neither overflows nor underflows where the norm is representable: if the plain sum of squares
/// is infinite or tiny, the elements are scaled by a power of two. Only then may `x` be read twice.
/// A NaN gives NaN, even beside an infinity.
///
/// # Errors
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[3.0f32, 4.0])?;
/// assert_eq!(glass_l1::nrm2(&stream, &x)?, 5.0);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("snrm2", "dnrm2", "cblas_snrm2", "cblas_dnrm2", "cublasSnrm2"))]
#[doc(alias("cublasDnrm2", "norm"))]
#[inline]
pub fn nrm2<'x, T: Scalar>(stream: &Stream, x: impl Into<VecRef<'x, T>>) -> Result<T> {
    let x = Call::new(stream, "nrm2").input("x", x)?;
    match stream.backend() {
        // SAFETY: `x` is borrowed, and was checked to be host memory.
        Backend::Cpu(cpu) => Ok(unsafe { cpu::nrm2(cpu, x.raw(), x.len()) }),
        Backend::Cuda(gpu) => cuda::nrm2(x).wait(gpu),
    }
}

/// Stores [`nrm2`] of `x` in the one element of `out`, without waiting for the device.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `out` is not one element;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[3.0f32, 4.0])?;
/// let mut out = stream.zeros(1)?;
/// glass_l1::nrm2_into(&stream, &x, &mut out)?;
/// assert_eq!(stream.download(&out)?, [5.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn nrm2_into<'x, 'o, T: Scalar>(
    stream: &Stream,
    x: impl Into<VecRef<'x, T>>,
    out: impl MemoryMut<'o, Element = T>,
) -> Result<()> {
    let call = Call::new(stream, "nrm2_into");
    let (x, out) = (call.input("x", x)?, call.result(out)?);
    match stream.backend() {
        // SAFETY: both are borrowed host memory, and `out` was checked to have an element.
        Backend::Cpu(cpu) => unsafe { *out.raw().ptr = cpu::nrm2(cpu, x.raw(), x.len()) },
        Backend::Cuda(gpu) => cuda::nrm2(x).store(gpu, out)?,
    }
    Ok(())
}

/// `out[j]` is [`nrm2`] of the `j`th column of `x`, with the same bits. Pass `x.t()` for the rows.
/// It does not wait for the device.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `out` is not one element for each column;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let numbers = stream.upload(&[3.0f32, -4.0, 5.0, 12.0])?;
/// let x = glass_l1::MatRef::new(&numbers, glass_l1::Layout::col_major(2, 2))?;
/// let mut out = stream.zeros(2)?;
/// glass_l1::nrm2_batched(&stream, x, &mut out)?;
/// assert_eq!(stream.download(&out)?, [5.0, 13.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn nrm2_batched<'o, T: Scalar>(
    stream: &Stream,
    x: MatRef<'_, T>,
    out: impl Into<VecMut<'o, T>>,
) -> Result<()> {
    columns::summarize(stream, "nrm2_batched", Summary::Nrm2, x, out.into())
}
