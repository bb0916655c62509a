//! The kernels that a GPU has loaded.
//!
//! The driver takes up to a second to compile a module. Each module therefore has a lock of its own,
//! and only a call that needs that very module waits for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::{ptr, thread};

use super::api::Handle;
use super::compiler::{self, Compiled, LoadMethod};
use super::driver::Driver;
use super::generated;
use super::kernel::{Kernel, Module};
use super::lock;
use crate::Result;
use crate::cpu::pool::has_room_for_threads;
use crate::heap::{reserve, reserve_entry};

/// A kernel must opt in to more dynamic shared memory than this.
pub(super) const USUAL_SHARED_BYTES: u32 = 48 << 10;

/// With no driver cache, 8 threads beside an H200 compile 7 times as fast as one.
const MOST_COMPILERS: usize = 16;
/// The driver's compiler gets the stack that a program's main thread usually has.
const COMPILER_STACK: usize = 8 << 20;

pub struct Modules {
    driver: Arc<Driver>,
    /// The most dynamic shared memory that a block can have.
    pub shared_limit: u32,
    /// By the address of the [`Module`].
    loaded: Mutex<HashMap<usize, Arc<Mutex<Loaded>>>>,
    pub(super) generated: Mutex<Vec<Arc<generated::Loaded>>>,
    /// The driver's answers, by function, threads and shared bytes, so that a warm call asks nothing.
    occupancies: Mutex<HashMap<(Handle, u32, u32), u32>>,
}

#[derive(Default)]
struct Loaded {
    module: Option<Compiled>,
    functions: Vec<(&'static Kernel, Handle)>,
}

/// A loaded kernel. A launch requires one, which ensures that nothing is compiled under the
/// submission lock.
#[derive(Clone, Copy)]
pub struct Function<'g> {
    /// Its entry in the catalogue.
    pub kernel: &'static Kernel,
    pub(super) handle: Handle,
    /// 0 for a prebuilt kernel, and unique for a generated one, because the driver may reuse the
    /// handle of an unloaded function.
    pub(super) serial: u64,
    modules: &'g Modules,
}

impl Modules {
    pub fn new(driver: Arc<Driver>, shared_limit: u32) -> Self {
        Self {
            driver,
            shared_limit: shared_limit.max(USUAL_SHARED_BYTES),
            loaded: Mutex::default(),
            generated: Mutex::default(),
            occupancies: Mutex::default(),
        }
    }

    /// Loads the kernel, and its module, if this is their first use.
    pub fn function(
        &self,
        kernel: &'static Kernel,
        module: &'static Module,
    ) -> Result<Function<'_>> {
        self.function_by(kernel, module, LoadMethod::InContext)
    }

    /// Loads kernels, each of which has a module to itself, in parallel on as many threads as will
    /// start.
    pub fn preload(
        &self,
        kernels: impl Iterator<Item = (&'static Kernel, &'static Module)> + Send,
    ) -> Result<()> {
        let is_loaded = |module| {
            self.slot(module)
                .is_ok_and(|slot| !lock(&slot).functions.is_empty())
        };
        let mut missing = kernels.filter(|&(_, module)| !is_loaded(module)).peekable();
        let helpers = match (missing.peek(), &self.driver.api.libraries) {
            (Some(_), Some(_)) if has_room_for_threads(MOST_COMPILERS * COMPILER_STACK) => {
                thread::available_parallelism()
                    .map_or(1, usize::from)
                    .min(MOST_COMPILERS)
                    - 1
            }
            _ => 0,
        };
        let (missing, failure) = (Mutex::new(missing), Mutex::new(None));
        let work = || {
            for (kernel, module) in std::iter::from_fn(|| lock(&missing).next()) {
                if let Err(error) = self.function_by(kernel, module, LoadMethod::AsLibrary) {
                    lock(&failure).get_or_insert(error);
                    return;
                }
            }
        };
        thread::scope(|scope| {
            let start = |_: &usize| {
                thread::Builder::new()
                    .stack_size(COMPILER_STACK)
                    .spawn_scoped(scope, work)
                    .is_ok()
            };
            (0..helpers).take_while(start).for_each(drop);
            work();
        });
        lock(&failure).take().map_or(Ok(()), Err)
    }

    fn slot(&self, module: &'static Module) -> Result<Arc<Mutex<Loaded>>> {
        let (slots, key) = (&mut *lock(&self.loaded), ptr::from_ref(module).addr());
        if let Some(slot) = slots.get(&key) {
            return Ok(Arc::clone(slot));
        }
        reserve_entry(slots)?;
        Ok(Arc::clone(slots.entry(key).or_default()))
    }

    fn function_by(
        &self,
        kernel: &'static Kernel,
        module: &'static Module,
        method: LoadMethod,
    ) -> Result<Function<'_>> {
        let slot = self.slot(module)?;
        let loaded = &mut *lock(&slot);
        let known = loaded.functions.iter().find(|(k, _)| ptr::eq(*k, kernel));
        let handle = match known {
            Some(&(_, handle)) => handle,
            None => self
                .driver
                .with_context(|| self.load(loaded, kernel, module, method))?,
        };
        Ok(Function {
            kernel,
            handle,
            serial: 0,
            modules: self,
        })
    }

    fn load(
        &self,
        loaded: &mut Loaded,
        kernel: &'static Kernel,
        from: &Module,
        method: LoadMethod,
    ) -> Result<Handle> {
        reserve(&mut loaded.functions, 1)?;
        let Compiled { module, .. } = match loaded.module {
            Some(module) => module,
            None => {
                *loaded
                    .module
                    .insert(compiler::load(&self.driver, from.name, from.ptx, method)?)
            }
        };
        // SAFETY: modules stay loaded until `self` is dropped.
        let function = unsafe { compiler::function(&self.driver, module, kernel.symbol) }?;
        let shared_bytes = kernel.shared_bytes.min(self.shared_limit);
        if shared_bytes > USUAL_SHARED_BYTES {
            // SAFETY: as above.
            unsafe { compiler::allow_shared(&self.driver, function, shared_bytes) }?;
        }
        loaded.functions.push((kernel, function));
        Ok(function)
    }
}

impl Drop for Modules {
    fn drop(&mut self) {
        let slots = lock(&self.loaded);
        for module in slots.values().filter_map(|slot| lock(slot).module) {
            // SAFETY: every stream holds its context, and drains itself before letting go.
            unsafe { compiler::unload(&self.driver, module) };
        }
    }
}

impl<'g> Function<'g> {
    pub(super) fn generated(
        kernel: &'static Kernel,
        handle: Handle,
        serial: u64,
        modules: &'g Modules,
    ) -> Self {
        Self {
            kernel,
            handle,
            serial,
            modules,
        }
    }

    /// How many blocks of this size fit on one multiprocessor, and at least 1.
    pub fn resident_blocks(self, threads: u32, shared_bytes: u32) -> Result<u32> {
        let (known, question) = (
            &self.modules.occupancies,
            (self.handle, threads, shared_bytes),
        );
        if let Some(&blocks) = lock(known).get(&question) {
            return Ok(blocks);
        }
        // SAFETY: the module stays loaded while its owner is borrowed.
        let blocks = self.modules.driver.get(
            "asking for a kernel's occupancy",
            0,
            |api, blocks| unsafe {
                let query = api.cuOccupancyMaxActiveBlocksPerMultiprocessor;
                query(blocks, self.handle, threads as i32, shared_bytes as usize)
            },
        )?;
        let known = &mut *lock(known);
        reserve_entry(known)?;
        Ok(*known.entry(question).or_insert(blocks.max(1) as u32))
    }
}
