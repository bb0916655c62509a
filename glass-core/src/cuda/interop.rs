//! Sharing contexts, streams and buffers with a program's own cudarc code.

use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::{CudaContext, CudaStream, DeviceRepr};

use super::context_handle::ContextHandle;
use super::order::DeviceResource;
use super::{Context, Gpu, OpenGpu, stream};
use crate::device::Kind;
use crate::memory::{slice_mut_of, slice_of};
use crate::memory_space::Access;
use crate::stream::Backend;
use crate::{Device, Memory, MemoryMut, Result, Stream, error};

/// `CU_STREAM_PER_THREAD`.
const PER_THREAD_STREAM: usize = 2;

impl Device {
    /// The GPU of a cudarc context. Needs the `cuda` feature.
    ///
    /// cudarc records no events for a context that has only its default stream. So if one of ours is
    /// that context's first other stream, making it waits for the default stream's work.
    ///
    /// # Errors
    /// [`Unavailable`](crate::Error::Unavailable) if the driver or the GPU is too old.
    pub fn from_cudarc(context: &Arc<CudaContext>) -> Result<Self> {
        Self::on_gpu(Context::adopt(ContextHandle::of_cudarc(context)?)?)
    }

    /// Panics on the CPU.
    fn opened(&self) -> &OpenGpu {
        match &self.kind {
            Kind::Cuda(opened) => opened,
            Kind::Cpu(_) => unreachable!("only a GPU has a cudarc context"),
        }
    }
}

impl Stream {
    /// Queues work on a cudarc stream, in order with the program's own. Needs the `cuda` feature.
    ///
    /// ```no_run
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let theirs = cudarc::driver::CudaContext::new(0)?.default_stream();
    /// let numbers = theirs.clone_htod(&[1.0f32, 2.0])?;
    /// let ours = glass_core::Stream::from_cudarc(&theirs)?;
    /// assert_eq!(ours.download(&numbers)?, [1.0, 2.0]);
    /// # Ok(()) }
    /// ```
    ///
    /// For the per-thread default stream, which is candle's, the work goes on the legacy default
    /// stream. CUDA orders that with every thread's default stream, so the result may be used from any
    /// thread. It cannot be captured.
    ///
    /// While the program captures any other stream, a call that only queues kernels is captured. The
    /// [`Buffer`](crate::Buffer)s, scratch, tables and modules that it needs last as long as that
    /// graph. The program must keep its own cudarc memory alive, and order the graph's launches with
    /// other streams. A call that would wait, or read the host's memory, is an [`Err`] that leaves the
    /// capture valid.
    ///
    /// # Errors
    /// As [`Device::from_cudarc`].
    #[doc(alias = "cublasSetStream")]
    pub fn from_cudarc(stream: &Arc<CudaStream>) -> Result<Self> {
        // The per-thread handle names a different stream on each thread, and a `Stream` can be shared
        // between threads. The legacy default stream is implicitly ordered with all of those.
        let stream = match stream.cu_stream().addr() {
            PER_THREAD_STREAM => &stream.context().default_stream(),
            _ => stream,
        };
        let device = Device::from_cudarc(stream.context())?;
        let opened = device.opened();
        let stream = stream::Stream::of_cudarc(&opened.context.driver, Arc::clone(stream));
        let gpu = Gpu::around(opened, stream, &device.tuning)?;
        gpu.stream_state.share();
        Ok(Self::on_gpu(&device, gpu))
    }

    /// The cudarc stream underneath, to launch the program's own kernels on. Needs the `cuda`
    /// feature.
    ///
    /// Inside [`Graph::run`](crate::Graph::run) it flushes the recorded launches, as
    /// [`kernel_arg`](Self::kernel_arg) does. So call it again there before each use of the stream
    /// that must come after them. The stream may be captured, as [`from_cudarc`](Self::from_cudarc)
    /// describes.
    ///
    /// # Errors
    /// [`WrongDevice`](crate::Error::WrongDevice) on the CPU; [`Driver`](crate::Error::Driver) if
    /// those launches cannot be queued.
    pub fn as_cudarc(&self) -> Result<&Arc<CudaStream>> {
        let stream_state = &self.gpu("as_cudarc")?.stream_state;
        let Some(stream) = &stream_state.owned.cudarc else {
            unreachable!("a GPU's streams are cudarc's");
        };
        self.device().opened().context_handle.share();
        stream_state.share();
        stream_state.flush().map(|()| stream)
    }

    /// A pointer for a kernel on [`as_cudarc`](Self::as_cudarc) to read. This stream is ordered
    /// after the memory's last writer, and later writers and its drop are ordered after the kernel.
    /// Needs the `cuda` feature.
    ///
    /// # Errors
    /// [`WrongDevice`](crate::Error::WrongDevice) unless `memory` is in a [`Buffer`](crate::Buffer)
    /// of this GPU; [`Driver`](crate::Error::Driver).
    pub fn kernel_arg<'a, T: Pod>(
        &'a self,
        memory: impl Memory<'a, Element = T>,
    ) -> Result<KernelArg<'a>> {
        let slice = slice_of(memory);
        self.lend("kernel_arg", slice.raw.ptr.addr(), slice.access())
    }

    /// As [`kernel_arg`](Self::kernel_arg), for a kernel that writes the memory.
    ///
    /// # Errors
    /// As there.
    pub fn kernel_arg_mut<'a, T: Pod>(
        &'a self,
        memory: impl MemoryMut<'a, Element = T>,
    ) -> Result<KernelArg<'a>> {
        let slice = slice_mut_of(memory);
        self.lend("kernel_arg_mut", slice.raw().ptr.addr(), slice.access())
    }

    fn lend<'a>(
        &self,
        operation: &str,
        address: usize,
        access: Access<'_>,
    ) -> Result<KernelArg<'a>> {
        let gpu = self.gpu(operation)?;
        self.check(operation, "the memory", access)?;
        if access.space.0.is_some_and(DeviceResource::is_external) {
            return Err(error!(
                WrongDevice,
                "{operation}: the memory is cudarc's: give it to the kernel directly"
            ));
        }
        gpu.enqueue(&[access], |_| gpu.stream_state.flush())?;
        Ok(KernelArg(address as u64, PhantomData))
    }

    fn gpu(&self, operation: &str) -> Result<&Gpu> {
        match self.backend() {
            Backend::Cuda(gpu) => Ok(gpu),
            Backend::Cpu(_) => Err(error!(WrongDevice, "{operation}: the stream is on the CPU")),
        }
    }
}

/// A buffer's device pointer, for `launch_builder(..).arg(&pointer)`. It borrows the buffer and the
/// stream, so nothing else can use that memory between [`Stream::kernel_arg`] and the launch. Ask again for each
/// launch.
#[derive(Debug)]
#[repr(transparent)]
pub struct KernelArg<'a>(u64, PhantomData<&'a ()>);

// SAFETY: it is a transparent `u64`, which is how a kernel takes a pointer.
unsafe impl DeviceRepr for KernelArg<'_> {}

impl KernelArg<'_> {
    /// The device address, for a pointer table or another CUDA library.
    pub fn address(&self) -> u64 {
        self.0
    }
}
