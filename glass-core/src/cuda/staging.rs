//! A stream's pinned staging buffer, through which copies of pageable host memory pass.
//!
//! It is double-buffered. The host fills or empties one half while the GPU works on the other, so
//! small uploads do not wait, and a large copy takes little longer than the host's `memcpy`.

use std::sync::Arc;

use super::context::Context;
use super::pinned::PinnedBlock;
use super::stream::{Event, StreamRef};
use crate::Result;

/// The most that one claim can take.
pub const HALF: usize = 1 << 20;
/// The slot after the ring, where a kernel writes a call's return value for the host.
pub const RESULT_BYTES: usize = 64;

/// Its stream must have finished before it is dropped.
pub struct StagingRing {
    memory: PinnedBlock,
    device_address: u64,
    /// For each half, an event after the stream's last use of it.
    last_use: [Event; 2],
    half: usize,
    used: usize,
}

impl StagingRing {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let memory = context.pinned.take(2 * HALF + RESULT_BYTES)?;
        Ok(Self {
            last_use: [Event::new(&context.driver)?, Event::new(&context.driver)?],
            device_address: memory.device_address()?,
            memory,
            half: 0,
            used: 0,
        })
    }

    /// Room for `bytes`, up to [`HALF`], that no queued copy uses. It stays the caller's for one
    /// copy, which must be queued on `stream` before the next claim.
    pub fn claim(&mut self, stream: StreamRef<'_>, bytes: usize) -> Result<*mut u8> {
        assert!(bytes <= HALF);
        if self.used + bytes > HALF {
            stream.record(&self.last_use[self.half])?;
            self.wait_for_other_half()?;
            (self.half, self.used) = (1 - self.half, 0);
        }
        let start = self.half * HALF + self.used;
        self.used += bytes.next_multiple_of(64);
        Ok(self.memory.ptr().wrapping_add(start))
    }

    /// The address at which a kernel finds a claim.
    pub fn device_address_of(&self, claim: *mut u8) -> u64 {
        self.device_address + (claim.addr() - self.memory.ptr().addr()) as u64
    }

    /// Waits for the copies in the half that the last claim is not in.
    pub fn wait_for_other_half(&self) -> Result<()> {
        self.last_use[1 - self.half].synchronize()
    }

    /// The host's and the GPU's addresses of the result slot. They are constant, so a graph that
    /// writes there needs no update.
    pub fn result<R>(&self) -> (*const R, *mut R) {
        let on_gpu = std::ptr::without_provenance_mut(self.device_address as usize + 2 * HALF);
        (self.memory.ptr().wrapping_add(2 * HALF).cast(), on_gpu)
    }
}
