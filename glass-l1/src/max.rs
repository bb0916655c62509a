use glass_core::backend::Backend;
use glass_core::{MatRef, MemoryMut, Result, Scalar, Stream, VecMut, VecRef};

use crate::call::Call;
use crate::cuda::Reduction;
use crate::kinds::{End, Summary};
use crate::{columns, cpu, cuda};

/// The greatest element, or `None` if `x` is empty. +0 is above -0, and any NaN gives NaN.
///
/// # Errors
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[1.0f32, -7.0, 3.0])?;
/// assert_eq!(glass_l1::max(&stream, &x)?, Some(3.0));
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn max<'x, T: Scalar>(stream: &Stream, x: impl Into<VecRef<'x, T>>) -> Result<Option<T>> {
    let x = Call::new(stream, "max").input("x", x)?;
    match stream.backend() {
        _ if x.is_empty() => Ok(None),
        // SAFETY: `x` is borrowed, and was checked to be host memory.
        Backend::Cpu(cpu) => Ok(Some(unsafe {
            cpu::extremum(cpu, End::Greatest, x.raw(), x.len())
        })),
        Backend::Cuda(gpu) => cuda::extremum(End::Greatest, x).wait(gpu).map(Some),
    }
}

/// Stores [`max`] of `x` in the one element of `out`, without waiting for the device.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `x` is empty or `out` is not one element;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[1.0f32, -7.0, 3.0])?;
/// let mut out = stream.zeros(1)?;
/// glass_l1::max_into(&stream, &x, &mut out)?;
/// assert_eq!(stream.download(&out)?, [3.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn max_into<'x, 'o, T: Scalar>(
    stream: &Stream,
    x: impl Into<VecRef<'x, T>>,
    out: impl MemoryMut<'o, Element = T>,
) -> Result<()> {
    let call = Call::new(stream, "max_into");
    let (x, out) = (call.non_empty(x)?, call.result(out)?);
    match stream.backend() {
        // SAFETY: both are borrowed host memory, and `out` was checked to have an element.
        Backend::Cpu(cpu) => unsafe {
            *out.raw().ptr = cpu::extremum(cpu, End::Greatest, x.raw(), x.len())
        },
        Backend::Cuda(gpu) => cuda::extremum(End::Greatest, x).store(gpu, out)?,
    }
    Ok(())
}

/// `out[j]` is [`max`] of the `j`th column of `x`, with the same bits. Pass `x.t()` for the rows.
/// It does not wait for the device.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `out` is not one element for each column, or the columns are
/// empty; [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the
/// stream's device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let numbers = stream.upload(&[3.0f32, -4.0, 5.0, 12.0])?;
/// let x = glass_l1::MatRef::new(&numbers, glass_l1::Layout::col_major(2, 2))?;
/// let mut out = stream.zeros(2)?;
/// glass_l1::max_batched(&stream, x, &mut out)?;
/// assert_eq!(stream.download(&out)?, [3.0, 12.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn max_batched<'o, T: Scalar>(
    stream: &Stream,
    x: MatRef<'_, T>,
    out: impl Into<VecMut<'o, T>>,
) -> Result<()> {
    columns::summarize(
        stream,
        "max_batched",
        Summary::Extremum(End::Greatest),
        x,
        out.into(),
    )
}
