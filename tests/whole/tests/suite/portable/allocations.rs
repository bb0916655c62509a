//! A warm call allocates nothing on the host.

use std::time::Duration;

use glass_l1::{Device, Stream};
use glass_operations::{Arrangement, Family, Operands, Operation, Sizes, all};
use glass_testkit::{allocations_in, streams};

/// The order of `x`'s axes and its step between rows: by columns, by rows, and upside down.
const LAYOUTS: [([usize; 4], isize); 3] =
    [([0, 1, 2, 3], 1), ([1, 0, 2, 3], 1), ([0, 1, 2, 3], -1)];

/// For each layout, the allocations in the call that follows `warm_ups` others.
fn allocations(
    stream: &Stream,
    operation: &Operation<f32>,
    sizes: Sizes,
    warm_ups: usize,
) -> [usize; 3] {
    let packed = operation.counts(sizes).map(Arrangement::packed);
    let mut memories = packed.map(|each| vec![0.5; each.span()]);
    packed[0].make_dominant(&mut memories[0]);
    let mut operands = Operands::upload(stream, operation, sizes, packed, &memories);
    LAYOUTS.map(|(order, step)| {
        operands.x.arrangement = Arrangement::nested(packed[0].counts, order, [step, 1, 1, 1]);
        let count = operation.run_with(stream, &mut operands, |call| {
            (0..warm_ups).try_for_each(|_| call())?;
            // In a burst of calls, even one of a few microseconds wakes a thread.
            std::thread::sleep(Duration::from_micros(150));
            Ok(allocations_in(|| call().unwrap()))
        });
        count.unwrap()
    })
}

#[test]
fn a_warm_call_allocates_nothing() {
    for operation in all() {
        // None is long enough to wake a thread, outside a burst.
        let all_sizes = match operation.family {
            Family::Product | Family::Chain => [4, 7, 20].map(|n| [n, n, n, 3, 1]).to_vec(),
            Family::Solver => vec![[4, 2, 0, 1, 1], [7, 2, 0, 20, 1], [35, 2, 0, 1, 1]],
            _ => vec![[125, 8, 0, 1, 1], [2125, 8, 0, 1, 1]],
        };
        // The test kit's own streams wake threads sooner than a user's do.
        let streams = streams();
        let devices = streams.iter().map(Stream::device);
        for stream in devices.flat_map(|each| [each.stream(), each.serial_stream()]) {
            let stream = stream.unwrap();
            for &sizes in &all_sizes {
                let counts = allocations(&stream, operation, sizes, 1);
                assert_eq!(counts, [0; 3], "{operation} {sizes:?} on {stream:?}");
            }
        }
    }
}

/// Waking one of rayon's threads allocates, which is why real-time threads use a serial stream.
#[test]
fn level_1_allocates_nothing_on_a_serial_stream_at_any_length_even_when_cold() {
    let stream = Device::cpu().serial_stream().unwrap();
    for operation in all().iter().filter(|each| each.family.is_level_1()) {
        let counts = allocations(&stream, operation, [375_000, 8, 0, 1, 1], 0);
        assert_eq!(counts, [0; 3], "{operation}");
    }
}
