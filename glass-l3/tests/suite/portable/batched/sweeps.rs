//! Sweeps over every kernel and path of the CPU's batched products, on each SIMD level.

use glass_testkit::{Placement, Rng, TestScalar, Values, cpu_streams, in_pool};

use crate::case::{Form, Recipe};
use crate::pool::Nesting;

pub const PACKED: Placement = placed(false, 0);
pub const PADDED: Placement = placed(false, 1);
pub const ROWS: Placement = placed(true, 0);
pub const PADDED_ROWS: Placement = placed(true, 2);
/// Alpha and beta for each way of finishing a product: as it is, scaled, and added to C.
const FACTORS: [[f64; 2]; 3] = [[1.0, 0.0], [-0.7, 0.0], [1.3, 0.9]];

const fn placed(row_major: bool, padding: usize) -> Placement {
    Placement {
        offset: 1,
        row_major,
        padding,
    }
}

/// Where each sweep starts from.
pub fn base(sizes @ [m, n, k]: [usize; 3]) -> Recipe {
    let recipe = Recipe {
        values: (Values::Uniform, (m * 10_007 + n * 101 + k) as u64),
        checks_bound: false,
        in_vecs: true,
        ..Recipe::packed(sizes)
    };
    recipe.factors(FACTORS[0]).placed([PACKED; 3])
}

/// How the products share their operands.
#[derive(Clone, Copy)]
pub enum Sharing {
    A,
    B,
    Nothing,
    /// Nothing, and they are in lists.
    Listed,
    /// This many groups of products, each of which shares an A.
    Groups(usize),
}

/// `count` products, or that many in each group.
pub fn sweep_in<T: TestScalar>(recipe: Recipe, sharing: Sharing, count: usize) {
    use Nesting::{InOrder, OnePerGroup};
    let (form, groups, [a, b]) = match sharing {
        Sharing::A => (Form::Strided, 1, [OnePerGroup, InOrder]),
        Sharing::B => (Form::Strided, 1, [InOrder, OnePerGroup]),
        Sharing::Nothing => (Form::Strided, 1, [InOrder; 2]),
        Sharing::Listed => (Form::ListedBackwards, 1, [InOrder; 2]),
        Sharing::Groups(groups) => (Form::Strided, groups, [OnePerGroup, InOrder]),
    };
    let axes = [a, b, InOrder].map(|nesting| nesting.over([groups, count]));
    recipe.assert_batch::<T>(&cpu_streams(), form, axes);
}

pub fn sweep(recipe: Recipe, sharing: Sharing, count: usize) {
    sweep_in::<f32>(recipe, sharing, count);
    sweep_in::<f64>(recipe, sharing, count);
}

#[test]
fn each_height_and_depth_of_the_register_kernels_matches_the_oracle() {
    for (m, k) in (1..=17).flat_map(|m| (1..=17).map(move |k| (m, k))) {
        for (variant, n) in [1, 2, 3, 7, 18].into_iter().enumerate() {
            let recipe = base([m, n, k]);
            sweep(recipe.gap(1), Sharing::Nothing, 3);
            sweep(recipe, Sharing::A, 3);
            sweep(
                recipe.factors(FACTORS[1 + (variant + m) % 2]),
                Sharing::Listed,
                3,
            );
            let padded = recipe.placed([PADDED; 3]);
            sweep(
                padded.factors(FACTORS[(variant + k) % 3]),
                Sharing::Nothing,
                3,
            );
        }
    }
}

#[test]
fn each_height_and_depth_of_an_operand_in_rows_matches_the_oracle() {
    for (m, k) in (1..=17).flat_map(|m| (1..=17).map(move |k| (m, k))) {
        for (variant, n) in [1, 2, 3, 6].into_iter().enumerate() {
            let [a, b] = [
                [ROWS, PACKED],
                [ROWS, ROWS],
                [PACKED, ROWS],
                [PADDED_ROWS, ROWS],
            ][(variant + m + k) % 4];
            let recipe = base([m, n, k]).placed([a, b, PACKED]);
            sweep(
                recipe.factors(FACTORS[(m + variant) % 2]),
                Sharing::Nothing,
                3,
            );
        }
        // With a beta, A is transposed into scratch.
        let recipe = base([m, 2, k]).placed([ROWS, PACKED, PACKED]);
        sweep(recipe.factors(FACTORS[2]), Sharing::Nothing, 3);
    }
}

#[test]
fn each_overlap_of_the_squares_of_an_a_in_rows_matches_the_oracle() {
    for (m, k) in [8, 9, 16, 23, 37]
        .into_iter()
        .flat_map(|m| (4..=33).map(move |k| (m, k)))
    {
        let recipe = base([m, 1, k]).placed([[ROWS, PADDED_ROWS][m % 2], PACKED, PACKED]);
        let sharing = [Sharing::Nothing, Sharing::Listed, Sharing::B][k % 3];
        sweep(recipe.factors(FACTORS[(m + k) % 2]), sharing, 2);
    }
}

#[test]
fn a_few_rows_times_a_transposed_b_match_the_oracle() {
    let shapes = [
        [1, 16, 16],
        [1, 19, 41],
        [1, 17, 70],
        [2, 5, 23],
        [3, 67, 37],
    ];
    for (sizes, factors) in shapes
        .into_iter()
        .flat_map(|sizes| FACTORS.map(|factors| (sizes, factors)))
    {
        let recipe = base(sizes).factors(factors);
        sweep(recipe, Sharing::A, 15);
        sweep(recipe, Sharing::Nothing, 17);
        sweep(recipe.placed([ROWS, PADDED, PACKED]), Sharing::Listed, 2);
    }
}

#[test]
fn members_side_by_side_match_the_oracle() {
    let shapes = [
        [1, 1, 33],
        [2, 2, 70],
        [3, 1, 300],
        [1, 4, 130],
        [9, 1, 9],
        [13, 1, 21],
        [45, 1, 50],
    ];
    for (variant, sizes) in shapes.into_iter().enumerate() {
        for (mix, [a, b]) in [[ROWS, PACKED], [PADDED_ROWS, PADDED], [PACKED, ROWS]]
            .into_iter()
            .enumerate()
        {
            let recipe = base(sizes)
                .placed([a, b, [PACKED, PADDED_ROWS][variant % 2]])
                .gap(mix % 2);
            let sharing = [Sharing::Nothing, Sharing::B][mix / 2];
            sweep(
                recipe.factors(FACTORS[(variant + mix) % 3]),
                sharing,
                [16, 19, 27][mix],
            );
        }
    }
}

#[test]
fn each_tile_and_overlap_matches_the_oracle() {
    for m in (1..=66).chain([79, 81, 129]) {
        for n in (1..=9).chain([13, 49]) {
            // B in rows keeps short columns from the register kernels, but for a packed C that is not read.
            let placements = [PACKED, [ROWS, PADDED_ROWS][m % 2], [PACKED, PADDED][n % 2]];
            for factors in FACTORS {
                let recipe = base([m, n, 3]).placed(placements).factors(factors);
                sweep(recipe, Sharing::Nothing, 2);
            }
        }
    }
}

#[test]
fn each_mix_of_layouts_matches_the_oracle_in_every_form() {
    use Sharing::*;
    let placements = [PACKED, PADDED, ROWS, PADDED_ROWS];
    let shapes = [
        [1, 1, 1],
        [1, 6, 4],
        [6, 1, 6],
        [5, 4, 1],
        [3, 5, 7],
        [18, 7, 17],
    ];
    for (mix, sizes) in (0..64).flat_map(|mix| shapes.map(|sizes| (mix, sizes))) {
        let placements = [mix % 4, mix / 4 % 4, mix / 16].map(|i| placements[i]);
        let recipe = base(sizes).placed(placements).gap(mix % 3 / 2);
        for (variant, sharing) in [A, B, Nothing, Listed, Groups(2)].into_iter().enumerate() {
            sweep(recipe.factors(FACTORS[(mix + variant) % 3]), sharing, 3);
        }
    }
}

#[test]
fn signed_zeros_subnormals_and_nans_stay_in_their_own_lanes() {
    for sizes in [[2, 9, 2], [3, 5, 7], [6, 6, 6], [13, 5, 9], [21, 7, 18]] {
        for values in [Values::Tiny, Values::Special] {
            for factors in FACTORS {
                sweep(base(sizes).values(values).factors(factors), Sharing::A, 20);
            }
        }
    }
}

#[test]
fn alpha_zero_and_depth_zero_only_scale_c() {
    for beta in [0.0, 1.0, -2.5] {
        for placements in [[PACKED; 3], [PADDED_ROWS; 3]] {
            let recipe = |k| base([3, 4, k]).placed(placements).values(Values::Special);
            sweep(recipe(5).factors([0.0, beta]), Sharing::Listed, 3);
            sweep(recipe(0).factors([2.0, beta]), Sharing::Nothing, 3);
        }
    }
}

#[test]
fn members_on_both_sides_of_the_hand_over_to_gemm_match_the_oracle() {
    let shapes = [
        [2, 3, 1024],
        [2, 3, 1025],
        [3, 1, 2100],
        [3, 4096, 2],
        [3, 4097, 2],
        [45, 5, 45],
        [46, 5, 45],
        [90, 3, 91],
        [17, 2, 128],
        [17, 2, 129],
        [128, 2, 128],
        [129, 2, 128],
    ];
    for sizes in shapes {
        let recipe = |a| base(sizes).placed([a, PACKED, PACKED]).factors(FACTORS[2]);
        sweep(recipe(PACKED), Sharing::A, 3);
        sweep(recipe(ROWS), Sharing::A, 3);
        sweep(recipe(PACKED), Sharing::Listed, 3);
        sweep(recipe(ROWS), Sharing::Nothing, 3);
    }
}

#[test]
fn indexed_terms_apply_in_order_across_blocks_and_threads() {
    in_pool(3, || {
        for (outputs, terms) in [(1, 300), (127, 700), (129, 700), (2_000, 3_000)] {
            let (lengths, mut rng) = ([5, 9, outputs], Rng(terms));
            let products = Vec::from_iter((0..terms).map(|_| lengths.map(|len| rng.below(len))));
            for (sizes, a) in [([4, 4, 4], PACKED), ([6, 6, 6], ROWS), ([19, 9, 3], PADDED)] {
                let mut recipe = base(sizes).placed([a, PACKED, PACKED]).factors([0.6, -1.7]);
                recipe.spacings[1].gap = 1;
                recipe.assert_indexed::<f32>(&cpu_streams(), lengths, &products);
                recipe.assert_indexed::<f64>(&cpu_streams(), lengths, &products);
            }
        }
    });
}
