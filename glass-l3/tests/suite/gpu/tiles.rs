//! Each tile shape of the GPU's gemm, and what the emulator counts in it.

use std::slice;

use glass_l3::backend::tuning::Choice;
use glass_l3::{Device, Operation, Stream};
use glass_testkit::{
    Placement, Rng, TestScalar, Values, check, factors, gpu_variants, placements, sizes, values,
};

use crate::case::{Case, Form, Recipe, every_order};
use crate::pool::{Nesting, spacings};
use crate::tuned::{candidates, problem, tuned_stream};

/// One build of a tile kernel.
pub struct Tile {
    pub device: Device,
    pub name: String,
    pub rows: usize,
    pub cols: usize,
}

/// Every tile of every build for `T`. Only `f64` has one for sm_90.
pub fn tiles<T>() -> Vec<Tile> {
    let mut tiles = Vec::new();
    for device in gpu_variants()
        .into_iter()
        .take(if size_of::<T>() == 4 { 2 } else { 3 })
    {
        for choice in candidates(&device, &problem::<T>(Operation::Gemm, [512, 64, 512], 1))
            .into_iter()
            .chain(
                candidates(&device, &problem::<T>(Operation::Gemm, [1, 1, 512], 1))
                    .into_iter()
                    .filter(|choice| {
                        ["x4", "x1"]
                            .iter()
                            .any(|end| choice.kernel().ends_with(end))
                    }),
            )
        {
            if let Some((rows, cols)) = choice.kernel().split_once('x') {
                let (rows, cols) = (rows.parse().unwrap(), cols.parse().unwrap());
                tiles.push(Tile {
                    device: device.clone(),
                    name: choice.kernel().to_owned(),
                    rows,
                    cols,
                });
            }
        }
    }
    tiles
}

impl Tile {
    /// A stream that uses it for this shape in any call, whichever way C lies.
    pub fn forcing<T>(&self, mode: &str, [m, n, k]: [usize; 3]) -> Stream {
        let choice = Choice::new(&format!("{}{mode}", self.name), &[]);
        let problems = Operation::ALL.into_iter().flat_map(|operation| {
            [[m, n, k], [n, m, k]].map(|shape| problem::<T>(operation, shape, 1))
        });
        tuned_stream(
            &self.device,
            problems.map(|problem| (problem, choice.clone())),
        )
    }

    pub fn assert_right<T: TestScalar>(
        &self,
        mode: &str,
        shape: [usize; 3],
        placements: impl IntoIterator<Item = [Placement; 3]>,
    ) {
        let (case, stream) = (Case::<T>::plain(shape), self.forcing::<T>(mode, shape));
        for placed in placements {
            case.assert_on(slice::from_ref(&stream), placed);
        }
    }

    /// Long enough to go round its ring of k-tiles, and to end in part of one.
    fn long_k(&self) -> usize {
        match self.rows * self.cols {
            ..=128 => 900,
            129..=2048 => 164,
            _ => 68,
        }
    }
}

macro_rules! for_every_tile {
    ($check:ident) => {
        tiles::<f32>().iter().for_each($check::<f32>);
        tiles::<f64>().iter().for_each($check::<f64>);
    };
}

pub(crate) use for_every_tile;

/// The four orders of A and B, with a column-major C.
pub fn input_orders(offset: usize, padding: usize) -> impl Iterator<Item = [Placement; 3]> {
    every_order(offset, padding).take(4)
}

#[test]
fn every_tile_is_right_with_whole_aligned_and_misaligned_packs() {
    fn check<T: TestScalar>(tile: &Tile) {
        // A whole tile, and an edge along each side in turn.
        let (rows, cols, k) = (tile.rows, tile.cols, tile.long_k());
        tile.assert_right::<T>("", [rows + 4, cols, k], input_orders(0, 0).step_by(3));
        tile.assert_right::<T>("", [rows, cols + 4, k], input_orders(0, 1).step_by(3));
    }
    for_every_tile!(check);
}

#[test]
fn every_tile_matches_the_oracle_at_random_edges() {
    fn matches<T: TestScalar>(tile: &Tile) {
        let Tile { rows, cols, .. } = *tile;
        let shapes = [
            sizes(&[rows], rows + 9),
            sizes(&[cols], cols + 9),
            sizes(&[8, 16, 32], 70),
        ];
        let cases = (
            shapes,
            [factors(), factors()],
            values(),
            [placements(), placements(), placements()],
        );
        check(8, cases, |(shape, factors, values, placed)| {
            Case::<T>::one(shape, factors, values)
                .assert_on(&[tile.forcing::<T>("", shape)], placed);
        });
    }
    for_every_tile!(matches);
}

#[test]
fn every_tile_takes_every_form_of_batch() {
    fn matches<T: TestScalar>(tile: &Tile) {
        let draws = (
            [1..20usize, 1..20usize, 1..12usize],
            [spacings(), spacings(), spacings()],
            Nesting::inputs(),
            values(),
        );
        check(1, draws, |(sizes, spacings, nesting, values)| {
            let recipe = Recipe {
                spacings,
                values,
                ..Recipe::packed(sizes)
            };
            let streams = [tile.forcing::<T>("", sizes)];
            let axes =
                [nesting, Nesting::InOrder, Nesting::InOrder].map(|nesting| nesting.over([2, 2]));
            recipe.assert_batch::<T>(&streams, Form::Strided, axes);
            recipe.assert_plain::<T>(&streams, Form::Listed, 2);
            let mut rng = Rng(values.1);
            recipe.assert_indexed::<T>(
                &streams,
                [2; 3],
                &[(); 3].map(|()| [(); 3].map(|()| rng.below(2))),
            );
        });
    }
    for_every_tile!(matches);
}

#[test]
fn every_tile_keeps_its_bits_over_panels_whether_or_not_it_shares_them_out() {
    fn check<T: TestScalar>(tile: &Tile) {
        tile.assert_right::<T>("_split", [5, 3, 1027], input_orders(0, 1).take(1));
        tile.assert_right::<T>("_whole", [3, 5, 1025], input_orders(0, 0).skip(3));
    }
    for_every_tile!(check);
}

#[test]
fn padding_keeps_a_chain_at_minus_zero_in_every_tile() {
    // Products of tiny values round to zeros of both signs, which beta 0 leaves visible.
    fn check<T: TestScalar>(tile: &Tile) {
        let shape = [20, 20, 3];
        Case::<T>::one(shape, [1.0, 0.0], (Values::Tiny, 5))
            .assert_on(&[tile.forcing::<T>("", shape)], Default::default());
    }
    for_every_tile!(check);
}

#[test]
fn tiles_are_visited_once_each_across_several_bands() {
    let tiles = tiles::<f32>();
    let tile = tiles
        .iter()
        .filter(|tile| tile.cols > 4)
        .min_by_key(|tile| tile.rows)
        .unwrap();
    for down in [8, 9, 19] {
        tile.assert_right::<f32>(
            "",
            [down * tile.rows - 1, 2 * tile.cols + 1, 2],
            input_orders(0, 0).take(1),
        );
    }
}
