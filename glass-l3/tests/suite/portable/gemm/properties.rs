//! `gemm` has the oracle's bits for random shapes, layouts, factors and values, on every device.

use glass_testkit::{check, factors, placements, sizes, streams, values};
use proptest::array::{uniform2, uniform3};
use proptest::prelude::*;

use crate::case::{Form, Recipe};

/// The sides of the CPU's and the GPU's tiles.
const TILE_EDGES: [usize; 10] = [4, 6, 8, 12, 16, 24, 32, 48, 64, 128];
const PANEL_EDGES: [usize; 3] = [1024, 2048, 3072];

fn matches_the_oracle(cases: u32, shapes: impl Strategy<Value = [usize; 3]>) {
    let draws = (
        shapes,
        uniform2(factors()),
        values(),
        uniform3(placements()),
        any::<bool>(),
    );
    check(
        cases,
        draws,
        |(shape, factors, values, placements, is_f64)| {
            let recipe = Recipe {
                factors,
                values,
                ..Recipe::packed(shape)
            }
            .placed(placements);
            match is_f64 {
                true => recipe.assert_plain::<f64>(&streams(), Form::Alone, 1),
                false => recipe.assert_plain::<f32>(&streams(), Form::Alone, 1),
            }
        },
    );
}

#[test]
fn small_products_match_the_oracle() {
    matches_the_oracle(400, uniform3(sizes(&TILE_EDGES, 35)));
}

#[test]
fn products_of_several_tiles_match_the_oracle() {
    let side = || sizes(&TILE_EDGES, 150);
    matches_the_oracle(
        120,
        (side(), side(), sizes(&TILE_EDGES, 70)).prop_map(Into::into),
    );
}

#[test]
fn products_of_several_panels_match_the_oracle() {
    let side = || sizes(&TILE_EDGES, 20);
    let depth = sizes(&PANEL_EDGES, 3100).prop_filter("near a panel or more", |&k| k > 1000);
    matches_the_oracle(24, (side(), side(), depth).prop_map(Into::into));
}

#[test]
fn products_of_a_few_rows_or_columns_match_the_oracle() {
    let draws = (
        sizes(&TILE_EDGES, 400),
        1..7usize,
        sizes(&TILE_EDGES, 70),
        any::<bool>(),
    );
    let shapes = draws.prop_map(|(long, thin, k, is_tall)| {
        if is_tall {
            [long, thin, k]
        } else {
            [thin, long, k]
        }
    });
    matches_the_oracle(120, shapes);
}
