use glass_core::backend::Backend;
use glass_core::{Result, Scalar, Stream, VecMut, VecRef};

use crate::call::Call;
use crate::{cpu, cuda};

/// `to[i] = from[i]`, bit for bit.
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
/// let mut reversed = stream.zeros(3)?;
/// glass_l1::copy(&stream, glass_l1::VecRef::strided(&x, 3, -1)?, &mut reversed)?;
/// assert_eq!(stream.download(&reversed)?, [3.0, 2.0, 1.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn copy<'f, 't, T: Scalar>(
    stream: &Stream,
    from: impl Into<VecRef<'f, T>>,
    to: impl Into<VecMut<'t, T>>,
) -> Result<()> {
    let call = Call::new(stream, "copy");
    let (from, to) = (call.input("from", from)?, call.output("to", to)?);
    call.same_length(("from", from.len()), ("to", to.len()))?;
    match stream.backend() {
        // SAFETY: all are borrowed host memory, whose lengths were checked; `to` is unique.
        Backend::Cpu(cpu) => unsafe { cpu::copy(cpu, from.raw(), to.raw(), to.len()) },
        Backend::Cuda(gpu) => cuda::copy(gpu, from, to)?,
    }
    Ok(())
}
