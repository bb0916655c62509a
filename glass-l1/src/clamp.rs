use glass_core::backend::Backend;
use glass_core::{Result, Scalar, Stream, VecMut, VecRef, error};

use crate::call::Call;
use crate::{cpu, cuda};

/// Raises each `x[i]` below `low` to `low`, and lowers each above `high` to `high`. As in
/// [`f32::clamp`], a NaN stays NaN, and a zero at a limit keeps its sign.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `low` is above `high` or either is NaN;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let mut x = stream.upload(&[-2.0f32, 3.0])?;
/// glass_l1::clamp(&stream, 0.0, f32::INFINITY, &mut x)?; // ReLU
/// assert_eq!(stream.download(&x)?, [0.0, 3.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn clamp<'x, T: Scalar>(
    stream: &Stream,
    low: T,
    high: T,
    x: impl Into<VecMut<'x, T>>,
) -> Result<()> {
    let call = Call::new(stream, "clamp");
    let x = call.output("x", x)?;
    if low > high || low.is_nan() || high.is_nan() {
        return Err(error!(
            Shape,
            "clamp: no number lies between low {low} and high {high}"
        ));
    }
    match stream.backend() {
        // SAFETY: `x` is borrowed uniquely, and was checked to be host memory.
        Backend::Cpu(cpu) => unsafe { cpu::clamp(cpu, low, high, x.raw(), x.len()) },
        Backend::Cuda(gpu) => cuda::clamp(gpu, low, high, x)?,
    }
    Ok(())
}

/// [`clamp`] with limits for each element, `low[i]` and `high[i]`, in the device's memory.
///
/// The host does not see the limits, so it cannot refuse them: a NaN limits nothing, and where
/// `low[i]` is above `high[i]`, the upper limit wins.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the lengths differ; [`WrongDevice`](crate::Error::WrongDevice)
/// if an operand is not in the memory of the stream's device; [`Driver`](crate::Error::Driver) on a
/// GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let mut x = stream.upload(&[-2.0f32, 3.0])?;
/// let (low, high) = (stream.upload(&[-1.5, 0.0])?, stream.upload(&[1.5, 2.5])?);
/// glass_l1::clamp_by(&stream, &low, &high, &mut x)?; // joint limits
/// assert_eq!(stream.download(&x)?, [-1.5, 2.5]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn clamp_by<'l, 'h, 'x, T: Scalar>(
    stream: &Stream,
    low: impl Into<VecRef<'l, T>>,
    high: impl Into<VecRef<'h, T>>,
    x: impl Into<VecMut<'x, T>>,
) -> Result<()> {
    let call = Call::new(stream, "clamp_by");
    let (low, high) = (call.input("low", low)?, call.input("high", high)?);
    let x = call.output("x", x)?;
    call.same_length(("low", low.len()), ("x", x.len()))?;
    call.same_length(("high", high.len()), ("x", x.len()))?;
    match stream.backend() {
        // SAFETY: all are borrowed host memory, whose lengths were checked; `x` is unique.
        Backend::Cpu(cpu) => unsafe { cpu::clamp_by(cpu, low.raw(), high.raw(), x.raw(), x.len()) },
        Backend::Cuda(gpu) => cuda::clamp_by(gpu, low, high, x)?,
    }
    Ok(())
}
