//! Driver calls that fail, kernels that fault and memory that runs out.

use cudarc::driver::PushKernelArg;
use glass_emulator::{DeviceOptions, Emulator, Profile};
use glass_l3::{Device, Layout, ListMut, ListRef, MatMut, MatRef, Result};
use glass_testkit::assert_error;

use crate::gpu::cudarc::{ONE_THREAD, users_kernel};

/// A GPU that no other test uses, and its ordinal.
pub fn lone_gpu(memory: usize) -> (Emulator, usize, Device) {
    let emulator = glass_testkit::emulator();
    let ordinal = emulator.add_device(DeviceOptions::new(Profile::Rtx3090).memory(memory));
    (emulator, ordinal, Device::cuda(ordinal).unwrap())
}

/// Uploads, multiplies on one stream, reduces on another, and drops everything.
fn whole_job(device: &Device) -> Result<(f32, Vec<f32>)> {
    let (first, second) = (device.stream()?, device.stream()?);
    let shape = Layout::col_major(2, 2);
    let a = first.upload(&[1f32, 2.0, 3.0, 4.0])?;
    let mut squared = first.zeros(4)?;
    let view = MatRef::new(&a, shape)?;
    glass_l3::gemm(
        &first,
        1.0,
        view,
        view,
        0.0,
        MatMut::new(&mut squared, shape)?,
    )?;
    let (left, right) = (
        ListRef::new(&second, shape, [&a])?,
        ListRef::new(&second, shape, [&squared])?,
    );
    let mut cubed = ListMut::owned(&second, shape, vec![second.zeros(4)?])?;
    glass_l3::gemm_batched_1d(&second, 1.0, &left, &right, 0.0, &mut cubed)?;
    Ok((
        glass_l1::sum(&first, cubed.get(0)?)?,
        second.download(cubed.get(0)?)?,
    ))
}

#[test]
fn whichever_driver_call_fails_the_job_is_an_error_and_leaks_nothing() {
    let (emulator, ordinal, device) = lone_gpu(1 << 30);
    let expected = (290.0, vec![37.0, 54.0, 81.0, 118.0]);
    assert_eq!(whole_job(&device), Ok(expected.clone()));
    let idle = emulator.live(ordinal);
    for call in 1.. {
        emulator.fail_call(call);
        let outcome = whole_job(&device);
        let never_failed = emulator.cancel_failure();
        // A failure inside a destructor is reported by the next call.
        let next = device.stream().map(drop);
        assert_eq!(emulator.live(ordinal), idle, "call {call}");
        if never_failed {
            assert!(call > 50, "the job makes only {call} calls");
            return assert_eq!((outcome, next), (Ok(expected), Ok(())));
        }
        assert!(
            outcome.is_err() || next.is_err(),
            "call {call} failed unnoticed"
        );
        assert!(
            outcome.is_err() || outcome == Ok(expected.clone()),
            "call {call}: {outcome:?}"
        );
    }
}

#[test]
fn a_failure_while_loading_kernels_is_an_error_and_the_next_try_works() {
    let (emulator, ordinal, device) = lone_gpu(1 << 30);
    let stream = device.stream().unwrap();
    let ones = stream.upload(&[1f32; 5]).unwrap();
    for call in 1.. {
        emulator.fail_call(call);
        let outcome = glass_l1::sum(&stream, &ones);
        if emulator.cancel_failure() {
            assert_eq!(outcome, Ok(5.0));
            break;
        }
        outcome.unwrap_err();
    }
    drop((ones, stream, device));
    assert_eq!(emulator.live(ordinal), Default::default());
}

#[test]
fn a_failure_while_opening_a_gpu_is_an_error() {
    let (emulator, ordinal, device) = lone_gpu(1 << 30);
    drop(device);
    for call in 1.. {
        emulator.fail_call(call);
        let opened = Device::cuda(ordinal);
        let never_failed = emulator.cancel_failure();
        assert_eq!(opened.is_ok(), never_failed, "call {call}");
        if never_failed {
            break;
        }
    }
}

#[test]
fn too_little_memory_is_an_error_that_passes() {
    let (_, _, device) = lone_gpu(1 << 20);
    let stream = device.stream().unwrap();
    let most = stream.zeros::<u8>(700_000).unwrap();
    assert_error!(stream.zeros::<u8>(700_000), OutOfMemory, "700000 bytes");
    drop(most);
    stream.zeros::<u8>(700_000).unwrap();
}

#[test]
fn an_empty_buffer_needs_no_driver_call() {
    let (emulator, _, device) = lone_gpu(1 << 20);
    let stream = device.stream().unwrap();
    let before = emulator.usage();
    let (zeros, uploaded) = (
        stream.zeros::<f32>(0).unwrap(),
        stream.upload::<f32>(&[]).unwrap(),
    );
    assert_eq!(stream.download(&zeros), Ok(vec![]));
    drop((zeros, uploaded));
    assert_eq!(emulator.usage(), before);
}

#[test]
fn a_fault_after_its_call_has_returned_fails_the_next_wait_and_no_drop() {
    let (_, _, device) = lone_gpu(1 << 30);
    let stream = device.stream().unwrap();
    let ones = stream.upload(&[1f32; 3]).unwrap();
    let theirs = stream.as_cudarc().unwrap();
    let (kernel, input, nowhere) = (
        users_kernel(theirs),
        stream.kernel_arg(&ones).unwrap(),
        8u64,
    );
    let mut launch = theirs.launch_builder(&kernel);
    // SAFETY: the kernel writes out of bounds on purpose, which the emulator stops and reports.
    unsafe { launch.arg(&input).arg(&nowhere).launch(ONE_THREAD) }.unwrap();

    assert_error!(
        glass_l1::sum(&stream, &ones),
        Driver,
        "CUDA_ERROR_ILLEGAL_ADDRESS"
    );
    assert_error!(stream.synchronize(), Driver, "CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_error!(stream.download(&ones), Driver, "CUDA_ERROR_ILLEGAL_ADDRESS");
}

#[test]
fn a_long_lived_input_does_not_keep_the_streams_that_read_it() {
    let (emulator, ordinal, device) = lone_gpu(1 << 20);
    let weights = device.stream().unwrap().upload(&[1f32; 3]).unwrap();
    for _ in 0..20 {
        assert_eq!(glass_l1::sum(&device.stream().unwrap(), &weights), Ok(3.0));
    }
    assert_eq!(
        emulator.live(ordinal).streams,
        2,
        "its writer and its last reader"
    );
}

#[test]
fn only_an_error_from_the_driver_has_a_driver_code() {
    const CUDA_ERROR_OUT_OF_MEMORY: u32 = 2;
    let stream = lone_gpu(64 << 20).2.stream().unwrap();
    let _first = stream.zeros::<u8>(40 << 20).unwrap();
    let refused = stream.zeros::<u8>(40 << 20).unwrap_err();
    assert_eq!(
        refused.driver_code(),
        Some(CUDA_ERROR_OUT_OF_MEMORY),
        "{refused}"
    );
    assert_eq!(
        glass_l1::sum(&stream, &[1f32]).unwrap_err().driver_code(),
        None
    );
}
