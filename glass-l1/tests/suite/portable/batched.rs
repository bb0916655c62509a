//! The batched reductions against the oracle's answer for each column alone.

use glass_cpu_ref::elements::{self, each_column};
use glass_cpu_ref::{Matrix, ordered};
use glass_l1::{self as l1, Layout, MatRef, Result, Stream, VecMut};
use glass_testkit::{
    Rng, TestScalar, Values, assert_same_bits, check, cpu_streams, in_pool, sizes, streams, values,
};
use proptest::prelude::*;

use crate::operands::{PACKED, Place, Placed, places};
use crate::strided::{Arranged, Arrangement, BY_COLUMNS, BY_ROWS, inputs};

/// Some columns are so small or so large that `nrm2` must rescale them, beside some that are not.
fn matrix<T: TestScalar>(rng: &mut Rng, (rows, cols): (usize, usize), kind: Values) -> Matrix<T> {
    let scales = [
        T::one(),
        T::one(),
        T::min_positive_value(),
        T::max_value().sqrt(),
    ];
    let column = |_| ordered::scal(scales[rng.below(4)], &rng.fill(rows, kind));
    let columns: Vec<_> = (0..cols).map(column).collect();
    Matrix::from_fn(rows, cols, |i, j| columns[j][i])
}

type Reduce<T, R> = fn(&Stream, MatRef<T>, VecMut<R>) -> Result<()>;

pub fn compare<T: TestScalar>(streams: &[Stream], [x, y]: &[Arranged<T>; 2], place: Place) {
    let [a, b] = [x, y].map(|operand| operand.members().remove(0));
    let dots = elements::dot_batched(&a, &b).unwrap();
    #[rustfmt::skip]
    let mut values: Vec<(_, Reduce<T, T>, _)> = vec![
        ("sum", |s, x, out| l1::sum_batched(s, x, out), each_column(&a, ordered::sum)),
        ("asum", |s, x, out| l1::asum_batched(s, x, out), each_column(&a, ordered::asum)),
        ("nrm2", |s, x, out| l1::nrm2_batched(s, x, out), each_column(&a, ordered::nrm2)),
    ];
    let mut positions: Vec<(_, Reduce<T, u64>, _)> = Vec::new();
    if a.rows() > 0 {
        let extremes = |find: fn(&[T]) -> Option<T>| each_column(&a, |x| find(x).unwrap());
        let at = |find: fn(&[T]) -> Option<usize>| each_column(&a, |x| find(x).unwrap() as u64);
        values.push((
            "min",
            |s, x, o| l1::min_batched(s, x, o),
            extremes(ordered::min),
        ));
        values.push((
            "max",
            |s, x, o| l1::max_batched(s, x, o),
            extremes(ordered::max),
        ));
        positions.push((
            "argmin",
            |s, x, o| l1::argmin_batched(s, x, o),
            at(elements::argmin),
        ));
        positions.push((
            "argmax",
            |s, x, o| l1::argmax_batched(s, x, o),
            at(elements::argmax),
        ));
    }
    for stream in streams {
        let buffers = [x, y].map(|operand| operand.upload(stream));
        let (x, y) = (x.view(&buffers[0]), y.view(&buffers[1]));
        let mut out = Placed::new(stream, &vec![T::of(-9.0); a.cols()], place);
        l1::dot_batched(stream, x, y, out.view_mut()).unwrap();
        out.assert_holds(&dots, "dot");
        for (name, call, expected) in &values {
            call(stream, x, out.view_mut()).unwrap();
            out.assert_holds(expected, name);
        }
        for (name, call, expected) in &positions {
            let mut out = stream.upload(&vec![u64::MAX; a.cols()]).unwrap();
            let view = VecMut::strided(&mut out, a.cols(), place.1.signum()).unwrap();
            call(stream, x, view).unwrap();
            let mut got = stream.download(&out).unwrap();
            if place.1 < 0 {
                got.reverse();
            }
            assert_eq!(&got, expected, "{name} on {stream:?}");
        }
    }
}

pub fn random<T: TestScalar>(
    shape: (usize, usize),
    how: [Arrangement; 2],
    (kind, seed): (Values, u64),
) -> [Arranged<T>; 2] {
    let mut rng = Rng(seed);
    how.map(|how| Arranged::matrix(&matrix(&mut rng, shape, kind), how))
}

fn property<T: TestScalar>() {
    let shapes = prop_oneof![
        2 => (sizes(&[4, 8, 16, 32, 64], 80), sizes(&[16, 64, 256], 300)),
        1 => (sizes(&[128, 512], 700), sizes(&[8, 16], 40)),
        1 => (sizes(&[2048, 4096], 7000), 0..6usize),
    ];
    let how = prop_oneof![inputs().prop_map(|how| [how; 2]), [inputs(), inputs()]];
    check(
        120,
        (shapes, how, places(), values()),
        |(shape, how, out, values)| {
            compare::<T>(&streams(), &random(shape, how, values), out);
        },
    );
}

#[test]
fn f32_batches_have_the_bits_of_one_at_a_time() {
    property::<f32>();
}

#[test]
fn f64_batches_have_the_bits_of_one_at_a_time() {
    property::<f64>();
}

#[test]
fn every_short_length_has_the_bits_of_one_at_a_time_in_both_orders() {
    for (rows, how) in (0..=70).flat_map(|rows| [(rows, BY_COLUMNS), (rows, BY_ROWS)]) {
        let (shape, values) = ((rows, 19 + rows % 3 * 16), (Values::Special, rows as u64));
        compare::<f32>(&cpu_streams(), &random(shape, [how; 2], values), PACKED);
        compare::<f64>(&cpu_streams(), &random(shape, [how; 2], values), PACKED);
    }
}

#[test]
fn a_dot_of_a_matrix_by_rows_and_one_by_columns_has_the_bits_of_one_at_a_time() {
    for shape in [(16, 16), (83, 37), (2048 + 5, 17), (2048 + 70, 16)] {
        let values = (Values::Uniform, 4);
        compare::<f32>(
            &cpu_streams(),
            &random(shape, [BY_ROWS, BY_COLUMNS], values),
            PACKED,
        );
        compare::<f64>(
            &cpu_streams(),
            &random(shape, [BY_COLUMNS, BY_ROWS], values),
            PACKED,
        );
    }
}

#[test]
fn long_columns_and_long_batches_have_the_bits_of_one_at_a_time() {
    for shape in [
        (3, 9001),
        (2049, 35),
        (14_000, 5),
        (140_000, 1),
        (70_001, 2),
    ] {
        for how in [BY_COLUMNS, BY_ROWS] {
            let operands = random(shape, [how; 2], (Values::Uniform, 5));
            compare::<f32>(&streams(), &operands, PACKED);
        }
    }
}

#[test]
fn rows_and_panels_shared_between_threads_have_the_bits_of_one_at_a_time() {
    for (threads, shape) in [(2, (150_001, 3)), (7, (11_000, 27)), (3, (70, 2500))] {
        let operands = random(shape, [BY_ROWS; 2], (Values::Uniform, 6));
        in_pool(threads, || {
            compare::<f64>(&cpu_streams(), &operands, (0, -2))
        });
    }
}

/// Each column is one value, but for another that comes twice.
#[test]
fn ties_zeros_infinities_and_nans_are_ranked_as_in_one_vector() {
    let [low_nan, high_nan] = [0xff80_0001, 0x7fff_ffff].map(f32::from_bits);
    let special = [
        0.0,
        -0.0,
        f32::INFINITY,
        f32::NEG_INFINITY,
        low_nan,
        high_nan,
    ];
    for (rows, how) in [3, 70, 2100]
        .into_iter()
        .zip([BY_ROWS, BY_COLUMNS, BY_ROWS])
    {
        let x = Matrix::from_fn(rows, 36, |i, j| match i == rows / 2 || i == rows - 1 {
            true => special[j % 6],
            false => special[j / 6],
        });
        compare(
            &streams(),
            &[(); 2].map(|()| Arranged::matrix(&x, how)),
            PACKED,
        );
    }
}

#[test]
fn a_leading_dimension_of_zero_shares_one_column() {
    let product = |stream: &Stream| {
        let (a, x) = (
            stream.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?,
            stream.upload(&[10.0, 1.0])?,
        );
        let (layout, mut out) = (Layout::col_major(2, 3), stream.zeros(3)?);
        l1::dot_batched(
            stream,
            MatRef::new(&a, layout)?,
            MatRef::new(&x, layout.with_ld(0))?,
            &mut out,
        )?;
        stream.download(&out)
    };
    for stream in streams() {
        assert_same_bits(
            &product(&stream).unwrap(),
            &[12.0, 34.0, 56.0],
            format_args!("{stream:?}"),
        );
    }
}

/// A sum of squares passes from tiny to ordinary to infinite within a lane, a chunk and a tree.
#[test]
fn norms_of_stretches_at_different_scales_have_the_oracles_bits() -> Result<()> {
    let scales = [1e-25f32, 3e-14, 1.0, 1e12, 3e18];
    for (stretch, seed) in [(700, 1), (9000, 2)] {
        let noise = Rng(seed).fill::<f32>(2 * stretch, Values::Uniform);
        let x = Matrix::from_fn(2 * stretch, 25, |i, j| {
            noise[i] * scales[if i < stretch { j % 5 } else { j / 5 }]
        });
        let (expected, x) = (
            each_column(&x, ordered::nrm2),
            Arranged::matrix(&x, BY_COLUMNS),
        );
        for s in &streams() {
            let (memory, mut out) = (x.upload(s), s.zeros(25)?);
            l1::nrm2_batched(s, x.view(&memory), &mut out)?;
            assert_same_bits(&s.download(&out)?, &expected, format_args!("{s:?}"));
            let alone = (0..25).map(|j| l1::nrm2(s, x.view(&memory).col(j)?));
            let alone = alone.collect::<Result<Vec<_>>>()?;
            assert_same_bits(&alone, &expected, format_args!("alone on {s:?}"));
        }
    }
    Ok(())
}
