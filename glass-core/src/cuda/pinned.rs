//! Host memory that the GPU can reach directly.
//!
//! `cuMemFreeHost` waits for the whole GPU. So a dropped block is kept as a spare, and spares are
//! freed only by calls that may wait anyway.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::api::Handle;
use super::driver::Driver;
use super::lock;
use crate::Result;
use crate::heap::reserve;

const MOST_SPARE_BYTES: usize = 64 << 20;
/// `CU_MEMHOSTALLOC_DEVICEMAP`. It is not write-combined, which would be slow to read back.
const MAPPED: u32 = 2;

pub struct PinnedMemory {
    blocks: Mutex<Blocks>,
    driver: Arc<Driver>,
}

#[derive(Default)]
struct Blocks {
    /// The size of each block in use, by its address.
    lent: BTreeMap<usize, usize>,
    /// The oldest first.
    spare: Vec<(Handle, usize)>,
}

/// Uninitialised pinned memory. No queued work may use it once it is dropped.
pub struct PinnedBlock {
    start: Handle,
    bytes: usize,
    source: Arc<PinnedMemory>,
}

impl PinnedMemory {
    pub fn new(driver: &Arc<Driver>) -> Arc<Self> {
        Arc::new(Self {
            blocks: Mutex::default(),
            driver: Arc::clone(driver),
        })
    }

    /// At least `bytes`, which is not zero.
    pub fn take(self: &Arc<Self>, bytes: usize) -> Result<PinnedBlock> {
        self.driver.with_context(|| {
            let spare = {
                let blocks = &mut *lock(&self.blocks);
                let spare = &mut blocks.spare;
                // Every lent block has a place among the spares, so that its drop allocates nothing.
                reserve(spare, blocks.lent.len() + 1)?;
                let fits = |&(_, size): &(Handle, usize)| (size / 2..=size).contains(&bytes);
                spare
                    .iter()
                    .rposition(fits)
                    .map(|index| spare.remove(index))
            };
            let (start, bytes) = match spare {
                Some(spare) => spare,
                None => (self.allocate(bytes)?, bytes),
            };
            lock(&self.blocks).lent.insert(start.0.addr(), bytes);
            Ok(PinnedBlock {
                start,
                bytes,
                source: Arc::clone(self),
            })
        })
    }

    fn allocate(&self, bytes: usize) -> Result<Handle> {
        self.trim();
        // SAFETY: the pointer is to an address.
        self.driver.get(
            format_args!("pinning {bytes} bytes"),
            Handle::NULL,
            |api, start| unsafe { (api.cuMemHostAlloc)(start, bytes, MAPPED) },
        )
    }

    /// Whether all of `host` lies in one block.
    pub fn holds(&self, host: &[u8]) -> bool {
        let (range, blocks) = (host.as_ptr_range(), lock(&self.blocks));
        let before = blocks.lent.range(..=range.start.addr()).next_back();
        before.is_some_and(|(start, bytes)| range.end.addr() <= start + bytes)
    }

    /// Frees the spares that are over the limit.
    pub fn trim(&self) {
        self.keep_at_most(MOST_SPARE_BYTES);
    }

    fn keep_at_most(&self, most: usize) {
        let excess = || {
            let spare = &mut lock(&self.blocks).spare;
            (spare.iter().map(|block| block.1).sum::<usize>() > most).then(|| spare.remove(0).0)
        };
        for start in std::iter::from_fn(excess) {
            // SAFETY: nothing uses a spare.
            self.driver.release("freeing pinned memory", |api| unsafe {
                (api.cuMemFreeHost)(start)
            });
        }
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        self.keep_at_most(0);
    }
}

impl PinnedBlock {
    pub fn ptr(&self) -> *mut u8 {
        self.start.0.cast()
    }

    /// Its address in the GPU's address space.
    pub fn device_address(&self) -> Result<u64> {
        // SAFETY: the block is mapped, and the pointer is to an address.
        self.source
            .driver
            .get("mapping pinned memory", 0, |api, address| unsafe {
                (api.cuMemHostGetDevicePointer_v2)(address, self.start, 0)
            })
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        let mut blocks = lock(&self.source.blocks);
        blocks.lent.remove(&self.start.0.addr());
        blocks.spare.push((self.start, self.bytes));
    }
}
