//! Each tile shape of the GPU's gemm, and what the emulator counts in it.

use std::slice;

use glass_emulator::{DeviceOptions, Profile};
use glass_l3::backend::tuning::{Choice, Operation};
use glass_l3::{Device, Layout, MatMut, MatRef, Stream, gemm, preload, tuning_candidates};
use glass_testkit::{
    Placement, TestScalar, Values, check, emulator, factors, gpu_stream, placements, sizes, values,
};

use crate::batched::case::{Form, Recipe};
use crate::gemm_case::{Case, every_order};
use crate::gpu_tuning::{problem, tuned_stream};

/// Each tile's name, rows and columns.
fn tiles() -> Vec<(Choice, usize, usize)> {
    let candidates = tuning_candidates(&problem::<f32>(Operation::Gemm, [1; 3], 1));
    let with_sizes = |choice: Choice| {
        let (rows, cols) = choice.kernel().split_once('x').unwrap();
        let (rows, cols) = (rows.parse().unwrap(), cols.parse().unwrap());
        (choice, rows, cols)
    };
    candidates.into_iter().map(with_sizes).collect()
}

/// A stream that uses `tile` for this shape, whichever way C lies.
fn forcing<T>(tile: &Choice, [m, n, k]: [usize; 3]) -> Stream {
    tuned_stream(
        [[m, n, k], [n, m, k]].map(|shape| (problem::<T>(Operation::Gemm, shape, 1), tile.clone())),
    )
}

fn assert_tile<T: TestScalar>(
    tile: &Choice,
    shape: [usize; 3],
    placements: impl IntoIterator<Item = [Placement; 3]>,
) {
    let (case, stream) = (Case::<T>::plain(shape), forcing::<T>(tile, shape));
    placements
        .into_iter()
        .for_each(|placed| case.assert_on(slice::from_ref(&stream), placed));
}

/// The four orders of A and B, with a column-major C.
fn input_orders(offset: usize, padding: usize) -> impl Iterator<Item = [Placement; 3]> {
    every_order(offset, padding).take(4)
}

#[test]
fn every_tile_is_right_with_whole_aligned_and_misaligned_packs() {
    for (tile, rows, cols) in tiles() {
        // A whole tile and three edge tiles; two or more whole slabs and a part of one.
        let shape = [rows + 4, cols + 4, 36];
        let placed = || {
            input_orders(0, 0)
                .chain(input_orders(1, 0).step_by(3))
                .chain(input_orders(0, 1).step_by(3))
        };
        assert_tile::<f32>(&tile, shape, placed());
        assert_tile::<f64>(&tile, shape, placed());
    }
}

#[test]
fn every_tile_matches_the_oracle_at_random_edges() {
    for (tile, rows, cols) in tiles() {
        let shapes = [
            sizes(&[rows], rows + 9),
            sizes(&[cols], cols + 9),
            sizes(&[8, 16], 40),
        ];
        let cases = (
            shapes,
            [factors(), factors()],
            values(),
            [placements(), placements(), placements()],
        );
        check(12, cases, |(shape, factors, values, placed)| {
            Case::<f32>::new(shape, factors, values)
                .assert_on(&[forcing::<f32>(&tile, shape)], placed);
            Case::<f64>::new(shape, factors, values)
                .assert_on(&[forcing::<f64>(&tile, shape)], placed);
        });
    }
}

#[test]
fn every_tile_shares_out_the_panels_of_a_small_product() {
    for (tile, ..) in tiles() {
        assert_tile::<f32>(&tile, [5, 3, 2051], input_orders(0, 1).take(1));
        assert_tile::<f64>(&tile, [3, 5, 1025], input_orders(0, 0).skip(3));
    }
}

#[test]
fn padding_keeps_a_chain_at_minus_zero_in_every_tile() {
    // Products of tiny values round to zeros of both signs, which beta 0 leaves visible.
    for (tile, ..) in tiles() {
        let (shape, tiny) = ([20, 20, 3], (Values::Tiny, 5));
        Case::<f32>::new(shape, [1.0, 0.0], tiny)
            .assert_on(&[forcing::<f32>(&tile, shape)], Default::default());
        Case::<f64>::new(shape, [1.0, 0.0], tiny)
            .assert_on(&[forcing::<f64>(&tile, shape)], Default::default());
    }
}

#[test]
fn offsets_past_32_bits_reach_the_right_elements_on_the_emulator() {
    // Two rows or columns, 16 GiB apart. The emulator backs only the pages that are touched.
    const LD: usize = (1 << 32) + 4;
    let far = [Layout::col_major(2, 2), Layout::row_major(2, 2)].map(|layout| layout.with_ld(LD));
    for (tile, ..) in tiles() {
        let stream = forcing::<f32>(&tile, [2; 3]);
        let stored = |first: [f32; 2], second: [f32; 2]| {
            let mut buffer = stream.zeros::<f32>(LD + 2).unwrap();
            stream
                .upload_into(&first, buffer.slice_mut(..2).unwrap())
                .unwrap();
            stream
                .upload_into(&second, buffer.slice_mut(LD..).unwrap())
                .unwrap();
            buffer
        };
        let (inputs, mut c) = (stored([1.0, 2.0], [3.0, 4.0]), stored([0.0; 2], [0.0; 2]));
        // Read either way, the memory's square is laid out the same.
        for (layout, alpha, beta, expected) in [
            (far[0], 1.0, 0.0, [[7.0, 10.0], [15.0, 22.0]]),
            (far[1], 1.0, 1.0, [[14.0, 20.0], [30.0, 44.0]]),
            (far[0], 0.0, 0.5, [[7.0, 10.0], [15.0, 22.0]]),
        ] {
            let a = MatRef::new(&inputs, layout).unwrap();
            gemm(
                &stream,
                alpha,
                a,
                a,
                beta,
                MatMut::new(&mut c, layout).unwrap(),
            )
            .unwrap();
            let lines = [0, LD].map(|at| stream.download(c.slice(at..at + 2).unwrap()).unwrap());
            assert_eq!(lines, expected, "{tile}");
        }
        // With C the other way, A and B are contiguous along their other axes.
        let a = MatRef::new(&inputs, far[1]).unwrap();
        gemm(
            &stream,
            1.0,
            a,
            a,
            0.0,
            MatMut::new(&mut c, far[0]).unwrap(),
        )
        .unwrap();
        assert_eq!(
            stream.download(c.slice(LD..).unwrap()).unwrap(),
            [10.0, 22.0],
            "{tile}"
        );
    }
}

#[test]
fn after_preload_no_product_loads_a_module_on_the_emulator() {
    let ordinal = emulator().add_device(DeviceOptions::new(Profile::Orin));
    let streams = [Device::cuda(ordinal).unwrap().stream().unwrap()];
    assert_eq!(emulator().live(ordinal).modules, 0);
    preload(&streams[0]).unwrap();
    let loaded = emulator().live(ordinal).modules;
    Case::<f32>::plain([4; 3]).assert_on(&streams, Default::default());
    Case::<f64>::plain([4; 3]).assert_on(&streams, Default::default());
    Recipe::packed([4; 3]).assert_plain::<f32>(&streams, Form::Strided, 3);
    Recipe::packed([4; 3]).assert_indexed::<f64>(&streams, [1; 3], &[[0; 3]]);
    assert_eq!(emulator().live(ordinal).modules, loaded);
}

#[test]
fn the_largest_tile_meets_its_count_targets_on_the_emulator() {
    let shape @ [m, n, k] = [256, 256, 512];
    let (case, stream) = (
        Case::<f32>::plain(shape),
        forcing::<f32>(&Choice::new("128x128", &[]), shape),
    );
    for placed in input_orders(0, 0) {
        let ((), launches) =
            emulator().launches(|| case.assert_on(slice::from_ref(&stream), placed));
        let [launch] = launches.try_into().unwrap();
        let (counts, useful) = (launch.counts, (m * n * k / 32) as u64);
        let untiled_sectors = (2 * m * n * k * size_of::<f32>() / 32) as u64;
        assert_eq!(launch.kernel, "gemm_128x128");
        assert!(
            100 * useful >= 85 * counts.instructions,
            "{placed:?}: {counts:?}"
        );
        assert!(useful >= 12 * counts.shared_loads, "{placed:?}: {counts:?}");
        assert_eq!(counts.shared_bank_conflicts, 0, "{placed:?}");
        assert!(
            80 * counts.global_load_sectors <= untiled_sectors,
            "{placed:?}: {counts:?}"
        );
    }
}

#[test]
fn no_tile_has_a_bank_conflict_or_a_narrow_load_on_the_emulator() {
    fn check<T: TestScalar>() {
        for (tile, rows, cols) in tiles() {
            let ((), launches) = emulator()
                .launches(|| assert_tile::<T>(&tile, [rows, cols, 32], input_orders(0, 0)));
            assert_eq!(launches.len(), 4);
            for launch in launches {
                let counts = launch.counts;
                assert_eq!(launch.kernel, format!("gemm_{tile}"));
                assert_eq!(counts.shared_bank_conflicts, 0, "{tile} in {}", T::NAME);
                assert_eq!(
                    counts.global_load_bytes,
                    counts.global_loads * 32 * 16,
                    "{tile} in {}",
                    T::NAME
                );
                assert_eq!(
                    counts.global_load_bytes,
                    counts.global_load_sectors * 32,
                    "{tile} in {}",
                    T::NAME
                );
            }
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn the_emulator_sees_a_long_k_spread_over_blocks_and_no_launch_for_no_work() {
    let launches_of = |shape, factors| {
        let case = Case::<f32>::new(shape, factors, (Values::Uniform, 1));
        let ((), launches) =
            emulator().launches(|| case.assert_on(&[gpu_stream()], Default::default()));
        Vec::from_iter(
            launches
                .into_iter()
                .map(|launch| (launch.kernel, launch.grid)),
        )
    };
    let combine = ("gemm_combine".to_owned(), [1, 1, 1]);
    assert_eq!(
        launches_of([16, 16, 8192], [1.0, 0.0]),
        [("gemm_32x32".to_owned(), [1, 8, 1]), combine.clone()]
    );
    assert_eq!(launches_of([16, 16, 8], [0.0, 2.0]), [combine]);
    for (shape, factors) in [
        ([0, 5, 5], [1.0, 0.0]),
        ([5, 0, 5], [1.0, 0.0]),
        ([5, 5, 0], [1.0, 1.0]),
    ] {
        assert_eq!(launches_of(shape, factors), []);
    }
}
