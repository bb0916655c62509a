//! What must not wait for a GPU that is busy with the program's own work.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use cudarc::driver::{CudaContext, PushKernelArg, result};
use glass_l1::{Device, Layout, MatMut, MatRef, Result, axpy, scal, sum};
use glass_testkit::in_child_process;

use crate::gpu::capture::grow_scratch;
use crate::gpu::contexts::load_driver;
use crate::gpu::cudarc::ONE_THREAD;

/// Runs until a flag is raised. It gives up after 3 s, so that a stall is a failure and not a hang.
const SPIN: &str = ".version 7.8
.target sm_60
.address_size 64
.visible .entry spin(.param .u64 flag) {
    .reg .b64 address, now, end; .reg .b32 raised; .reg .pred waits;
    ld.param.u64 address, [flag]; mov.u64 end, %globaltimer; add.u64 end, end, 3000000000;
AGAIN:
    ld.volatile.global.u32 raised, [address]; mov.u64 now, %globaltimer;
    setp.eq.u32 waits, raised, 0; setp.lt.and.u64 waits, now, end, waits;
    @waits bra AGAIN;
    ret;
}";

/// Keeps the default stream busy during `work`.
fn assert_overtakes<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let context = CudaContext::new(0).unwrap();
    let (stream, module) = (
        context.default_stream(),
        context.load_module(SPIN.into()).unwrap(),
    );
    let kernel = module.load_function("spin").unwrap();
    // SAFETY: the pinned word is the kernel's one argument, and is never freed.
    let flag = unsafe {
        let flag = AtomicU32::from_ptr(result::malloc_host(4, 0).unwrap().cast());
        flag.store(0, SeqCst);
        let address = flag.as_ptr().addr() as u64;
        stream
            .launch_builder(&kernel)
            .arg(&address)
            .launch(ONE_THREAD)
            .unwrap();
        flag
    };
    let busy = stream.record_event(None).unwrap();
    let value = work();
    assert!(!busy.is_complete(), "{what} waited");
    flag.store(1, SeqCst);
    stream.synchronize().unwrap();
    value
}

fn open_use_and_drop() -> Result<()> {
    let device = assert_overtakes("opening a device", || Device::cuda(0))?;
    let (first, second) =
        assert_overtakes("opening streams", || (device.stream(), device.stream()));
    let (first, second) = (first?, second?);
    let (shared, mut y) = (first.upload(&[2f32])?, second.zeros(1)?);
    let (orphan, pinned) = (device.stream()?.zeros::<f32>(4)?, first.pinned::<f32>(9)?);
    let mut graph = second.graph();
    graph.run(|s| axpy(s, 1.0, &shared, &mut y).and(scal(s, 2.0, &mut y)))?;
    assert_overtakes("a new buffer", || first.zeros::<f32>(4).map(drop))?;
    assert_overtakes("dropping a buffer of two streams", || drop(shared));
    assert_overtakes("dropping a buffer of no stream", || drop(orphan));
    assert_overtakes("dropping pinned memory", || drop(pinned));
    assert_overtakes("dropping a graph", || drop(graph));
    assert_eq!(sum(&first, &y), Ok(4.0));

    let (x, mut c) = (first.upload(&vec![1f32; 96 * 2048])?, first.zeros(96 * 96)?);
    let a = MatRef::new(&x, Layout::col_major(96, 2048))?;
    let mut multiply = |s| {
        glass_l3::gemm(
            s,
            1.0,
            a,
            a.t(),
            1.0,
            MatMut::new(&mut c, Layout::col_major(96, 96))?,
        )
    };
    multiply(&second)?;
    sum(&first, &x)?;
    assert_overtakes("growing the scratch", || {
        multiply(&first).and(grow_scratch(&first))
    })?;
    assert_overtakes("dropping a stream", || drop(second));
    assert_eq!(first.download(&c)?, [4096.0; 96 * 96]);
    Ok(())
}

/// Any other test's wait for the context would be a stall too.
#[test]
fn a_child_opens_allocates_and_drops_while_another_stream_is_busy() {
    in_child_process(&[], || {
        load_driver();
        open_use_and_drop().unwrap();
    });
}
