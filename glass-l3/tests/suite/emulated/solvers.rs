//! The solvers' launches.

use glass_emulator::{DeviceOptions, Profile};
use glass_l3::{Device, Stream, Triangle};
use glass_testkit::{TestScalar, allocations_in, emulator, gpu_stream};

use crate::gpu::solvers::count_for;
use crate::pool::Nesting;
use crate::systems::case::{Recipe, Solver};

#[test]
fn the_emulated_gpu_keeps_a_long_batch_of_inverses_in_registers() {
    let streams = [gpu_stream()];
    let recipe = Recipe::packed(Solver::Inv, 5, 5, count_for(&streams[0], 5));
    let ((), launches) = emulator().launches(|| recipe.assert_on::<f32>(&streams));
    assert_eq!(
        Vec::from_iter(launches.iter().map(|launch| &launch.kernel)),
        ["invert_6_f32"]
    );
}

#[test]
fn a_warm_call_on_small_systems_is_one_launch_with_no_wait_and_an_empty_batch_is_none() {
    let stream = gpu_stream();
    for solver in Solver::ALL {
        for (n, count) in [(4, 40), (20, 2), (35, 1), (4, 0)] {
            let case = Recipe::packed(solver, n, 2, count).case::<f64>();
            let mut operands = case.upload(&stream);
            let [_, (before, after)] = [(); 2].map(|()| {
                let before = emulator().usage();
                case.call(&stream, &mut operands).unwrap();
                (before, emulator().usage())
            });
            let what = format!("{solver:?} of {count} at size {n}");
            assert_eq!(
                after.launches - before.launches,
                (count > 0).into(),
                "{what}"
            );
            assert_eq!(after.allocations, before.allocations, "{what}");
            assert_eq!(after.waits, before.waits, "{what}");
        }
    }
}

/// An H100 with one SM, which a few systems fill.
fn tiny_gpu() -> Stream {
    let ordinal = emulator().add_device(DeviceOptions::new(Profile::H100).multiprocessors(1));
    Device::cuda(ordinal).unwrap().stream().unwrap()
}

/// Checks a case against the oracle, and gives each launch's kernel and number of blocks.
fn launches<T: TestScalar>(recipe: Recipe, stream: Stream) -> Vec<(String, u32)> {
    let ((), launches) = emulator().launches(|| recipe.assert_on::<T>(&[stream]));
    let summaries = launches
        .into_iter()
        .map(|launch| (launch.kernel, launch.grid.iter().product()));
    summaries
        .filter(|(kernel, _)| kernel != "tensor_test_f64")
        .collect()
}

#[test]
fn right_hand_sides_are_shared_among_blocks_as_columns_or_as_members() {
    let parts = launches::<f32>(Recipe::packed(Solver::Potrs, 8, 1000, 1), gpu_stream());
    assert_eq!(parts, [("cholesky_f32".to_owned(), 8)]);
    let members = Recipe {
        counts: [1, 1000],
        nestings: [Nesting::OneForAll, Nesting::Plain],
        ..Recipe::packed(Solver::Potrs, 8, 1, 0)
    };
    assert_eq!(launches::<f32>(members, gpu_stream()), parts);
    let whole = launches::<f32>(Recipe::packed(Solver::Posv, 8, 1000, 1), gpu_stream());
    assert_eq!(whole[1..], parts);
}

#[test]
fn a_full_gpu_updates_with_large_tiles() {
    for solver in [Solver::Potrf, Solver::Trsm(Triangle::Upper)] {
        let recipe = Recipe::packed(solver, 127, 64, 2).sound();
        let all = [
            launches::<f32>(recipe, tiny_gpu()),
            launches::<f64>(recipe, tiny_gpu()),
        ]
        .concat();
        for kernel in ["pipelined_update_64_f32", "tensor_update_64_f64"] {
            assert!(all.iter().any(|launch| launch.0 == kernel), "{all:?}");
        }
    }
}

#[test]
fn inverses_that_outgrow_the_scratch_are_taken_in_parts() {
    // Scratch holds 16 of these.
    for (counts, parts) in [([1, 17], 2), ([3, 6], 2), ([2, 17], 4)] {
        let recipe = Recipe {
            counts,
            nestings: [Nesting::WithSpares, Nesting::InOrder],
            ..Recipe::packed(Solver::Inv, 45, 0, 0)
        };
        let all = launches::<f64>(recipe, tiny_gpu());
        let identities = all
            .iter()
            .filter(|launch| launch.0 == "swapped_identity_f64");
        assert_eq!(identities.count(), parts, "{counts:?}");
    }
}

#[test]
fn a_blocked_call_loads_every_kernel_before_its_first_launch() {
    for solver in [Solver::Posv, Solver::Gesv, Solver::Inv] {
        let (stream, case) = (tiny_gpu(), Recipe::packed(solver, 60, 1, 1).case::<f32>());
        let mut operands = case.upload(&stream);
        // Each of these calls needs this kernel last, or nearly so.
        let spoil = |ptx: &str| ptx.replace(".entry substitute_", ".nonsense substitute_");
        let before = emulator().usage().launches;
        let outcome = emulator().rewriting_ptx(spoil, || case.call(&stream, &mut operands));
        assert!(outcome.is_err(), "{solver:?}");
        assert_eq!(emulator().usage().launches, before, "{solver:?}");
    }
}

#[test]
fn a_warm_blocked_call_allocates_nothing_and_does_not_wait() {
    let stream = gpu_stream();
    for solver in Solver::ALL {
        let case = Recipe::packed(solver, 46, 2, 2).case::<f64>();
        let mut operands = case.upload(&stream);
        case.call(&stream, &mut operands).unwrap();
        let before = emulator().usage();
        let on_host = allocations_in(|| case.call(&stream, &mut operands).unwrap());
        let after = emulator().usage();
        assert_eq!(on_host, 0, "{solver:?}");
        assert_eq!(after.allocations, before.allocations, "{solver:?}");
        assert_eq!(after.waits, before.waits, "{solver:?}");
    }
}
