//! An overflow ends the process, so the test has one of its own.

use std::thread;

use glass_l3::Stream;
use glass_operations::{Arrangement, Operands, all};
use glass_testkit::{TestScalar, cpu_streams, in_child_process};

use super::out_of_memory::demanding_sizes;

/// The promise is for a release build. Otherwise this crate is not optimised, and the calls that it
/// inlines take up to 4 KB more before they reach the library.
const STACK_BYTES: usize = if cfg!(debug_assertions) {
    36 << 10
} else {
    32 << 10
};

fn run_every_call<T: TestScalar>(streams: &[Stream]) {
    // By columns, by rows, and by neither.
    let orders = [([0, 1, 2, 3], 1), ([1, 0, 2, 3], 1), ([0, 1, 2, 3], -1)];
    for (call, stream) in all::<T>()
        .iter()
        .flat_map(|call| streams.iter().map(move |stream| (call, stream)))
    {
        for (sizes, (order, step)) in demanding_sizes(call)
            .into_iter()
            .flat_map(|sizes| orders.map(|order| (sizes, order)))
        {
            let [x, y, z] = call.counts(sizes);
            let strided = |counts, order| Arrangement::nested(counts, order, [step, 1, 1, 1]);
            let arrangements = [
                strided(x, order),
                Arrangement::packed(y),
                strided(z, [0, 1, 2, 3]),
            ];
            let memories = arrangements.map(|each| vec![T::of(0.5); each.span()]);
            let mut operands = Operands::upload(stream, call, sizes, arrangements, &memories);
            let small =
                thread::Builder::new().name(format!("{call} {sizes:?} {order:?} {stream:?}"));
            thread::scope(|scope| {
                let run = || call.run(stream, &mut operands).unwrap();
                small
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, run)
                    .unwrap();
            });
        }
    }
}

#[test]
fn every_call_in_a_child_process_fits_a_small_stack_on_the_cpu() {
    in_child_process(&[], || {
        // The widest vectors make the largest frames.
        let streams = cpu_streams();
        run_every_call::<f32>(&streams[streams.len() - 1..]);
        run_every_call::<f64>(&streams[streams.len().saturating_sub(3)..streams.len() - 1]);
    });
}
