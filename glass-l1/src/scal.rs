use glass_core::backend::{Backend, LoopNest};
use glass_core::{MatMut, Memory, Result, Scalar, Stream, VecMut, VecRef};

use crate::call::Call;
use crate::cuda::Factor;
use crate::{cpu, cuda};

/// `x[i] = alpha*x[i]`. It multiplies even if `alpha` is 0, so a NaN stays NaN.
///
/// # Errors
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let mut x = stream.upload(&[1.0f32, 2.0])?;
/// glass_l1::scal(&stream, 3.0, &mut x)?;
/// assert_eq!(stream.download(&x)?, [3.0, 6.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("sscal", "dscal", "cblas_sscal", "cblas_dscal", "cublasSscal"))]
#[doc(alias("cublasDscal"))]
#[inline]
pub fn scal<'x, T: Scalar>(stream: &Stream, alpha: T, x: impl Into<VecMut<'x, T>>) -> Result<()> {
    let call = Call::new(stream, "scal");
    let x = call.output("x", x)?;
    match stream.backend() {
        // SAFETY: `x` is borrowed uniquely, and was checked to be host memory.
        Backend::Cpu(cpu) => unsafe { cpu::scal(cpu, alpha, x.raw(), x.len()) },
        Backend::Cuda(gpu) => cuda::scal(gpu, Factor::Value(alpha), x)?,
    }
    Ok(())
}

/// [`scal`] with `alpha` in one element of the device's memory, so that the host need not wait for
/// it.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `alpha` is not one element;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// let mut x = stream.upload(&[1.0f32, 2.0])?;
/// let alpha = stream.upload(&[3.0])?;
/// glass_l1::scal_by(&stream, &alpha, &mut x)?;
/// assert_eq!(stream.download(&x)?, [3.0, 6.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn scal_by<'a, 'x, T: Scalar>(
    stream: &Stream,
    alpha: impl Memory<'a, Element = T>,
    x: impl Into<VecMut<'x, T>>,
) -> Result<()> {
    let call = Call::new(stream, "scal_by");
    let (alpha, x) = (call.alpha(alpha)?, call.output("x", x)?);
    match stream.backend() {
        // SAFETY: both are borrowed host memory; `alpha` has an element and `x` is unique.
        Backend::Cpu(cpu) => unsafe { cpu::scal(cpu, *alpha.raw().ptr, x.raw(), x.len()) },
        Backend::Cuda(gpu) => cuda::scal(gpu, Factor::Stored(alpha), x)?,
    }
    Ok(())
}

/// [`scal`] on each column: `x[i, j] = alphas[j]*x[i, j]`. The alphas are in the device's memory,
/// where a stride of 0 repeats one. Pass `x.t()` to scale the rows.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `alphas` is not one element for each column;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// use glass_l1::{Layout, MatMut};
///
/// let stream = glass_l1::Device::best()?.stream()?;
/// let (alphas, mut x) = (stream.upload(&[1.0f32, 10.0])?, stream.upload(&[1.0, 2.0, 3.0, 4.0])?);
/// glass_l1::scal_batched(&stream, &alphas, MatMut::new(&mut x, Layout::col_major(2, 2))?)?;
/// assert_eq!(stream.download(&x)?, [1.0, 2.0, 30.0, 40.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("dgmm", "cublasSdgmm", "cublasDdgmm"))]
#[inline]
pub fn scal_batched<'a, T: Scalar>(
    stream: &Stream,
    alphas: impl Into<VecRef<'a, T>>,
    x: MatMut<'_, T>,
) -> Result<()> {
    let call = Call::new(stream, "scal_batched");
    let alphas = call.alphas(alphas, x.raw())?;
    call.on_device("x", x.access())?;
    let factors = alphas.raw().in_every_row(x.raw().rows);
    let operands = [alphas.access(), x.access()];
    // SAFETY: both are borrowed memory of the device, whose shapes were checked; `x` is unique.
    unsafe {
        match (LoopNest::of_matrices([factors, x.raw()]), stream.backend()) {
            (None, _) => {}
            (Some(nest), Backend::Cpu(cpu)) => cpu::mul_tiles::<T>(cpu, nest),
            (Some(nest), Backend::Cuda(gpu)) => cuda::mul_tiles(gpu, &nest, &operands)?,
        }
    }
    Ok(())
}
