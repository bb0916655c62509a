//! A stream's pinned memory, which every copy to or from the host passes through.
//!
//! It is a ring of two halves. Copies take the next free bytes of one half while the GPU may still
//! be reading the other, so small uploads do not wait and large ones overlap with the host's copy.

use std::sync::Arc;

use super::driver::{self, Handle};
use super::order::Lane;
use crate::Result;

/// The most that one claim can take.
pub const HALF: usize = 1 << 20;

pub struct Staging {
    memory: Handle,
    /// Each marks the stream's last use of a half.
    left_behind: [driver::Event; 2],
    half: usize,
    used: usize,
    lane: Arc<Lane>,
    context: driver::Context,
}

impl Staging {
    pub fn new(context: &driver::Context, lane: &Arc<Lane>) -> Result<Self> {
        Ok(Self {
            left_behind: [context.new_event()?, context.new_event()?],
            memory: context.allocate_pinned(2 * HALF)?,
            half: 0,
            used: 0,
            lane: Arc::clone(lane),
            context: context.clone(),
        })
    }

    /// Room for `bytes`, up to [`HALF`], that no queued copy uses. It stays the caller's for one
    /// copy, which must be queued before the next claim.
    pub fn claim(&mut self, bytes: usize) -> Result<*mut u8> {
        assert!(bytes <= HALF);
        if self.used + bytes > HALF {
            self.lane.stream.record(&self.left_behind[self.half])?;
            self.left_behind[1 - self.half].synchronize()?;
            (self.half, self.used) = (1 - self.half, 0);
        }
        let start = self.half * HALF + self.used;
        self.used += bytes.next_multiple_of(64);
        Ok(self.memory.0.cast::<u8>().wrapping_add(start))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.context.drain(&self.lane.stream);
        // SAFETY: the only stream that uses the memory has just finished.
        unsafe { self.context.free_pinned(self.memory) };
    }
}
