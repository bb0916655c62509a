//! Every entry point for products has the oracle's bits, on every device.

use glass_testkit::{Rng, check, factors, sizes, streams, values};
use proptest::prelude::*;

use crate::case::{Form, Recipe};
use crate::pool::{Nesting, spacings};

/// The multiply-adds of one draw, roughly, which keeps the emulator's share quick.
const WORK: usize = 60_000;

/// Mostly a robot's sizes; also the edges of warps and tiles, and of a panel.
fn shapes() -> impl Strategy<Value = [usize; 3]> {
    let small = || sizes(&[4, 6, 8, 16], 17);
    let medium = || sizes(&[16, 32, 64], 70);
    prop_oneof![
        4 => [small(), small(), small()],
        3 => (1..=8usize, small()).prop_map(|(side, n)| [side, n, side]),
        2 => [medium(), medium(), medium()],
        1 => (1..10usize, 1..10usize, 1023..=1026usize).prop_map(<[usize; 3]>::from),
    ]
}

fn recipes() -> impl Strategy<Value = Recipe> {
    let all = (
        shapes(),
        [factors(), factors()],
        values(),
        [spacings(), spacings(), spacings()],
    );
    all.prop_map(|(sizes, factors, values, spacings)| Recipe {
        factors,
        values,
        spacings,
        ..Recipe::packed(sizes)
    })
}

/// The most products of these sizes in one draw.
fn most(recipe: Recipe) -> usize {
    (WORK
        / recipe
            .sizes
            .map(|size| size.max(1))
            .iter()
            .product::<usize>())
    .max(2)
}

fn batches_match(form: Form, a_nestings: impl Strategy<Value = Nesting>) {
    let counts = (
        prop_oneof![4 => Just(1), 3 => 0..5usize],
        sizes(&[8, 16, 32], 70),
    );
    let nestings = (a_nestings, Nesting::inputs(), Nesting::outputs());
    let draws = (recipes(), counts, nestings, any::<bool>());
    check(200, draws, |(recipe, (outer, inner), (a, b, c), double)| {
        let inner = inner.min(most(recipe).div_ceil(outer.max(1)));
        let axes = [a, b, c].map(|nesting| nesting.over([outer, inner]));
        match double {
            false => recipe.assert_batch::<f32>(&streams(), form, axes),
            true => recipe.assert_batch::<f64>(&streams(), form, axes),
        }
    });
}

#[test]
fn shared_a_batches_match_the_oracle() {
    batches_match(Form::SharedA, Just(Nesting::OneForAll));
}

#[test]
fn strided_and_nested_batches_match_the_oracle() {
    batches_match(Form::Strided, Nesting::inputs());
}

#[test]
fn pointer_lists_match_the_oracle() {
    batches_match(Form::Listed, Nesting::inputs());
}

#[test]
fn indexed_products_accumulate_in_list_order_and_leave_other_outputs() {
    let lengths = [1..6usize, 1..6usize, 1..40usize];
    let draws = (recipes(), lengths, sizes(&[32], 70), any::<bool>());
    check(200, draws, |(recipe, lengths, count, double)| {
        let mut rng = Rng(!recipe.values.1);
        let indices = (0..count.min(most(recipe))).map(|_| lengths.map(|len| rng.below(len)));
        let products: Vec<_> = indices.collect();
        match double {
            false => recipe.assert_indexed::<f32>(&streams(), lengths, &products),
            true => recipe.assert_indexed::<f64>(&streams(), lengths, &products),
        }
    });
}
