use glass_core::backend::{Backend, LoopNest};
use glass_core::{MatMut, MatRef, Memory, Result, Scalar, Stream, VecMut, VecRef};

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
#[doc(alias("saxpy", "daxpy", "cblas_saxpy", "cblas_daxpy", "cublasSaxpy"))]
#[doc(alias("cublasDaxpy"))]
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

/// [`axpy`] on each column: `y[i, j] = alphas[j]*x[i, j] + y[i, j]`. A column whose alpha is 0
/// keeps its values. The alphas are in the device's memory, where a stride of 0 repeats one.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the shapes differ or `alphas` is not one element for each
/// column; [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the
/// stream's device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// use glass_l1::{Layout, MatMut, MatRef};
///
/// let stream = glass_l1::Device::best()?.stream()?;
/// let (alphas, x) = (stream.upload(&[1.0f32, 10.0])?, stream.upload(&[1.0, 2.0, 3.0, 4.0])?);
/// let (mut y, layout) = (stream.zeros(4)?, Layout::col_major(2, 2));
/// glass_l1::axpy_batched(&stream, &alphas, MatRef::new(&x, layout)?, MatMut::new(&mut y, layout)?)?;
/// assert_eq!(stream.download(&y)?, [1.0, 2.0, 30.0, 40.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("axpy_batch_strided"))]
#[inline]
pub fn axpy_batched<'a, T: Scalar>(
    stream: &Stream,
    alphas: impl Into<VecRef<'a, T>>,
    x: MatRef<'_, T>,
    y: MatMut<'_, T>,
) -> Result<()> {
    let call = Call::new(stream, "axpy_batched");
    let alphas = call.alphas(alphas, x.raw())?;
    call.on_device("x", x.access())?;
    call.on_device("y", y.access())?;
    call.same_shape(("x", x.raw()), ("y", y.raw()))?;
    let factors = alphas.raw().in_every_row(x.raw().rows);
    let operands = [alphas.access(), x.access(), y.access()];
    // SAFETY: all are borrowed memory of the device, whose shapes were checked; `y` is unique.
    unsafe {
        match (
            LoopNest::of_matrices([x.raw(), factors, y.raw()]),
            stream.backend(),
        ) {
            (None, _) => {}
            (Some(nest), Backend::Cpu(cpu)) => cpu::axpy_tiles::<T>(cpu, nest),
            (Some(nest), Backend::Cuda(gpu)) => cuda::axpy_tiles(gpu, &nest, &operands)?,
        }
    }
    Ok(())
}
