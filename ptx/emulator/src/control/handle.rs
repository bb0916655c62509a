//! A test's handle on the loaded emulator.

use std::fmt;
use std::path::Path;

use super::values::{DeviceOptions, Live, Usage};
use super::wire::{Controls, Rewriter, Sink, Str, WireReport};
use crate::report::LaunchReport;

/// A handle on the loaded emulator, from [`load`](crate::load).
///
/// Tests share a process, so all that it offers is confined to one thread or one device.
#[derive(Clone, Copy)]
pub struct Emulator {
    pub(super) controls: &'static Controls,
    pub(super) path: &'static Path,
}

impl fmt::Debug for Emulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Emulator").field(&self.path).finish()
    }
}

/// Runs a closure when dropped, so also after a panic.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

impl Emulator {
    /// The shared library's file, for a child process's `LD_PRELOAD`.
    pub fn path(self) -> &'static Path {
        self.path
    }

    /// Makes a device for the caller alone and returns its ordinal, which `cuDeviceGet` accepts
    /// but `cuDeviceGetCount` leaves out. A fault on it disturbs no other test, and is not printed.
    pub fn add_device(self, options: DeviceOptions) -> usize {
        (self.controls.add_device)(options)
    }

    /// What all threads hold on a device.
    pub fn live(self, ordinal: usize) -> Live {
        (self.controls.live)(ordinal)
    }

    /// This thread's totals so far.
    pub fn usage(self) -> Usage {
        (self.controls.usage)()
    }

    /// Makes this thread's `nth` driver call from now, counting from 1, return
    /// `CUDA_ERROR_UNKNOWN`. That call does nothing, unless it is one that frees.
    pub fn fail_call(self, nth: u64) {
        (self.controls.fail_call)(nth);
    }

    /// Undoes [`fail_call`](Self::fail_call), and returns whether the failure was still to come.
    pub fn cancel_failure(self) -> bool {
        (self.controls.fail_call)(0)
    }

    /// The cause of the last error that the driver returned to this thread.
    pub fn last_error(self) -> Option<String> {
        let mut cause = None;
        (self.controls.last_error)(Sink::new(&mut |text: Str| {
            cause = Some(text.get().to_owned())
        }));
        cause
    }

    /// Runs `work`, waits for the launches that it queued on this thread, and gives their reports
    /// in the order they were queued. A launch that faults has no report.
    pub fn launches<T>(self, work: impl FnOnce() -> T) -> (T, Vec<LaunchReport>) {
        let mut reports = Vec::new();
        let mut receive = |WireReport {
                               kernel,
                               shape,
                               counts,
                           }| {
            reports.push(LaunchReport {
                kernel: kernel.get().to_owned(),
                grid: shape.grid,
                block: shape.block,
                dynamic_shared_bytes: shape.dynamic_shared_bytes,
                counts,
            });
        };
        (self.controls.start_recording)();
        let stop = Finally(|| (self.controls.stop_recording)(Sink::new(&mut receive)));
        let result = work();
        drop(stop);
        (result, reports)
    }

    /// Runs `work`, passing each module that this thread loads meanwhile through `rewrite`.
    /// This is for mutation tests. A panic in `rewrite` aborts, as it is called from the driver.
    pub fn rewriting_ptx<T>(self, rewrite: impl Fn(&str) -> String, work: impl FnOnce() -> T) -> T {
        let mut rewriter = Some(Rewriter::new(&rewrite));
        (self.controls.set_rewriter)(&mut rewriter);
        let _restore = Finally(|| (self.controls.set_rewriter)(&mut rewriter));
        work()
    }
}
