//! The device memory that kernels work in, and how much of it an idle stream keeps.

use std::sync::{Arc, Mutex, Weak};

use super::allocation::Allocation;
use super::lock;
use crate::Result;
use crate::heap::reserve;

/// A stream keeps a scratch, and a spare, of up to this size. Allocating and freeing take the host as
/// long as a launch, and more than this takes longer to fill, which hides them.
pub const MOST_KEPT: usize = 32 << 20;

/// A stream's own, or a captured graph's. Each part is made on first use.
#[derive(Default)]
pub struct WorkBuffers {
    pub scratch: Option<Allocation>,
    pub zeros: Option<Allocation>,
    /// What the stream last lent to an operation of several steps.
    pub spare: Option<Allocation>,
    /// A captured graph needs its earlier scratch for as long as it lives.
    pub outgrown: Vec<Allocation>,
}

impl WorkBuffers {
    /// Frees a scratch that is too large to keep, in stream order.
    pub fn shrink(&mut self) {
        self.scratch.take_if(|scratch| scratch.bytes() > MOST_KEPT);
    }
}

/// The tools of each of a GPU's streams.
#[derive(Default)]
pub struct WorkBufferRegistry(Mutex<Vec<Weak<Mutex<WorkBuffers>>>>);

impl WorkBufferRegistry {
    /// A new stream's. They are locked while an operation is being queued.
    pub fn add(&self) -> Result<Arc<Mutex<WorkBuffers>>> {
        let all = &mut *lock(&self.0);
        all.retain(|buffers| buffers.strong_count() > 0);
        reserve(all, 1)?;
        let buffers = Arc::default();
        all.push(Arc::downgrade(&buffers));
        Ok(buffers)
    }

    /// Frees the scratch and the spare of each stream that is not queueing an operation.
    pub fn release_idle(&self) {
        for buffers in lock(&self.0).iter().filter_map(Weak::upgrade) {
            if let Ok(mut buffers) = buffers.try_lock() {
                (buffers.scratch, buffers.spare) = (None, None);
            }
        }
    }
}
