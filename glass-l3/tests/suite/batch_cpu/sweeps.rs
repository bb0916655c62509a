//! Strided and listed batches.

use super::*;

#[test]
fn each_height_and_depth_of_the_register_kernels_matches_the_oracle() {
    for (m, k) in (1..=17).flat_map(|m| (1..=17).map(move |k| (m, k))) {
        for (turn, n) in [1, 2, 3, 7, 18].into_iter().enumerate() {
            let case = Case {
                sizes: [m, n, k],
                ..BASE
            };
            let factors = FACTORS[1 + (turn + m) % 2];
            Case { gap: 1, ..case }.check();
            Case {
                form: Form::SharedA,
                ..case
            }
            .check();
            Case {
                form: Form::Listed,
                factors,
                ..case
            }
            .check();
            Case {
                placements: [PADDED; 3],
                factors: FACTORS[(turn + k) % 3],
                ..case
            }
            .check();
        }
    }
}

#[test]
fn each_tile_and_overlap_matches_the_oracle() {
    for m in (1..=66).chain([79, 81, 129]) {
        for n in (1..=9).chain([13, 49]) {
            // B in rows keeps short columns from the register kernels.
            let placements = [PACKED, [ROWS, PADDED_ROWS][m % 2], [PACKED, PADDED][n % 2]];
            for factors in FACTORS {
                Case {
                    sizes: [m, n, 3],
                    count: 2,
                    placements,
                    factors,
                    ..BASE
                }
                .check();
            }
        }
    }
}

#[test]
fn each_mix_of_layouts_matches_the_oracle_in_every_form() {
    let placements = [PACKED, PADDED, ROWS, PADDED_ROWS];
    let shapes = [
        [1, 1, 1],
        [1, 6, 4],
        [6, 1, 6],
        [5, 4, 1],
        [3, 5, 7],
        [18, 7, 17],
    ];
    let forms = [
        Form::SharedA,
        Form::SharedB,
        Form::Strided,
        Form::Listed,
        Form::Nested(2),
    ];
    for (mix, sizes) in (0..64).flat_map(|mix| shapes.map(|sizes| (mix, sizes))) {
        for (turn, form) in forms.into_iter().enumerate() {
            let placements = [mix % 4, mix / 4 % 4, mix / 16].map(|i| placements[i]);
            let (gap, factors) = (mix % 3 / 2, FACTORS[(mix + turn) % 3]);
            Case {
                sizes,
                form,
                placements,
                gap,
                factors,
                ..BASE
            }
            .check();
        }
    }
}

#[test]
fn signed_zeros_subnormals_and_nans_stay_in_their_own_lanes() {
    for sizes in [[2, 9, 2], [3, 5, 7], [6, 6, 6], [13, 5, 9], [21, 7, 18]] {
        for (values, factors) in [Values::Tiny, Values::Special]
            .into_iter()
            .flat_map(|values| FACTORS.map(|factors| (values, factors)))
        {
            Case {
                sizes,
                count: 20,
                form: Form::SharedA,
                values,
                factors,
                ..BASE
            }
            .check();
        }
    }
}

#[test]
fn alpha_zero_and_depth_zero_only_scale_c() {
    for beta in [0.0, 1.0, -2.5] {
        for placements in [[PACKED; 3], [PADDED_ROWS; 3]] {
            let case = Case {
                placements,
                values: Values::Special,
                ..BASE
            };
            Case {
                sizes: [3, 4, 5],
                factors: [0.0, beta],
                form: Form::Listed,
                ..case
            }
            .check();
            Case {
                sizes: [3, 4, 0],
                factors: [2.0, beta],
                ..case
            }
            .check();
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
        [128, 2, 128],
        [129, 2, 128],
    ];
    for sizes in shapes {
        for (form, a) in [
            (Form::SharedA, PACKED),
            (Form::SharedA, ROWS),
            (Form::Listed, PACKED),
            (Form::Strided, ROWS),
        ] {
            let placements = [a, PACKED, PACKED];
            Case {
                sizes,
                form,
                placements,
                factors: FACTORS[2],
                ..BASE
            }
            .check();
        }
    }
}

#[test]
fn batches_long_enough_for_threads_match_the_oracle() {
    let shapes = [
        ([4, 4, 4], 6_301),
        ([7, 7, 7], 1_201),
        ([3, 5, 7], 4_001),
        ([13, 7, 14], 351),
        ([35, 13, 5], 201),
    ];
    in_pool(3, || {
        for (sizes, count) in shapes {
            for form in [Form::SharedA, Form::Listed] {
                Case {
                    sizes,
                    count,
                    form,
                    ..BASE
                }
                .check();
            }
            let placements = [ROWS, PACKED, PACKED];
            Case {
                sizes,
                count,
                form: Form::Listed,
                placements,
                ..BASE
            }
            .check();
            Case {
                sizes,
                count: count / 7,
                form: Form::Nested(7),
                ..BASE
            }
            .check();
            Case {
                sizes,
                count: 2,
                form: Form::Nested(count / 2),
                ..BASE
            }
            .check();
        }
        Case {
            sizes: [130, 3, 130],
            count: 13,
            ..BASE
        }
        .check();
    });
}

#[test]
fn batches_larger_than_the_caches_match_the_oracle() {
    // The first two have 32 MiB of C, and the others 16 MiB in all, which is prefetched.
    let cases = [
        ([15, 15, 1], 18_701, Form::SharedA),
        ([8, 31, 1], 17_001, Form::Strided),
        ([8, 31, 1], 7_401, Form::Listed),
        ([35, 13, 1], 4_201, Form::Listed),
    ];
    in_pool(3, || {
        for (sizes, count, form) in cases {
            Case {
                sizes,
                count,
                form,
                ..BASE
            }
            .check_in::<f64>();
        }
    });
}
