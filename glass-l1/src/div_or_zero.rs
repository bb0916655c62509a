use glass_core::backend::Backend;
use glass_core::{Result, Scalar, Stream, VecMut, VecRef};

use crate::call::Call;
use crate::{cpu, cuda};

/// `out[i] = numerator[i] / divisor[i]`, or +0 where the divisor is +0 or -0, whatever the
/// numerator.
///
/// An iterative solver that has converged divides 0 by 0. With this, it takes a step of 0 instead
/// of filling its state with NaN.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the lengths differ; [`WrongDevice`](crate::Error::WrongDevice)
/// if an operand is not in the memory of the stream's device; [`Driver`](crate::Error::Driver) on a
/// GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let numerator = stream.upload(&[6.0f32, 0.0])?;
/// let divisor = stream.upload(&[2.0f32, 0.0])?;
/// let mut out = stream.zeros(2)?;
/// glass_l1::div_or_zero(&stream, &numerator, &divisor, &mut out)?;
/// assert_eq!(stream.download(&out)?, [3.0, 0.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn div_or_zero<'n, 'd, 'o, T: Scalar>(
    stream: &Stream,
    numerator: impl Into<VecRef<'n, T>>,
    divisor: impl Into<VecRef<'d, T>>,
    out: impl Into<VecMut<'o, T>>,
) -> Result<()> {
    let call = Call::new(stream, "div_or_zero");
    let numerator = call.input("numerator", numerator)?;
    let (divisor, out) = (call.input("divisor", divisor)?, call.output("out", out)?);
    call.same_length(("numerator", numerator.len()), ("divisor", divisor.len()))?;
    call.same_length(("numerator", numerator.len()), ("out", out.len()))?;
    match stream.backend() {
        // SAFETY: all are borrowed host memory, whose lengths were checked; `out` is unique.
        Backend::Cpu(cpu) => unsafe {
            cpu::div_or_zero(cpu, numerator.raw(), divisor.raw(), out.raw(), out.len())
        },
        Backend::Cuda(gpu) => cuda::div_or_zero(gpu, numerator, divisor, out)?,
    }
    Ok(())
}
