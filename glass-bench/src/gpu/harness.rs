//! The kernels that make operands and read answers on the device, so that set-up costs no transfer.

use anyhow::{Result, bail};
use glass_core::backend::{Args, Backend, Gpu, Kernel, Launch};
use glass_core::{Buffer, Scalar, SliceMut, Stream};

use crate::catalogue::harness::{FILL, FINGERPRINT, POINT_AT_MEMBERS};

pub(super) const THREADS: u32 = 256;
/// Enough to fill an SM.
const BLOCKS_PER_SM: u32 = 8;

pub(crate) fn gpu_of(stream: &Stream) -> Result<&Gpu> {
    match stream.backend() {
        Backend::Cuda(gpu) => Ok(gpu),
        Backend::Cpu(_) => bail!("{} is not a GPU", stream.device()),
    }
}

/// Queues a kernel with a grid-stride loop over `len` items.
///
/// # Safety
/// `args` suit the kernel, and its memory is live and ordered after this stream.
unsafe fn launch_grid_stride<A: Args>(
    stream: &Stream,
    kernel: &'static Kernel,
    len: usize,
    args: A,
) -> Result<()> {
    let gpu = gpu_of(stream)?;
    let kernel = gpu.load(kernel)?;
    let most = (gpu.sm_count() * BLOCKS_PER_SM) as usize;
    let blocks = len.div_ceil(THREADS as usize).clamp(1, most);
    let shape = Launch::linear(blocks as u32, THREADS);
    // SAFETY: the caller vouches for the arguments.
    Ok(gpu.enqueue(&[], |queue| unsafe { queue.launch(kernel, shape, args) })?)
}

/// The address of memory that kernels on `stream` may now read and write.
pub(crate) fn address_of<T: Scalar>(stream: &Stream, memory: SliceMut<'_, T>) -> Result<*mut T> {
    Ok(stream.kernel_arg_mut(memory)?.address() as *mut T)
}

/// Writes the `len` random values that follow `origin`, as [`uniform`](crate::inputs::uniform) does.
///
/// # Safety
/// `out` holds `len` elements, and is ordered after this stream.
pub(crate) unsafe fn fill<T: Scalar>(
    stream: &Stream,
    out: *mut T,
    len: usize,
    origin: u32,
) -> Result<()> {
    // SAFETY: the caller vouches for the memory.
    unsafe { launch_grid_stride(stream, FILL.of::<T>(), len, (out, len as u64, origin)) }
}

/// A table whose entry `i` is the address of member `i * step % count`, of those `stride` apart.
pub(crate) fn pointer_table<T>(
    stream: &Stream,
    first: *mut T,
    stride: usize,
    count: usize,
    step: usize,
) -> Result<Buffer<u64>> {
    let mut table = stream.zeros::<u64>(count)?;
    let out = stream.kernel_arg_mut(&mut table)?.address();
    let member_bytes = (stride * size_of::<T>()) as u64;
    let args = (out, count as u64, first, member_bytes, step as u64);
    // SAFETY: it writes `count` entries and never follows `first`.
    unsafe { launch_grid_stride(stream, &POINT_AT_MEMBERS, count, args) }?;
    Ok(table)
}

/// A hash of every bit of `len` elements.
///
/// # Safety
/// `elements` holds that many, and is ordered after this stream.
pub(crate) unsafe fn fingerprint<T: Scalar>(
    stream: &Stream,
    elements: *mut T,
    len: usize,
) -> Result<u64> {
    let mut total = stream.zeros::<u64>(1)?;
    let words = len * size_of::<T>() / size_of::<u32>();
    let args = (
        elements,
        words as u64,
        stream.kernel_arg_mut(&mut total)?.address(),
    );
    // SAFETY: the caller vouches for the memory.
    unsafe { launch_grid_stride(stream, &FINGERPRINT, words, args) }?;
    Ok(stream.download(&total)?[0])
}
