//! One GPU: its limits, its loaded kernels, and the lock that orders its streams.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use super::driver::{self, Handle};
use super::kernel::Module;
use super::lock;
use super::order::{Clock, Owner};
use crate::occupancy::Limits;
use crate::{Result, error};

/// A fact that the driver knows about a GPU.
#[derive(Clone, Copy, Debug)]
pub enum Attribute {
    CapabilityMajor,
    CapabilityMinor,
    SmCount,
    ThreadsPerSm,
    BlocksPerSm,
    RegistersPerSm,
    SharedBytesPerSm,
}

/// The architecture that the PTX is compiled for.
const OLDEST_CAPABILITY: u32 = 6;

/// Two of ours for one driver context would each order its buffers without the other.
static OPEN: Mutex<Vec<(Owner, Weak<Context>)>> = Mutex::new(Vec::new());

pub struct Context {
    pub(super) driver: driver::Context,
    pub name: String,
    pub(super) sm_count: u32,
    pub(super) clock: Mutex<Clock>,
    loaded: Mutex<Loaded>,
}

/// A GPU, and the cudarc handle that it was opened through. cudarc orders a handle's slices only if
/// it has counted the streams made from that very handle, so that is where ours are made.
#[derive(Clone)]
pub struct Opened {
    pub context: Arc<Context>,
    pub(super) handle: driver::Context,
}

/// Modules are known by the address of their text.
#[derive(Default)]
struct Loaded {
    modules: HashMap<usize, Handle>,
    functions: HashMap<(usize, &'static str), Handle>,
    resident_blocks: HashMap<(usize, u32, u32), u32>,
}

impl Context {
    pub fn first_usable() -> Result<Opened> {
        let others = 1..driver::device_count()?;
        Self::open(0).or_else(|reason| {
            let mut usable = others.filter_map(|ordinal| Self::open(ordinal).ok());
            usable.next().ok_or(reason)
        })
    }

    pub fn open(ordinal: usize) -> Result<Opened> {
        let count = driver::device_count()?;
        let missing = || {
            error!(
                Unavailable,
                "there is no cuda:{ordinal}: the NVIDIA driver finds {count} device(s)"
            )
        };
        // cudarc would truncate it to the ordinal of another GPU.
        i32::try_from(ordinal).map_err(|_| missing())?;
        match driver::Context::primary(ordinal) {
            Err(_) if ordinal >= count => Err(missing()),
            opened => Self::adopt(opened?),
        }
    }

    pub(super) fn adopt(handle: driver::Context) -> Result<Opened> {
        let context = Self::shared(handle.clone())?;
        Ok(Opened { context, handle })
    }

    fn shared(driver: driver::Context) -> Result<Arc<Self>> {
        let owner = driver.owner();
        let mut open = lock(&OPEN);
        open.retain(|(_, context)| context.strong_count() > 0);
        let mut same = open.iter().filter(|(known, _)| *known == owner);
        if let Some(context) = same.find_map(|(_, context)| context.upgrade()) {
            return Ok(context);
        }
        let (name, major) = (
            driver.name()?,
            driver.attribute(Attribute::CapabilityMajor)?,
        );
        if major < OLDEST_CAPABILITY {
            let (ordinal, minor) = (owner.ordinal, driver.attribute(Attribute::CapabilityMinor)?);
            return Err(error!(
                Unavailable,
                "cuda:{ordinal} ({name}) has compute capability {major}.{minor}, but the kernels \
                 need {OLDEST_CAPABILITY}.0"
            ));
        }
        let context = Arc::new(Self {
            sm_count: driver.attribute(Attribute::SmCount)?.max(1),
            driver,
            name,
            clock: Mutex::default(),
            loaded: Mutex::default(),
        });
        open.push((owner, Arc::downgrade(&context)));
        Ok(context)
    }

    pub fn owner(&self) -> Owner {
        self.driver.owner()
    }

    pub fn attribute(&self, attribute: Attribute) -> Result<u32> {
        self.driver.attribute(attribute)
    }

    pub fn limits(&self) -> Result<Limits> {
        Ok(Limits {
            compute_capability: (
                self.attribute(Attribute::CapabilityMajor)?,
                self.attribute(Attribute::CapabilityMinor)?,
            ),
            sm_count: self.sm_count,
            threads_per_sm: self.attribute(Attribute::ThreadsPerSm)?,
            blocks_per_sm: self.attribute(Attribute::BlocksPerSm)?,
            registers_per_sm: self.attribute(Attribute::RegistersPerSm)?,
            shared_bytes_per_sm: self.attribute(Attribute::SharedBytesPerSm)?,
        })
    }

    /// Loads the kernel, and its module, if this is their first use.
    pub(super) fn function(&self, module: &Module, name: &'static str) -> Result<Handle> {
        let key = module.ptx.as_ptr().addr();
        let mut loaded = lock(&self.loaded);
        if let Some(&function) = loaded.functions.get(&(key, name)) {
            return Ok(function);
        }
        self.driver.bind()?;
        let handle = match loaded.modules.get(&key) {
            Some(&handle) => handle,
            None => self.driver.load(module.name, module.ptx)?,
        };
        loaded.modules.insert(key, handle);
        // SAFETY: modules stay loaded until `self` is dropped.
        let function = unsafe { self.driver.function(handle, name) }?;
        loaded.functions.insert((key, name), function);
        Ok(function)
    }

    pub(super) fn resident_blocks(
        &self,
        module: &Module,
        name: &'static str,
        threads: u32,
        shared_bytes: u32,
    ) -> Result<u32> {
        let function = self.function(module, name)?;
        let key = (function.0.addr(), threads, shared_bytes);
        let mut loaded = lock(&self.loaded);
        if let Some(&blocks) = loaded.resident_blocks.get(&key) {
            return Ok(blocks);
        }
        self.driver.bind()?;
        // SAFETY: modules stay loaded until `self` is dropped.
        let blocks = unsafe { self.driver.resident_blocks(function, threads, shared_bytes) }?;
        loaded.resident_blocks.insert(key, blocks);
        Ok(blocks)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        for &module in lock(&self.loaded).modules.values() {
            // SAFETY: every stream holds its context, and drains itself before letting go.
            unsafe { self.driver.unload(module) };
        }
    }
}
