//! The launches of the GPU's tile kernels, and what the emulator counts in them.

use glass_emulator::{DeviceOptions, LaunchReport, Profile};
use glass_l3::backend::tuning::Choice;
use glass_l3::{Device, Layout, MatMut, MatRef, Operation, gemm, preload};
use glass_testkit::{TestScalar, Values, emulator};

use crate::case::{Case, Form, Recipe};
use crate::gpu::tiles::{Tile, for_every_tile, input_orders, tiles};
use crate::tuned::{best_gpu, problem, tuned_stream};

#[test]
fn panels_that_scratch_cannot_hold_at_once_go_in_rounds() {
    // With one multiprocessor, scratch holds two panels' values of this output.
    let options = DeviceOptions::new(Profile::H100).multiprocessors(1);
    let tile = Tile {
        device: Device::cuda(emulator().add_device(options)).unwrap(),
        name: "64x64".into(),
        rows: 64,
        cols: 64,
    };
    let run = || tile.assert_right::<f64>("_split", [182, 182, 2049], input_orders(0, 0).take(1));
    let launches = emulator().launches(run).1.into_iter();
    let products = launches.filter(|launch| launch.kernel.contains("64x64"));
    assert_eq!(
        Vec::from_iter(products.map(|launch| launch.grid[1])),
        [2, 1]
    );
}

#[test]
fn a_batch_that_shares_an_operand_is_one_wide_product() {
    let (tile, sizes) = (&tiles::<f32>()[0], [30, 3, 20]);
    let streams = [tile.forcing::<f32>("", sizes)];
    let run = || Recipe::packed(sizes).assert_plain::<f32>(&streams, Form::SharedA, 4);
    let [launch] = emulator().launches(run).1.try_into().unwrap();
    assert!(launch.kernel.contains(&tile.name) && launch.grid == [1; 3]);
}

#[test]
fn offsets_past_32_bits_reach_the_right_elements() {
    // Two rows or columns, 16 GiB apart. The emulator backs only the pages that are touched.
    const LD: usize = (1 << 32) + 4;
    let far = [Layout::col_major(2, 2), Layout::row_major(2, 2)].map(|layout| layout.with_ld(LD));
    let far_choices = [
        Choice::new("elements", &[]),
        Choice::new("small", &[("side", 2), ("threads", 64), ("kilobytes", 8)]),
    ];
    let untiled = far_choices.map(|choice| {
        tuned_stream(
            &best_gpu(),
            [(problem::<f32>(Operation::Gemm, [2; 3], 1), choice)],
        )
    });
    let tiled = tiles::<f32>()
        .into_iter()
        .map(|tile| tile.forcing::<f32>("", [2; 3]));
    for (tile, stream) in untiled.into_iter().chain(tiled).enumerate() {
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
fn after_preload_no_product_loads_a_module() {
    let ordinal = emulator().add_device(DeviceOptions::new(Profile::H100));
    let streams = [Device::cuda(ordinal).unwrap().stream().unwrap()];
    assert_eq!(emulator().live(ordinal).modules, 0);
    preload(&streams[0]).unwrap();
    let loaded = emulator().live(ordinal).modules;
    Case::<f32>::plain([4; 3]).assert_on(&streams, Default::default());
    Case::<f64>::plain([4; 3]).assert_on(&streams, Default::default());
    Case::<f32>::plain([70, 1, 1100]).assert_on(&streams, Default::default());
    Case::<f64>::plain([70; 3]).assert_on(&streams, Default::default());
    Recipe::packed([4; 3]).assert_plain::<f32>(&streams, Form::Strided, 3);
    Recipe::packed([4; 3]).assert_indexed::<f64>(&streams, [1; 3], &[[0; 3]]);
    assert_eq!(emulator().live(ordinal).modules, loaded);
    drop(streams);
    assert_eq!(emulator().live(ordinal).modules, 0);
}

/// The launches of a product in each order of A and B, on a stream that has run it once before.
fn launches_of<T: TestScalar>(tile: &Tile, shape: [usize; 3]) -> Vec<LaunchReport> {
    tile.assert_right::<T>("", [1; 3], input_orders(0, 0).take(1));
    emulator()
        .launches(|| tile.assert_right::<T>("", shape, input_orders(0, 0)))
        .1
}

#[test]
fn the_largest_baseline_tile_meets_its_count_targets() {
    let shape @ [m, n, k] = [128, 128, 512];
    for launch in launches_of::<f32>(&tiles::<f32>()[0], shape) {
        let (counts, useful) = (launch.counts, (m * n * k / 32) as u64);
        let untiled_sectors = (2 * m * n * k * size_of::<f32>() / 32) as u64;
        assert_eq!(launch.kernel, "baseline_128x128_f32");
        // A panel's set-up serves every form of batch, and is 1% of a k this short.
        assert!(100 * useful >= 84 * counts.instructions, "{counts:?}");
        assert!(useful >= 12 * counts.shared_loads, "{counts:?}");
        assert!(
            80 * counts.global_load_sectors <= untiled_sectors,
            "{counts:?}"
        );
    }
}

#[test]
fn square_tiles_avoid_bank_conflicts_and_waste_no_sector() {
    fn check<T: TestScalar>(tile: &Tile) {
        if tile.rows.min(tile.cols) < 32 {
            return;
        }
        let mut launches = launches_of::<T>(tile, [tile.rows, tile.cols, 64]);
        // The largest pipelined tile leaves one of the four orders to others.
        launches.retain(|launch| launch.kernel.contains(&format!("_{}_", tile.name)));
        assert!(launches.len() >= 3, "{}", tile.name);
        for LaunchReport { kernel, counts, .. } in launches {
            // A feed for any operand has one pitch for both layouts, so some of its copies conflict.
            let allowed = u64::from(kernel.contains("any")) * counts.shared_loads / 2;
            assert!(counts.shared_bank_conflicts <= allowed, "{kernel}");
            let fetched = counts.global_load_sectors * 32;
            assert_eq!(counts.global_load_bytes, fetched, "{kernel}");
        }
    }
    for_every_tile!(check);
}

#[test]
fn the_emulator_sees_a_long_k_spread_over_blocks_and_no_launch_for_no_work() {
    let stream = [best_gpu().stream().unwrap()];
    let grids = |work: &dyn Fn()| {
        Vec::from_iter(
            emulator()
                .launches(work)
                .1
                .into_iter()
                .map(|launch| launch.grid),
        )
    };
    let of_gemm = |shape, factors| {
        grids(&|| {
            Case::<f32>::one(shape, factors, (Values::Uniform, 1))
                .assert_on(&stream, Default::default())
        })
    };
    assert!(matches!(
        of_gemm([16, 16, 8192], [1.0, 0.0])[..],
        [[_, 8, 1], _]
    ));
    let of_batch =
        grids(&|| Recipe::packed([1, 1, 8192]).assert_plain::<f32>(&stream, Form::Listed, 3));
    assert!(matches!(of_batch[..], [[3, 8, 1], _]));
    assert_eq!(of_gemm([16, 16, 8], [0.0, 2.0]).len(), 1);
    for (shape, factors) in [
        ([0, 5, 5], [1.0, 0.0]),
        ([5, 0, 5], [1.0, 0.0]),
        ([5, 5, 0], [1.0, 1.0]),
    ] {
        assert!(of_gemm(shape, factors).is_empty());
    }
}

#[test]
fn tensor_cores_serve_only_where_they_pass_their_test() {
    for (options, target, family) in [
        (DeviceOptions::new(Profile::H100), 90, "tensor"),
        (DeviceOptions::new(Profile::H100), 80, "tensor"),
        (DeviceOptions::new(Profile::H100), 60, "baseline"),
        (
            DeviceOptions::new(Profile::H100).reordered_mma(),
            90,
            "baseline",
        ),
        (
            DeviceOptions::new(Profile::H100).reordered_mma(),
            80,
            "baseline",
        ),
        (DeviceOptions::new(Profile::Rtx5090), 120, "baseline"),
    ] {
        let device = Device::cuda(emulator().add_device(options))
            .unwrap()
            .with_ptx(target);
        let run = || {
            Case::<f64>::plain([96, 96, 70])
                .assert_on(&[device.stream().unwrap()], Default::default())
        };
        run();
        // The test has run once for the device, and does not run again.
        let [launch] = emulator().launches(run).1.try_into().unwrap();
        assert!(
            launch.kernel.starts_with(family),
            "sm_{target}: {}",
            launch.kernel
        );
    }
}
