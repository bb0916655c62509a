//! ndarray's, nalgebra's and faer's types as operands. The numbers are small integers, so every
//! order of operations gives the same answer.

use glass_l3::{BatchMut, BatchRef, Device, MatMut, MatRef, Result, Stream, VecMut, VecRef};
use glass_testkit::assert_error;
use nalgebra::{DMatrix, Matrix2x3, Matrix3x4, SMatrix};
use ndarray::{Array1, Array2, Array3, ArrayView2, Axis, s};

fn cpu() -> Stream {
    Device::cpu().stream().unwrap()
}

fn number(i: usize, j: usize) -> f64 {
    ((7 * i + 3 * j * j) % 11) as f64 - 5.0
}

/// The vector's elements by position.
fn elements<'a>(x: impl TryInto<VecRef<'a, f64>, Error = glass_l1::Error>) -> Vec<f64> {
    let x = x.try_into().unwrap();
    let mut copy = vec![0.0; x.len()];
    glass_l1::copy(&cpu(), x, &mut copy).unwrap();
    copy
}

fn multiply(a: MatRef<f64>, b: MatRef<f64>, c: MatMut<f64>) -> Result<()> {
    glass_l3::gemm(&cpu(), 1.0, a, b, 0.0, c)
}

#[test]
fn ndarray_vectors_keep_their_positions() -> Result<()> {
    let mut x = Array1::from_shape_fn(9, |i| i as f64);
    for view in [
        x.view(),
        x.slice(s![1..;3]),
        x.slice(s![..;-2]),
        x.slice(s![4..4]),
    ] {
        assert_eq!(elements(view), view.to_vec());
    }
    assert_eq!(elements(x.slice(s![2..3]).broadcast(3).unwrap()), [2.0; 3]);
    glass_l1::copy(
        &cpu(),
        &[-1.0, -2.0],
        VecMut::try_from(x.slice_mut(s![..4;-3]))?,
    )?;
    assert_eq!(elements(&x)[..4], [-2.0, 1.0, 2.0, -1.0]);
    Ok(())
}

#[test]
fn ndarray_matrices_may_be_reversed_stepped_transposed_or_broadcast() -> Result<()> {
    let big = Array2::from_shape_fn((8, 9), |(i, j)| number(i, j));
    let (row, column) = (
        big.slice(s![2, ..4]),
        big.slice(s![0, ..3]).insert_axis(Axis(1)),
    );
    let corner = big.slice(s![1..2, 1..2]);
    let inputs: [ArrayView2<f64>; 11] = [
        big.slice(s![..3;-1, ..4]),
        big.slice(s![..6;2, ..8;-2]),
        corner.broadcast((3, 4)).unwrap(),
        big.slice(s![..8;-2, ..9;3]).reversed_axes(),
        big.slice(s![1..4, 2..6]),
        big.slice(s![..6;2, ..4]),
        big.slice(s![..4, 5..8]).reversed_axes(),
        row.broadcast((3, 4)).unwrap(),
        column.broadcast((3, 4)).unwrap(),
        big.slice(s![..1;-1, ..8;2]),
        big.slice(s![..0, ..4;-1]),
    ];
    let b = big.slice(s![4.., 7..]);
    for a in inputs {
        let mut c = Array2::from_elem((5, 5), 99.0);
        let (corner, mut expected) = (s![1..=a.nrows();-1, 1..4;2], c.clone());
        expected.slice_mut(corner).assign(&a.dot(&b));
        multiply(
            a.try_into()?,
            b.try_into()?,
            c.slice_mut(corner).try_into()?,
        )?;
        assert_eq!(c, expected);
    }
    Ok(())
}

#[test]
fn interleaved_ndarray_views_can_be_input_and_output_at_once() -> Result<()> {
    let mut both = Array2::from_shape_fn((2, 4), |(i, j)| number(i, j));
    let (left, right) = both.view_mut().split_at(Axis(1), 2);
    let expected = left.dot(&left);
    multiply((&left).try_into()?, (&left).try_into()?, right.try_into()?)?;
    assert_eq!(both.slice(s![.., 2..]), expected);
    Ok(())
}

#[test]
fn writing_a_shared_ndarray_leaves_its_other_owner_alone() -> Result<()> {
    let original = Array1::from(vec![1.0, 2.0]).into_shared();
    let mut copy = original.clone();
    glass_l1::scal(&cpu(), 2.0, VecMut::try_from(&mut copy)?)?;
    assert_eq!(
        (original.to_vec(), copy.to_vec()),
        (vec![1.0, 2.0], vec![2.0, 4.0])
    );
    Ok(())
}

#[test]
fn an_ndarray_of_three_axes_is_a_batch() -> Result<()> {
    let a = Array2::from_shape_fn((2, 3), |(i, j)| number(i, j));
    let b = Array3::from_shape_fn((10, 4, 3), |(n, i, j)| number(n + i, j));
    let b = b.slice(s![..;-2, ..;-1, ..]).permuted_axes([0, 2, 1]);
    let mut c = Array3::zeros((4, 2, 5)).permuted_axes([2, 1, 0]);
    c.invert_axis(Axis(0));
    let shared = BatchRef::try_from(a.broadcast((5, 2, 3)).unwrap())?;
    glass_l3::gemm_batched(
        &cpu(),
        1.0,
        shared,
        b.try_into()?,
        0.0,
        BatchMut::try_from(&mut c)?,
    )?;
    for (b, c) in b.outer_iter().zip(c.outer_iter()) {
        assert_eq!(c, a.dot(&b));
    }
    Ok(())
}

#[test]
fn only_an_input_may_have_lines_that_overlap() -> Result<()> {
    let (mut numbers, mut c) = ([1.0, 2.0, 3.0, 4.0, 5.0], DMatrix::zeros(3, 3));
    let windows = nalgebra::DMatrixView::from_slice_with_strides(&numbers, 3, 3, 1, 1);
    multiply(
        windows.try_into()?,
        windows.try_into()?,
        (&mut c).try_into()?,
    )?;
    assert_eq!(c, windows * windows);
    assert_error!(
        MatMut::new(&mut numbers, glass_l3::Layout::strided(3, 3, 1, 1)),
        Overlap,
        "overlap"
    );
    Ok(())
}

#[test]
fn a_matrix_is_not_a_vector() {
    assert_error!(
        VecRef::try_from(&DMatrix::<f64>::zeros(2, 3)),
        Shape,
        "2x3 matrix is not a vector"
    );
}

#[test]
fn nalgebra_matrices_and_views_convert() -> Result<()> {
    let (big, b) = (DMatrix::from_fn(6, 7, number), Matrix3x4::from_fn(number));
    assert_eq!(
        elements(big.row(2)),
        big.row(2).iter().copied().collect::<Vec<_>>()
    );
    assert_eq!(elements(big.column(2)), big.column(2).as_slice());

    let mut c = DMatrix::zeros(4, 5);
    let a = big.view((1, 2), (2, 3));
    multiply(
        a.try_into()?,
        (&b).try_into()?,
        c.view_mut((2, 1), (2, 4)).try_into()?,
    )?;
    assert_eq!(c.view((2, 1), (2, 4)), a * b);
    glass_l1::scal(&cpu(), 0.0, VecMut::try_from(c.row_mut(3))?)?;
    assert_eq!(c.sum(), (a * b).row(0).sum());
    Ok(())
}

#[test]
fn a_slice_of_fixed_size_nalgebra_matrices_is_a_batch() -> Result<()> {
    let a = Matrix2x3::from_fn(number);
    let b: Vec<_> = (0..9)
        .map(|n| Matrix3x4::from_fn(|i, j| number(i + n, j)))
        .collect();
    let mut c = vec![SMatrix::<f64, 2, 4>::zeros(); 8];
    let (shared, batch) = ((&a).try_into()?, b[1..].try_into()?);
    glass_l3::gemm_strided_batched_1d(&cpu(), 1.0, shared, batch, 0.0, (&mut c).try_into()?)?;
    assert_eq!(c, b[1..].iter().map(|b| a * b).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn faer_matrices_and_views_convert() -> Result<()> {
    let big = faer::Mat::from_fn(5, 7, number);
    assert_eq!(
        elements(big.row(1)),
        big.row(1).iter().copied().collect::<Vec<_>>()
    );
    assert_eq!(
        elements(big.col(3).reverse_rows()),
        [4, 3, 2, 1, 0].map(|i| number(i, 3))
    );

    let mut c = faer::Mat::from_fn(3, 7, |_, _| 0.0);
    multiply(
        big.get(.., 1..4).transpose().try_into()?,
        (&big).try_into()?,
        (&mut c).try_into()?,
    )?;
    glass_l1::scal(&cpu(), 2.0, VecMut::try_from(c.row_mut(0))?)?;
    for (i, j) in (0..3).flat_map(|i| (0..7).map(move |j| (i, j))) {
        let product: f64 = (0..5).map(|p| number(p, i + 1) * number(p, j)).sum();
        assert_eq!(c[(i, j)], if i == 0 { 2.0 * product } else { product });
    }
    let mut mirrored = faer::Mat::from_fn(3, 7, |_, _| 0.0);
    multiply(
        big.get(.., 1..4).transpose().reverse_cols().try_into()?,
        big.reverse_rows_and_cols().try_into()?,
        mirrored.reverse_cols_mut().try_into()?,
    )?;
    assert_eq!(mirrored.get(1.., ..), c.get(1.., ..));
    Ok(())
}

#[test]
fn nalgebra_matrices_go_to_any_device_and_back() -> Result<()> {
    let matrices = Vec::from_iter((0..5).map(|m| Matrix2x3::from_fn(|i, j| number(i + m, j))));
    for s in &glass_testkit::streams() {
        let batch = s.upload_matrices(&matrices)?;
        assert_eq!(s.download_matrices::<_, 2, 3>(batch.view())?, matrices);
        let transposes = Vec::from_iter(matrices.iter().rev().map(|matrix| matrix.transpose()));
        assert_eq!(
            s.download_matrices::<_, 3, 2>(batch.view().t().reversed())?,
            transposes
        );
        assert_error!(
            s.download_matrices::<_, 3, 2>(batch.view()),
            Shape,
            "are 2x3, not 3x2"
        );
    }
    Ok(())
}

#[test]
fn a_lone_matrix_beside_a_batch_is_an_error_that_names_repeat() -> Result<()> {
    let (s, square) = (cpu(), glass_l3::Layout::col_major(2, 2));
    let (mut a, mut c) = (s.batch::<f32>(square, 1)?, s.batch(square, 100)?);
    let (b, mut info) = (c.try_clone(&s)?, [0]);
    assert_error!(
        glass_l3::gemm_batched(&s, 1.0, a.view(), b.view(), 0.0, c.view_mut()),
        Shape,
        "a has 1 matrix but c has 100: to use it for each, pass `BatchRef::repeat(a.get(0)?, 100)`"
    );
    // An output cannot be repeated.
    let factored = glass_l3::posv_batched(&s, a.view_mut(), c.view_mut(), &mut info).unwrap_err();
    assert_eq!(
        factored.to_string(),
        "posv_batched: a has 1 matrix but b has 100"
    );
    Ok(())
}
