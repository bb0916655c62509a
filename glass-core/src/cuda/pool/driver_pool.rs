//! One of the driver's stream-ordered pools, and how much idle memory it may keep.

use std::sync::Arc;

use super::MOST_IDLE;
use crate::Result;
use crate::cuda::api::{Handle, NOT_SUPPORTED, OUT_OF_MEMORY, PoolProperties};
use crate::cuda::driver::Driver;

/// The driver's release threshold counts used and idle memory together, so it is moved with the
/// bytes in use, in steps of this size.
const STEP: usize = 64 << 20;
const RELEASE_THRESHOLD: u32 = 4;
const RESERVED_MEM_CURRENT: u32 = 5;

pub struct DriverPool {
    handle: Handle,
    /// The bytes that are allocated, and whose free has not been queued.
    used: usize,
    /// The release threshold that the driver was last given.
    threshold: usize,
    /// What it held of the device's memory when the driver was last asked.
    reserved: usize,
    /// The value of the owner's free counter at this pool's latest free.
    pub last_free: u64,
    driver: Arc<Driver>,
}

impl DriverPool {
    /// `None` if the driver cannot make one. Each reserves addresses for twice the GPU's memory,
    /// which a limit such as `ulimit -v` may not allow.
    pub fn create(driver: &Arc<Driver>) -> Result<Option<Self>> {
        let (mut handle, properties) = (Handle::NULL, PoolProperties::on(driver.device));
        // SAFETY: the pointers are to a handle and to the properties.
        match unsafe { (driver.api.cuMemPoolCreate)(&mut handle, &properties) } {
            NOT_SUPPORTED | OUT_OF_MEMORY => return Ok(None),
            status => driver.api.check(status, "creating a memory pool")?,
        }
        Ok(Some(Self {
            handle,
            used: 0,
            threshold: 0,
            reserved: 0,
            last_free: 0,
            driver: Arc::clone(driver),
        }))
    }

    pub fn handle(&self) -> Handle {
        self.handle
    }

    /// Applies an allocation or a queued free to `used`, and moves the release threshold to match.
    pub fn count(&mut self, change: impl FnOnce(usize) -> usize) {
        self.used = change(self.used);
        let wanted = self.used / STEP * STEP + MOST_IDLE;
        if std::mem::replace(&mut self.threshold, wanted) != wanted {
            // SAFETY: the pool is alive, and this attribute is a `u64`.
            self.driver
                .release("limiting the memory pool", |api| unsafe {
                    (api.cuMemPoolSetAttribute)(self.handle, RELEASE_THRESHOLD, &(wanted as u64))
                });
        }
    }

    /// What it holds of the device's memory.
    pub fn reserved(&mut self) -> usize {
        let mut reserved = self.reserved as u64;
        // SAFETY: the pool is alive, and this attribute is a `u64`.
        self.driver
            .release("measuring the memory pool", |api| unsafe {
                (api.cuMemPoolGetAttribute)(self.handle, RESERVED_MEM_CURRENT, &mut reserved)
            });
        self.reserved = reserved as usize;
        self.reserved
    }

    /// What it holds beyond the bytes in use. That includes memory whose free is still queued.
    pub fn idle(&mut self) -> usize {
        self.reserved().saturating_sub(self.used)
    }

    /// Whether it has grown since it was last measured, and yet has over `bytes` idle.
    pub fn has_grown_despite(&mut self, bytes: usize) -> bool {
        let before = self.reserved;
        self.idle() > bytes && self.reserved > before
    }

    /// Returns idle memory beyond `keep` to the device. The driver releases only memory whose free
    /// it has seen finish, in a [synchronisation](crate::cuda::stream::StreamRef::synchronize_in_driver).
    pub fn trim(&mut self, keep: usize) {
        self.reserved = self.reserved.min(self.used + keep);
        // SAFETY: the pool is alive.
        self.driver
            .release("trimming the memory pool", |api| unsafe {
                (api.cuMemPoolTrimTo)(self.handle, self.used + keep)
            });
    }
}

impl Drop for DriverPool {
    fn drop(&mut self) {
        // SAFETY: the pool is ours, and the driver lets its queued frees finish.
        self.driver
            .release("destroying the memory pool", |api| unsafe {
                (api.cuMemPoolDestroy)(self.handle)
            });
    }
}
