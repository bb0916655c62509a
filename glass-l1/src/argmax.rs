use glass_core::backend::Backend;
use glass_core::{MatRef, MemoryMut, Result, Scalar, Stream, VecMut, VecRef};

use crate::call::Call;
use crate::cuda::Reduction;
use crate::kinds::End;
use crate::{columns, cpu, cuda};

/// The first `i`, from 0, at which `x[i]` is greatest, or `None` if `x` is empty. -0 is below +0.
/// If there are NaNs, it is the position of the first.
///
/// # Errors
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[-9.0f32, 7.0, 7.0])?;
/// assert_eq!(glass_l1::argmax(&stream, &x)?, Some(1));
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn argmax<'x, T: Scalar>(
    stream: &Stream,
    x: impl Into<VecRef<'x, T>>,
) -> Result<Option<usize>> {
    let x = Call::new(stream, "argmax").input("x", x)?;
    match stream.backend() {
        _ if x.is_empty() => Ok(None),
        // SAFETY: `x` is borrowed, and was checked to be host memory.
        Backend::Cpu(cpu) => Ok(Some(unsafe {
            cpu::first_extreme(cpu, End::Greatest, x.raw(), x.len())
        })),
        Backend::Cuda(gpu) => Ok(Some(
            cuda::first_extreme(End::Greatest, x).wait(gpu)? as usize
        )),
    }
}

/// Stores [`argmax`] of `x` in the one element of `out`, without waiting for the device.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `x` is empty or `out` is not one element;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[-9.0f32, 7.0, 7.0])?;
/// let mut out = stream.zeros(1)?;
/// glass_l1::argmax_into(&stream, &x, &mut out)?;
/// assert_eq!(stream.download(&out)?, [1]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn argmax_into<'x, 'o, T: Scalar>(
    stream: &Stream,
    x: impl Into<VecRef<'x, T>>,
    out: impl MemoryMut<'o, Element = u64>,
) -> Result<()> {
    let call = Call::new(stream, "argmax_into");
    let (x, out) = (call.non_empty(x)?, call.result(out)?);
    match stream.backend() {
        // SAFETY: both are borrowed host memory, and `out` was checked to have an element.
        Backend::Cpu(cpu) => unsafe {
            *out.raw().ptr = cpu::first_extreme(cpu, End::Greatest, x.raw(), x.len()) as u64
        },
        Backend::Cuda(gpu) => cuda::first_extreme(End::Greatest, x).store(gpu, out)?,
    }
    Ok(())
}

/// `out[j]` is [`argmax`] of the `j`th column of `x`. Pass `x.t()` for the rows. It does not wait
/// for the device.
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
/// glass_l1::argmax_batched(&stream, x, &mut out)?;
/// assert_eq!(stream.download(&out)?, [0, 1]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn argmax_batched<'o, T: Scalar>(
    stream: &Stream,
    x: MatRef<'_, T>,
    out: impl Into<VecMut<'o, u64>>,
) -> Result<()> {
    columns::locate(stream, "argmax_batched", End::Greatest, x, out.into())
}
