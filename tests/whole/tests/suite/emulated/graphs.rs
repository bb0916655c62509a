//! What a graph asks of the driver.

use std::panic::{RefUnwindSafe, UnwindSafe};

use glass_emulator::Usage;
use glass_l1::{Buffer, Device, Graph, Pinned, Result, Stream, axpy, dot, scal, sum};
use glass_testkit::{allocations_in, emulator, gpu_stream};

use crate::emulated::failures::lone_gpu;

/// The driver calls, allocations and waits in `work`.
pub fn usage_of(work: impl FnOnce()) -> [u64; 3] {
    let count = |usage: Usage| [usage.driver_calls, usage.allocations, usage.waits];
    let before = count(emulator().usage());
    work();
    let after = count(emulator().usage());
    [0, 1, 2].map(|which| after[which] - before[which])
}

/// Adds `count` times `x` to `y`, the first `changed` times with the factor `alpha`.
fn add(
    graph: &mut Graph,
    [count, changed]: [usize; 2],
    alpha: f32,
    x: &Buffer<f32>,
    y: &mut Buffer<f32>,
) -> u64 {
    let factor = |call| if call < changed { alpha } else { 1.0 };
    let work = |s: &Stream| (0..count).try_for_each(|call| axpy(s, factor(call), x, &mut *y));
    usage_of(|| graph.run(work).unwrap())[0]
}

#[test]
fn a_run_costs_one_launch_and_an_update_for_each_changed_call() {
    let s = gpu_stream();
    let (x, mut y, mut graph) = (s.upload(&[1.0]).unwrap(), s.zeros(1).unwrap(), s.graph());
    let mut run = |counts, alpha| add(&mut graph, counts, alpha, &x, &mut y);
    assert!(run([200, 0], 1.0) > 200);
    let warm = run([200, 0], 1.0);
    assert!(warm <= 6, "{warm} driver calls");
    assert_eq!(run([200, 7], 2.0), warm + 7);
    assert!(run([100, 0], 1.0) > 100);
    assert_eq!(run([200, 7], 2.0), warm, "the first graph is still there");
    assert_eq!(s.download(&y).unwrap(), [914.0]);
}

#[test]
fn the_calls_in_a_warm_run_make_no_driver_call() -> Result<()> {
    let s = gpu_stream();
    let (x, mut y, mut graph) = (s.zeros::<f32>(20_000)?, s.zeros::<f32>(16)?, s.graph());
    let mut run = || {
        graph.run(|s| {
            let square = glass_l3::Layout::col_major(4, 4);
            let (a, mut outcome) = (glass_l3::MatRef::new(&x, square)?, Ok(()));
            let [calls, ..] = usage_of(|| {
                outcome = glass_l1::sum_into(s, &x, y.slice_mut(..1).unwrap())
                    .and(scal(s, 2.0, &mut y))
                    .and(glass_l3::gemm(
                        s,
                        1.0,
                        a,
                        a,
                        0.0,
                        glass_l3::MatMut::new(&mut y, square).unwrap(),
                    ));
            });
            outcome.map(|()| calls)
        })
    };
    run()?;
    assert_eq!(run(), Ok(0));
    Ok(())
}

#[test]
fn a_warm_run_allocates_nothing_though_its_scalars_change() {
    let s = gpu_stream();
    let (mut x, mut y, mut graph) = (
        s.zeros(20_000).unwrap(),
        s.zeros(20_000).unwrap(),
        s.graph(),
    );
    let mut tick = |alpha: f32| {
        let work = |s: &Stream| {
            s.upload_into(&[alpha], x.slice_mut(..1)?)?;
            scal(s, alpha, &mut x)?;
            axpy(s, alpha, &x, &mut y)?;
            let norm = dot(s, &y, &y)?;
            scal(s, 1.0 / norm, &mut y)?;
            scal(s, norm, &mut x)
        };
        graph.run(work).unwrap();
    };
    tick(1.0);
    assert_eq!(
        allocations_in(|| assert_eq!(usage_of(|| tick(2.0))[1], 0)),
        0
    );
}

#[test]
fn a_graph_keeps_a_bounded_number_of_plans_and_leaves_none_behind() {
    let (emulator, ordinal, device) = lone_gpu(1 << 20);
    let s = device.stream().unwrap();
    let (x, mut y, mut graph) = (s.upload(&[1.0]).unwrap(), s.zeros(1).unwrap(), s.graph());
    drop(s);
    for count in (0..100).chain([5000]) {
        add(&mut graph, [count, 0], 1.0, &x, &mut y);
    }
    assert_eq!(emulator.live(ordinal).graphs, 2 * 64);
    assert_eq!(graph.run(|s| sum(s, &y)), Ok(9950.0));
    drop((graph, x, y, device));
    assert_eq!(emulator.live(ordinal), Default::default());
}

#[test]
fn whichever_driver_call_fails_a_run_is_right_or_an_error_and_the_next_is_right() {
    let (emulator, ordinal, device) = lone_gpu(1 << 20);
    let s = device.stream().unwrap();
    let mut x = s.zeros::<f32>(1).unwrap();
    let mut tick = |graph: &mut Graph, alpha: f32| {
        graph.run(|s| {
            s.upload_into(&[1.0], &mut x)?;
            (0..3).try_for_each(|_| scal(s, alpha, &mut x))?;
            sum(s, &x)
        })
    };
    tick(&mut s.graph(), 1.0).unwrap();
    let idle = emulator.live(ordinal);
    for call in 1.. {
        let mut graph = s.graph();
        emulator.fail_call(call);
        let outcomes = [2.0, 3.0].map(|alpha| (tick(&mut graph, alpha), alpha));
        let never_failed = emulator.cancel_failure();
        for (outcome, alpha) in outcomes {
            assert!(
                outcome.is_err() || outcome == Ok(alpha * alpha * alpha),
                "call {call}"
            );
        }
        assert_eq!(tick(&mut graph, 2.0), Ok(8.0), "call {call}");
        drop(graph);
        assert_eq!(emulator.live(ordinal), idle, "call {call}");
        if never_failed {
            return assert!(call > 20);
        }
    }
}

const _: () = {
    const fn crosses_threads_and_panics<T: Send + Sync + UnwindSafe + RefUnwindSafe + 'static>() {}
    crosses_threads_and_panics::<(Device, Stream, Buffer<f32>, Graph, Pinned<f32>)>();
};
