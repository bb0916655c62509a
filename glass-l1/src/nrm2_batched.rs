use glass_core::backend::Backend;
use glass_core::{MatRef, Result, Scalar, Stream, VecMut};

use crate::call::Call;
use crate::{cpu, cuda};

/// `out[j]` is [`nrm2`](crate::nrm2) of the `j`th column of `x`, with the same bits.
///
/// On a GPU it is one launch that does not wait. Half a warp takes each column, so a few long
/// vectors are faster one at a time.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `out` is not one element for each column;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let numbers = stream.upload(&[3.0f32, 4.0, 5.0, 12.0])?;
/// let x = glass_l1::MatRef::new(&numbers, glass_l1::Layout::col_major(2, 2))?;
/// let mut out = stream.zeros(2)?;
/// glass_l1::nrm2_batched(&stream, x, &mut out)?;
/// assert_eq!(stream.download(&out)?, [5.0, 13.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn nrm2_batched<'o, T: Scalar>(
    stream: &Stream,
    x: MatRef<'_, T>,
    out: impl Into<VecMut<'o, T>>,
) -> Result<()> {
    let call = Call::new(stream, "nrm2_batched");
    call.on_device("x", x.access())?;
    let out = call.output("out", out)?;
    call.one_for_each_column(x.raw().cols, out.len())?;
    match stream.backend() {
        _ if out.is_empty() => {}
        // SAFETY: both are borrowed host memory, whose shapes were checked; `out` is unique.
        Backend::Cpu(cpu) => unsafe { cpu::nrm2_batched(cpu, x.raw(), out.raw()) },
        Backend::Cuda(gpu) => cuda::nrm2_batched(gpu, x, out)?,
    }
    Ok(())
}
