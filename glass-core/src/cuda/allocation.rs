//! A GPU allocation, whose free is ordered after all the queued work that uses it.

use std::sync::{Arc, Mutex};

use super::context::Context;
use super::driver::ContextId;
use super::lock;
use super::order::{DeviceResource, Submission, Users};
use super::pool::Block;
use super::stream_state::StreamState;
use crate::Result;
use crate::heap::reserve_entry;
use crate::mode::Mode;

/// Reference-counted, because a graph that the program has captured may keep the memory alive.
pub struct Allocation(Arc<Memory>);

struct Memory {
    /// Its address is zero when there are no bytes, and so no driver allocation.
    block: Block,
    bytes: usize,
    users: Mutex<Users>,
    context: Arc<Context>,
}

impl Allocation {
    /// Uninitialised memory, whose last writer is taken to be this stream. The stream is not
    /// capturing.
    pub(super) fn new(
        context: &Arc<Context>,
        stream_state: &Arc<StreamState>,
        bytes: usize,
    ) -> Result<Self> {
        let at = |block| {
            let (users, context) = (Mutex::new(Users::new(stream_state)), Arc::clone(context));
            Self(Arc::new(Memory {
                block,
                bytes,
                users,
                context,
            }))
        };
        match bytes {
            0 => Ok(at(Block::default())),
            _ => context.driver.with_context(|| {
                let make_room = || context.work_buffers.release_idle();
                context
                    .pool
                    .allocate(stream_state, bytes, make_room)
                    .map(at)
            }),
        }
    }

    /// As [`new`](Self::new), and zeroed in stream order.
    pub(super) fn zeroed(
        context: &Arc<Context>,
        stream_state: &Arc<StreamState>,
        bytes: usize,
    ) -> Result<Self> {
        context.driver.with_context(|| {
            let allocation = Self::new(context, stream_state, bytes)?;
            // SAFETY: a new allocation counts as written on this stream, so it outlives the work.
            unsafe { stream_state.stream().zero(allocation.address(), bytes) }?;
            Ok(allocation)
        })
    }

    /// Zeros for a stream that is capturing, and so cannot allocate. They are made on a temporary
    /// stream, which this waits for.
    pub(super) fn zeroed_outside_capture(context: &Arc<Context>, bytes: usize) -> Result<Self> {
        let stream_state = StreamState::private(&context.driver)?;
        let allocation = Self::zeroed(context, &stream_state, bytes)?;
        stream_state.finish()?;
        stream_state.retire();
        Ok(allocation)
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.bytes
    }

    pub(super) fn address(&self) -> u64 {
        self.0.block.address
    }

    #[inline]
    pub fn ptr<T>(&self) -> *mut T {
        std::ptr::without_provenance_mut(self.address() as usize)
    }
}

impl DeviceResource for Allocation {
    fn context_id(&self) -> ContextId {
        self.0.context.context_id()
    }

    fn acquire(&self, submission: &mut Submission<'_>, mode: Mode) -> Result<()> {
        if let Some(dependencies) = &mut submission.dependencies
            && !dependencies.memory.contains_key(&self.address())
        {
            reserve_entry(&mut dependencies.memory)?;
            dependencies
                .memory
                .insert(self.address(), Arc::clone(&self.0) as _);
        }
        lock(&self.0.users).admit(submission, mode)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let (block, bytes, users) = (self.block, self.bytes, lock(&self.users));
        // SAFETY: nothing more can be queued on the memory, so those are all its users.
        let must_wait = bytes > 0 && !unsafe { try_to_free(&self.context, block, &users) };
        if must_wait {
            let (context, users) = (Arc::clone(&self.context), users.clone());
            // SAFETY: as above, and a cleanup that has succeeded is not run again.
            self.context
                .deferred
                .add(move || unsafe { try_to_free(&context, block, &users) });
        }
    }
}

/// Frees the block in stream order. Returns false while one of its users is capturing, since
/// nothing can then be ordered after that stream's work.
///
/// # Safety
/// The memory is the pool's, and only `users` may have work that needs it.
unsafe fn try_to_free(context: &Context, block: Block, users: &Users) -> bool {
    let users = users
        .iter()
        .filter(|stream_state| !stream_state.is_retired());
    let mut is_free = false;
    context.driver.in_destructor(|| {
        is_free = !users
            .clone()
            .any(|stream_state| stream_state.is_capturing());
        if is_free {
            // SAFETY: the caller's promise, and a retired stream has finished its work.
            unsafe { context.pool.free(block, users) };
        }
        Ok(())
    });
    is_free
}
