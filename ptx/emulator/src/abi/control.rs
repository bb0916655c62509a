//! The shared library's side of [`crate::Emulator`].

use std::sync::Arc;

use crate::control::{Controls, DeviceOptions, Live, Rewriter, Sink, Str, Usage, WireReport};
use crate::driver::machine::Machine;
use crate::driver::{handles, thread};
use crate::exec::Shape;
use crate::lock;

#[unsafe(no_mangle)]
static GLASS_EMULATOR_CONTROLS: Controls = Controls {
    edition: Controls::EDITION,
    add_device,
    live,
    usage,
    fail_call,
    last_error,
    start_recording,
    stop_recording,
    set_rewriter,
};

/// On a machine with no driver, there is no ordinal that works.
extern "C" fn add_device(options: DeviceOptions) -> usize {
    Machine::any().map_or(0, |machine| machine.add_device(options))
}

extern "C" fn live(ordinal: usize) -> Live {
    handles::live_on(ordinal)
}

extern "C" fn usage() -> Usage {
    thread::with(|thread| thread.usage)
}

extern "C" fn fail_call(nth: u64) -> bool {
    thread::with(|thread| {
        let call = (nth > 0).then(|| thread.usage.driver_calls.saturating_add(nth));
        std::mem::replace(&mut thread.failing_call, call).is_some()
    })
}

extern "C" fn last_error(sink: Sink<Str>) {
    if let Some(error) = thread::with(|thread| thread.last_error.clone()) {
        sink.send(Str::new(&error.cause));
    }
}

extern "C" fn start_recording() {
    thread::with(|thread| thread.recorders.push(Arc::default()));
}

extern "C" fn stop_recording(sink: Sink<WireReport>) {
    let Some(recorder) = thread::with(|thread| thread.recorders.pop()) else {
        return;
    };
    for marker in std::mem::take(&mut *lock(&recorder.markers)) {
        // A fault stays with its context, for the program's next call to find.
        let _ = marker.wait();
    }
    for report in lock(&recorder.reports).iter().flatten() {
        sink.send(WireReport {
            kernel: Str::new(&report.kernel),
            shape: Shape {
                grid: report.grid,
                block: report.block,
                dynamic_shared_bytes: report.dynamic_shared_bytes,
            },
            counts: report.counts,
        });
    }
}

extern "C" fn set_rewriter(rewriter: &mut Option<Rewriter>) {
    thread::with(|thread| std::mem::swap(&mut thread.rewriter, rewriter));
}
