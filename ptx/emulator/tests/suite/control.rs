//! What a test can count, limit and make fail.

use cudarc::driver::result;
use cudarc::driver::sys::CUresult;
use glass_emulator::{DeviceOptions, Live, Profile};

use crate::gpu::{Gpu, assert_refused, emulator, shape};
use crate::snippet::module;

#[test]
fn memory_runs_out_and_comes_back() {
    let gpu = Gpu::with(DeviceOptions::new(Profile::Orin).memory(1000));
    let held = gpu.zeros::<u8>(600);
    assert_eq!(gpu.context.mem_get_info(), Ok((400, 1000)));
    assert_refused(
        gpu.stream.alloc_zeros::<u8>(401),
        CUresult::CUDA_ERROR_OUT_OF_MEMORY,
        "400 are free",
    );
    drop(held);
    gpu.zeros::<u8>(1000);
}

#[test]
fn what_is_made_and_freed_is_counted() {
    let gpu = Gpu::new();
    let (ordinal, before) = (gpu.ordinal, emulator().usage());
    let held = (
        gpu.zeros::<u32>(5),
        gpu.function(&module(""), "snippet"),
        gpu.context.new_event(None),
    );
    gpu.run(&held.1, shape(1, 1), &[0, 0]).unwrap();
    let (live, after) = (emulator().live(ordinal), emulator().usage());
    assert_eq!(
        [
            live.allocations,
            live.bytes,
            live.modules,
            live.events,
            live.streams
        ],
        [1, 20, 1, 1, 1]
    );
    assert_eq!(
        [
            after.allocations - before.allocations,
            after.launches - before.launches,
            after.waits - before.waits
        ],
        [1; 3]
    );
    drop(held);
    let live = emulator().live(ordinal);
    assert_eq!(
        [live.allocations, live.modules, live.events, live.contexts],
        [0, 0, 0, 1]
    );
    drop(gpu);
    assert_eq!(emulator().live(ordinal), Live::default());
}

#[test]
fn only_the_nth_call_of_this_thread_fails() {
    let _gpu = Gpu::new();
    let before = emulator().usage().driver_calls;
    emulator().fail_call(3);
    std::thread::spawn(|| (0..5).for_each(|_| result::init().unwrap()))
        .join()
        .unwrap();
    assert_eq!(
        [(); 4].map(|()| result::init().is_ok()),
        [true, true, false, true]
    );
    assert_eq!(emulator().usage().driver_calls - before, 4);
    assert!(!emulator().cancel_failure());
    emulator().fail_call(1);
    assert!(emulator().cancel_failure());
    result::init().unwrap();
}

#[test]
fn a_rewriter_changes_the_modules_loaded_within_it() {
    let gpu = Gpu::new();
    let store = || {
        gpu.snippet(shape(1, 1), 0, "st.global.b32 [base], 111;")
            .unwrap()[0]
    };
    assert_eq!(
        emulator().rewriting_ptx(|ptx| ptx.replace("111", "222"), store),
        222
    );
    assert_eq!(store(), 111);
}
