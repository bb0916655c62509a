//! The batched reductions against the oracle's answer for each column alone.

use glass_cpu_ref::{Matrix, ordered};
use glass_l1::{self as l1, Layout, MatRef, Result, Stream};
use glass_testkit::{
    Placement, Rng, StoredMatrix, TestScalar, Values, assert_same_bits, check, placements, sizes,
    streams, values,
};

use crate::operands::{PACKED, Place, Placed, places};

/// Some columns are so small or so large that `nrm2` must rescale them, beside some that are not.
fn columns<T: TestScalar>(rng: &mut Rng, rows: usize, cols: usize, kind: Values) -> Vec<Vec<T>> {
    let scales = [
        T::one(),
        T::one(),
        T::min_positive_value(),
        T::max_value().sqrt(),
    ];
    let column = |_| ordered::scal(scales[rng.below(4)], &rng.fill(rows, kind));
    (0..cols).map(column).collect()
}

fn compare<T: TestScalar>(
    rows: usize,
    cols: usize,
    placements: [Placement; 2],
    out: Place,
    (kind, seed): (Values, u64),
) -> Result<()> {
    let mut rng = Rng(seed);
    let [x, y] = [(); 2].map(|()| columns::<T>(&mut rng, rows, cols, kind));
    let dots: Vec<_> = (0..cols)
        .map(|j| ordered::dot(&x[j], &y[j]).unwrap())
        .collect();
    let norms: Vec<_> = x.iter().map(|x| ordered::nrm2(x)).collect();
    let [x, y] = [(x, placements[0]), (y, placements[1])].map(|(columns, placement)| {
        StoredMatrix::new(
            &Matrix::from_fn(rows, cols, |i, j| columns[j][i]),
            placement,
        )
    });
    for stream in &streams() {
        let (x_buffer, y_buffer) = (stream.upload(&x.memory)?, stream.upload(&y.memory)?);
        let x = MatRef::new(x_buffer.slice(x.offset..)?, x.layout)?;
        let y = MatRef::new(y_buffer.slice(y.offset..)?, y.layout)?;
        let mut out = Placed::new(stream, &vec![T::of(-9.0); cols], out);
        l1::dot_batched(stream, x, y, out.view_mut())?;
        out.assert_holds(&dots, "dot_batched");
        l1::nrm2_batched(stream, x, out.view_mut())?;
        out.assert_holds(&norms, "nrm2_batched");
    }
    Ok(())
}

fn property<T: TestScalar>() {
    let shapes = (sizes(&[16, 32, 64, 256], 300), sizes(&[8, 16], 40));
    let cases = (shapes, [placements(), placements()], places(), values());
    check(80, cases, |((rows, cols), placements, out, values)| {
        compare::<T>(rows, cols, placements, out, values).unwrap();
    });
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
fn long_columns_and_long_batches_have_the_bits_of_one_at_a_time() {
    for (rows, cols) in [(3, 9001), (2049, 3), (14_000, 5), (140_000, 1)] {
        compare::<f32>(rows, cols, Default::default(), PACKED, (Values::Uniform, 5)).unwrap();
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
