//! The updates of matrices and batches, with any strides, against the oracle.

use glass_cpu_ref::{Matrix, elements};
use glass_l1::{self as l1, BatchMut, BatchRef, Layout, MatMut, MatRef, Result, Stream};
use glass_testkit::{Rng, TestScalar, Values, check, cpu_streams, in_pool, sizes, streams, values};
use proptest::prelude::*;

use crate::operands::{PACKED, Place, Placed, places};
use crate::strided::{Arranged, Arrangement, BY_COLUMNS, BY_ROWS, inputs, outputs};

type Shape = (usize, usize);

fn matrix<T: TestScalar>(rng: &mut Rng, (rows, cols): Shape, kind: Values) -> Matrix<T> {
    let elements = rng.fill(rows * cols, kind);
    Matrix::from_fn(rows, cols, |i, j| elements[i + j * rows])
}

fn compare_matrices<T: TestScalar>(
    streams: &[Stream],
    shape: Shape,
    (how, place): ([Arrangement; 2], Place),
    (kind, seed): (Values, u64),
) {
    let mut rng = Rng(seed);
    let [x, y] = how.map(|how| Arranged::matrix(&matrix::<T>(&mut rng, shape, kind), how));
    let mut alphas = rng.fill(shape.1, kind);
    alphas
        .iter_mut()
        .skip(1)
        .step_by(3)
        .for_each(|alpha| *alpha = T::zero());
    let [a, b] = [&x, &y].map(|operand| operand.members().remove(0));
    let added = [elements::axpy_batched(&alphas, &a, &b).unwrap()];
    let scaled = [elements::scal_batched(&alphas, &added[0]).unwrap()];
    for s in streams {
        let (input, mut out, alphas) = (x.upload(s), y.upload(s), Placed::new(s, &alphas, place));
        l1::axpy_batched(s, alphas.view(), x.view(&input), y.view_mut(&mut out)).unwrap();
        y.assert_became(&added, s, &out);
        l1::scal_batched(s, alphas.view(), y.view_mut(&mut out)).unwrap();
        y.assert_became(&scaled, s, &out);
        l1::copy_matrix(s, x.view(&input), y.view_mut(&mut out)).unwrap();
        y.assert_became(std::slice::from_ref(&a), s, &out);
    }
}

/// `groups` are the members in each of the two batches' groups.
fn compare_batches<T: TestScalar>(
    streams: &[Stream],
    shape: Shape,
    (count, groups): (usize, [usize; 2]),
    how: [Arrangement; 2],
) {
    let mut rng = Rng(count as u64);
    let [from, to] = [0, 1].map(|side| {
        let members = (0..count).map(|_| matrix::<T>(&mut rng, shape, Values::Uniform));
        Arranged::new(&Vec::from_iter(members), groups[side], how[side])
    });
    let (expected, alpha) = (from.members(), T::of(-0.3));
    let add = |(x, y): (&Matrix<T>, Matrix<T>)| {
        elements::axpy_batched(&vec![alpha; shape.1], x, &y).unwrap()
    };
    let sums = Vec::from_iter(expected.iter().zip(to.members()).map(add));
    for s in streams {
        let (input, mut out) = (from.upload(s), to.upload(s));
        l1::add_batched(s, alpha, from.batch(&input), to.batch_mut(&mut out)).unwrap();
        to.assert_became(&sums, s, &out);
        l1::copy_batched(s, from.batch(&input), to.batch_mut(&mut out)).unwrap();
        to.assert_became(&expected, s, &out);
    }
}

fn matrix_property<T: TestScalar>() {
    let shapes = prop_oneof![
        3 => (sizes(&[16, 64], 140), sizes(&[16, 64], 140)),
        1 => (0..6usize, sizes(&[1360], 5000)),
        1 => (sizes(&[2048], 5000), 0..6usize),
    ];
    let cases = (shapes, inputs(), outputs(), places(), values());
    check(100, cases, |(shape, x, y, place, values)| {
        compare_matrices::<T>(&streams(), shape, ([x, y], place), values);
    });
}

#[test]
fn f32_matrix_updates_match_the_oracle() {
    matrix_property::<f32>();
}

#[test]
fn f64_matrix_updates_match_the_oracle() {
    matrix_property::<f64>();
}

#[test]
fn batches_are_added_and_copied_member_by_member_however_they_are_nested() {
    let sizes = prop_oneof![
        ((0..6usize, 1..6usize), [1..8usize, 1..8, 1..30]),
        ((1..36usize, 1..36usize), [1..4usize, 1..4, 1..4]),
    ];
    let cases = (sizes, [0..4usize, 0..4], inputs(), outputs(), any::<bool>());
    check(
        200,
        cases,
        |((shape, [a, b, c]), nesting, from, to, is_double)| {
            let groups = nesting.map(|choice| [a, a * b, c, a * b * c][choice]);
            let compare = if is_double {
                compare_batches::<f64>
            } else {
                compare_batches::<f32>
            };
            compare(&streams(), shape, (a * b * c, groups), [from, to]);
        },
    );
}

#[test]
fn tiles_shared_between_threads_match_the_oracle() {
    let how = [BY_ROWS, BY_COLUMNS];
    in_pool(3, || {
        let streams = cpu_streams();
        compare_matrices::<f32>(&streams, (301, 403), (how, PACKED), (Values::Uniform, 1));
        compare_batches::<f64>(&streams, (3, 4), (5000, [50, 5000]), how);
    });
}

#[test]
fn a_transposing_copy_keeps_the_payloads_of_nans() -> Result<()> {
    let nan = |i: u32| 0x7f80_0001 | i << 31 | i << 8;
    for (s, side) in streams().iter().flat_map(|s| [(s, 3), (s, 20)]) {
        let bits = Vec::from_iter((0..side * side).map(nan));
        let (x, mut y) = (
            s.upload(bytemuck::cast_slice::<_, f32>(&bits))?,
            s.zeros(bits.len())?,
        );
        let layout = Layout::col_major(side as usize, side as usize);
        l1::copy_matrix(
            s,
            MatRef::new(&x, layout)?.t(),
            MatMut::new(&mut y, layout)?,
        )?;
        let expected = (0..side * side).map(|at| nan(at % side * side + at / side));
        assert!(
            s.download(&y)?.into_iter().map(f32::to_bits).eq(expected),
            "{s:?}"
        );
    }
    Ok(())
}

#[test]
fn a_batch_may_be_reversed_repeated_or_empty() -> Result<()> {
    for s in &streams() {
        let (x, mut y) = (s.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?, s.zeros(6)?);
        let layout = Layout::col_major(2, 1);
        let from = BatchRef::packed(&x, layout, 3)?;
        l1::copy_batched(s, from, BatchMut::packed(&mut y, layout, 3)?.reversed())?;
        assert_eq!(s.download(&y)?, [5.0, 6.0, 3.0, 4.0, 1.0, 2.0]);
        for count in [2, 0] {
            let repeated = BatchRef::repeat(from.get(count)?, count);
            l1::copy_batched(s, repeated, BatchMut::packed(&mut y, layout, count)?)?;
            assert_eq!(s.download(&y)?, [5.0, 6.0, 5.0, 6.0, 1.0, 2.0]);
        }
    }
    Ok(())
}

#[test]
fn adding_zero_times_a_batch_ignores_its_nans() -> Result<()> {
    for s in &streams() {
        let x = s.upload_batch(&[f32::NAN; 4], Layout::col_major(2, 2), 1)?;
        let mut y = s.upload_batch(&[-0.0; 4], Layout::row_major(2, 2), 1)?;
        l1::add_batched(s, 0.0, x.view(), y.view_mut())?;
        glass_testkit::assert_same_bits(&s.download(&y)?, &[-0.0; 4], format_args!("{s:?}"));
    }
    Ok(())
}

#[test]
fn batches_that_cannot_be_added_are_refused_with_the_fix() -> Result<()> {
    for s in &streams() {
        let x = s.upload_batch(&[1.0f32; 6], Layout::col_major(2, 3), 1)?;
        let mut y = s.batch(x.layout(), 4)?;
        glass_testkit::assert_error!(
            l1::add_batched(s, 1.0, x.view(), y.view_mut()),
            Shape,
            "x has 1 matrix but y has 4: to use it for each, pass `BatchRef::repeat(x.get(0)?, 4)`"
        );
        let repeated = BatchRef::repeat(x.view().get(0)?, 4);
        glass_testkit::assert_error!(
            l1::add_batched(s, 0.0, repeated.t(), y.view_mut()),
            Shape,
            "x is 3x2 but y is 2x3"
        );
        l1::add_batched(s, 2.0, repeated, y.view_mut())?;
        assert_eq!(s.download(&y)?, [2.0; 24]);
    }
    Ok(())
}
