//! Every call can be part of a graph.

use glass_operations::{Arrangement, Operands, all};
use glass_testkit::{Rng, streams};

/// The graph is recorded on the first tick, and updated with new addresses on the others.
#[test]
fn a_graph_of_every_call_gives_the_oracles_bits_for_each_ticks_new_operands() {
    const SIZES: [usize; 5] = [5, 2, 3, 7, 1];
    // A call that waits ends the recording.
    let operations = Vec::from_iter(all::<f32>().iter().filter(|each| !each.waits()));
    for stream in streams() {
        let (mut graph, mut rng) = (stream.graph(), Rng(0));
        for tick in 0..3 {
            let mut calls = Vec::from_iter(operations.iter().map(|&operation| {
                let packed = operation.counts(SIZES).map(Arrangement::packed);
                let memories = packed.map(|each| each.random_memory(&mut rng));
                let operands = Operands::upload(&stream, operation, SIZES, packed, &memories);
                let expected = operation.expected(&operands, &operands.contents(&stream));
                (operation, operands, expected.unwrap())
            }));
            let outcome = graph.run(|s| {
                (calls.iter_mut())
                    .try_for_each(|(operation, operands, _)| operation.run(s, operands))
            });
            outcome.unwrap();
            for (operation, operands, expected) in &calls {
                let what = format!("{operation} at tick {tick} on {stream:?}");
                operands.contents(&stream).assert_same(expected, &what);
            }
        }
    }
}
