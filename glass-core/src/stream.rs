//! An ordered queue of work on one device, which also allocates its memory.

use std::alloc::Layout;
use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use crate::buffer::Storage;
use crate::cpu::Cpu;
use crate::cpu::block::Block;
use crate::cuda::Gpu;
use crate::cuda::allocation::Allocation;
use crate::device::Kind;
use crate::memory_space::{Access, MemorySpace};
use crate::{Buffer, Device, Error, Result, Slice, SliceMut, error};

/// Runs operations in the order of the calls.
///
/// A CPU stream runs each call at once. A CUDA stream queues it, and a call that returns a value
/// waits for it. Either way, a call has finished with the caller's host memory when it returns.
/// Threads may share a stream, and may call from inside rayon.
///
/// ```
/// let stream = glass_core::Device::best()?.stream()?;
/// let mut buffer = stream.zeros::<f32>(4)?;
/// stream.upload_into(&[1.0, 2.0], buffer.slice_mut(1..3)?)?;
/// assert_eq!(stream.download(&buffer)?, [0.0, 1.0, 2.0, 0.0]);
/// # Ok::<(), glass_core::Error>(())
/// ```
pub struct Stream {
    device: Device,
    engine: Engine,
}

#[derive(Clone)]
enum Engine {
    Cpu(Cpu),
    Cuda(Arc<Gpu>),
}

/// The two arms of every operation's `match`.
#[derive(Clone, Copy)]
pub enum Backend<'s> {
    /// Run now, on the host.
    Cpu(Cpu),
    /// Queue on a GPU.
    Cuda(&'s Gpu),
}

impl Device {
    /// A new stream. On the CPU, large calls use the threads of rayon's current pool, or the
    /// calling thread alone if that pool cannot start.
    ///
    /// # Errors
    /// [`Config`](Error::Config) for a bad `GLASS_SIMD`; [`Driver`](Error::Driver) on a GPU.
    #[doc(alias("cublasCreate", "cudaStreamCreate"))]
    pub fn stream(&self) -> Result<Stream> {
        self.new_stream(false)
    }

    /// A new stream whose calls stay on the calling thread and never touch rayon's pool, for
    /// real-time threads. On a GPU it is the same as [`stream`](Self::stream).
    ///
    /// # Errors
    /// As [`stream`](Self::stream).
    pub fn serial_stream(&self) -> Result<Stream> {
        self.new_stream(true)
    }

    /// A stream that shares every call that is long enough, whatever else the process is doing. Tests use it
    /// to reach the threaded code with small operands.
    #[doc(hidden)]
    pub fn eager_stream(&self) -> Result<Stream> {
        let mut stream = self.stream()?;
        if let Engine::Cpu(cpu) = &mut stream.engine {
            *cpu = cpu.awake();
        }
        Ok(stream)
    }

    fn new_stream(&self, serial: bool) -> Result<Stream> {
        Ok(match &self.kind {
            Kind::Cpu(instruction_set) => {
                Stream::on_cpu(self, Cpu::new(instruction_set.clone()?, serial))
            }
            Kind::Cuda(gpu) => Stream::on_gpu(self, Gpu::new(gpu, &self.tuning)?),
        })
    }
}

impl Stream {
    fn on_cpu(device: &Device, cpu: Cpu) -> Self {
        let (device, engine) = (device.clone(), Engine::Cpu(cpu));
        Self { device, engine }
    }

    pub(crate) fn on_gpu(device: &Device, gpu: Gpu) -> Self {
        let (device, engine) = (device.clone(), Engine::Cuda(Arc::new(gpu)));
        Self { device, engine }
    }

    /// A second handle to the same stream.
    pub(crate) fn clone_handle(&self) -> Self {
        let (device, engine) = (self.device.clone(), self.engine.clone());
        Self { device, engine }
    }

    /// The device that this stream runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A new buffer of `len` zeros.
    ///
    /// # Errors
    /// [`Overflow`](Error::Overflow) or [`OutOfMemory`](Error::OutOfMemory) if it is too large;
    /// [`Driver`](Error::Driver) on a GPU.
    #[doc(alias("cudaMalloc", "cuMemAlloc"))]
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.allocate(len, Gpu::zeros)
    }

    /// A new buffer holding a copy of `host`.
    ///
    /// # Errors
    /// [`OutOfMemory`](Error::OutOfMemory) if it is too large; [`Driver`](Error::Driver) on a GPU.
    pub fn upload<T: Pod>(&self, host: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.allocate(host.len(), Gpu::allocate)?;
        self.upload_into(host, &mut buffer)?;
        Ok(buffer)
    }

    /// Waits for everything queued on this stream.
    ///
    /// # Errors
    /// [`Driver`](Error::Driver) if queued work faulted.
    #[doc(alias = "cudaStreamSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        match self.backend() {
            Backend::Cpu(_) => Ok(()),
            Backend::Cuda(gpu) => gpu.synchronize(),
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn backend(&self) -> Backend<'_> {
        match &self.engine {
            Engine::Cpu(cpu) => Backend::Cpu(*cpu),
            Engine::Cuda(gpu) if cfg!(feature = "cuda") => Backend::Cuda(gpu),
            // With this arm unreachable, a CPU-only build can drop every kernel launch and its PTX.
            Engine::Cuda(_) => unreachable!("a GPU needs the cuda feature"),
        }
    }

    /// Refuses an operand that is not in this device's memory.
    #[inline]
    pub(crate) fn check(&self, operation: &str, operand: &str, access: Access<'_>) -> Result<()> {
        match self.can_use(access.space) {
            true => Ok(()),
            false => Err(self.wrong_device(operation, &operand, access.space)),
        }
    }

    /// Whether memory in `space` is on this stream's device.
    #[inline]
    pub(crate) fn can_use(&self, space: MemorySpace<'_>) -> bool {
        match (self.backend(), space.0) {
            (Backend::Cpu(_), None) => true,
            (Backend::Cuda(gpu), Some(memory)) => gpu.owns(memory),
            _ => false,
        }
    }

    /// [`check`](Self::check) for each of a call's operands. `names` are for the error.
    #[doc(hidden)]
    #[inline(always)]
    pub fn check_all<const N: usize>(
        &self,
        operation: &str,
        names: &[&str; N],
        operands: [Access<'_>; N],
    ) -> Result<()> {
        // A small CPU call takes nanoseconds, so the common case is inline, with its operands in
        // registers.
        if matches!(self.engine, Engine::Cpu(_)) && operands.iter().all(|operand| operand.is_host())
        {
            return Ok(());
        }
        self.check_each(operation, names, &{ operands })
    }

    #[inline(never)]
    fn check_each(&self, operation: &str, names: &[&str], operands: &[Access<'_>]) -> Result<()> {
        let mut named = names.iter().zip(operands);
        named.try_for_each(|(name, &operand)| self.check(operation, name, operand))
    }

    #[cold]
    pub(crate) fn wrong_device(
        &self,
        operation: &str,
        operand: &dyn fmt::Display,
        space: MemorySpace<'_>,
    ) -> Error {
        let device = &self.device;
        let advice = match (space.0, self.backend()) {
            (None, _) => "upload it first",
            (Some(_), Backend::Cpu(_)) => "download it first",
            (Some(_), Backend::Cuda(_)) => "it belongs to another device or context",
        };
        error!(
            WrongDevice,
            "{operation}: {operand} is on {space:?} but the stream is on {device}: {advice}"
        )
    }

    /// A new buffer. It is zeroed on the CPU; on a GPU, `on_gpu` allocates it.
    fn allocate<T: Pod>(
        &self,
        len: usize,
        on_gpu: impl FnOnce(&Gpu, usize) -> Result<Allocation>,
    ) -> Result<Buffer<T>> {
        let layout = layout_of::<T>(len)?;
        let storage = match self.backend() {
            Backend::Cpu(_) => Storage::Host(Block::zeroed(layout.size(), layout.align())?),
            Backend::Cuda(gpu) => Storage::Cuda(on_gpu(gpu, layout.size())?),
        };
        // SAFETY: the storage was allocated for `len` elements just above. The host never
        // dereferences a device address, and the driver aligns it for any kernel.
        Ok(unsafe { Buffer::new(storage, len) })
    }
}

impl Gpu {
    /// Calls `work` with at least `bytes` of uninitialised device memory. Unlike the stream's
    /// scratch, its contents last from one `enqueue` to the next.
    pub fn with_temporary(
        &self,
        bytes: usize,
        work: impl FnOnce(SliceMut<'_, u8>) -> Result<()>,
    ) -> Result<()> {
        self.with_temporary_allocation(layout_of::<u8>(bytes)?.size(), |memory| {
            // SAFETY: the allocation has that many bytes, and is lent to this call alone.
            work(unsafe {
                Slice::new(memory.ptr(), bytes, MemorySpace(Some(memory))).assume_unique()
            })
        })
    }
}

pub(crate) fn layout_of<T>(len: usize) -> Result<Layout> {
    let size = size_of::<T>();
    Layout::array::<T>(len).map_err(|_| {
        error!(
            Overflow,
            "a buffer of {len} elements of {size} bytes overflows the address space"
        )
    })
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stream({})", self.device)
    }
}
