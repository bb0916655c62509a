//! The solvers' kernels that only a long batch or a large matrix would get.

use glass_core::backend::Backend;
use glass_l3::{Result, Stream, Triangle};
use glass_testkit::{Rng, gpu_stream, gpu_variants};

use crate::pool::Nesting;
use crate::portable::solvers::strides::assert_strided;
use crate::systems::case::{Recipe, Solver};

/// A count that leaves each system fewer than `lanes` of the GPU's, and ends part way through a warp.
pub fn count_for(stream: &Stream, lanes: usize) -> usize {
    let Backend::Cuda(gpu) = stream.backend() else {
        unreachable!("it is a GPU's stream")
    };
    256 * gpu.sm_count() as usize / lanes + 3
}

#[test]
fn the_smallest_teams_have_the_oracles_bits() {
    let streams = [gpu_stream()];
    for (n, lanes) in [(5, 2), (7, 4), (10, 8)] {
        let recipe = |solver| Recipe::packed(solver, n, 1, count_for(&streams[0], lanes));
        recipe(Solver::Posv).assert_on::<f32>(&streams);
        recipe(Solver::Gesv).assert_on::<f64>(&streams);
    }
}

#[test]
fn a_long_batch_of_inverses_has_the_oracles_bits() {
    let streams = [gpu_stream()];
    for n in 1..=16 {
        let recipe = Recipe::packed(Solver::Inv, n, n, count_for(&streams[0], n));
        recipe.assert_on::<f32>(&streams);
        recipe.assert_on::<f64>(&streams);
    }
}

/// A stream for each build of the kernels, on which a block has at most this much shared memory. With
/// none, even the smallest system is blocked, and LU's panels stay in global memory.
fn limited_streams(bytes: u32) -> Vec<Stream> {
    let limited = |gpu: glass_l3::Device| gpu.with_shared_limit(bytes).stream().unwrap();
    gpu_variants().into_iter().map(limited).collect()
}

#[test]
fn blocked_solvers_have_the_oracles_bits_for_hard_cases_and_nested_batches() {
    let streams = limited_streams(0);
    for solver in Solver::ALL {
        Recipe::packed(solver, 0, 1, 2).assert_on::<f32>(&streams);
        Recipe::packed(solver, 2, 600, 1).assert_on::<f32>(&streams);
        Recipe::packed(solver, 34, 1, 6).assert_on::<f32>(&streams[..1]);
        let nested = Recipe {
            counts: [8, 3],
            nestings: [Nesting::WithSpares, Nesting::Plain],
            ..Recipe::packed(solver, 9, 2, 0)
        };
        nested.assert_on::<f64>(&streams);
    }
}

#[test]
fn blocked_solvers_have_the_oracles_bits_at_any_strides() -> Result<()> {
    // The middle limit gives LU narrow panels in shared memory.
    let streams = Vec::from_iter([0, 6 << 10, u32::MAX].into_iter().flat_map(limited_streams));
    let (rng, mut streams) = (&mut Rng(28), streams.chunks(1).cycle());
    for solver in Solver::ALL {
        for (least, columns) in [(57, 1), (62, 35), (81, 6)] {
            let recipe = Recipe::packed(solver, least + rng.below(8), columns, 2);
            assert_strided::<f32>(recipe, rng, streams.next().unwrap())?;
            assert_strided::<f64>(recipe.sound(), rng, streams.next().unwrap())?;
        }
        // So that each size meets each stream.
        streams.next();
    }
    Ok(())
}

#[test]
fn a_triangle_of_several_diagonal_blocks_has_the_oracles_bits() {
    let streams = limited_streams(u32::MAX);
    for triangle in [Triangle::Lower, Triangle::UnitUpper] {
        let recipe = Recipe::packed(Solver::Trsm(triangle), 530, 2, 1).sound();
        recipe.assert_on::<f64>(&streams);
    }
}

#[test]
fn members_that_share_a_factor_have_the_oracles_bits() {
    let streams = [gpu_stream()];
    let shared = [
        Nesting::OneForAll,
        Nesting::OnePerGroup,
        Nesting::SameInEachGroup,
    ];
    for solver in Solver::ALL.into_iter().filter(|solver| !solver.has_info()) {
        for (a, b) in
            shared
                .into_iter()
                .zip([Nesting::InOrder, Nesting::WithSpares, Nesting::Interleaved])
        {
            for (n, columns) in [(6, 1), (6, 3), (45, 2)] {
                let recipe = Recipe {
                    counts: [4, 9],
                    nestings: [a, b],
                    ..Recipe::packed(solver, n, columns, 0)
                };
                recipe.assert_on::<f64>(&streams);
            }
        }
    }
}

#[test]
fn a_failure_reaches_right_hand_sides_that_a_second_launch_solves() {
    for solver in [Solver::Posv, Solver::Gesv] {
        let case = Recipe::packed(solver, 5, 150, 24).case::<f32>();
        assert!(case.after.info.iter().any(|&status| status != 0));
        case.assert_on(&[gpu_stream()]);
    }
}

#[test]
fn a_graph_solves_new_blocked_systems_on_each_tick() {
    let stream = gpu_stream();
    let mut graph = stream.graph();
    for seed in 0..3 {
        let recipes = [Solver::Posv, Solver::Gesv, Solver::Inv]
            .map(|solver| Recipe::packed(solver, 46, 2, 2));
        let cases = recipes.map(|recipe| Recipe { seed, ..recipe }.case::<f64>());
        let mut calls = cases.each_ref().map(|case| (case, case.upload(&stream)));
        let outcome = graph.run(|stream| {
            let mut calls = calls.iter_mut();
            calls.try_for_each(|(case, operands)| case.call(stream, operands))
        });
        outcome.unwrap();
        for (case, operands) in &calls {
            case.assert_solved(&stream, operands);
        }
    }
}
