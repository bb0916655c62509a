//! The device memory that a stream's kernels work in, and how much of it an idle stream keeps.

use std::sync::{Arc, Mutex, Weak};

use super::allocation::Allocation;
use super::lock;
use crate::Result;
use crate::heap::reserve;

/// A stream keeps a scratch and a spare of up to this size each. Allocating and freeing cost the
/// host about as much as a launch, which is hidden behind the time to fill anything larger.
pub const MOST_KEPT: usize = 32 << 20;

/// The work buffers of a stream, or of a captured graph. Each is allocated on first use.
#[derive(Default)]
pub struct WorkBuffers {
    /// Uninitialised, and valid for one operation.
    pub scratch: Option<Allocation>,
    /// Counters and flags through which a grid's blocks signal. Every kernel leaves them zero.
    pub zeros: Option<Allocation>,
    /// The last temporary of an operation with several steps, kept for reuse.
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

/// The work buffers of all of a GPU's streams, so that an allocation can free them before it fails.
#[derive(Default)]
pub struct WorkBufferRegistry(Mutex<Vec<Weak<Mutex<WorkBuffers>>>>);

impl WorkBufferRegistry {
    /// Registers a new stream's buffers. Their lock is held while an operation is being queued.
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
