use glass_core::backend::Backend;
use glass_core::{Result, Scalar, Stream, VecMut};

use crate::call::Call;
use crate::{cpu, cuda};

/// `x[i] = value`.
///
/// # Errors
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let mut x = stream.zeros(3)?;
/// glass_l1::fill(&stream, 7.0f32, &mut x)?;
/// assert_eq!(stream.download(&x)?, [7.0; 3]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("memset", "laset"))]
#[inline]
pub fn fill<'x, T: Scalar>(stream: &Stream, value: T, x: impl Into<VecMut<'x, T>>) -> Result<()> {
    let x = Call::new(stream, "fill").output("x", x)?;
    match stream.backend() {
        // SAFETY: `x` is borrowed uniquely, and was checked to be host memory.
        Backend::Cpu(cpu) => unsafe { cpu::fill(cpu, value, x.raw(), x.len()) },
        Backend::Cuda(gpu) => cuda::fill(gpu, value, x)?,
    }
    Ok(())
}
