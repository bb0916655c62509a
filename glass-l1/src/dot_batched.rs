use glass_core::backend::Backend;
use glass_core::{MatRef, Result, Scalar, Stream, VecMut, error};

use crate::call::Call;
use crate::{cpu, cuda};

/// `out[j]` is [`dot`](crate::dot) of the `j`th columns of `x` and `y`, with the same bits. An `ld`
/// of 0 repeats one column, which makes this the product of a transposed matrix and a vector.
///
/// On a GPU it is one launch that does not wait. Half a warp takes each column, so a few long
/// vectors are faster one at a time.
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
    call.on_device("x", x.access())?;
    call.on_device("y", y.access())?;
    let out = call.output("out", out)?;
    let [(rows, cols), (y_rows, y_cols)] = [x.raw(), y.raw()].map(|raw| (raw.rows, raw.cols));
    if (rows, cols) != (y_rows, y_cols) {
        return Err(error!(
            Shape,
            "dot_batched: x is {rows}x{cols} but y is {y_rows}x{y_cols}"
        ));
    }
    call.one_for_each_column(cols, out.len())?;
    match stream.backend() {
        _ if out.is_empty() => {}
        // SAFETY: all are borrowed host memory, whose shapes were checked; `out` is unique.
        Backend::Cpu(cpu) => unsafe { cpu::dot_batched(cpu, x.raw(), y.raw(), out.raw()) },
        Backend::Cuda(gpu) => cuda::dot_batched(gpu, x, y, out)?,
    }
    Ok(())
}
