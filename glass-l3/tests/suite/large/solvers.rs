//! Systems that outgrow a cache, and batches that are shared between threads.

use glass_testkit::{cpu_streams, in_pool, streams};

use crate::pool::Nesting;
use crate::systems::case::{Recipe, Solver};

#[test]
fn a_matrix_larger_than_the_cache_or_shared_memory_has_the_oracles_bits() {
    for solver in Solver::ALL {
        Recipe::packed(solver, 171, 2, 1)
            .sound()
            .assert_on::<f64>(&streams());
    }
}

#[test]
fn batches_large_enough_for_threads_have_the_oracles_bits() {
    in_pool(3, || {
        for solver in Solver::ALL {
            let recipe = Recipe {
                counts: [7, 45],
                nestings: [Nesting::WithSpares, Nesting::Plain],
                ..Recipe::packed(solver, 9, 2, 0)
            };
            recipe.assert_on::<f32>(&cpu_streams());
            Recipe::packed(solver, 30, 3, 20).assert_on::<f32>(&cpu_streams());
            Recipe::packed(solver, 70, 1, 3).assert_on::<f64>(&cpu_streams());
        }
    });
}
