use glass_core::backend::Backend;
use glass_core::{Result, Scalar, Stream, VecMut, VecRef};

use crate::call::Call;
use crate::{cpu, cuda};

/// `y[i] = x[i]*y[i]`.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the lengths differ; [`WrongDevice`](crate::Error::WrongDevice)
/// if an operand is not in the memory of the stream's device; [`Driver`](crate::Error::Driver) on a
/// GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let x = stream.upload(&[2.0f32, 3.0])?;
/// let mut y = stream.upload(&[10.0f32, 20.0])?;
/// glass_l1::mul(&stream, &x, &mut y)?;
/// assert_eq!(stream.download(&y)?, [20.0, 60.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("hadamard", "vsMul", "vdMul"))]
#[inline]
pub fn mul<'x, 'y, T: Scalar>(
    stream: &Stream,
    x: impl Into<VecRef<'x, T>>,
    y: impl Into<VecMut<'y, T>>,
) -> Result<()> {
    let call = Call::new(stream, "mul");
    let (x, y) = (call.input("x", x)?, call.output("y", y)?);
    call.same_length(("x", x.len()), ("y", y.len()))?;
    match stream.backend() {
        // SAFETY: both are borrowed host memory, whose lengths were checked; `y` is unique.
        Backend::Cpu(cpu) => unsafe { cpu::mul(cpu, x.raw(), y.raw(), y.len()) },
        Backend::Cuda(gpu) => cuda::mul(gpu, x, y)?,
    }
    Ok(())
}
