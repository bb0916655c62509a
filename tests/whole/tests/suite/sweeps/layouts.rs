//! At any strides, a call has the bits that packed copies give, and leaves the gaps alone.

use glass_l3::{BatchMut, BatchRef, Device, Layout, Operation, Stream};
use glass_testkit::{
    Rng, TestScalar, Values, assert_same_bits, check, cpu_streams, factors, gpu_stream, streams,
};
use proptest::prelude::*;

use super::calls::{self, Call, Kind};
use super::operands::{Arrangement, Operands, memory_for};

fn assert_like_packed<T: TestScalar>(
    streams: &[Stream],
    call: &Call<T>,
    factors: [f64; 2],
    arrangements: [Arrangement; 3],
) {
    let mut rng = Rng(3);
    let memories = arrangements.map(|each| memory_for::<T>(&mut rng, each));
    let places = arrangements.map(Arrangement::places);
    let copies = [0, 1, 2].map(|i| places[i].iter().map(|&place| memories[i][place]).collect());
    let reference = Device::cpu().serial_stream().unwrap();
    let packed = arrangements.map(|each| Arrangement::packed(each.counts));
    let mut operands = Operands::new(&reference, factors, packed, &copies);
    let outcome = (call.run)(&reference, &mut operands);
    // An empty column has no least element.
    assert!(
        outcome.is_ok() || (call.kind == Kind::Columns && packed[0].counts[0] == 0),
        "{outcome:?}"
    );

    let mut expected = operands.contents(&reference);
    let results = std::mem::replace(&mut expected.memories, memories.clone());
    for i in 0..3 {
        for (&place, &value) in places[i].iter().zip(&results[i]) {
            expected.memories[i][place] = value;
        }
    }
    for stream in streams {
        let what = format!(
            "{} in {} on {stream:?}, {arrangements:?}",
            call.name,
            T::NAME
        );
        let mut operands = Operands::new(stream, factors, arrangements, &memories);
        assert_eq!((call.run)(stream, &mut operands), outcome, "{what}");
        operands.contents(stream).assert_same(&expected, &what);
    }
}

fn assert_at_random<T: TestScalar>(
    streams: &[Stream],
    (call, sizes, factors, seed): (usize, [usize; 5], [f64; 2], u64),
) {
    let (call, mut rng) = (&calls::all::<T>()[call], Rng(seed));
    let counts = call.kind.counts(sizes);
    let arrangements = [0, 1, 2].map(|i| match rng.below(4) {
        0 => Arrangement::packed(counts[i]),
        _ => Arrangement::random(
            &mut rng,
            counts[i],
            call.writes(i),
            call.kind == Kind::Lists,
        ),
    });
    assert_like_packed(streams, call, factors, arrangements);
}

/// Draws `cases` times for each call that `wanted` accepts.
fn sweep(
    cases: u32,
    wanted: fn(&Call<f32>) -> bool,
    sizes: impl Strategy<Value = [usize; 5]>,
    streams: fn() -> Vec<Stream>,
) {
    let all = calls::all();
    let chosen: Vec<_> = (0..all.len()).filter(|&i| wanted(&all[i])).collect();
    let (cases, call) = (
        cases * chosen.len() as u32,
        proptest::sample::select(chosen),
    );
    let draws = (
        call.no_shrink(),
        sizes,
        [factors(), factors()],
        any::<u64>().no_shrink(),
    );
    check(cases, draws, |draw| match draw.3 % 2 {
        0 => assert_at_random::<f32>(&streams(), draw),
        _ => assert_at_random::<f64>(&streams(), draw),
    });
}

fn multiplies(call: &Call<f32>) -> bool {
    call.kind.is_product() || call.name.starts_with("chain")
}

#[test]
fn every_call_takes_small_operands_at_any_strides() {
    let sizes = [0..10usize, 0..10, 0..10, 1..15, 1..4];
    sweep(12, |_| true, sizes.clone(), streams);
    sweep(60, multiplies, sizes, streams);
    sweep(
        60,
        multiplies,
        [1..20usize, 1..20, 1..20, 1..9, 1..3],
        cpu_streams,
    );
}

#[test]
fn products_take_operands_for_tiles_at_any_strides() {
    let sizes = prop_oneof![
        3 => [30..80usize, 1..80, 20..80, 1..3, 1..3],
        1 => [1..40usize, 1..5, 1020..1030, 1..3, 1..2],
    ];
    sweep(12, multiplies, sizes, streams);
}

#[test]
fn long_batches_are_copied_in_parts_and_by_several_threads() {
    let sizes = [2..7usize, 1..7, 2..7, 300..900, 1..3];
    sweep(4, multiplies, sizes, cpu_streams);
}

#[test]
fn interleaved_members_are_transposed_by_squares_with_ragged_edges() {
    let calls = calls::all::<f32>();
    for call in calls
        .iter()
        .filter(|call| multiplies(call) && call.kind != Kind::Lists)
    {
        for (beta, side) in [(0.0, 5), (-1.3, 5), (-1.3, 18)] {
            let counts = call.kind.counts([side, side, side, 53, 1]);
            let interleaved =
                counts.map(|counts| Arrangement::nested(counts, [2, 3, 0, 1], [1; 4]));
            assert_like_packed(&cpu_streams(), call, [0.7, beta], interleaved);
        }
    }
}

#[test]
fn long_stepped_lines_are_moved_by_whole_registers_with_ragged_ends() {
    let calls = calls::all::<f32>();
    for call in calls.iter().filter(|call| call.kind.is_product()) {
        for (step, beta) in [(2, -1.3), (-2, 0.0), (3, 0.0), (-3, -1.3)] {
            let counts = call.kind.counts([37, 3, 35, 2, 1]);
            let stepped =
                counts.map(|counts| Arrangement::nested(counts, [0, 1, 2, 3], [step, 1, 1, 1]));
            assert_like_packed(&cpu_streams(), call, [0.7, beta], stepped);
        }
    }
}

#[test]
fn a_large_product_is_copied_in_several_blocks() {
    let gemm = &calls::all::<f32>()[0];
    for [m, n, k] in [[1030, 2, 1030], [2, 1030, 1030], [1030, 1030, 2]] {
        let counts = gemm.kind.counts([m, n, k, 1, 1]);
        let reversed =
            counts.map(|counts| Arrangement::nested(counts, [0, 1, 2, 3], [-1, 1, 1, 1]));
        assert_like_packed(&cpu_streams()[..1], gemm, [0.7, -1.3], reversed);
    }
}

/// The emulated GPU has too few SMs for its estimates to choose tiles often.
#[test]
fn a_gpus_tiles_take_copies_of_operands_in_every_form_of_call() {
    use glass_l3::backend::tuning::{Choice, Problem};
    let device = glass_testkit::gpu_stream()
        .device()
        .clone()
        .with_own_tuning();
    let stream = [device.stream().unwrap()];
    let (calls, mut table) = (calls::all::<f32>(), device.empty_tuning().unwrap());
    for (operation, shape) in Operation::ALL
        .into_iter()
        .flat_map(|each| [(each, [8; 3]), (each, [33; 3])])
    {
        let problem = Problem {
            operation: operation.word(),
            element_bytes: 4,
            shape,
            count: 1,
        };
        table.insert(problem, Choice::new("32x32", &[]));
    }
    device.set_tuning(table);
    for call in (0..calls.len()).filter(|&i| multiplies(&calls[i])) {
        let side = if calls[call].kind.is_product() { 8 } else { 33 };
        for seed in 0..12 {
            let beta = (seed % 2) as f64;
            assert_at_random::<f32>(&stream, (call, [side, side, side, 3, 2], [0.7, beta], seed));
        }
        // Interleaved members are turned in tiles: ragged ones, and several along each side.
        let call = &calls[call];
        for sizes in [[side, 3, 2, 9, 1], [side + 1, side, 2, 67, 1]] {
            if call.kind != Kind::Lists && (call.kind.is_product() || sizes[3] < 10) {
                let counts = call.kind.counts(sizes);
                let interleaved =
                    counts.map(|counts| Arrangement::nested(counts, [2, 3, 1, 0], [1; 4]));
                assert_like_packed(&stream, call, [0.7, -1.3], interleaved);
            }
        }
    }
}

#[test]
fn a_long_interleaved_batch_has_the_cpus_bits_on_a_gpu() {
    const COUNT: usize = 10_491;
    let numbers = Rng(3).fill::<f32>(100 * COUNT, Values::Uniform);
    let interleaved = Layout::strided(10, 10, COUNT as isize, 10 * COUNT as isize);
    let [on_gpu, on_cpu] = [gpu_stream(), Device::cpu().stream().unwrap()].map(|s| {
        let (inputs, mut out) = (s.upload(&numbers).unwrap(), s.upload(&numbers).unwrap());
        let a = BatchRef::strided(&inputs, interleaved, COUNT, 1).unwrap();
        let b = BatchRef::packed(&inputs, Layout::col_major(1, 10), COUNT).unwrap();
        let c = BatchMut::strided(&mut out, interleaved, COUNT, 1).unwrap();
        glass_l3::gemm_batched(&s, 0.7, a.block(.., 3..4).unwrap(), b, 0.5, c).unwrap();
        s.download(&out).unwrap()
    });
    assert_same_bits(&on_gpu, &on_cpu, "C");
}
