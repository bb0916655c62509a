//! Shapes that reach each path of the CPU's `gemm`, for L2 caches of up to 2 MiB.

use glass_testkit::{Placement, Values, cpu_streams};

use crate::case::{Case, every_order};

pub fn assert_in_every_order(shape: [usize; 3], padding: usize) {
    let (single, double) = (Case::<f32>::plain(shape), Case::<f64>::plain(shape));
    for placements in every_order(1, padding) {
        single.assert_on(&cpu_streams(), placements);
        double.assert_on(&cpu_streams(), placements);
    }
}

#[test]
fn every_tile_size_is_right() {
    let streams = cpu_streams();
    for (m, n) in (1..=66).flat_map(|m| (1..=13).map(move |n| (m, n))) {
        for factors in [[1.0, 0.0], [0.7, 0.0], [0.7, -1.3]] {
            let placements = [Placement {
                padding: 1,
                ..Placement::default()
            }; 3];
            Case::<f32>::one([m, n, 3], factors, (Values::Uniform, 1))
                .assert_on(&streams, placements);
            Case::<f64>::one([m, n, 3], factors, (Values::Uniform, 1))
                .assert_on(&streams, placements);
        }
    }
}

#[test]
fn operands_with_long_strides_are_packed_rightly() {
    assert_in_every_order([77, 41, 83], 2000);
}

/// Under five columns, only an A of just one micro-panel takes fused packing.
#[test]
fn every_width_of_fused_packing_is_right() {
    let (streams, mut placements) = (cpu_streams(), [Placement::default(); 3]);
    placements[0].padding = 2100;
    let one_micro_panel = [8, 16, 32, 64].into_iter().flat_map(|m| [(m, 1), (m, 2)]);
    let shapes = one_micro_panel.chain([5, 6, 7, 13].map(|n| (69, n)));
    let factors = [[1.0, 0.0], [0.7, 0.0], [0.7, -1.3]].into_iter().cycle();
    for ((m, n), factors) in shapes.zip(factors) {
        let (shape, values) = ([m, n, 67], (Values::Uniform, 1));
        Case::<f32>::one(shape, factors, values).assert_on(&streams, placements);
        Case::<f64>::one(shape, factors, values).assert_on(&streams, placements);
    }
}

#[test]
fn a_matrix_times_vectors_is_right_past_one_block_and_one_panel() {
    for shape in [
        [4200, 1, 21],
        [1100, 4, 21],
        [131, 1, 2100],
        [2, 131, 1030],
        [1, 1, 5000],
    ] {
        assert_in_every_order(shape, 3);
    }
}

/// The last vector of rows overlaps the one before it, and `k` ends inside a square.
#[test]
fn a_large_operand_times_each_few_columns_or_rows_is_right() {
    for few in 2..=9 {
        assert_in_every_order([75, few, 67], 0);
        assert_in_every_order([few, 75, 4 * few * few + 3], 1);
    }
}

#[test]
fn a_large_misaligned_c_of_a_few_terms_is_right() {
    assert_in_every_order([131, 130, 3], 0);
}

#[test]
fn a_small_product_whose_columns_are_pages_apart_is_right() {
    assert_in_every_order([33, 33, 33], 1024 - 33);
}

#[test]
fn a_narrow_c_is_transposed_in_place_of_a_large_operand() {
    assert_in_every_order([131, 15, 70], 1);
}
