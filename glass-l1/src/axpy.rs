use glass_core::backend::Backend;
use glass_core::{Memory, Result, Scalar, Stream, VecMut, VecRef};

use crate::call::Call;
use crate::cuda::Factor;
use crate::{cpu, cuda};

/// `y[i] = alpha*x[i] + y[i]`, rounded once. If `alpha` is 0, `y` is untouched, whatever `x` holds.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the lengths differ; [`WrongDevice`](crate::Error::WrongDevice)
/// if an operand is not in the memory of the stream's device; [`Driver`](crate::Error::Driver) on a
/// GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[1.0f32, 2.0])?;
/// let mut y = stream.upload(&[10.0f32, 20.0])?;
/// glass_l1::axpy(&stream, 3.0, &x, &mut y)?;
/// assert_eq!(stream.download(&y)?, [13.0, 26.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn axpy<'x, 'y, T: Scalar>(
    stream: &Stream,
    alpha: T,
    x: impl Into<VecRef<'x, T>>,
    y: impl Into<VecMut<'y, T>>,
) -> Result<()> {
    let call = Call::new(stream, "axpy");
    let (x, y) = (call.input("x", x)?, call.output("y", y)?);
    call.same_length(("x", x.len()), ("y", y.len()))?;
    match stream.backend() {
        // SAFETY: all are borrowed host memory, whose lengths were checked; `y` is unique.
        Backend::Cpu(cpu) => unsafe { cpu::axpy(cpu, alpha, x.raw(), y.raw(), y.len()) },
        Backend::Cuda(gpu) => cuda::axpy(gpu, Factor::Value(alpha), x, y)?,
    }
    Ok(())
}

/// [`axpy`] with `alpha` in one element of the device's memory, so that the host need not wait for
/// it.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the lengths differ or `alpha` is not one element;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[1.0f32, 2.0])?;
/// let mut y = stream.upload(&[10.0f32, 20.0])?;
/// let mut alpha = stream.zeros(1)?;
/// glass_l1::sum_into(&stream, &x, &mut alpha)?;
/// glass_l1::axpy_by(&stream, &alpha, &x, &mut y)?;
/// assert_eq!(stream.download(&y)?, [13.0, 26.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn axpy_by<'a, 'x, 'y, T: Scalar>(
    stream: &Stream,
    alpha: impl Memory<'a, Element = T>,
    x: impl Into<VecRef<'x, T>>,
    y: impl Into<VecMut<'y, T>>,
) -> Result<()> {
    let call = Call::new(stream, "axpy_by");
    let alpha = call.alpha(alpha)?;
    let (x, y) = (call.input("x", x)?, call.output("y", y)?);
    call.same_length(("x", x.len()), ("y", y.len()))?;
    match stream.backend() {
        // SAFETY: all are borrowed host memory, whose lengths were checked; `y` is unique.
        Backend::Cpu(cpu) => unsafe { cpu::axpy(cpu, *alpha.raw().ptr, x.raw(), y.raw(), y.len()) },
        Backend::Cuda(gpu) => cuda::axpy(gpu, Factor::Stored(alpha), x, y)?,
    }
    Ok(())
}
