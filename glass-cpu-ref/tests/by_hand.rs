//! The oracle against answers worked out on paper.

use glass_cpu_ref::{Matrix, exact, ordered, same_bits};

/// Adding 1 to this is lost in `f32`; adding 2 is not.
const BIG: f32 = 16_777_216.0;

fn sparse(len: usize, entries: &[(usize, f32)]) -> Vec<f32> {
    let mut x = vec![0.0; len];
    entries.iter().for_each(|&(i, value)| x[i] = value);
    x
}

fn product(alpha: f32, row: &[f32], beta: f32, c: f32) -> f32 {
    let a = Matrix::from_fn(1, row.len(), |_, p| row[p]);
    let b = Matrix::from_fn(row.len(), 1, |_, _| 1.0);
    let c = Matrix::from_fn(1, 1, |_, _| c);
    let result = ordered::gemm(alpha, &a, &b, beta, &c).unwrap().as_slice()[0];
    assert!(exact::gemm(alpha, &a, &b, beta, &c).unwrap().as_slice()[0].admits(result));
    result
}

#[test]
fn two_ones_survive_a_big_term_only_where_the_order_adds_them_first() {
    let survives = |i, j| ordered::sum(&sparse(5 * 2048, &[(0, BIG), (i, 1.0), (j, 1.0)])) > BIG;
    assert!(!survives(64, 128), "one lane takes its elements in order");
    assert!(survives(1, 65), "a lane is 64 apart");
    assert!(survives(1, 33) && !survives(1, 2), "lanes fold by halves");
    assert!(
        survives(2048, 2112) && !survives(1984, 2048),
        "a chunk is 2048"
    );
    assert!(
        survives(2 * 2048, 3 * 2048) && !survives(2048, 2 * 2048),
        "chunks pair up"
    );
    assert!(!survives(3 * 2048, 4 * 2048), "an odd chunk moves up alone");
}

#[test]
fn a_panel_is_one_chain_of_1024() {
    let with_ones_at = |i, j| {
        product(
            1.0,
            &sparse(2000, &[(0, BIG), (i, 1.0), (j, 1.0)]),
            0.0,
            0.0,
        )
    };
    assert_eq!(with_ones_at(1023, 1024), BIG);
    assert_eq!(with_ones_at(1024, 1025), BIG + 2.0);
    assert_eq!(
        product(1.0, &[1.0, 1.0], 1.0, BIG),
        BIG + 2.0,
        "a chain does not start from c"
    );
}

#[test]
fn zero_factors_hide_their_operands() {
    assert_eq!(product(3.0, &[2.0], 0.0, f32::NAN), 6.0);
    assert_eq!(product(0.0, &[f32::NAN], 2.0, 5.0), 10.0);
    assert_eq!(product(f32::NAN, &[], 2.0, 5.0), 10.0);
    assert!(same_bits(product(-1.0, &[], 0.0, f32::NAN), 0.0));
}

#[test]
fn dot_rounds_each_multiply_add_once() {
    let near_one = 1.0 + 2f32.powi(-12);
    let (x, y) = (
        sparse(65, &[(0, -1.0), (64, near_one)]),
        sparse(65, &[(0, 1.0), (64, near_one)]),
    );
    assert_eq!(ordered::dot(&x, &y), Ok(2f32.powi(-11) + 2f32.powi(-24)));
}

#[test]
fn nrm2_is_right_from_subnormals_to_near_overflow() {
    for exponent in (-1070..1020).step_by(7) {
        let unit = 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
        let x = [3.0 * unit, -4.0 * unit];
        assert_eq!(
            (ordered::nrm2(&x), exact::nrm2(&x).value()),
            (5.0 * unit, 5.0 * unit)
        );
    }
    assert_eq!(
        (ordered::nrm2(&[2e20f32]), ordered::nrm2(&[2e-28f32])),
        (2e20, 2e-28)
    );
}

#[test]
fn searches_follow_the_nan_and_zero_rules() {
    assert_eq!(ordered::iamax(&[1.0, -7.0, 7.0]), Some(1));
    assert_eq!(
        ordered::iamax(&[f32::INFINITY, f32::NAN, f32::NAN]),
        Some(1)
    );
    for zeros in [[0.0, -0.0], [-0.0, 0.0f32]] {
        assert!(same_bits(ordered::min(&zeros).unwrap(), -0.0));
        assert!(same_bits(ordered::max(&zeros).unwrap(), 0.0));
    }
    assert_eq!(ordered::max::<f32>(&[]), None);
}

#[test]
fn an_estimate_keeps_what_f64_loses_and_refuses_a_wrong_result() {
    assert_eq!(exact::sum(&[1e30, 1.0, -1e30]).value(), 1.0);
    let thousand = exact::sum(&[1f32; 1000]);
    assert!(thousand.admits(1000.001f32));
    assert!(
        ![1000.01f32, f32::NAN, f32::INFINITY]
            .into_iter()
            .any(|wrong| thousand.admits(wrong))
    );
    let infinite = exact::sum(&[f32::INFINITY, 1.0]);
    assert!(infinite.admits(f32::INFINITY) && !infinite.admits(f32::MAX));
}

#[test]
fn shapes_that_disagree_are_errors() {
    let [a, b] = [(3, 4), (5, 2)].map(|(rows, cols)| Matrix::from_fn(rows, cols, |_, _| 0f32));
    let error = ordered::gemm(1.0, &a, &b, 0.0, &a).unwrap_err();
    assert_eq!(error.to_string(), "gemm: a is 3x4, b is 5x2 and c is 3x4");
    assert!(exact::dot(&[1.0], &[1.0, 2.0]).is_err());
}
