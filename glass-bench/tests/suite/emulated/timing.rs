//! The GPU's timing code, on the emulator, where a time is a function of the counts.

use glass_bench::suite::compare_with_cpu;
use glass_bench::{Bench, Cublas, DeviceArgs, GpuTimer};
use glass_core::Device;

use crate::{cases, outcomes};

fn emulated() -> Bench {
    DeviceArgs { emulator: true }.open().unwrap()
}

#[test]
fn the_events_time_the_work_and_not_the_flush() {
    let Bench { stream, .. } = emulated();
    let mut x = stream.zeros::<f32>(1 << 14).unwrap();
    let timer = GpuTimer::new(&stream).unwrap();
    let mut time = |calls| {
        let mut work = || Ok((0..calls).try_for_each(|_| glass_l1::scal(&stream, 2.0, &mut x))?);
        timer.median_seconds(&mut work).unwrap()
    };
    let (none, one, three) = (time(0), time(1), time(3));
    assert_eq!(none, 0.0);
    assert!(
        one > 0.0 && (three / one - 3.0).abs() < 1e-3,
        "{one} and {three}"
    );
}

#[test]
fn the_median_leaves_out_warm_ups_and_outliers() {
    let Bench { stream, .. } = emulated();
    let mut x = stream.zeros::<f32>(64).unwrap();
    let timer = GpuTimer::new(&stream).unwrap().with_runs(2, 3);
    let mut launch = |calls| Ok((0..calls).try_for_each(|_| glass_l1::scal(&stream, 2.0, &mut x))?);
    let two = timer.seconds(&mut || launch(2)).unwrap();
    let mut script = [9, 9, 7, 1, 2].into_iter();
    let median = timer
        .median_seconds(&mut || launch(script.next().unwrap()))
        .unwrap();
    assert!((median / two - 1.0).abs() < 1e-3, "{median} and {two}");
    assert_eq!(script.next(), None);
}

#[test]
fn a_larger_case_takes_longer_and_both_have_the_cpus_bits() {
    let bench = emulated();
    let times: Vec<_> = cases("list/f64/3x5x7/8,800")
        .into_iter()
        .inspect(|&case| compare_with_cpu(&bench.stream, case).unwrap())
        .map(|case| {
            outcomes(&bench, &[&case.to_string()])[0]
                .ours
                .unwrap()
                .seconds
        })
        .collect();
    assert!(times[0] < times[1], "{times:?}");
}

#[test]
fn the_copy_moves_a_cases_bytes_and_the_eviction_writes_none() {
    let (bench, emulator) = (emulated(), glass_emulator::load().unwrap());
    for (name, read, written) in [
        ("list/f32/4x4x4/600", 600 * (128 + 24), 600 * 64),
        ("shared/f64/2x2x2/100", 101 * 32, 100 * 32),
        ("axpy/f32/2048", 2 * 8192, 8192),
        ("copy/f32/2048", 8192, 8192),
    ] {
        let ((), launches) = emulator.launches(|| drop(outcomes(&bench, &[name])));
        let copies = launches
            .iter()
            .filter(|launch| launch.kernel.starts_with("move_bytes"));
        let mut moved: Vec<_> = copies
            .map(|launch| {
                [
                    launch.counts.global_load_bytes,
                    32 * launch.counts.global_store_sectors,
                ]
            })
            .collect();
        moved.sort_unstable();
        moved.dedup();
        assert_eq!(moved, [[1024, 0], [read, written]], "{name}");
    }
}

#[test]
fn the_timer_and_cublas_refuse_what_they_cannot_run_on() {
    let cpu = Device::cpu().stream().unwrap();
    assert!(GpuTimer::new(&cpu).is_err() && Cublas::new(&cpu).is_err());
    assert!(Cublas::new(&emulated().stream).is_err());
}
