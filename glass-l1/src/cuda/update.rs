//! Launches the elementwise operations.

use std::ptr::null_mut;

use glass_core::backend::{Access, Args, Gpu, Launch, Pair, RawVec};
use glass_core::{Result, Scalar, Slice, VecMut, VecRef};
use glass_ptx::catalogue::l1::update as kernels;

/// An `alpha`, on the host or in one element of device memory.
#[derive(Clone, Copy)]
pub enum Factor<'a, T> {
    Value(T),
    Stored(Slice<'a, T>),
}

impl<'a, T: Scalar> Factor<'a, T> {
    /// Returns the kernel's `alpha` and `alpha_at` arguments, and the access to enqueue for them. A
    /// host value needs none, so `other` is repeated in its place.
    fn split(self, other: Access<'a>) -> (T, *mut T, Access<'a>) {
        match self {
            Self::Value(alpha) => (alpha, null_mut(), other),
            Self::Stored(alpha) => (T::zero(), alpha.raw().ptr, alpha.access()),
        }
    }
}

pub fn axpy<T: Scalar>(
    gpu: &Gpu,
    alpha: Factor<'_, T>,
    x: VecRef<'_, T>,
    y: VecMut<'_, T>,
) -> Result<()> {
    let (alpha, alpha_at, stored) = alpha.split(x.access());
    let operands = [stored, x.access(), y.access()];
    // SAFETY: those are the operands' own accesses.
    unsafe { axpy_raw(gpu, (alpha, alpha_at), [x.raw(), y.raw()], &operands) }
}

/// If `alpha_at` is not null, the kernel reads alpha from there.
///
/// # Safety
/// `operands` hold `alpha_at` and the two vectors, which have one length, and that of `y` is unique.
pub(super) unsafe fn axpy_raw<T: Scalar>(
    gpu: &Gpu,
    (alpha, alpha_at): (T, *mut T),
    [x, y]: [RawVec<T>; 2],
    operands: &[Access<'_>],
) -> Result<()> {
    let (x_at, x_inc, y_at, y_inc, len) = pair(x, y);
    let args = (alpha, alpha_at, x_at, x_inc, y_at, y_inc, len);
    // SAFETY: the kernel reads alpha and `x`, and writes `y`.
    unsafe { launch(gpu, kernels::AXPY, y, operands, args) }
}

pub fn scal<T: Scalar>(gpu: &Gpu, alpha: Factor<'_, T>, x: VecMut<'_, T>) -> Result<()> {
    let ((alpha, alpha_at, stored), raw) = (alpha.split(x.access()), x.raw());
    let args = (alpha, alpha_at, raw.ptr, raw.inc as i64, raw.len as u64);
    // SAFETY: the kernel reads alpha, and writes `x`.
    unsafe { launch(gpu, kernels::SCAL, raw, &[stored, x.access()], args) }
}

pub fn copy<T: Scalar>(gpu: &Gpu, from: VecRef<'_, T>, to: VecMut<'_, T>) -> Result<()> {
    // SAFETY: those are the vectors' own accesses.
    unsafe { copy_raw(gpu, [from.raw(), to.raw()], &[from.access(), to.access()]) }
}

/// # Safety
/// `operands` hold the two vectors, which have one length, and that of `to` is unique.
pub(super) unsafe fn copy_raw<T: Scalar>(
    gpu: &Gpu,
    [from, to]: [RawVec<T>; 2],
    operands: &[Access<'_>],
) -> Result<()> {
    // SAFETY: the kernel reads `from`, and writes `to`.
    unsafe { launch(gpu, kernels::COPY, to, operands, pair(from, to)) }
}

pub fn fill<T: Scalar>(gpu: &Gpu, value: T, x: VecMut<'_, T>) -> Result<()> {
    let raw = x.raw();
    let args = (value, raw.ptr, raw.inc as i64, raw.len as u64);
    // SAFETY: the kernel writes `x`.
    unsafe { launch(gpu, kernels::FILL, raw, &[x.access()], args) }
}

pub fn mul<T: Scalar>(gpu: &Gpu, x: VecRef<'_, T>, y: VecMut<'_, T>) -> Result<()> {
    let args = pair(x.raw(), y.raw());
    // SAFETY: the kernel reads `x`, and writes `y`.
    unsafe { launch(gpu, kernels::MUL, y.raw(), &[x.access(), y.access()], args) }
}

pub fn swap<T: Scalar>(gpu: &Gpu, x: VecMut<'_, T>, y: VecMut<'_, T>) -> Result<()> {
    let args = pair(x.raw(), y.raw());
    // SAFETY: the kernel writes `x` and `y`.
    unsafe { launch(gpu, kernels::SWAP, y.raw(), &[x.access(), y.access()], args) }
}

pub fn div_or_zero<T: Scalar>(
    gpu: &Gpu,
    numerator: VecRef<'_, T>,
    divisor: VecRef<'_, T>,
    out: VecMut<'_, T>,
) -> Result<()> {
    launch_triple(gpu, kernels::DIV_OR_ZERO, numerator, divisor, out)
}

pub fn clamp<T: Scalar>(gpu: &Gpu, low: T, high: T, x: VecMut<'_, T>) -> Result<()> {
    let raw = x.raw();
    let args = (low, high, raw.ptr, raw.inc as i64, raw.len as u64);
    // SAFETY: the kernel writes `x`.
    unsafe { launch(gpu, kernels::CLAMP, raw, &[x.access()], args) }
}

pub fn clamp_by<T: Scalar>(
    gpu: &Gpu,
    low: VecRef<'_, T>,
    high: VecRef<'_, T>,
    x: VecMut<'_, T>,
) -> Result<()> {
    launch_triple(gpu, kernels::CLAMP_BY, low, high, x)
}

fn pair<T>(x: RawVec<T>, y: RawVec<T>) -> (*mut T, i64, *mut T, i64, u64) {
    (x.ptr, x.inc as i64, y.ptr, y.inc as i64, y.len as u64)
}

fn launch_triple<T: Scalar>(
    gpu: &Gpu,
    kernel: Pair,
    x: VecRef<'_, T>,
    y: VecRef<'_, T>,
    z: VecMut<'_, T>,
) -> Result<()> {
    let ((x_at, x_inc, y_at, y_inc, len), out) = (pair(x.raw(), y.raw()), z.raw());
    let args = (x_at, x_inc, y_at, y_inc, out.ptr, out.inc as i64, len);
    // SAFETY: both kernels of this signature read `x` and `y`, and write `z`.
    unsafe {
        launch(
            gpu,
            kernel,
            out,
            &[x.access(), y.access(), z.access()],
            args,
        )
    }
}

/// Launches one thread for each 16 bytes of `out`, up to the largest grid.
///
/// # Safety
/// With these arguments the kernel touches only `operands`, and writes only the outputs.
unsafe fn launch<T: Scalar, A: Args>(
    gpu: &Gpu,
    kernel: Pair,
    out: RawVec<T>,
    operands: &[Access<'_>],
    args: A,
) -> Result<()> {
    if out.len == 0 {
        return Ok(());
    }
    let (threads, kernel) = (kernel.of::<T>().threads, gpu.load(kernel.of::<T>())?);
    let blocks = out.len.div_ceil(threads as usize * 16 / size_of::<T>());
    // A block of `fill` loads nothing, so it ends faster than the GPU can start the next. Give each
    // twice the work.
    let blocks = match std::ptr::eq(kernel.kernel, kernels::FILL.of::<T>()) {
        true if blocks > 8 * gpu.sm_count() as usize => blocks / 2,
        _ => blocks,
    };
    let shape = Launch::linear(blocks.min(Launch::MAX_BLOCKS as usize) as u32, threads);
    // SAFETY: the caller's promise.
    gpu.enqueue(operands, |queue| unsafe {
        queue.launch(kernel, shape, args)
    })
}
