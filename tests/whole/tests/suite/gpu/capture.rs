//! A program that captures a shared stream into a graph of its own.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaGraph, CudaStream};
use glass_l1::{self as l1, Buffer, Layout, MatMut, MatRef, Result, Stream};
use glass_l3::{self as l3, BatchMut, BatchRef, IndexList, ListMut, ListRef};
use glass_testkit::{assert_error, private_gpu};

use crate::gpu::memory::gpu_of;

/// In a context of its own, where no module is loaded yet and no other test synchronises.
fn shared_stream() -> (Arc<CudaStream>, Stream) {
    let ours = private_gpu().stream().unwrap();
    (Arc::clone(ours.as_cudarc().unwrap()), ours)
}

/// The mode is as strict as the global one for this thread, and leaves other tests alone.
pub fn capture(theirs: &Arc<CudaStream>, work: impl FnOnce() -> Result<()>) -> CudaGraph {
    let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
    theirs.begin_capture(mode).unwrap();
    let outcome = work();
    let graph = theirs.end_capture(CUgraphInstantiate_flags(0));
    outcome.unwrap();
    graph.unwrap().unwrap()
}

/// Outgrows a sum's scratch, as a product does if its plan cuts it along k.
pub fn grow_scratch(s: &Stream) -> Result<()> {
    gpu_of(s).enqueue(&[], |queue| queue.scratch::<u8>(1 << 20).map(drop))
}

fn long_product<T: l1::Scalar>(
    s: &Stream,
    x: &Buffer<T>,
    size: usize,
    c: &mut Buffer<T>,
) -> Result<()> {
    let a = MatRef::new(x, Layout::col_major(size, 2048))?;
    l3::gemm(
        s,
        T::one(),
        a,
        a.t(),
        T::one(),
        MatMut::new(c, Layout::col_major(size, size))?,
    )
}

#[test]
fn cold_calls_are_captured_and_right_at_each_launch() -> Result<()> {
    let (theirs, s) = shared_stream();
    let elsewhere = s.device().stream()?;
    let (x, mut total) = (elsewhere.upload(&vec![1f64; 96 * 2048])?, s.zeros(1)?);
    let mut c = s.zeros(96 * 96)?;
    let graph = capture(&theirs, || {
        l1::sum_into(&s, &x, &mut total)?;
        long_product(&s, &x, 96, &mut c).and(grow_scratch(&s))
    });
    assert_eq!(l1::sum(&s, &c), Ok(0.0));
    for launches in [1.0, 2.0] {
        graph.launch().unwrap();
        assert_eq!(s.download(&c)?, [launches * 2048.0; 96 * 96]);
        assert_eq!(s.download(&total)?, [96.0 * 2048.0]);
    }
    Ok(())
}

#[test]
fn a_captured_product_keeps_the_copies_of_its_reversed_operands() -> Result<()> {
    const SIZE: usize = 128;
    let (theirs, s) = shared_stream();
    let reversed = Layout::strided(SIZE, SIZE, -1, SIZE as isize);
    let (ones, mut c) = (s.upload(&[1f32; SIZE * SIZE])?, s.zeros(SIZE * SIZE)?);
    let a = MatRef::new(&ones, reversed)?;
    let graph = capture(&theirs, || {
        l3::gemm(&s, 1.0, a, a, 1.0, MatMut::new(&mut c, reversed)?)
    });
    let bystander = s.zeros::<f32>(3 * SIZE * SIZE)?;
    graph.launch().and(graph.launch()).unwrap();
    assert_eq!(s.download(&c)?, [2.0 * SIZE as f32; SIZE * SIZE]);
    assert_eq!(l1::asum(&s, &bystander), Ok(0.0));
    Ok(())
}

#[test]
fn a_captured_sum_writes_nothing_else_after_the_streams_scratch_has_grown() -> Result<()> {
    let (theirs, s) = shared_stream();
    let (x, mut total, mut c) = (
        s.upload(&vec![1f32; 1 << 18])?,
        s.zeros(1)?,
        s.zeros(96 * 96)?,
    );
    l1::sum(&s, &x)?;
    let graph = capture(&theirs, || l1::sum_into(&s, &x, &mut total));
    long_product(&s, &x, 96, &mut c).and(grow_scratch(&s))?;
    s.synchronize()?;
    let bystander = s.zeros::<f32>(1 << 15)?;
    graph.launch().unwrap();
    assert_eq!(s.download(&total)?, [262_144.0]);
    assert_eq!(l1::asum(&s, &bystander), Ok(0.0));
    Ok(())
}

#[test]
fn the_graph_outlives_our_tables_temporaries_stream_and_device() -> Result<()> {
    let (theirs, s) = shared_stream();
    let mut out = theirs.alloc_zeros::<f32>(1).unwrap();
    let (shape, three) = (Layout::col_major(1, 1), s.upload(&[3f32])?);
    let graph = {
        let mut square = ListMut::owned(&s, shape, vec![s.zeros(1)?])?;
        let (list, indices) = (
            ListRef::new(&s, shape, [&three])?,
            IndexList::new(&s, &[0], &[0], &[0])?,
        );
        l3::gemm_batched_1d(&s, 1.0, &list, &list, 0.0, &mut square)?;
        capture(&theirs, || {
            l3::gemm_batched_1d(&s, 1.0, &list, &list, 0.0, &mut square)?;
            let mut fourth = s.zeros::<f32>(1)?;
            let (a, c) = (
                BatchRef::packed(square.get(0)?, shape, 1)?,
                BatchMut::packed(&mut fourth, shape, 1)?,
            );
            l3::gemm_batched_indexed(&s, 1.0, a, a, 1.0, c, &indices)?;
            l1::axpy(&s, 1.0, &fourth, &mut out)
        })
    };
    drop((three, s));
    (0..2).for_each(|_| graph.launch().unwrap());
    assert_eq!(theirs.clone_dtoh(&out).unwrap(), [162.0]);
    Ok(())
}

#[test]
fn dropping_the_graph_last_releases_the_gpu() -> Result<()> {
    let (theirs, s) = shared_stream();
    let (x, mut total) = (s.upload(&vec![1f32; 1 << 18])?, s.zeros(1)?);
    let graph = capture(&theirs, || l1::sum_into(&s, &x, &mut total));
    graph.launch().unwrap();
    assert_eq!(s.download(&total)?, [262_144.0]);

    let context = Arc::downgrade(theirs.context());
    drop((x, total, s, theirs));
    drop(graph);
    let start = Instant::now();
    while context.strong_count() > 0 {
        assert!(start.elapsed() < Duration::from_secs(30), "it stays open");
        thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

#[test]
fn a_call_that_would_wait_or_read_the_host_is_an_error_that_leaves_the_capture_whole() -> Result<()>
{
    let (theirs, s) = shared_stream();
    let (elsewhere, mut pinned) = (s.device().stream()?, s.pinned::<f32>(1)?);
    let mut x = s.upload(&[1f32])?;
    let graph = capture(&theirs, || {
        l1::scal(&s, 2.0, &mut x)?;
        assert_error!(s.upload_into(&[5.0], &mut x), Driver, "capture");
        assert_error!(s.upload(&[5.0]), Driver, "capture");
        assert_error!(s.download(&x), Driver, "capture");
        assert_error!(s.download_into(&x, &mut pinned), Driver, "capture");
        assert_error!(l1::sum(&s, &x), Driver, "capture");
        assert_error!(s.synchronize(), Driver, "capture");
        assert_error!(l1::sum(&elsewhere, &x), Driver, "capture");
        s.graph()
            .run(|s| l1::scal(s, 2.0, &mut x).and(l1::scal(s, 2.0, &mut x)))
    });
    assert_eq!(s.download(&x)?, [1.0]);
    graph.launch().unwrap();
    assert_eq!(s.download(&x)?, [8.0]);
    Ok(())
}

#[test]
fn other_streams_and_drops_go_on_beside_a_capture() -> Result<()> {
    let (theirs, s) = shared_stream();
    let (device, mut x) = (s.device().clone(), s.upload(&[1f32])?);
    let (unused, twin) = (s.zeros::<f32>(4)?, Stream::from_cudarc(&theirs)?);
    let graph = capture(&theirs, || {
        let elsewhere = device.stream()?;
        assert_eq!(l1::sum(&elsewhere, &elsewhere.upload(&[2f32; 3])?), Ok(6.0));
        l1::scal(&twin, 3.0, &mut x)?;
        drop((unused, twin, elsewhere.pinned::<f32>(3)?, elsewhere));
        l1::scal(&s, 2.0, &mut x)
    });
    graph.launch().unwrap();
    assert_eq!(s.download(&x)?, [6.0]);
    Ok(())
}

#[test]
fn a_capture_may_begin_inside_a_graphs_run() -> Result<()> {
    let (theirs, s) = shared_stream();
    let mut x = s.upload(&[1f32])?;
    s.graph().run(|s| {
        l1::scal(s, 2.0, &mut x)?;
        let graph = capture(s.as_cudarc()?, || l1::scal(s, 3.0, &mut x));
        (0..2).for_each(|_| graph.launch().unwrap());
        // With a handle from earlier, the call before the capture has not been sent.
        l1::scal(s, 5.0, &mut x)?;
        capture(&theirs, || {
            assert_error!(l1::scal(s, 7.0, &mut x), Driver, "capture");
            Ok(())
        });
        Ok(())
    })?;
    assert_eq!(s.download(&x)?, [90.0]);
    Ok(())
}

#[test]
fn a_cold_fused_kernel_is_captured_and_may_be_dropped_before_the_graph() -> Result<()> {
    let (theirs, s) = shared_stream();
    let (mut x, mut seed) = (s.upload(&[1f32; 70])?, s.upload(&[0u64])?);
    let graph = capture(&theirs, || {
        let kernel = l3::fused::Kernel::<f32>::new(|k| {
            let bit = k.rng("seed").for_problem(0).words()[0] & 1;
            k.output("x", 2.0 * k.input("x", 1, 1) + bit.to_real());
        })?;
        kernel.run(&s, (&seed, &mut x))
    });
    // Philox's first word is odd for a seed of 0, and even for 1.
    graph.launch().unwrap();
    s.upload_into(&[1], &mut seed)?;
    graph.launch().unwrap();
    assert_eq!(s.download(&x)?, [6.0; 70]);
    Ok(())
}
