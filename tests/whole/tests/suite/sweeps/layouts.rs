//! At any strides, a call has the oracle's bits, and leaves the gaps alone.

use glass_l3::{BatchMut, BatchRef, Device, Error, Layout, Stream, Triangle};
use glass_operations::{Arrangement, Family, Operands, Operation, Sizes, Slot, all, named};
use glass_testkit::{
    Rng, TestScalar, Values, assert_same_bits, check, cpu_streams, factors, gpu_stream, streams,
};
use proptest::prelude::*;

fn assert_like_oracle<T: TestScalar>(
    streams: &[Stream],
    call: &Operation<T>,
    (sizes, factors): (Sizes, [f64; 2]),
    arrangements: [Arrangement; 3],
) {
    use Triangle::{Lower, UnitLower, UnitUpper, Upper};
    let mut rng = Rng(3);
    let memories = arrangements.map(|each| each.random_memory::<T>(&mut rng));
    let triangle = [Upper, Lower, UnitUpper, UnitLower][rng.below(4)];
    let mut expected = None;
    for stream in streams {
        let what = format!("{call} in {} on {stream:?}, {arrangements:?}", T::NAME);
        let mut operands = Operands::upload(stream, call, sizes, arrangements, &memories);
        [operands.arguments.alpha, operands.arguments.beta] = factors.map(T::of);
        operands.arguments.triangle = triangle;
        let (before, after) = expected.get_or_insert_with(|| {
            let before = operands.contents(stream);
            let after = call.expected(&operands, &before);
            (before, after)
        });
        let expected = match (call.run(stream, &mut operands), after) {
            (Ok(()), Some(after)) => after,
            // An empty column has no least element.
            (Err(Error::Shape(_)), None) => before,
            (outcome, _) => panic!("{what}: {outcome:?}"),
        };
        operands.contents(stream).assert_same(expected, &what);
    }
}

/// Every operand has its axes in this order, and this step between its rows.
fn assert_nested(
    streams: &[Stream],
    call: &Operation<f32>,
    sizes: Sizes,
    beta: f64,
    order: [usize; 4],
    step: isize,
) {
    let arrange = |counts| Arrangement::nested(counts, order, [step, 1, 1, 1]);
    assert_like_oracle(
        streams,
        call,
        (sizes, [0.7, beta]),
        call.counts(sizes).map(arrange),
    );
}

fn assert_at_random<T: TestScalar>(
    streams: &[Stream],
    (call, sizes, factors, seed): (usize, Sizes, [f64; 2], u64),
) {
    let (call, mut rng) = (&all::<T>()[call], Rng(seed));
    let arrangements = Slot::REAL.map(|slot| match (call.counts_of(slot, sizes), rng.below(4)) {
        (counts, 0) => Arrangement::packed(counts),
        (counts, _) => Arrangement::random(&mut rng, counts, call.writes(slot), call.takes_lists()),
    });
    assert_like_oracle(streams, call, (sizes, factors), arrangements);
}

/// Draws `cases` times for each call that `wanted` accepts.
fn sweep(
    cases: u32,
    wanted: fn(&Operation<f32>) -> bool,
    sizes: impl Strategy<Value = [usize; 5]>,
    streams: fn() -> Vec<Stream>,
) {
    let all = all();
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

fn multiplies(call: &Operation<f32>) -> bool {
    matches!(call.family, Family::Product | Family::Chain)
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
fn interleaved_members_are_transposed_in_blocks_with_ragged_edges() {
    let calls = all::<f32>();
    for call in calls
        .iter()
        .filter(|call| multiplies(call) && !call.takes_lists())
    {
        for (beta, size) in [(0.0, 5), (-1.3, 5), (-1.3, 18)] {
            assert_nested(
                &cpu_streams(),
                call,
                [size, size, size, 53, 1],
                beta,
                [2, 3, 0, 1],
                1,
            );
        }
    }
}

#[test]
fn long_strided_columns_are_moved_by_whole_registers_with_ragged_ends() {
    let calls = all::<f32>();
    for call in calls.iter().filter(|call| call.family == Family::Product) {
        for (step, beta) in [(2, -1.3), (-2, 0.0), (3, 0.0), (-3, -1.3)] {
            assert_nested(
                &cpu_streams(),
                call,
                [37, 3, 35, 2, 1],
                beta,
                [0, 1, 2, 3],
                step,
            );
        }
    }
}

#[test]
fn a_large_product_is_copied_in_several_blocks() {
    let gemm = named("gemm");
    for [m, n, k] in [[1030, 2, 1030], [2, 1030, 1030], [1030, 1030, 2]] {
        assert_nested(
            &cpu_streams()[..1],
            gemm,
            [m, n, k, 1, 1],
            -1.3,
            [0, 1, 2, 3],
            -1,
        );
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
    let (calls, mut table) = (all::<f32>(), device.empty_tuning().unwrap());
    for (operation, shape) in glass_l3::Operation::ALL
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
        let size = if calls[call].family == Family::Product {
            8
        } else {
            33
        };
        for seed in 0..12 {
            let beta = (seed % 2) as f64;
            assert_at_random::<f32>(&stream, (call, [size, size, size, 3, 2], [0.7, beta], seed));
        }
        // Interleaved members are transposed in tiles: ragged ones, and several along each dimension.
        let call = &calls[call];
        for sizes in [[size, 3, 2, 9, 1], [size + 1, size, 2, 67, 1]] {
            if !call.takes_lists() && (call.family == Family::Product || sizes[3] < 10) {
                assert_nested(&stream, call, sizes, -1.3, [2, 3, 1, 0], 1);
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
