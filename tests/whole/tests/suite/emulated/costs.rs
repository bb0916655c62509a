//! What each call asks of the driver, by the emulator's counters.

use glass_emulator::Usage;
use glass_l1::Stream;
use glass_operations::{Family, Operation, Sizes, Slot, all};
use glass_testkit::{emulator, gpu_stream};

use crate::emulated::failures::lone_gpu;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Cost {
    launches: u64,
    allocations: u64,
    waits: u64,
    driver_calls: u64,
}

/// That of the first call on new operands, and that of the second.
fn costs(stream: &Stream, operation: &Operation<f32>, sizes: Sizes) -> [Cost; 2] {
    let between = |before: Usage, after: Usage| Cost {
        launches: after.launches - before.launches,
        allocations: after.allocations - before.allocations,
        waits: after.waits - before.waits,
        driver_calls: after.driver_calls - before.driver_calls,
    };
    let mut operands = operation.operands(stream, sizes, true);
    let twice = operation.run_with(stream, &mut operands, |call| {
        Ok([(); 2].map(|()| {
            let before = emulator().usage();
            call().unwrap();
            between(before, emulator().usage())
        }))
    });
    twice.unwrap()
}

fn batched_products() -> impl Iterator<Item = &'static Operation<f32>> {
    let multiplies = |family| matches!(family, Family::Product | Family::Chain);
    all()
        .iter()
        .filter(move |each| multiplies(each.family) && each.is_batched())
}

#[test]
fn after_preload_no_level_1_call_allocates_or_loads_and_only_values_are_waited_for() {
    let (emulator, ordinal, device) = lone_gpu(1 << 30);
    let stream = device.stream().unwrap();
    glass_l1::preload(&stream).unwrap();
    let modules = emulator.live(ordinal).modules;
    for operation in all().iter().filter(|each| each.family.is_level_1()) {
        let [first, _] = costs(&stream, operation, [2125, 8, 0, 1, 1]);
        let seen = (
            first.allocations,
            first.waits > 0,
            emulator.live(ordinal).modules,
        );
        assert_eq!(seen, (0, operation.waits(), modules), "{operation}");
    }
}

#[test]
fn a_warm_batch_of_products_is_one_launch_and_the_same_driver_calls_whatever_the_count() {
    let stream = gpu_stream();
    for operation in batched_products() {
        let [few, many] = [2, 300].map(|count| costs(&stream, operation, [4, 4, 4, count, 1])[1]);
        assert_eq!(few, many, "{operation}");
        assert_eq!(
            (few.launches, few.allocations, few.waits),
            (1, 0, 0),
            "{operation}"
        );
        assert!(few.driver_calls <= 6, "{operation}: {few:?}");
    }
}

#[test]
fn with_nothing_to_write_there_is_no_launch() {
    let stream = gpu_stream();
    for operation in batched_products() {
        for sizes in [[4, 4, 4, 0, 1], [0, 4, 4, 3, 1], [4, 0, 4, 3, 1]] {
            if operation.counts_of(Slot::Z, sizes).contains(&0) {
                let launches = costs(&stream, operation, sizes).map(|cost| cost.launches);
                assert_eq!(launches, [0; 2], "{operation} {sizes:?}");
            }
        }
    }
}
