//! Graphs and capture. With `GLASS_TEST_DEVICES=hardware` a real driver is held to the same rules.

use std::ptr::{null, null_mut};

use cudarc::driver::sys;
use cudarc::driver::sys::CUresult::*;
use cudarc::driver::sys::CUstreamCaptureMode::*;
use cudarc::driver::{CudaGraph, DriverError, result};

use crate::gpu::{Gpu, shape};
use crate::snippet::module;

/// Appends the decimal digit `other` to the buffer's first word.
const APPEND: &str = "ld.global.b32 r, [base]; cvt.u32.u64 s, other; mad.lo.u32 r, r, 10, s; st.global.b32 [base], r;";

impl Gpu {
    pub fn capture(&self, work: impl FnOnce()) -> Result<CudaGraph, DriverError> {
        self.stream
            .begin_capture(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
        work();
        let graph = self.stream.end_capture(sys::CUgraphInstantiate_flags(0))?;
        Ok(graph.unwrap())
    }
}

/// The word after two launches of a graph that appends 1 and 2, or 3 at its second launch.
pub fn built_by_hand(gpu: &Gpu, is_chain: bool) -> u32 {
    let word = gpu.zeros::<u32>(1);
    let ptx = std::ffi::CString::new(module(APPEND)).unwrap();
    let (mut graph, mut executable, mut nodes) = (null_mut(), null_mut(), [null_mut(); 2]);
    let mut values = [gpu.address(&word), 1];
    let values = values.as_mut_ptr();
    // SAFETY: the kernel takes the two values, and every handle is used while it lives.
    unsafe {
        let module = result::module::load_data(ptx.as_ptr().cast()).unwrap();
        let mut arguments = [values.cast(), values.add(1).cast()];
        let kernel = sys::CUDA_KERNEL_NODE_PARAMS {
            func: result::module::get_function(module, c"snippet".into()).unwrap(),
            gridDimX: 1,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: 1,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: 0,
            kernelParams: arguments.as_mut_ptr(),
            extra: null_mut(),
        };
        let [first, second] = &mut nodes;
        let stream = gpu.stream.cu_stream();
        let statuses = [
            sys::cuGraphCreate(&raw mut graph, 0),
            sys::cuGraphAddKernelNode(first, graph, null(), 0, &raw const kernel),
            {
                values.add(1).write(2);
                sys::cuGraphAddKernelNode(second, graph, first, is_chain.into(), &raw const kernel)
            },
            sys::cuGraphInstantiateWithFlags(&raw mut executable, graph, 0),
            sys::cuGraphLaunch(executable, stream),
            {
                values.add(1).write(3);
                sys::cuGraphExecKernelNodeSetParams(executable, *second, &raw const kernel)
            },
            sys::cuGraphLaunch(executable, stream),
            sys::cuGraphExecDestroy(executable),
            sys::cuGraphDestroy(graph),
        ];
        assert_eq!(statuses, [CUDA_SUCCESS; 9]);
    }
    gpu.download(&word)[0]
}

#[test]
fn an_update_or_a_destruction_leaves_queued_launches_alone() {
    assert_eq!(built_by_hand(&Gpu::emulated_or_real(), true), 1213);
}

#[test]
fn captured_work_runs_at_each_launch_and_not_before() {
    let gpu = Gpu::emulated_or_real();
    let (word, append) = (
        gpu.zeros::<u32>(1),
        gpu.function(&module(APPEND), "snippet"),
    );
    let side = gpu.context.new_stream().unwrap();
    let mut copy = gpu.zeros::<u32>(1);
    let graph = gpu.capture(|| {
        gpu.launch(&append, shape(1, 1), &[gpu.address(&word), 7])
            .unwrap();
        side.join(&gpu.stream).unwrap();
        side.memcpy_dtod(&word, &mut copy).unwrap();
        gpu.stream.join(&side).unwrap();
    });
    let graph = graph.unwrap();
    assert_eq!(gpu.download(&word), [0]);
    (0..2).for_each(|_| graph.launch().unwrap());
    assert_eq!(gpu.download(&copy), [77]);
}

#[test]
fn a_forbidden_call_fails_and_spoils_the_capture() {
    let gpu = Gpu::emulated_or_real();
    let side = gpu.context.new_stream().unwrap();
    let outside = side.record_event(None).unwrap();
    // SAFETY: the memory is never used.
    let allocate = || unsafe { result::malloc_sync(16) }.map(drop);
    let calls: [(&dyn Fn() -> Result<(), DriverError>, _); 4] = [
        (
            &|| gpu.stream.synchronize(),
            CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
        ),
        (
            &|| side.synchronize(),
            CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
        ),
        (&allocate, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED),
        (
            &|| gpu.stream.wait(&outside),
            CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
        ),
    ];
    let outcomes = calls.map(|(call, _)| {
        let mut refusal = None;
        let ending = gpu.capture(|| refusal = call().err()).err();
        (refusal.map(|error| error.0), ending.map(|error| error.0))
    });
    let spoilt = Some(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    assert_eq!(outcomes, calls.map(|(_, code)| (Some(code), spoilt)));
}

#[test]
fn a_relaxed_thread_may_allocate_and_wait_beside_its_capture() {
    let gpu = Gpu::emulated_or_real();
    let side = gpu.context.new_stream().unwrap();
    let mut mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    // SAFETY: it takes a mode, and gives back the old one.
    let mut exchange = || unsafe { sys::cuThreadExchangeStreamCaptureMode(&raw mut mode) };
    let graph = gpu.capture(|| {
        exchange();
        let zeros = side.alloc_zeros::<u32>(2).unwrap();
        assert_eq!(side.clone_dtoh(&zeros).unwrap(), [0; 2]);
        drop(zeros);
        exchange();
    });
    graph.unwrap();
}

#[test]
fn a_forked_stream_must_rejoin_the_capture() {
    let gpu = Gpu::emulated_or_real();
    let (side, mut word) = (gpu.context.new_stream().unwrap(), gpu.zeros::<u32>(1));
    let graph = gpu.capture(|| {
        side.join(&gpu.stream).unwrap();
        side.memset_zeros(&mut word).unwrap();
    });
    assert_eq!(graph.err().unwrap().0, CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
}
