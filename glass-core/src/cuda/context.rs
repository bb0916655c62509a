//! One GPU: its limits, its kernels, its memory, and the lock that orders its streams.

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, Weak};

use super::context_handle::{self, ContextHandle};
use super::deferred::DeferredCleanups;
use super::driver::{Attribute, ContextId, Driver};
use super::last_release::OpenHandle;
use super::modules::Modules;
use super::order::SubmissionCounters;
use super::pinned::PinnedMemory;
use super::pool::Pool;
use super::work_buffers::WorkBufferRegistry;
use super::{compiler, lock};
use crate::occupancy::Limits;
use crate::{Result, error};

/// The architecture for which every operation has a kernel.
const OLDEST_CAPABILITY: u32 = 6;

/// The open contexts. There must be only one `Context` for each driver context, or each would order
/// its buffers without knowing of the other's streams.
static OPEN: Mutex<Vec<(ContextId, Weak<Context>)>> = Mutex::new(Vec::new());

/// The state that all devices, streams and buffers of one driver context share.
pub struct Context {
    pub(super) driver: Arc<Driver>,
    pub name: String,
    pub(super) sm_count: u32,
    /// The submission lock: it is held while an operation is ordered and queued.
    pub(super) counters: Mutex<SubmissionCounters>,
    /// 86 for compute capability 8.6.
    pub(super) architecture: u32,
    pub(super) modules: Modules,
    pub(super) pool: Pool,
    pub(super) pinned: Arc<PinnedMemory>,
    pub(super) deferred: DeferredCleanups,
    pub(super) work_buffers: WorkBufferRegistry,
    /// The number of [`OpenHandle`]s.
    pub(super) open_handles: Arc<AtomicUsize>,
    /// The verdict of each self-test that has run, by the name of its module.
    pub(super) self_tests: Mutex<Vec<(&'static str, bool)>>,
}

/// One opening of a GPU: the shared context, the cudarc handle that it came through, and this
/// device's limits.
#[derive(Clone)]
pub struct OpenGpu {
    pub context: Arc<Context>,
    pub(super) context_handle: Arc<ContextHandle>,
    /// No kernel for a later architecture than this is used.
    pub(super) target: u32,
    /// No block is given more dynamic shared memory than this.
    pub shared_limit: u32,
    pub(super) handle: Arc<OpenHandle>,
}

impl OpenGpu {
    pub fn limit_target(&mut self, newest: u32) {
        self.target = self.target.min(newest);
    }
}

impl Context {
    pub fn first_usable() -> Result<OpenGpu> {
        let others = 1..context_handle::device_count()?;
        Self::open(0).or_else(|reason| {
            let mut usable = others.filter_map(|ordinal| Self::open(ordinal).ok());
            usable.next().ok_or(reason)
        })
    }

    pub fn open(ordinal: usize) -> Result<OpenGpu> {
        let count = context_handle::device_count()?;
        let missing = || {
            error!(
                Unavailable,
                "there is no cuda:{ordinal}: the NVIDIA driver finds {count} device(s)"
            )
        };
        match ContextHandle::primary(i32::try_from(ordinal).map_err(|_| missing())?) {
            Err(_) if ordinal >= count => Err(missing()),
            opened => Self::adopt(opened?),
        }
    }

    pub(super) fn adopt(context_handle: ContextHandle) -> Result<OpenGpu> {
        let context = context_handle
            .driver
            .with_context(|| Self::shared(&context_handle.driver))?;
        let handle = Arc::new(OpenHandle::new(&context));
        context.deferred.poll();
        let (context_handle, target) = (Arc::new(context_handle), context.architecture);
        Ok(OpenGpu {
            shared_limit: context.modules.shared_limit,
            context,
            context_handle,
            target,
            handle,
        })
    }

    fn shared(driver: &Arc<Driver>) -> Result<Arc<Self>> {
        let context_id = driver.context_id();
        let mut open = lock(&OPEN);
        open.retain(|(_, context)| context.strong_count() > 0);
        let mut same = open.iter().filter(|(known, _)| *known == context_id);
        if let Some(context) = same.find_map(|(_, context)| context.upgrade()) {
            return Ok(context);
        }
        let (name, major, minor) = (
            driver.name()?,
            driver.attribute(Attribute::CapabilityMajor)?,
            driver.attribute(Attribute::CapabilityMinor)?,
        );
        if major < OLDEST_CAPABILITY {
            let ordinal = context_id.ordinal;
            return Err(error!(
                Unavailable,
                "cuda:{ordinal} ({name}) has compute capability {major}.{minor}, but the kernels \
                 need {OLDEST_CAPABILITY}.0"
            ));
        }
        compiler::check(driver)?;
        let context = Arc::new(Self {
            sm_count: driver.attribute(Attribute::SmCount)?.max(1),
            architecture: 10 * major + minor,
            modules: Modules::new(
                Arc::clone(driver),
                driver.attribute(Attribute::MostSharedBytesPerBlock)?,
            ),
            pool: Pool::new(driver)?,
            pinned: PinnedMemory::new(driver),
            deferred: DeferredCleanups::default(),
            work_buffers: WorkBufferRegistry::default(),
            open_handles: Arc::default(),
            driver: Arc::clone(driver),
            name,
            counters: Mutex::default(),
            self_tests: Mutex::default(),
        });
        open.push((context_id, Arc::downgrade(&context)));
        Ok(context)
    }

    pub fn context_id(&self) -> ContextId {
        self.driver.context_id()
    }

    fn attribute(&self, attribute: Attribute) -> Result<u32> {
        self.driver.attribute(attribute)
    }

    pub fn limits(&self) -> Result<Limits> {
        Ok(Limits {
            compute_capability: (self.architecture / 10, self.architecture % 10),
            sm_count: self.sm_count,
            threads_per_sm: self.attribute(Attribute::ThreadsPerSm)?,
            blocks_per_sm: self.attribute(Attribute::BlocksPerSm)?,
            registers_per_sm: self.attribute(Attribute::RegistersPerSm)?,
            shared_bytes_per_sm: self.attribute(Attribute::SharedBytesPerSm)?,
        })
    }
}
