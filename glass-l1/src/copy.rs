use glass_core::backend::{Access, Backend, LoopNest};
use glass_core::{BatchMut, BatchRef, MatMut, MatRef, Result, Scalar, Stream, VecMut, VecRef};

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
#[doc(alias("scopy", "dcopy", "cblas_scopy", "cblas_dcopy", "cublasScopy"))]
#[doc(alias("cublasDcopy"))]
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

/// `to[i, j] = from[i, j]`, bit for bit. The layouts may differ, so it also transposes, packs and
/// broadcasts.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the shapes differ; [`WrongDevice`](crate::Error::WrongDevice)
/// if an operand is not in the memory of the stream's device; [`Driver`](crate::Error::Driver) on a
/// GPU.
///
/// # Examples
/// ```
/// use glass_l1::{Layout, MatMut, MatRef};
///
/// let stream = glass_l1::Device::best()?.stream()?;
/// let (a, mut b) = (stream.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?, stream.zeros(6)?);
/// let from = MatRef::new(&a, Layout::row_major(2, 3))?;
/// glass_l1::copy_matrix(&stream, from, MatMut::new(&mut b, Layout::col_major(2, 3))?)?;
/// assert_eq!(stream.download(&b)?, [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[doc(alias("transpose", "omatcopy", "somatcopy", "domatcopy", "lacpy"))]
#[inline]
pub fn copy_matrix<T: Scalar>(
    stream: &Stream,
    from: MatRef<'_, T>,
    to: MatMut<'_, T>,
) -> Result<()> {
    let call = Call::new(stream, "copy_matrix");
    call.on_device("from", from.access())?;
    call.on_device("to", to.access())?;
    call.same_shape(("from", from.raw()), ("to", to.raw()))?;
    match LoopNest::of_matrices([from.raw(), to.raw()]) {
        None => Ok(()),
        // SAFETY: both are borrowed memory of the device, whose shapes were checked; `to` is unique.
        Some(nest) => unsafe { copy_nest(stream, nest, &[from.access(), to.access()]) },
    }
}

/// [`copy_matrix`] from each member of `from` to the same member of `to`. The batches may be nested
/// differently.
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the counts or the shapes differ;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not in the memory of the stream's
/// device; [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// use glass_l1::{BatchMut, BatchRef, Layout};
///
/// let stream = glass_l1::Device::best()?.stream()?;
/// let (identity, mut all) = (stream.upload(&[1.0f32, 0.0, 0.0, 1.0])?, stream.zeros(8)?);
/// let layout = Layout::col_major(2, 2);
/// let twice = BatchRef::strided(&identity, layout, 2, 0)?;
/// glass_l1::copy_batched(&stream, twice, BatchMut::packed(&mut all, layout, 2)?)?;
/// assert_eq!(stream.download(&all)?, [1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0]);
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn copy_batched<T: Scalar>(
    stream: &Stream,
    from: BatchRef<'_, T>,
    to: BatchMut<'_, T>,
) -> Result<()> {
    Call::new(stream, "copy_batched").paired_batches(("from", from), ("to", to.as_ref()))?;
    // SAFETY: both are borrowed memory of the device, whose shapes were checked; `to` is unique.
    LoopNest::for_batches([from.raw(), to.raw()], |nest| unsafe {
        copy_nest(stream, nest, &[from.access(), to.access()])
    })
}

/// # Safety
/// `operands` are on the stream's device and hold the nest's elements, and the output's is unique.
#[inline]
unsafe fn copy_nest<T: Scalar>(
    stream: &Stream,
    nest: LoopNest<T, 2>,
    operands: &[Access<'_>],
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        match stream.backend() {
            Backend::Cpu(cpu) => cpu::copy_tiles::<T>(cpu, nest),
            Backend::Cuda(gpu) => cuda::copy_tiles(gpu, &nest, operands)?,
        }
    }
    Ok(())
}
