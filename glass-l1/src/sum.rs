use glass_core::backend::Backend;
use glass_core::{MatRef, MemoryMut, Result, Scalar, Stream, VecMut, VecRef};

use crate::call::Call;
use crate::cuda::Reduction;
use crate::kinds::Summary;
use crate::{columns, cpu, cuda};

/// `x[0] + x[1] + ...`, in the [fixed order](crate#the-order-of-operations); +0 if `x` is empty.
///
/// # Errors
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[1.0f32, 2.0, 3.0])?;
/// assert_eq!(glass_l1::sum(&stream, &x)?, 6.0);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("ssum", "dsum", "DeviceReduce"))]
#[inline]
pub fn sum<'x, T: Scalar>(stream: &Stream, x: impl Into<VecRef<'x, T>>) -> Result<T> {
    let x = Call::new(stream, "sum").input("x", x)?;
    match stream.backend() {
        // SAFETY: `x` is borrowed, and was checked to be host memory.
        Backend::Cpu(cpu) => Ok(unsafe { cpu::sum(cpu, x.raw(), x.len()) }),
        Backend::Cuda(gpu) => cuda::sum(x).wait(gpu),
    }
}

/// Stores [`sum`] of `x` in the one element of `out`, without waiting for the device.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `out` is not one element;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[1.0f32, 2.0, 3.0])?;
/// let mut out = stream.zeros(1)?;
/// glass_l1::sum_into(&stream, &x, &mut out)?;
/// assert_eq!(stream.download(&out)?, [6.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn sum_into<'x, 'o, T: Scalar>(
    stream: &Stream,
    x: impl Into<VecRef<'x, T>>,
    out: impl MemoryMut<'o, Element = T>,
) -> Result<()> {
    let call = Call::new(stream, "sum_into");
    let (x, out) = (call.input("x", x)?, call.result(out)?);
    match stream.backend() {
        // SAFETY: both are borrowed host memory, and `out` was checked to have an element.
        Backend::Cpu(cpu) => unsafe { *out.raw().ptr = cpu::sum(cpu, x.raw(), x.len()) },
        Backend::Cuda(gpu) => cuda::sum(x).store(gpu, out)?,
    }
    Ok(())
}

/// `out[j]` is [`sum`] of the `j`th column of `x`, with the same bits. Pass `x.t()` for the rows.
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
/// glass_l1::sum_batched(&stream, x, &mut out)?;
/// assert_eq!(stream.download(&out)?, [-1.0, 17.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("DeviceSegmentedReduce"))]
#[inline]
pub fn sum_batched<'o, T: Scalar>(
    stream: &Stream,
    x: MatRef<'_, T>,
    out: impl Into<VecMut<'o, T>>,
) -> Result<()> {
    columns::summarize(stream, "sum_batched", Summary::Sum, x, out.into())
}
