use glass_core::backend::Backend;
use glass_core::{MatRef, MemoryMut, Result, Scalar, Stream, VecMut, VecRef};

use crate::call::Call;
use crate::cuda::Reduction;
use crate::{cpu, cuda};

/// `x[0]*y[0] + x[1]*y[1] + ...`, by fused multiply-adds in the [fixed
/// order](crate#the-order-of-operations); +0 if the vectors are empty.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the lengths differ; [`WrongDevice`](crate::Error::WrongDevice)
/// if an operand is not in the memory of the stream's device; [`Driver`](crate::Error::Driver) on a
/// GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[1.0f32, 2.0, 3.0])?;
/// let y = stream.upload(&[4.0f32, 5.0, 6.0])?;
/// assert_eq!(glass_l1::dot(&stream, &x, &y)?, 32.0);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("sdot", "ddot", "cblas_sdot", "cblas_ddot", "cublasSdot"))]
#[doc(alias("cublasDdot"))]
#[inline]
pub fn dot<'x, 'y, T: Scalar>(
    stream: &Stream,
    x: impl Into<VecRef<'x, T>>,
    y: impl Into<VecRef<'y, T>>,
) -> Result<T> {
    let call = Call::new(stream, "dot");
    let (x, y) = (call.input("x", x)?, call.input("y", y)?);
    call.same_length(("x", x.len()), ("y", y.len()))?;
    match stream.backend() {
        // SAFETY: both are borrowed, and were checked to be host memory of one length.
        Backend::Cpu(cpu) => Ok(unsafe { cpu::dot(cpu, x.raw(), y.raw(), y.len()) }),
        Backend::Cuda(gpu) => cuda::dot(x, y).wait(gpu),
    }
}

/// Stores [`dot`] of `x` and `y` in the one element of `out`, without waiting for the device.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the lengths differ or `out` is not one element;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[1.0f32, 2.0, 3.0])?;
/// let y = stream.upload(&[4.0f32, 5.0, 6.0])?;
/// let mut out = stream.zeros(1)?;
/// glass_l1::dot_into(&stream, &x, &y, &mut out)?;
/// assert_eq!(stream.download(&out)?, [32.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn dot_into<'x, 'y, 'o, T: Scalar>(
    stream: &Stream,
    x: impl Into<VecRef<'x, T>>,
    y: impl Into<VecRef<'y, T>>,
    out: impl MemoryMut<'o, Element = T>,
) -> Result<()> {
    let call = Call::new(stream, "dot_into");
    let (x, y, out) = (call.input("x", x)?, call.input("y", y)?, call.result(out)?);
    call.same_length(("x", x.len()), ("y", y.len()))?;
    match stream.backend() {
        // SAFETY: all are borrowed host memory, whose lengths were checked.
        Backend::Cpu(cpu) => unsafe { *out.raw().ptr = cpu::dot(cpu, x.raw(), y.raw(), y.len()) },
        Backend::Cuda(gpu) => cuda::dot(x, y).store(gpu, out)?,
    }
    Ok(())
}

/// `out[j]` is [`dot`] of the `j`th columns of `x` and `y`, with the same bits. It does not wait
/// for the device. An `ld` of 0 repeats one column, which makes this the product of a transposed
/// matrix and a vector.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the shapes differ or `out` is not one element for each column;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let numbers = stream.upload(&[3.0f32, 4.0, 5.0, 12.0])?;
/// let x = glass_l1::MatRef::new(&numbers, glass_l1::Layout::col_major(2, 2))?;
/// let mut out = stream.zeros(2)?;
/// glass_l1::dot_batched(&stream, x, x, &mut out)?;
/// assert_eq!(stream.download(&out)?, [25.0, 169.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn dot_batched<'o, T: Scalar>(
    stream: &Stream,
    x: MatRef<'_, T>,
    y: MatRef<'_, T>,
    out: impl Into<VecMut<'o, T>>,
) -> Result<()> {
    let call = Call::new(stream, "dot_batched");
    call.on_device("y", y.access())?;
    call.same_shape(("x", x.raw()), ("y", y.raw()))?;
    let out = call.column_results(x, out)?;
    match stream.backend() {
        _ if out.is_empty() => {}
        // SAFETY: all are borrowed host memory, whose shapes were checked; `out` is unique.
        Backend::Cpu(cpu) => unsafe { cpu::dot_batched(cpu, x.raw(), y.raw(), out.raw()) },
        Backend::Cuda(gpu) => cuda::dot_batched(gpu, x, y, out)?,
    }
    Ok(())
}
