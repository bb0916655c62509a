//! What the batched calls ask of a GPU, by the emulator's counters.

use glass_testkit::{TestScalar, emulator, gpu_stream};

use super::case::{Form, Recipe};
use super::every_call::EveryCall;

#[test]
fn a_warm_call_is_one_launch_and_the_same_driver_calls_whatever_the_count() {
    let stream = gpu_stream();
    let [few, many] = [2, 300].map(|count| {
        let mut calls = EveryCall::new(&stream, [4; 3], count);
        EveryCall::CALLS.map(|(name, call)| {
            call(&mut calls, &stream).unwrap();
            let before = emulator().usage();
            call(&mut calls, &stream).unwrap();
            let after = emulator().usage();
            assert_eq!(after.launches - before.launches, 1, "{name}");
            assert_eq!(after.allocations, before.allocations, "{name}");
            assert_eq!(after.waits, before.waits, "{name}");
            (name, after.driver_calls - before.driver_calls)
        })
    });
    assert_eq!(few, many);
    assert!(few.iter().all(|&(_, calls)| calls <= 6), "{few:?}");
}

#[test]
fn with_nothing_to_write_there_is_no_launch() {
    let stream = gpu_stream();
    // A chain has no n, so only the four kinds of product are empty in the last case.
    for (sizes, count, kinds) in [([4, 4, 4], 0, 6), ([0, 4, 4], 3, 6), ([4, 0, 4], 3, 4)] {
        let mut calls = EveryCall::new(&stream, sizes, count);
        for (name, call) in &EveryCall::CALLS[..kinds] {
            let before = emulator().usage().launches;
            call(&mut calls, &stream).unwrap();
            assert_eq!(emulator().usage().launches, before, "{name}: {sizes:?}");
        }
    }
}

/// The operands' size counts only what must be read: every B, and every A or the one.
fn assert_efficient<T: TestScalar>(size: usize, most_sectors: f64) {
    const COUNT: usize = 4096;
    let mut recipe = Recipe {
        factors: [1.0, 0.0],
        ..Recipe::packed([size; 3])
    };
    for (form, row_major) in Form::ALL
        .into_iter()
        .flat_map(|form| [(form, false), (form, true)])
    {
        for spacing in &mut recipe.spacings {
            spacing.placement.row_major = row_major;
        }
        let run = || recipe.assert_plain::<T>(&[gpu_stream()], form, COUNT);
        let ((), launches) = emulator().launches(run);
        let [launch] = &launches[..] else {
            panic!("{} launches", launches.len());
        };
        let counts = &launch.counts;
        let matrices = COUNT + if form == Form::SharedA { 1 } else { COUNT };
        let bytes = matrices * size * size * size_of::<T>();
        let sectors = (32 * counts.global_load_sectors) as f64 / bytes as f64;
        let lanes = (COUNT * size.pow(3)) as f64 / (32 * counts.fma_instructions) as f64;
        let what = format!(
            "{form:?} {size} in {}, by rows {row_major}: {sectors:.2}x sectors, {lanes:.3} of lanes",
            T::NAME
        );
        println!("{what}");
        assert!(sectors <= most_sectors && lanes >= 0.75, "{what}");
        assert_eq!(
            (counts.shared_loads, counts.barriers, counts.atomics),
            (0, 0, 0),
            "{what}"
        );
        assert_eq!(launch.block[1..], [1, 1], "{what}");
    }
}

#[test]
fn at_4x4x4_loads_are_within_twice_the_operands_and_lanes_are_busy() {
    assert_efficient::<f32>(4, 2.0);
    assert_efficient::<f64>(4, 2.0);
}

#[test]
fn at_6x6x6_loads_are_within_three_and_a_half_times_the_operands_and_lanes_are_busy() {
    assert_efficient::<f32>(6, 3.5);
    assert_efficient::<f64>(6, 3.5);
}
