//! The interface through which an operation gets scratch memory and launches its kernels.

use std::sync::Arc;

use super::allocation::Allocation;
use super::commands::Command;
use super::context::Context;
use super::kernel::{Args, Kernel, Launch};
use super::modules::Function;
use super::stream_state::StreamState;
use super::work_buffers::WorkBuffers;
use crate::heap::reserve;
use crate::{Error, Result, error};

/// Enough for a reduction's partial results, so that scratch rarely grows.
const FIRST_SCRATCH: usize = 1 << 17;

/// A stream whose operands are ready, for the length of one operation.
pub struct Queue<'q> {
    pub(super) context: &'q Arc<Context>,
    pub(super) stream_state: &'q Arc<StreamState>,
    pub(super) buffers: &'q mut WorkBuffers,
    pub(super) is_captured: bool,
}

impl Queue<'_> {
    /// At least `bytes` of the stream's own device memory, aligned to 256 and holding whatever was
    /// left there. Ask once in an operation: a larger request frees the earlier memory. The memory
    /// may be freed as soon as the operation is queued.
    pub fn scratch<T>(&mut self, bytes: usize) -> Result<*mut T> {
        if let Some(scratch) = self
            .buffers
            .scratch
            .as_ref()
            .filter(|old| old.bytes() >= bytes)
        {
            return Ok(scratch.ptr());
        }
        reserve(&mut self.buffers.outgrown, self.is_captured.into())?;
        let (old, bytes) = (self.buffers.scratch.take(), bytes.max(FIRST_SCRATCH));
        let scratch = if self.is_captured {
            self.buffers.outgrown.extend(old);
            // A captured graph keeps each outgrown scratch, so doubling bounds their total.
            Allocation::zeroed_outside_capture(
                self.context,
                bytes.checked_next_power_of_two().unwrap_or(bytes),
            )
        } else {
            drop(old);
            let allocate = || Allocation::new(self.context, self.stream_state, bytes);
            match allocate() {
                // The pool could not free this stream's spare, because this operation holds the
                // lock on its work buffers.
                Err(Error::OutOfMemory(_)) if self.buffers.spare.take().is_some() => allocate(),
                outcome => outcome,
            }
        };
        Ok(self.buffers.scratch.insert(scratch?).ptr())
    }

    /// The size of [`zeros`](Self::zeros).
    pub const ZERO_BYTES: usize = 65 << 10;

    /// Memory of the stream's own, through which the blocks of a grid signal to each other. It is
    /// aligned to 256 and holds zeros, and every kernel must leave it so.
    pub fn zeros(&mut self) -> Result<*mut u8> {
        let zeros = match self.buffers.zeros.take() {
            Some(zeros) => zeros,
            None if self.is_captured => {
                Allocation::zeroed_outside_capture(self.context, Self::ZERO_BYTES)?
            }
            None => Allocation::zeroed(self.context, self.stream_state, Self::ZERO_BYTES)?,
        };
        Ok(self.buffers.zeros.insert(zeros).ptr())
    }

    /// Queues a kernel. Arguments that do not have its signature are an error.
    ///
    /// # Safety
    /// The function was loaded on this GPU. With these arguments and this shape, it touches only
    /// scratch and the elements of the operands that were enqueued, and writes only the outputs
    /// among them.
    pub unsafe fn launch<A: Args>(
        &mut self,
        function: Function<'_>,
        shape: Launch,
        args: A,
    ) -> Result<()> {
        let Function { kernel, handle, .. } = function;
        let Kernel { symbol, params, .. } = *kernel;
        if params != A::TYPES {
            return Err(error!(
                Driver,
                "{symbol} takes {params:?}, not {:?}",
                A::TYPES
            ));
        }
        let command = Command {
            kernel,
            function: handle,
            serial: function.serial,
            shape,
        };
        // SAFETY: the signature matches. A `Graph` holds its stream, which keeps the modules
        // loaded. Whatever next uses or frees an operand flushes this stream's recorded launches
        // first. The caller vouches for the rest.
        unsafe {
            self.stream_state
                .launch(command, args.addresses().as_mut(), !self.is_captured)
        }
    }
}
