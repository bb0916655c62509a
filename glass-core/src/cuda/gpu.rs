//! One CUDA stream: how an operation is ordered after the other uses of its operands, and then
//! queued.
//!
//! Locks are taken in this order: `workspace`, the work buffers, the context's submission lock, and
//! the stream state's recording.

use std::sync::{Arc, Mutex, Weak};

use bytemuck::Pod;

use super::allocation::Allocation;
use super::capture::CaptureResources;
use super::context::{Context, OpenGpu};
use super::kernel::{Kernel, Launch, Module};
use super::last_release::OpenHandle;
use super::lock;
use super::modules::Function;
use super::order::{CaptureDependencies, DeviceResource, Submission, first_error};
use super::pinned::PinnedBlock;
use super::queue::Queue;
use super::recording::Recording;
use super::staging::{RESULT_BYTES, StagingRing};
use super::stream::{Capture, Stream, captured};
use super::stream_state::StreamState;
use super::work_buffers::{MOST_KEPT, WorkBuffers};
use crate::heap::reserve;
use crate::memory_space::{Access, MemorySpace};
use crate::mode::Mode;
use crate::tuning::{Table, Tuning};
use crate::{Result, error};

/// Why an upload is refused during a capture.
pub(super) const UPLOADING: &str = "an upload cannot read the host's memory";

/// The CUDA side of a [`Stream`](crate::Stream).
pub struct Gpu {
    /// Held for a whole operation, so that threads which share the stream do not share its staging
    /// memory.
    workspace: Mutex<Workspace>,
    /// Any stream that is short of memory may free these.
    buffers: Arc<Mutex<WorkBuffers>>,
    pub(super) stream_state: Arc<StreamState>,
    pub(super) context: Arc<Context>,
    pub(crate) tuning: Tuning,
    target: u32,
    shared_limit: u32,
    _handle: Arc<OpenHandle>,
}

/// A stream's host-side resources. Each is created on first use.
#[derive(Default)]
pub(super) struct Workspace {
    ring: Option<StagingRing>,
    /// The resources of the program's latest capture of this stream.
    resources: Weak<Mutex<CaptureResources>>,
}

impl Workspace {
    pub fn ring(&mut self, context: &Arc<Context>) -> Result<&mut StagingRing> {
        match &mut self.ring {
            Some(ring) => Ok(ring),
            empty => Ok(empty.insert(StagingRing::new(context)?)),
        }
    }
}

impl Gpu {
    pub(crate) fn new(gpu: &OpenGpu, tuning: &Tuning) -> Result<Self> {
        Self::around(
            gpu,
            gpu.context_handle.new_stream(&gpu.context.driver)?,
            tuning,
        )
    }

    pub(super) fn around(
        OpenGpu {
            context,
            target,
            shared_limit,
            handle,
            ..
        }: &OpenGpu,
        stream: Stream,
        tuning: &Tuning,
    ) -> Result<Self> {
        let stream_state = StreamState::new(&context.driver, stream)?;
        context.pool.register(&stream_state)?;
        let buffers = context.work_buffers.add()?;
        Ok(Self {
            workspace: Mutex::default(),
            buffers,
            stream_state,
            context: Arc::clone(context),
            tuning: tuning.clone(),
            target: *target,
            shared_limit: *shared_limit,
            _handle: Arc::clone(handle),
        })
    }

    /// The GPU's name, as the driver gives it.
    pub fn name(&self) -> &str {
        &self.context.name
    }

    /// The number of multiprocessors. It makes no driver call.
    pub fn sm_count(&self) -> u32 {
        self.context.sm_count
    }

    /// The architecture: 86 for compute capability 8.6.
    pub fn architecture(&self) -> u32 {
        self.context.architecture
    }

    /// The newest architecture whose instructions may be used, which `GLASS_PTX` can lower.
    pub fn target(&self) -> u32 {
        self.target
    }

    /// The most dynamic shared memory that a block can have.
    pub fn shared_limit(&self) -> u32 {
        self.shared_limit
    }

    /// The memory that the library's pools hold on this GPU, in use or not.
    pub fn reserved_bytes(&self) -> usize {
        self.context.pool.reserved()
    }

    /// Whether a kernel has a build that this GPU runs, and that `GLASS_PTX` allows.
    pub fn runs(&self, kernel: &Kernel) -> bool {
        kernel.module_for(self.target).is_some()
    }

    /// The best build of a kernel, which the driver compiles if this is its first use.
    pub fn load(&self, kernel: &'static Kernel) -> Result<Function<'_>> {
        let module = self.module_of(kernel)?;
        self.context.modules.function(kernel, module)
    }

    /// Loads those of the kernels that this GPU runs.
    pub fn preload(
        &self,
        kernels: impl IntoIterator<Item = &'static Kernel, IntoIter: Send>,
    ) -> Result<()> {
        let target = self.target;
        let usable = kernels
            .into_iter()
            .filter_map(|kernel| Some((kernel, kernel.module_for(target)?)));
        self.context.modules.preload(usable)
    }

    /// Runs a kernel that tests the GPU, as one block, and returns whether it wrote 1. The verdict
    /// is cached for each device, so only the first call waits. It runs on a private stream, so it
    /// disturbs no graph or capture.
    ///
    /// # Safety
    /// The kernel takes the address of a `u32`, and touches no other global memory.
    pub unsafe fn self_test(&self, kernel: &'static Kernel) -> Result<bool> {
        let (name, verdicts) = (self.module_of(kernel)?.name, &self.context.self_tests);
        if let Some(&(_, passed)) = lock(verdicts).iter().find(|known| known.0 == name) {
            return Ok(passed);
        }
        let (function, shape) = (self.load(kernel)?, Launch::linear(1, kernel.threads));
        let (context, mut verdict) = (&self.context, 0u32);
        context.driver.with_context(|| {
            let (stream_state, buffers) = (
                &StreamState::private(&context.driver)?,
                &mut WorkBuffers::default(),
            );
            let out = Allocation::zeroed(context, stream_state, size_of::<u32>())?;
            let mut queue = Queue {
                context,
                stream_state,
                buffers,
                is_captured: false,
            };
            // SAFETY: the caller's promise, and the copy is over before `verdict` is read or dropped.
            unsafe {
                queue.launch(function, shape, (out.ptr::<u32>(),))?;
                let host = (&raw mut verdict).cast();
                stream_state
                    .stream()
                    .copy_out(out.address(), host, size_of::<u32>())
                    .and(stream_state.finish())?;
            }
            stream_state.retire();
            Ok(())
        })?;
        let verdicts = &mut *lock(verdicts);
        reserve(verdicts, 1)?;
        verdicts.push((name, verdict == 1));
        Ok(verdict == 1)
    }

    fn module_of(&self, kernel: &Kernel) -> Result<&'static Module> {
        let (symbol, target) = (kernel.symbol, self.target);
        let missing = || error!(Unavailable, "{symbol} has no build for sm_{target}");
        kernel.module_for(target).ok_or_else(missing)
    }

    /// Allocates the stream's pinned memory and first scratch, and loads the core's own kernel, now
    /// rather than at their first use.
    pub fn prepare(&self) -> Result<()> {
        self.load(&super::gather_scatter::KERNEL)?;
        lock(&self.workspace).ring(&self.context)?;
        self.enqueue(&[], |queue| {
            queue.zeros().and(queue.scratch::<u8>(0)).map(drop)
        })
    }

    /// Orders the stream after every conflicting use of `operands`, and lets `work` queue kernels.
    /// `work` must not call back into a stream, or drop a buffer.
    pub fn enqueue(
        &self,
        operands: &[Access<'_>],
        work: impl FnOnce(&mut Queue<'_>) -> Result<()>,
    ) -> Result<()> {
        let workspace = &mut *lock(&self.workspace);
        let run = || match self.stream_state.capture()? {
            Capture::None => self.queue_uncaptured(operands, work),
            capture => {
                let resources = self.capture_resources(workspace, capture)?;
                let CaptureResources {
                    dependencies,
                    buffers,
                } = &mut *lock(&resources);
                self.queue(operands, buffers, Some(dependencies), work)
            }
        };
        match self.stream_state.is_recording() {
            true => run(),
            false => self.context.driver.with_context(run),
        }
    }

    /// As [`enqueue`](Self::enqueue), then waits for the value, of at most 64 bytes, that the
    /// kernels write to the address which `work` is given. That is the host's memory, so it is slow
    /// for a kernel to read, and not for atomics.
    pub fn enqueue_and_read<R: Pod>(
        &self,
        operands: &[Access<'_>],
        work: impl FnOnce(&mut Queue<'_>, *mut R) -> Result<()>,
    ) -> Result<R> {
        const { assert!(size_of::<R>() <= RESULT_BYTES) };
        let workspace = &mut *lock(&self.workspace);
        self.context.driver.with_context(|| {
            self.refuse_capture("a call that returns a value cannot wait")?;
            let (on_host, on_gpu) = workspace.ring(&self.context)?.result::<R>();
            self.queue_uncaptured(operands, |queue| work(queue, on_gpu))?;
            self.finish()?;
            // SAFETY: the slot is this stream's own, its kernels have finished, and any bytes are a
            // valid `Pod`.
            Ok(unsafe { on_host.read_unaligned() })
        })
    }

    #[inline]
    pub(crate) fn owns(&self, memory: &dyn DeviceResource) -> bool {
        memory.context_id() == self.context.context_id()
    }

    /// Memory for an upload to fill.
    pub(crate) fn allocate(&self, bytes: usize) -> Result<Allocation> {
        if bytes > 0 {
            self.context.deferred.poll();
            self.refuse_capture(UPLOADING)?;
        }
        Allocation::new(&self.context, &self.stream_state, bytes)
    }

    /// Calls `work` with temporary memory, even while the program captures the stream. Up to
    /// [`MOST_KEPT`] bytes are kept for the next call.
    pub(crate) fn with_temporary_allocation(
        &self,
        bytes: usize,
        work: impl FnOnce(&Allocation) -> Result<()>,
    ) -> Result<()> {
        if self.stream_state.capture()? != Capture::None {
            return work(&Allocation::zeroed_outside_capture(&self.context, bytes)?);
        } else if bytes > MOST_KEPT {
            return work(&self.allocate(bytes)?);
        }
        let spare = lock(&self.buffers).spare.take();
        let spare = spare.filter(|spare| spare.bytes() >= bytes);
        let memory = spare.map_or_else(|| self.allocate(bytes), Ok)?;
        let outcome = work(&memory);
        // Another thread may have stored a spare meanwhile. It is dropped after the lock is
        // released.
        let _other = lock(&self.buffers).spare.replace(memory);
        outcome
    }

    pub(crate) fn zeros(&self, bytes: usize) -> Result<Allocation> {
        if bytes == 0 {
            return self.allocate(0);
        }
        self.context.deferred.poll();
        if self.stream_state.capture()? == Capture::None {
            return Allocation::zeroed(&self.context, &self.stream_state, bytes);
        }
        // They are zeros now, and again at each launch of the program's graph.
        let zeros = Allocation::zeroed_outside_capture(&self.context, bytes)?;
        let operand = MemorySpace(Some(&zeros)).access(Mode::Write);
        // SAFETY: the memory is an operand, so the graph keeps it.
        self.enqueue(&[operand], |_| unsafe {
            self.stream_state.stream().zero(zeros.address(), bytes)
        })?;
        Ok(zeros)
    }

    /// `bytes` is not zero.
    pub(crate) fn pinned(&self, bytes: usize) -> Result<PinnedBlock> {
        self.context.pinned.take(bytes)
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        self.context.deferred.poll();
        self.context.driver.with_context(|| {
            self.refuse_capture("synchronize cannot wait")?;
            self.finish()?;
            self.context.pinned.trim();
            Ok(())
        })
    }

    /// Waits for the stream, which is not capturing, and then trims the memory pools.
    pub(super) fn finish(&self) -> Result<()> {
        self.stream_state.finish()?;
        self.context.pool.trim_after(&self.stream_state)
    }

    /// Runs `work` with this thread's launches going into `recording`, and flushes them even if it
    /// fails or panics. Inside another graph's run it only calls `work`.
    pub(crate) fn record<R>(
        &self,
        recording: &mut Recording,
        work: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        struct Run<'r>(&'r Gpu, Option<&'r mut Recording>);

        impl Run<'_> {
            fn stop(&mut self) -> Result<()> {
                self.1.take().map_or(Ok(()), |recording| {
                    let flushed = self.0.stream_state.stop_recording(recording);
                    lock(&self.0.buffers).shrink();
                    flushed
                })
            }
        }

        impl Drop for Run<'_> {
            fn drop(&mut self) {
                self.stop()
                    .unwrap_or_else(|error| self.0.context.driver.defer_error(error));
            }
        }

        let mut run = Run(
            self,
            self.stream_state
                .start_recording(recording)
                .then_some(recording),
        );
        let (outcome, flushed) = (work(), run.stop());
        outcome.and_then(|value| flushed.map(|()| value))
    }

    /// Runs a copy to or from the host, after flushing any recorded launches. During a capture it
    /// is an error that starts with `refusal`.
    pub(super) fn with_host(
        &self,
        refusal: &str,
        copy: impl FnOnce(&mut Workspace) -> Result<()>,
    ) -> Result<()> {
        let workspace = &mut *lock(&self.workspace);
        self.context.driver.with_context(|| {
            self.refuse_capture(refusal)?;
            self.stream_state.flush()?;
            copy(workspace)
        })
    }

    /// Looks something up in the device's tuning table.
    pub fn with_tuning<R>(&self, find: impl FnOnce(&Table) -> Option<R>) -> Option<R> {
        self.tuning.read(find)
    }

    fn refuse_capture(&self, refusal: &str) -> Result<()> {
        match self.stream_state.capture()? {
            Capture::None => Ok(()),
            _ => Err(captured(refusal)),
        }
    }

    #[cold]
    fn capture_resources(
        &self,
        workspace: &mut Workspace,
        capture: Capture,
    ) -> Result<Arc<Mutex<CaptureResources>>> {
        if let Some(resources) = workspace
            .resources
            .upgrade()
            .filter(|resources| lock(resources).dependencies.capture == capture)
        {
            return Ok(resources);
        }
        let resources = CaptureResources::attach(&self.context, capture)?;
        workspace.resources = Arc::downgrade(&resources);
        Ok(resources)
    }

    fn queue_uncaptured(
        &self,
        operands: &[Access<'_>],
        work: impl FnOnce(&mut Queue<'_>) -> Result<()>,
    ) -> Result<()> {
        let buffers = &mut *lock(&self.buffers);
        let outcome = self.queue(operands, buffers, None, work);
        // A free would flush the recorded launches and split the graph, so shrinking waits for the
        // end of the run.
        if !self.stream_state.is_recording() {
            buffers.shrink();
        }
        outcome
    }

    fn queue(
        &self,
        operands: &[Access<'_>],
        buffers: &mut WorkBuffers,
        dependencies: Option<&mut CaptureDependencies>,
        work: impl FnOnce(&mut Queue<'_>) -> Result<()>,
    ) -> Result<()> {
        let (context, stream_state, is_captured) =
            (&self.context, &self.stream_state, dependencies.is_some());
        self.submit(operands, dependencies, || {
            work(&mut Queue {
                context,
                stream_state,
                buffers,
                is_captured,
            })
        })
    }

    /// Under the submission lock: makes the stream wait for conflicting uses of `operands`, runs
    /// `work` to queue the operation, and marks the operands as used.
    pub(super) fn submit(
        &self,
        operands: &[Access<'_>],
        dependencies: Option<&mut CaptureDependencies>,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut counters = lock(&self.context.counters);
        let mut submission = Submission::begin(&self.stream_state, &mut counters, dependencies);
        self.acquire(&mut submission, operands)?;
        // A failure may come after a first launch, so the operands are released either way.
        work().and(Self::release(&mut submission, operands))
    }

    fn acquire(&self, submission: &mut Submission<'_>, operands: &[Access<'_>]) -> Result<()> {
        operands
            .iter()
            .try_for_each(|operand| match operand.space.0 {
                Some(memory) if self.owns(memory) => memory.acquire(submission, operand.mode),
                _ => Err(error!(
                    WrongDevice,
                    "an operand is not on the stream's device"
                )),
            })
    }

    fn release(submission: &mut Submission<'_>, operands: &[Access<'_>]) -> Result<()> {
        first_error(
            operands
                .iter()
                .filter_map(|operand| Some(operand.space.0?.release(submission, operand.mode))),
        )
    }
}

impl Drop for Gpu {
    /// Waits for the stream, since its queued work may use the staging ring and modules that are
    /// about to be freed. During a capture, that is deferred.
    fn drop(&mut self) {
        let mut workspace = std::mem::take(&mut *lock(&self.workspace));
        let mut buffers = std::mem::take(&mut *lock(&self.buffers));
        let (stream_state, context) = (Arc::clone(&self.stream_state), Arc::clone(&self.context));
        let mut close = move || {
            let is_free = !stream_state.is_capturing();
            if is_free {
                drop(std::mem::take(&mut buffers));
                context.driver.in_destructor(|| {
                    stream_state.finish()?;
                    context.pool.trim_after(&stream_state)
                });
                stream_state.retire();
                drop(workspace.ring.take());
            }
            is_free
        };
        if !close() {
            self.context.deferred.add(close);
        }
        self.context.deferred.poll();
    }
}
