//! Kernels whose PTX is written at run time, and which are unloaded when nothing needs them.

use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

use super::api::Handle;
use super::compiler::{self, Compiled, LoadMethod};
use super::context::Context;
use super::driver::{ContextId, Driver};
use super::kernel::{Args, Kernel, Launch};
use super::modules::{Function, USUAL_SHARED_BYTES};
use super::order::{DeviceResource, Submission};
use super::stream_state::StreamState;
use super::{Gpu, lock};
use crate::heap::{reserve, reserve_entry};
use crate::memory_space::{Access, MemorySpace};
use crate::mode::Mode;
use crate::{Result, error};

/// A kernel that was compiled from run-time PTX. It does not keep its GPU open.
///
/// Dropping it waits for the streams that have launched it, as the driver does to unload a module. A
/// graph that the program has captured keeps the module loaded for as long as it lives.
pub struct Generated(Weak<Loaded>);

/// The context owns one of these for each [`Generated`], and a captured graph shares it.
pub(super) struct Loaded {
    this: Weak<Self>,
    context: Weak<Context>,
    context_id: ContextId,
    signature: &'static Kernel,
    function: Handle,
    serial: u64,
    module: Mutex<Option<InUse>>,
}

/// A module, and the streams that may have launches of it queued. Dropping it unloads the module.
struct InUse {
    compiled: Compiled,
    users: Vec<Arc<StreamState>>,
    driver: Arc<Driver>,
}

impl Gpu {
    /// Has the driver compile `ptx`, whose entry point has the symbol and the parameters of `signature`
    /// and takes up to `shared_bytes` of dynamic shared memory.
    pub fn compile(
        &self,
        signature: &'static Kernel,
        ptx: &str,
        shared_bytes: u32,
    ) -> Result<Generated> {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);
        let (context, driver) = (&self.context, &self.context.driver);
        let module = InUse {
            compiled: compiler::load(driver, signature.symbol, ptx, LoadMethod::AsLibrary)?,
            users: Vec::new(),
            driver: Arc::clone(driver),
        };
        // SAFETY: the module was loaded just above.
        let function =
            unsafe { compiler::function(driver, module.compiled.module, signature.symbol) }?;
        if shared_bytes > USUAL_SHARED_BYTES {
            // SAFETY: as above.
            unsafe { compiler::allow_shared(driver, function, shared_bytes) }?;
        }
        let loaded = Arc::new_cyclic(|this| Loaded {
            this: Weak::clone(this),
            context: Arc::downgrade(context),
            context_id: context.context_id(),
            signature,
            function,
            serial: NEXT_SERIAL.fetch_add(1, Relaxed),
            module: Mutex::new(Some(module)),
        });
        let generated = &mut *lock(&context.modules.generated);
        reserve(generated, 1)?;
        generated.push(Arc::clone(&loaded));
        Ok(Generated(Arc::downgrade(&loaded)))
    }
}

impl Generated {
    /// Whether it was compiled for the context of this stream.
    #[inline]
    pub fn is_on(&self, gpu: &Gpu) -> bool {
        self.loaded_on(gpu).is_some()
    }

    #[inline]
    fn loaded_on(&self, gpu: &Gpu) -> Option<Arc<Loaded>> {
        let is_there = |loaded: &Arc<Loaded>| ptr::eq(loaded.context.as_ptr(), &*gpu.context);
        self.0.upgrade().filter(is_there)
    }

    /// Queues one launch, after every conflicting use of `operands`.
    ///
    /// # Safety
    /// As [`Queue::launch`](super::Queue::launch).
    pub unsafe fn launch<A: Args>(
        &self,
        gpu: &Gpu,
        operands: &[Access<'_>],
        shape: Launch,
        args: A,
    ) -> Result<()> {
        let elsewhere = || error!(WrongDevice, "a kernel was compiled for another device");
        let loaded = self.loaded_on(gpu).ok_or_else(elsewhere)?;
        let (kernel, modules) = (loaded.signature, &gpu.context.modules);
        let function = Function::generated(kernel, loaded.function, loaded.serial, modules);
        // The module is passed as an operand, so that it records which streams launch it, and so
        // that a captured graph keeps it loaded.
        let mut all = [MemorySpace(Some(&*loaded)).access(Mode::Read); Self::MOST_OPERANDS + 1];
        all[1..=operands.len()].copy_from_slice(operands);
        // SAFETY: the module outlives the launch, and the caller vouches for the rest.
        gpu.enqueue(&all[..=operands.len()], |queue| unsafe {
            queue.launch(function, shape, args)
        })
    }

    /// The most operands of a [`launch`](Self::launch).
    pub const MOST_OPERANDS: usize = 32;
}

impl Drop for Generated {
    fn drop(&mut self) {
        // This reference is the last to go, so the module is unloaded with no lock held.
        if let Some(loaded) = self.0.upgrade()
            && let Some(context) = loaded.context.upgrade()
        {
            lock(&context.modules.generated).retain(|other| !Arc::ptr_eq(other, &loaded));
        }
    }
}

impl DeviceResource for Loaded {
    fn context_id(&self) -> ContextId {
        self.context_id
    }

    fn acquire(&self, submission: &mut Submission<'_>, _: Mode) -> Result<()> {
        if let (Some(dependencies), Some(this)) =
            (&mut submission.dependencies, self.this.upgrade())
        {
            reserve_entry(&mut dependencies.memory)?;
            // No device address is this high, so the key cannot be an allocation's.
            dependencies.memory.insert(!self.serial, this);
        } else if let Some(InUse { users, .. }) = &mut *lock(&self.module)
            && users
                .iter()
                .all(|user| user.id != submission.stream_state.id)
        {
            users.retain(|user| !user.is_retired());
            reserve(users, 1)?;
            users.push(Arc::clone(submission.stream_state));
        }
        Ok(())
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        let module = lock(&self.module).take();
        // A context that is closing has no streams left, and so nothing queued.
        if let (Some(module), Some(context)) = (module, self.context.upgrade())
            && !module.drain()
        {
            context.deferred.add(move || module.drain());
        }
    }
}

impl InUse {
    /// Waits for the streams that have launched the module. Returns false while one of them is
    /// capturing, and so cannot be waited for.
    fn drain(&self) -> bool {
        let mut users = self.users.iter().filter(|user| !user.is_retired());
        users.all(|user| {
            let is_free = !user.is_capturing();
            if is_free {
                self.driver.in_destructor(|| user.finish());
            }
            is_free
        })
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        // SAFETY: its users have been drained. A graph's recorded launches are matched by serial
        // number, which no later module has, so none of them is launched again.
        unsafe { compiler::unload(&self.driver, self.compiled) };
    }
}
