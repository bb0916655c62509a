//! The solvers' kernels and plans that only a long batch or a large matrix would get.

use glass_core::backend::Backend;
use glass_l3::Stream;
use glass_testkit::{gpu_stream, gpu_variants};

use crate::pool::Nesting;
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

#[test]
fn systems_in_scratch_have_the_oracles_bits() {
    let streams = [gpu_variants()
        .remove(0)
        .with_shared_limit(0)
        .stream()
        .unwrap()];
    for solver in Solver::ALL {
        Recipe::packed(solver, 0, 1, 2).assert_on::<f32>(&streams);
        Recipe::packed(solver, 2, 600, 1).assert_on::<f32>(&streams);
        let nested = Recipe {
            counts: [5, 2],
            nestings: [Nesting::WithSpares, Nesting::Plain],
            ..Recipe::packed(solver, 9, 2, 0)
        };
        nested.assert_on::<f64>(&streams);
    }
}
