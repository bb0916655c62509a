//! Inputs to `gemm` that are easy to get wrong, and mistakes that it must refuse.

use glass_l3::{Error, Layout, MatMut, MatRef, Result, Stream, gemm};
use glass_testkit::{assert_same_bits, streams};

const NAN: f32 = f32::NAN;

type Operand<'a> = (&'a [f32], Layout);

/// The call's outcome, and C's memory after it.
fn try_gemm(
    stream: &Stream,
    alpha: f32,
    a: Operand,
    b: Operand,
    beta: f32,
    c: Operand,
) -> (Result<()>, Vec<f32>) {
    let [x, y, mut z] = [a.0, b.0, c.0].map(|host| stream.upload(host).unwrap());
    let (a, b) = (MatRef::new(&x, a.1).unwrap(), MatRef::new(&y, b.1).unwrap());
    let outcome = gemm(stream, alpha, a, b, beta, MatMut::new(&mut z, c.1).unwrap());
    (outcome, stream.download(&z).unwrap())
}

#[track_caller]
fn assert_gives(alpha: f32, a: Operand, b: Operand, beta: f32, c: Operand, expected: &[f32]) {
    for stream in streams() {
        let (outcome, got) = try_gemm(&stream, alpha, a, b, beta, c);
        outcome.unwrap();
        assert_same_bits(&got, expected, format!("{stream:?}"));
    }
}

fn matrix(elements: &[f32], rows: usize, cols: usize) -> Operand<'_> {
    (elements, Layout::col_major(rows, cols))
}

#[test]
fn beta_zero_ignores_nan_in_c() {
    assert_gives(
        1.0,
        matrix(&[2.0], 1, 1),
        matrix(&[3.0], 1, 1),
        0.0,
        matrix(&[NAN], 1, 1),
        &[6.0],
    );
    let (a, b) = (matrix(&[2.0; 99], 99, 1), matrix(&[3.0], 1, 1));
    assert_gives(1.0, a, b, 0.0, matrix(&[NAN; 99], 99, 1), &[6.0; 99]);
}

#[test]
fn k_zero_scales_c() {
    assert_gives(
        NAN,
        matrix(&[], 1, 0),
        matrix(&[], 0, 1),
        2.0,
        matrix(&[5.0], 1, 1),
        &[10.0],
    );
}

#[test]
fn alpha_zero_reads_neither_a_nor_b() {
    let nan = matrix(&[NAN], 1, 1);
    assert_gives(0.0, nan, nan, 2.0, matrix(&[5.0], 1, 1), &[10.0]);
    assert_gives(-0.0, nan, nan, -0.0, nan, &[0.0]);
}

#[test]
fn an_empty_c_is_ok_however_long_its_other_side() {
    const LONG: usize = 1 << 30;
    assert_gives(
        1.0,
        matrix(&[], 0, 0),
        matrix(&[], 0, LONG),
        0.0,
        matrix(&[7.0], 0, LONG),
        &[7.0],
    );
    assert_gives(
        1.0,
        matrix(&[], LONG, 0),
        matrix(&[], 0, 0),
        0.0,
        matrix(&[7.0], LONG, 0),
        &[7.0],
    );
}

#[test]
fn padding_between_columns_is_untouched() {
    let c = (
        &[NAN, NAN, -9.0, NAN, NAN][..],
        Layout::col_major(2, 2).with_ld(3),
    );
    let (a, b) = (matrix(&[1.0, 2.0], 2, 1), matrix(&[3.0, 4.0], 1, 2));
    assert_gives(1.0, a, b, 0.0, c, &[3.0, 6.0, -9.0, 4.0, 8.0]);
}

#[test]
fn a_chain_starts_from_plus_zero_and_can_end_at_minus_zero() {
    let nan = matrix(&[NAN], 1, 1);
    assert_gives(
        1.0,
        matrix(&[-0.0], 1, 1),
        matrix(&[1.0], 1, 1),
        0.0,
        nan,
        &[0.0],
    );
    assert_gives(
        1.0,
        matrix(&[-1e-30], 1, 1),
        matrix(&[1e-30], 1, 1),
        0.0,
        nan,
        &[-0.0],
    );
}

#[test]
fn a_leading_dimension_of_zero_repeats_a_row_or_a_column() {
    const K: usize = 40;
    let counting: Vec<f32> = (0..70).map(|i| i as f32).collect();
    let squares: f32 = counting[..K].iter().map(|x| x * x).sum();
    for (m, n) in [(70, 9), (70, 1), (3, 70)] {
        let blank = vec![NAN; m * n];
        let c = matrix(&blank, m, n);
        let repeating = |layout: Layout| (&counting[..], layout.with_ld(0));

        let (a, b) = (
            repeating(Layout::col_major(m, K)),
            repeating(Layout::row_major(K, n)),
        );
        let outer: Vec<_> = (0..m * n)
            .map(|at| (K * (at % m) * (at / m)) as f32)
            .collect();
        assert_gives(1.0, a, b, 0.0, c, &outer);

        let (a, b) = (
            repeating(Layout::row_major(m, K)),
            repeating(Layout::col_major(K, n)),
        );
        assert_gives(1.0, a, b, 0.0, c, &vec![squares; m * n]);
    }
}

#[test]
fn shapes_that_disagree_are_named_and_leave_c_untouched() {
    let ones = [1.0; 12];
    let mistakes = [
        ((5, 2), (3, 2), "gemm: a is 3x4 but b is 5x2"),
        ((4, 2), (2, 3), "gemm: a * b is 3x2 but c is 2x3"),
        ((4, 2), (3, 0), "gemm: a * b is 3x2 but c is 3x0"),
    ];
    for stream in streams() {
        for (b, c, message) in mistakes {
            let (b, c) = (matrix(&ones, b.0, b.1), matrix(&ones, c.0, c.1));
            let (outcome, after) = try_gemm(&stream, 1.0, matrix(&ones, 3, 4), b, 0.0, c);
            let error = outcome.unwrap_err();
            assert!(matches!(error, Error::Shape(_)), "{error:?}");
            assert_eq!(
                (error.to_string().as_str(), &after[..]),
                (message, &ones[..])
            );
        }
    }
}
