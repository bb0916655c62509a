//! Systems that outgrow a cache, and batches that are shared between threads.

use glass_testkit::{Placement, cpu_streams, in_pool, streams};

use crate::pool::{Nesting, Spacing};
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

fn spacings(a_is_row_major: bool, b_is_row_major: bool, gap: usize) -> [Spacing; 2] {
    [a_is_row_major, b_is_row_major].map(|row_major| Spacing {
        placement: Placement {
            offset: 1,
            row_major,
            padding: 1,
        },
        gap,
    })
}

/// Among these are hard cases, which fail in any panel.
#[test]
fn blocked_systems_on_the_cpu_have_the_oracles_bits_in_either_order() {
    in_pool(4, || {
        for (index, solver) in Solver::ALL.into_iter().enumerate() {
            for (orders, (n, columns, count)) in
                [(97, 1, 5), (113, 5, 2), (192, 3, 2), (199, 30, 1)]
                    .into_iter()
                    .enumerate()
            {
                let orders = orders + index;
                let recipe = Recipe {
                    spacings: spacings(orders & 1 != 0, orders & 2 != 0, 0),
                    ..Recipe::packed(solver, n, columns, count)
                };
                let recipe = if count == 1 { recipe.sound() } else { recipe };
                recipe.assert_on::<f32>(&cpu_streams());
                recipe.assert_on::<f64>(&cpu_streams());
            }
        }
    });
}

#[test]
fn threads_that_share_the_rows_of_one_system_give_the_oracles_bits() {
    in_pool(4, || {
        for (index, solver) in Solver::ALL
            .into_iter()
            .enumerate()
            .filter(|(_, solver)| *solver != Solver::Inv)
        {
            let recipe = Recipe {
                spacings: spacings(index % 2 == 0, false, 0),
                ..Recipe::packed(solver, 410, 1 + index % 3, 1)
            };
            recipe.sound().assert_on::<f32>(&cpu_streams());
        }
    });
}

#[test]
fn threads_share_the_right_hand_sides_of_one_system_and_of_a_shared_factor() {
    in_pool(4, || {
        for (index, solver) in Solver::ALL
            .into_iter()
            .enumerate()
            .filter(|(_, solver)| solver.has_b())
        {
            Recipe::packed(solver, 8, 3001, 2).assert_on::<f32>(&cpu_streams());
            if solver.has_info() {
                continue;
            }
            let sharings = [
                Nesting::OneForAll,
                Nesting::OnePerGroup,
                Nesting::SameInEachGroup,
            ];
            for (sharing, (n, columns)) in sharings
                .into_iter()
                .flat_map(|each| [(9, 3), (97, 1), (97, 2)].map(|sizes| (each, sizes)))
            {
                let recipe = Recipe {
                    counts: [3, 19],
                    nestings: [sharing, Nesting::WithSpares],
                    spacings: spacings(false, index % 2 == 0, 2),
                    ..Recipe::packed(solver, n, columns, 0)
                };
                recipe.sound().assert_on::<f64>(&cpu_streams());
            }
        }
    });
}
