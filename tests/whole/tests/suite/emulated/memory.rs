//! When memory is freed and reused, and what waits for it.

use cudarc::driver::CudaContext;
use glass_l1::{self as l1, Device, Layout, MatMut, MatRef, Result, Stream, axpy};

use crate::emulated::failures::lone_gpu;
use crate::emulated::graphs::usage_of;
use crate::gpu::capture::capture;
use crate::gpu::memory::{MEBIBYTE, gpu_of};

#[test]
fn a_first_stream_in_the_programs_own_context_does_not_synchronise_it() {
    let (_, ordinal, _device) = lone_gpu(1 << 20);
    let context = CudaContext::new(ordinal).unwrap();
    let elsewhere = CudaContext::new(ordinal).unwrap().new_stream().unwrap();
    let busy = elsewhere.record_event(None).unwrap();
    let [.., waits] =
        usage_of(|| std::mem::forget(Device::from_cudarc(&context).unwrap().stream().unwrap()));
    assert_eq!((waits, busy.is_complete()), (0, false));
}

#[test]
fn the_pools_idle_memory_is_bounded_whatever_is_in_use() -> Result<()> {
    let (_, ordinal, device) = lone_gpu(4096 * MEBIBYTE);
    let (s, context) = (device.stream()?, CudaContext::new(ordinal).unwrap());
    let held = || 4096 - context.mem_get_info().unwrap().0 / MEBIBYTE;
    let _kept = s.zeros::<u8>(1024 * MEBIBYTE)?;
    for (dropped, idle) in [(4, 4), (2000, 256)] {
        drop(s.zeros::<u8>(dropped * MEBIBYTE)?);
        s.synchronize()?;
        assert_eq!(held(), 1024 + idle);
    }
    Ok(())
}

#[test]
fn memory_that_other_streams_have_yet_to_free_is_had_before_a_refusal() -> Result<()> {
    let (_, _, device) = lone_gpu(MEBIBYTE);
    let [first, second, third] = [(); 3].map(|()| device.stream().unwrap());
    drop(first.zeros::<f32>(200_000)?);
    let (x, mut y) = (second.zeros::<f32>(200_000)?, first.zeros(1)?);
    axpy(&first, 1.0, x.slice(..1)?, &mut y)?;
    drop(x);
    third.zeros::<f32>(200_000).map(drop)
}

#[test]
fn every_streams_scratch_and_spare_are_given_back_before_a_refusal() -> Result<()> {
    let (_, _, device) = lone_gpu(100 * MEBIBYTE);
    let [first, second] = [(); 2].map(|()| device.stream().unwrap());
    let scratch = |s, bytes| gpu_of(s).enqueue(&[], |queue| queue.scratch::<u8>(bytes).map(drop));
    let fill_tools = || {
        [&first, &second].into_iter().try_for_each(|s| {
            scratch(s, 20 * MEBIBYTE)?;
            gpu_of(s).with_temporary(20 * MEBIBYTE, |_| Ok(()))
        })
    };
    fill_tools()?;
    drop(first.zeros::<u8>(99 * MEBIBYTE)?);
    fill_tools()?;
    scratch(&first, 99 * MEBIBYTE)
}

#[test]
fn cached_blocks_are_given_back_before_a_refusal_and_when_the_gpu_closes() -> Result<()> {
    let (emulator, ordinal, device) = lone_gpu(1000 * MEBIBYTE);
    let [first, second] = [(); 2].map(|()| device.stream().unwrap());
    let run_ahead = || {
        (0..10).try_for_each(|_| {
            let mut x = first.zeros::<f32>(50 * MEBIBYTE)?;
            l1::scal(&second, 2.0, x.slice_mut(..1)?)
        })
    };
    run_ahead()?;
    assert!(
        emulator.live(ordinal).bytes >= 200 * MEBIBYTE,
        "none is cached"
    );
    drop(first.zeros::<u8>(999 * MEBIBYTE)?);
    first.synchronize()?;
    run_ahead()?;
    let _context = CudaContext::new(ordinal).unwrap();
    drop((first, second, device));
    assert_eq!(emulator.live(ordinal).bytes, 0);
    Ok(())
}

#[test]
fn a_large_scratch_does_not_cut_a_graph_into_parts() -> Result<()> {
    let (emulator, ordinal, device) = lone_gpu(1 << 30);
    let s = device.stream()?;
    let (mut x, mut graph) = (s.zeros::<f32>(1)?, s.graph());
    graph.run(|s| {
        (0..4).try_for_each(|_| {
            gpu_of(s).enqueue(&[], |queue| queue.scratch::<u8>(64 * MEBIBYTE).map(drop))?;
            l1::scal(s, 2.0, &mut x)
        })
    })?;
    // A graph and its executable copy, and only `x`.
    let live = emulator.live(ordinal);
    assert_eq!((live.graphs, live.bytes), (2, 4));
    Ok(())
}

#[test]
fn pinned_memory_is_copied_in_one_piece_and_other_memory_in_several() -> Result<()> {
    let (_, _, device) = lone_gpu(1 << 30);
    let (s, len) = (device.stream()?, 8 * MEBIBYTE);
    let (mut x, mut pinned) = (s.zeros::<u8>(len)?, device.stream()?.pinned(len + 1)?);
    let mut round_trip = |host: &mut [u8]| {
        usage_of(|| {
            s.upload_into(host, &mut x)
                .and(s.download_into(&x, host))
                .unwrap()
        })
    };
    let [calls, allocations, waits] = round_trip(&mut pinned[1..]);
    assert_eq!((allocations, waits), (0, 2));
    assert!(round_trip(&mut vec![0; len])[0] >= calls + 14);
    Ok(())
}

#[test]
fn spare_pinned_memory_is_reused_and_bounded() -> Result<()> {
    let (emulator, ordinal, device) = lone_gpu(MEBIBYTE);
    let s = device.stream()?;
    drop(s.pinned::<u8>(1000)?);
    assert_eq!(usage_of(|| drop(s.pinned::<u8>(900)))[1], 0);
    drop(s.pinned::<u8>(65 * MEBIBYTE)?);
    s.synchronize()?;
    assert!(emulator.live(ordinal).bytes <= 64 * MEBIBYTE);
    Ok(())
}

#[test]
fn the_emulated_gpu_gets_all_back_once_the_captured_graph_is_gone() -> Result<()> {
    let (emulator, ordinal, device) = lone_gpu(1 << 30);
    let theirs = CudaContext::new(ordinal).unwrap().new_stream().unwrap();
    let s = Stream::from_cudarc(&theirs)?;
    let (x, mut total, unused) = (s.zeros::<f32>(1 << 16)?, s.zeros(1)?, s.zeros::<f32>(1)?);
    let graph = capture(&theirs, || {
        drop(unused);
        l1::sum_into(&s, &x, &mut total)
    });
    graph.launch().unwrap();
    drop((graph, x, total, theirs, s));
    drop::<Device>(device);
    assert_eq!(emulator.live(ordinal), Default::default());
    Ok(())
}

#[test]
fn a_warm_product_copies_an_operand_without_allocating() -> Result<()> {
    let (s, size) = (lone_gpu(1 << 30).2.stream()?, 130);
    let (inputs, mut out) = (s.zeros::<f32>(size * size)?, s.zeros(size * size)?);
    let reversed = MatRef::new(&inputs, Layout::strided(size, size, -1, size as isize))?;
    let mut allocations = || {
        let c = MatMut::new(&mut out, Layout::col_major(size, size)).unwrap();
        usage_of(|| glass_l3::gemm(&s, 1.0, reversed, reversed, 0.0, c).unwrap())[1]
    };
    assert_eq!([allocations(), allocations()], [1, 0]);
    Ok(())
}
