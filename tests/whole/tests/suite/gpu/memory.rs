//! The memory that the library holds stays in proportion to what is live.

use std::time::{Duration, Instant};

use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED;
use glass_emulator::{DeviceOptions, Profile};
use glass_l1::backend::{Backend, Gpu};
use glass_l1::{Buffer, Device, Result, Stream, fill, scal, sum_into};
use glass_testkit::{cannot_run, emulator, has_room_for, is_on_hardware, private_gpu};

pub const MEBIBYTE: usize = 1 << 20;
/// The documented bound on idle memory after a wait, and a chunk that is partly in use.
const MOST_IDLE: usize = (256 + 32) * MEBIBYTE;

pub fn gpu_of(s: &Stream) -> &Gpu {
    match s.backend() {
        Backend::Cuda(gpu) => gpu,
        Backend::Cpu(_) => unreachable!("the stream is a GPU's"),
    }
}

/// What the driver says that the library's pools hold. The device's free memory would count other tests.
fn held(s: &Stream) -> usize {
    gpu_of(s).reserved_bytes()
}

/// Streams in a context of their own, on a GPU that has pools and room for `bytes`.
fn streams<const N: usize>(bytes: usize) -> Option<[Stream; N]> {
    let options = DeviceOptions::new(Profile::H100).pool_chunk(32 * MEBIBYTE);
    let device = match is_on_hardware() {
        true => private_gpu(),
        false => Device::cuda(emulator().add_device(options)).unwrap(),
    };
    let probe = device.stream().unwrap();
    let context = probe.as_cudarc().unwrap().context();
    if context.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) == Ok(0) {
        cannot_run("the bounds on pooled memory: the driver has no pools");
        return None;
    }
    has_room_for(&probe, bytes, "the bounds on pooled memory")
        .then(|| [(); N].map(|()| device.stream().unwrap()))
}

/// The elements that a kernel works on: enough to keep a real GPU behind the host, and few on the
/// emulator, which runs nothing until it must.
fn worked_on(buffer: &Buffer<f32>) -> usize {
    if is_on_hardware() { buffer.len() } else { 4 }
}

#[test]
fn a_temporary_on_two_streams_in_a_loop_that_never_waits_is_reused() -> Result<()> {
    for (bytes, rounds) in [(MEBIBYTE, 2000), (256 * MEBIBYTE, 60)] {
        let most = 3 * bytes + 160 * MEBIBYTE;
        let Some([first, second]) = streams(most) else {
            continue;
        };
        let (mut totals, mut most_held) = (first.zeros::<f32>(rounds)?, 0);
        for round in 0..rounds {
            let mut x = first.zeros::<f32>(bytes / 4)?;
            let len = worked_on(&x);
            fill(&first, round as f32, x.slice_mut(..1)?)?;
            scal(&second, 2.0, x.slice_mut(..len)?)?;
            sum_into(&first, x.slice(..len)?, totals.slice_mut(round..=round)?)?;
            most_held = most_held.max(held(&first));
        }
        assert!(most_held <= most, "{most_held} bytes for {bytes}");
        let expected = Vec::from_iter((0..rounds).map(|round| 2.0 * round as f32));
        assert_eq!(first.download(&totals)?, expected);
        second.synchronize()?;
        first.synchronize()?;
        assert!(held(&first) <= MOST_IDLE, "{} bytes", held(&first));
    }
    Ok(())
}

#[test]
fn temporaries_of_varying_size_that_pass_through_many_streams_are_reused() -> Result<()> {
    const ROUNDS: usize = 160;
    // How far from the stream that allocates is the one that uses and frees.
    for distance in [0, 1] {
        let most = 10 * 128 * MEBIBYTE;
        let Some(all) = streams::<32>(most) else {
            continue;
        };
        let mut totals = Vec::from_iter(all.iter().map(|s| s.zeros::<f32>(ROUNDS).unwrap()));
        let user_of = |round| (round + distance) % all.len();
        for round in 0..ROUNDS {
            let mut x =
                all[round % all.len()].zeros::<f32>((65 + round * 37 % 64) * MEBIBYTE / 4)?;
            let (len, user) = (worked_on(&x), &all[user_of(round)]);
            fill(user, round as f32, x.slice_mut(..1)?)?;
            scal(user, 2.0, x.slice_mut(..len)?)?;
            let total = totals[user_of(round)].slice_mut(round..=round)?;
            sum_into(user, x.slice(..len)?, total)?;
            assert!(held(user) <= most, "{} bytes in round {round}", held(user));
        }
        for round in 0..ROUNDS {
            let total = totals[user_of(round)].slice(round..=round)?;
            assert_eq!(all[user_of(round)].download(total)?, [2.0 * round as f32]);
        }
        assert!(held(&all[0]) <= MOST_IDLE + 32 * MEBIBYTE);
    }
    Ok(())
}

#[test]
fn small_buffers_do_not_pin_the_memory_of_large_ones_that_lay_between_them() -> Result<()> {
    for (small, large) in [
        (MEBIBYTE, 30 * MEBIBYTE),
        (4 << 10, MEBIBYTE),
        (4 * MEBIBYTE, 60 * MEBIBYTE),
    ] {
        let Some([s]) = streams(768 * MEBIBYTE) else {
            continue;
        };
        let pair = |_| (s.zeros::<u8>(small).unwrap(), s.zeros::<u8>(large).unwrap());
        let (kept, dropped): (Vec<_>, Vec<_>) = (0..768 * MEBIBYTE / large).map(pair).unzip();
        drop(dropped);
        s.synchronize()?;
        let most = kept.len() * small + MOST_IDLE + 32 * MEBIBYTE;
        assert!(held(&s) <= most, "{} bytes for {small}", held(&s));
    }
    Ok(())
}

#[test]
fn a_wait_gives_back_a_large_buffer_that_two_streams_used() -> Result<()> {
    let Some([first, second]) = streams(512 * MEBIBYTE) else {
        return Ok(());
    };
    let (x, mut total) = (first.zeros::<f32>(128 * MEBIBYTE)?, second.zeros(1)?);
    sum_into(&second, x.slice(..4)?, &mut total)?;
    drop(x);
    // The free is on a third stream, which a GPU that other tests share may reach a little later.
    let start = Instant::now();
    while held(&first) > MOST_IDLE {
        assert!(start.elapsed() < Duration::from_secs(5), "it is kept");
        second.synchronize()?;
    }
    Ok(())
}

#[test]
fn a_stream_does_not_keep_a_large_scratch() -> Result<()> {
    let Some([s]) = streams(512 * MEBIBYTE) else {
        return Ok(());
    };
    let work =
        |s: &Stream| gpu_of(s).enqueue(&[], |queue| queue.scratch::<u8>(512 * MEBIBYTE).map(drop));
    work(&s)?;
    s.synchronize()?;
    assert!(held(&s) <= MOST_IDLE, "{} bytes", held(&s));
    s.graph().run(work)?;
    s.synchronize()?;
    assert!(held(&s) <= MOST_IDLE, "{} bytes after a graph", held(&s));
    Ok(())
}
