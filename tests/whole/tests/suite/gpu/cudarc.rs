//! A program that has cudarc code of its own.

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaFunction, CudaStream, LaunchConfig, PushKernelArg};
use glass_l3::{Device, Layout, ListMut, ListRef, Stream};
use glass_testkit::{assert_error, gpu_stream};

pub const ONE_THREAD: LaunchConfig = LaunchConfig {
    grid_dim: (1, 1, 1),
    block_dim: (1, 1, 1),
    shared_mem_bytes: 0,
};

/// Reads three floats and writes six, of which the first two are a sum and a product.
pub fn users_kernel(stream: &CudaStream) -> CudaFunction {
    let ptx = include_str!("../../../../../ptx/test-kernels/prebuilt/arithmetic.ptx");
    let module = stream.context().load_module(ptx.into()).unwrap();
    module.load_function("arithmetic_f32").unwrap()
}

/// Their stream and ours, in each way that the two can be related.
fn stream_pairs() -> Vec<(Arc<CudaStream>, Stream)> {
    let ours = gpu_stream();
    let context = || CudaContext::new(0).unwrap();
    let shared = |theirs: Arc<CudaStream>| (theirs.clone(), Stream::from_cudarc(&theirs).unwrap());
    let beside = |theirs: Arc<CudaStream>| {
        let device = Device::from_cudarc(theirs.context()).unwrap();
        (theirs, device.stream().unwrap())
    };
    vec![
        shared(context().default_stream()),
        shared(context().new_stream().unwrap()),
        shared(context().per_thread_stream()),
        beside(context().new_stream().unwrap()),
        (context().default_stream(), ours),
    ]
}

#[test]
fn their_slices_are_operands_in_stream_order() {
    for (theirs, ours) in stream_pairs() {
        let x = theirs.clone_htod(&[2f32, 3.0, 0.0]).unwrap();
        let mut y = theirs.alloc_zeros::<f32>(6).unwrap();
        let kernel = users_kernel(&theirs);
        // SAFETY: the slices have the lengths that one thread of the kernel uses.
        unsafe {
            theirs
                .launch_builder(&kernel)
                .arg(&x)
                .arg(&mut y)
                .launch(ONE_THREAD)
        }
        .unwrap();
        glass_l1::axpy(
            &ours,
            10.0,
            &x,
            glass_l1::VecMut::strided(&mut y, 3, 1).unwrap(),
        )
        .unwrap();
        drop(x);
        assert_eq!(theirs.clone_dtoh(&y).unwrap()[..3], [25.0, 36.0, 6.0]);
        ours.synchronize().unwrap();
    }
}

#[test]
fn their_slices_are_list_members_on_every_launch() {
    for (theirs, ours) in stream_pairs() {
        let (a, mut c) = (
            theirs.clone_htod(&[3f32]).unwrap(),
            theirs.clone_htod(&[1f32]).unwrap(),
        );
        let shape = Layout::col_major(1, 1);
        let input = ListRef::new(&ours, shape, [&a]).unwrap();
        let mut output = ListMut::new(&ours, shape, [&mut c]).unwrap();
        for _ in 0..2 {
            glass_l3::gemm_batched_1d(&ours, 1.0, &input, &input, 1.0, &mut output).unwrap();
        }
        assert_eq!(theirs.clone_dtoh(&c).unwrap(), [19.0]);
    }
}

#[test]
fn our_buffers_go_to_their_kernel_in_stream_order() {
    for (_, ours) in stream_pairs() {
        let elsewhere = ours.device().stream().unwrap();
        let x = elsewhere.upload(&[2f32, 3.0, 0.0]).unwrap();
        let mut y = elsewhere.zeros::<f32>(6).unwrap();
        let theirs = ours.as_cudarc().unwrap();
        let kernel = users_kernel(theirs);
        let (input, output) = (
            ours.kernel_arg(&x).unwrap(),
            ours.kernel_arg_mut(&mut y).unwrap(),
        );
        // SAFETY: the buffers have the lengths that one thread of the kernel uses.
        unsafe {
            theirs
                .launch_builder(&kernel)
                .arg(&input)
                .arg(&output)
                .launch(ONE_THREAD)
        }
        .unwrap();
        assert_eq!(glass_l1::sum(&elsewhere, y.slice(..2).unwrap()), Ok(11.0));
    }
}

#[test]
fn what_cannot_be_shared_is_an_error() {
    let ours = gpu_stream();
    let context = CudaContext::new(0).unwrap();
    assert_error!(
        Device::cpu().stream().unwrap().as_cudarc(),
        WrongDevice,
        "on the CPU"
    );

    let slice = context.default_stream().alloc_zeros::<f32>(1).unwrap();
    assert_error!(
        ours.kernel_arg(&slice),
        WrongDevice,
        "give it to the kernel directly"
    );
    let apart = CudaContext::new_non_primary(0, 0).unwrap().default_stream();
    let slice = apart.alloc_zeros::<f32>(1).unwrap();
    assert_error!(
        glass_l1::sum(&ours, &slice),
        WrongDevice,
        "another device or context"
    );
}

#[test]
fn cudarc_orders_its_own_copies_on_a_stream_that_we_made_for_it() {
    let _already_open = gpu_stream();
    let context = CudaContext::new(0).unwrap();
    let ours = Device::from_cudarc(&context).unwrap().stream().unwrap();
    assert!(context.is_managing_stream_synchronization());
    let zeros = context.default_stream().alloc_zeros::<f32>(2).unwrap();
    assert_eq!(
        ours.as_cudarc().unwrap().clone_dtoh(&zeros).unwrap(),
        [0.0; 2]
    );
}

#[test]
fn a_slice_written_on_another_handles_default_stream_is_ordered_before_its_readers() {
    let _already_open = gpu_stream();
    let [theirs, lone] = [(); 2].map(|()| CudaContext::new(0).unwrap());
    let [owner, reader] = [(); 2].map(|()| theirs.new_stream().unwrap());
    let mut x = owner.clone_htod(&[2f32]).unwrap();
    let ours = Stream::from_cudarc(&lone.default_stream()).unwrap();
    glass_l1::scal(&ours, 3.0, &mut x).unwrap();
    assert_eq!(reader.clone_dtoh(&x).unwrap(), [6.0]);
}

#[test]
fn cudarcs_later_streams_still_follow_its_work_from_before_ours() {
    let _already_open = gpu_stream();
    let context = CudaContext::new(0).unwrap();
    let x = context.default_stream().clone_htod(&[2f32]).unwrap();
    let _ours = Device::from_cudarc(&context).unwrap().stream().unwrap();
    assert_eq!(context.new_stream().unwrap().clone_dtoh(&x).unwrap(), [2.0]);
}

#[test]
fn their_views_are_operands_in_stream_order() {
    for (theirs, ours) in stream_pairs() {
        let mut x = theirs.clone_htod(&[1f32, 2.0, 3.0, 4.0, 5.0]).unwrap();
        let (front, mut back) = x.split_at_mut(3);
        glass_l1::axpy(&ours, 10.0, &front.slice(1..), &mut back).unwrap();
        assert_eq!(glass_l1::sum(&ours, &back), Ok(59.0));
        assert_eq!(theirs.clone_dtoh(&x).unwrap(), [1.0, 2.0, 3.0, 24.0, 35.0]);
    }
}

/// candle's `Device::new_cuda` takes the primary context's per-thread stream, and every thread uses
/// that one handle. A tensor is a `CudaSlice`, and an offset into it.
#[test]
fn candles_stream_and_tensors_work_from_any_thread() {
    const LEN: usize = 100_000;
    let _already_open = gpu_stream();
    let context = CudaContext::new(0).unwrap();
    let theirs = context.per_thread_stream();
    let ours = Stream::from_cudarc(&theirs).unwrap();
    let ones = theirs.clone_htod(&vec![1f32; LEN + 1]).unwrap();
    let mut total = theirs.alloc_zeros::<f32>(LEN).unwrap();
    let mut add_and_copy = || {
        let mut copy = theirs.alloc_zeros::<f32>(LEN).unwrap();
        glass_l1::axpy(&ours, 2.0, &ones.slice(1..), &mut total).unwrap();
        theirs.memcpy_dtod(&total, &mut copy).unwrap();
        glass_l1::sum(&ours, &copy).unwrap()
    };
    assert_eq!(add_and_copy(), 2.0 * LEN as f32);
    let elsewhere = std::thread::scope(|scope| scope.spawn(&mut add_and_copy).join().unwrap());
    assert_eq!(
        (elsewhere, add_and_copy()),
        (4.0 * LEN as f32, 6.0 * LEN as f32)
    );
    assert_eq!(theirs.clone_dtoh(&total).unwrap(), vec![6.0; LEN]);
    // Otherwise cudarc would start to record events for each of candle's own launches.
    assert!(!context.is_in_multi_stream_mode());
}
