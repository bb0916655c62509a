//! Work runs as late as the rules allow, so that a missing wait shows.

use std::sync::Arc;

use cudarc::driver::sys::{self, CUevent_flags, CUresult};
use cudarc::driver::{CudaSlice, CudaStream, result};

use crate::gpu::{Gpu, cause, emulator, shape};
use crate::snippet::module;

/// A buffer that holds 1, with a copy of 2 into it queued on the GPU's stream.
fn pending_write(gpu: &Gpu) -> CudaSlice<u32> {
    let mut buffer = gpu.upload(&[1]);
    gpu.stream.synchronize().unwrap();
    gpu.stream.memcpy_htod(&[2], &mut buffer).unwrap();
    buffer
}

fn seen_by(stream: &Arc<CudaStream>, buffer: &CudaSlice<u32>) -> u32 {
    stream.clone_dtoh(buffer).unwrap()[0]
}

#[test]
fn another_stream_sees_a_write_only_after_waiting_for_it() {
    let gpu = Gpu::new();
    let (buffer, reader) = (pending_write(&gpu), gpu.context.new_stream().unwrap());
    assert_eq!(seen_by(&reader, &buffer), 1);
    assert_eq!(seen_by(&gpu.context.default_stream(), &buffer), 1);
    reader.join(&gpu.stream).unwrap();
    assert_eq!(seen_by(&reader, &buffer), 2);
}

#[test]
fn a_wait_covers_only_what_preceded_the_record_at_the_time() {
    let gpu = Gpu::new();
    let (mut buffer, reader) = (pending_write(&gpu), gpu.context.new_stream().unwrap());
    let event = gpu.stream.record_event(None).unwrap();
    reader.wait(&event).unwrap();
    gpu.stream.memcpy_htod(&[3], &mut buffer).unwrap();
    event.record(&gpu.stream).unwrap();
    assert_eq!(seen_by(&reader, &buffer), 2);
    gpu.context.synchronize().unwrap();
    assert_eq!(seen_by(&reader, &buffer), 3);
}

#[test]
fn the_legacy_stream_takes_turns_with_blocking_streams() {
    let gpu = Gpu::new();
    let (legacy, blocking) = (
        gpu.context.default_stream(),
        gpu.context.per_thread_stream(),
    );
    let mut buffer = legacy.clone_htod(&[1]).unwrap();
    assert_eq!(seen_by(&blocking, &buffer), 1);
    blocking.memcpy_htod(&[2], &mut buffer).unwrap();
    assert_eq!(seen_by(&legacy, &buffer), 2);
    blocking.memcpy_htod(&[3], &mut buffer).unwrap();
    legacy.synchronize().unwrap();
    assert_eq!(seen_by(&gpu.stream, &buffer), 3);
}

#[test]
fn a_destroyed_streams_work_is_neither_lost_nor_hurried() {
    let gpu = Gpu::new();
    let mut buffer = pending_write(&gpu);
    gpu.stream.synchronize().unwrap();
    gpu.context
        .new_stream()
        .unwrap()
        .memcpy_htod(&[3], &mut buffer)
        .unwrap();
    assert_eq!(seen_by(&gpu.stream, &buffer), 2);
    gpu.context.synchronize().unwrap();
    assert_eq!(seen_by(&gpu.stream, &buffer), 3);
}

#[test]
fn a_copy_reads_and_writes_pinned_memory_only_when_it_runs() {
    let gpu = Gpu::new();
    let buffer = gpu.zeros::<u32>(1);
    let (address, stream) = (gpu.address(&buffer), gpu.stream.cu_stream());
    // SAFETY: the pinned memory holds two words, and outlives the copies.
    unsafe {
        let host = result::malloc_host(8, 0).unwrap().cast::<u32>();
        host.write(1);
        host.add(1).write(0);
        sys::cuMemcpyHtoDAsync_v2(address, host.cast(), 4, stream)
            .result()
            .unwrap();
        sys::cuMemcpyDtoHAsync_v2(host.add(1).cast(), address, 4, stream)
            .result()
            .unwrap();
        host.write(2);
        assert_eq!(host.add(1).read(), 0);
        gpu.stream.synchronize().unwrap();
        assert_eq!(host.add(1).read(), 2);
        result::free_host(host.cast()).unwrap();
    }
}

#[test]
fn a_kernel_reaches_managed_memory_that_the_host_also_sees() {
    let gpu = Gpu::new();
    // SAFETY: it is written before it is read.
    let mut managed = unsafe { gpu.context.alloc_unified::<u32>(2, true) }.unwrap();
    managed.as_mut_slice().unwrap().copy_from_slice(&[7, 0]);
    let address = managed.as_slice().unwrap().as_ptr().addr() as u64;
    gpu.snippet(
        shape(1, 1),
        address,
        "ld.b32 r, [other]; st.b32 [other+4], r;",
    )
    .unwrap();
    assert_eq!(managed.as_slice().unwrap(), [7, 7]);
}

#[test]
fn a_free_on_another_stream_does_not_wait_for_a_launch() {
    let gpu = Gpu::new();
    let owner = gpu.context.new_stream().unwrap();
    let buffer = owner.alloc_zeros::<u32>(1).unwrap();
    let function = gpu.function(&module("ld.global.b32 r, [base];"), "snippet");
    gpu.launch(&function, shape(1, 1), &[gpu.address(&buffer), 0])
        .unwrap();
    drop(buffer);
    owner.synchronize().unwrap();
    assert!(cause(gpu.stream.synchronize().unwrap_err()).contains("freed memory"));
}

#[test]
fn polling_an_event_finds_it_pending_and_then_complete() {
    let gpu = Gpu::new();
    assert!(
        gpu.context
            .new_event(None)
            .unwrap()
            .try_is_complete()
            .unwrap()
    );
    let _buffer = pending_write(&gpu);
    let event = gpu.stream.record_event(None).unwrap();
    assert!(!event.try_is_complete().unwrap());
    assert!(event.try_is_complete().unwrap());
}

#[test]
fn a_full_queue_makes_the_host_wait() {
    let gpu = Gpu::new();
    let (buffer, reader) = (pending_write(&gpu), gpu.context.new_stream().unwrap());
    (0..2000).for_each(|_| drop(gpu.stream.record_event(None).unwrap()));
    assert_eq!(seen_by(&reader, &buffer), 2);
}

#[test]
fn events_and_copies_cross_devices() {
    let (first, second) = (Gpu::new(), Gpu::new());
    let source = pending_write(&first);
    let mut target = second.zeros::<u32>(1);
    second
        .stream
        .wait(&first.stream.record_event(None).unwrap())
        .unwrap();
    second.stream.memcpy_dtod(&source, &mut target).unwrap();
    assert_eq!(second.download(&target), [2]);
}

#[test]
fn elapsed_time_is_a_function_of_the_counts() {
    let gpu = Gpu::new();
    let function = gpu.function(&module(""), "snippet");
    let record = || {
        gpu.stream
            .record_event(Some(CUevent_flags::CU_EVENT_DEFAULT))
            .unwrap()
    };
    for threads in [32, 1024] {
        let start = record();
        let (launched, reports) =
            emulator().launches(|| gpu.launch(&function, shape(1, threads), &[0, 0]));
        launched.unwrap();
        let nanoseconds = 1e6 * start.elapsed_ms(&record()).unwrap();
        assert_eq!(
            nanoseconds.round() as u64,
            2000 + reports[0].counts.instructions
        );
    }
    let untimed = gpu.stream.record_event(None).unwrap();
    assert_eq!(
        untimed.elapsed_ms(&record()).unwrap_err().0,
        CUresult::CUDA_ERROR_INVALID_HANDLE
    );
}
