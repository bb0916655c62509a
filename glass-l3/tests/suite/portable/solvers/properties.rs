//! Every solver has the oracle's bits, statuses and pivots, for failed members too.

use glass_testkit::{TestScalar, check, cpu_streams, sizes, streams};
use proptest::prelude::*;

use crate::pool::{Nesting, spacings};
use crate::systems::case::{Recipe, Solver};
use crate::systems::matrices::Members;

/// The counts fill a SIMD register of members, or a warp of small groups, and start another.
fn sweep<T: TestScalar>(sizes: impl Iterator<Item = usize>, count: usize) {
    for n in sizes {
        for (variant, solver) in Solver::ALL.into_iter().enumerate() {
            let columns = [1, 3, 1, 2][(n + variant) % 4];
            Recipe::packed(solver, n, columns, count).assert_on::<T>(&streams());
        }
    }
}

#[test]
fn every_size_to_17_has_the_oracles_bits_in_f32() {
    sweep::<f32>(0..=17, 21);
}

#[test]
fn every_size_to_17_has_the_oracles_bits_in_f64() {
    sweep::<f64>(0..=17, 11);
}

#[test]
fn sizes_around_a_warp_have_the_oracles_bits() {
    sweep::<f32>([24, 31, 32, 33].into_iter(), 5);
    sweep::<f64>([24, 31, 32, 33].into_iter(), 5);
}

#[test]
fn one_matrix_of_each_size_has_the_oracles_bits() {
    for n in (1..=17).chain([24, 33]) {
        for solver in Solver::ALL {
            let recipe = Recipe::packed(solver, n, 1 + n % 2, 1);
            recipe.sound().assert_on::<f32>(&streams());
            recipe.sound().assert_on::<f64>(&cpu_streams());
            recipe.assert_on::<f64>(&streams());
        }
    }
}

#[test]
fn larger_sizes_have_the_oracles_bits() {
    for solver in Solver::ALL {
        Recipe::packed(solver, 40, 3, 3).assert_on::<f64>(&streams());
        Recipe::packed(solver, 70, 2, 1)
            .sound()
            .assert_on::<f32>(&streams());
    }
}

#[test]
fn any_number_of_right_hand_sides_has_the_oracles_bits() {
    let solvers = Solver::ALL
        .into_iter()
        .filter(|&solver| solver.has_b() && solver != Solver::Inv);
    for solver in solvers {
        for (n, columns, count) in [
            (2, 300, 2),
            (3, 0, 5),
            (4, 33, 9),
            (7, 14, 18),
            (14, 7, 3),
            (20, 41, 1),
        ] {
            let recipe = Recipe::packed(solver, n, columns, count);
            recipe.assert_on::<f32>(&streams());
            recipe.sound().assert_on::<f64>(&streams());
        }
    }
}

#[test]
fn a_batch_of_several_blocks_has_the_oracles_bits() {
    for solver in Solver::ALL {
        Recipe::packed(solver, 3, 1, 600).assert_on::<f32>(&streams());
        Recipe::packed(solver, 6, 2, 270).assert_on::<f64>(&streams());
        Recipe::packed(solver, 11, 1, 70).assert_on::<f32>(&streams());
    }
}

fn recipes() -> impl Strategy<Value = Recipe> {
    let solvers = proptest::sample::select(Solver::ALL.to_vec());
    let nestings = (Nesting::inputs(), Nesting::outputs(), Nesting::outputs());
    let shapes = (sizes(&[4, 8, 16], 18), prop_oneof![Just(1), 0..6usize]);
    let counts = prop_oneof![3 => [1..4usize, 1..8usize], 1 => [1..3usize, 15..20usize], 1 => [0..3usize, 0..3usize]];
    let members = prop_oneof![Just(Members::Mixed), Just(Members::Sound)];
    let seeds = any::<u64>().no_shrink();
    (
        solvers,
        shapes,
        counts,
        nestings,
        [spacings(), spacings()],
        members,
        seeds,
    )
        .prop_map(
            |(solver, (n, columns), counts, (read, written, b), spacings, members, seed)| Recipe {
                solver,
                n,
                columns,
                counts,
                nestings: [if solver.writes_a() { written } else { read }, b],
                spacings,
                members,
                seed,
            },
        )
}

#[test]
fn layouts_offsets_padding_and_nesting_change_no_bit_in_f32() {
    check(200, recipes(), |recipe| recipe.assert_on::<f32>(&streams()));
}

#[test]
fn layouts_offsets_padding_and_nesting_change_no_bit_in_f64() {
    check(200, recipes(), |recipe| recipe.assert_on::<f64>(&streams()));
}

#[test]
fn one_factor_may_serve_a_batch_or_each_group() {
    for solver in Solver::ALL.into_iter().filter(|solver| !solver.writes_a()) {
        for nesting in [
            Nesting::OneForAll,
            Nesting::OnePerGroup,
            Nesting::SameInEachGroup,
        ] {
            let recipe = Recipe {
                counts: [3, 13],
                nestings: [nesting, Nesting::Plain],
                ..Recipe::packed(solver, 5, 2, 0).sound()
            };
            recipe.assert_on::<f32>(&streams());
        }
    }
}
