//! nalgebra's matrices and their views; a single row or column as a vector; and slices of
//! fixed-size matrices as batches.

use nalgebra_0_35::{Dim, Matrix, MatrixView, MatrixViewMut, RawStorage, RawStorageMut, SMatrix};

use super::convert;
use super::strided::Parts;
use crate::{Result, Scalar, error};

/// A matrix's pointer, with its shape and strides.
type Raw<T> = (*const T, [usize; 2], [isize; 2]);

fn raw<T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(matrix: &Matrix<T, R, C, S>) -> Raw<T> {
    let (down, across) = matrix.strides();
    (
        matrix.data.ptr(),
        matrix.shape().into(),
        [down as isize, across as isize],
    )
}

fn raw_mut<T, R: Dim, C: Dim, S: RawStorageMut<T, R, C>>(
    matrix: &mut Matrix<T, R, C, S>,
) -> Raw<T> {
    let (_, shape, strides) = raw(matrix);
    (matrix.data.ptr_mut(), shape, strides)
}

fn matrix<T: Scalar>((ptr, shape, strides): Raw<T>) -> Parts<T, 2> {
    Parts::new(ptr, shape, strides)
}

fn vector<T: Scalar>((ptr, shape, strides): Raw<T>) -> Result<Parts<T, 1>> {
    match shape {
        [len, 1] => Ok(Parts::new(ptr, [len], [strides[0]])),
        [1, len] => Ok(Parts::new(ptr, [len], [strides[1]])),
        [rows, cols] => Err(error!(
            Shape,
            "a {rows}x{cols} matrix is not a vector: take a row, a column or `as_slice()`"
        )),
    }
}

fn batch<T: Scalar, const R: usize, const C: usize>(
    members: *const [SMatrix<T, R, C>],
) -> Parts<T, 3> {
    // A fixed-size matrix is `repr(C)` around its array of columns.
    const { assert!(size_of::<SMatrix<T, R, C>>() == R * C * size_of::<T>()) };
    Parts::new(
        members.cast(),
        [members.len(), R, C],
        [(R * C) as isize, 1, R as isize],
    )
}

convert! {
    [R: Dim, C: Dim, S: RawStorage<T, R, C>] &'a Matrix<T, R, C, S> => VecRef: |it| vector(raw(it))?;
    [R: Dim, C: Dim, S: RawStorage<T, R, C>] &'a Matrix<T, R, C, S> => MatRef: |it| matrix(raw(it));
    [R: Dim, C: Dim, I: Dim, J: Dim] MatrixView<'a, T, R, C, I, J> => VecRef: |it| vector(raw(&it))?;
    [R: Dim, C: Dim, I: Dim, J: Dim] MatrixView<'a, T, R, C, I, J> => MatRef: |it| matrix(raw(&it));
    [const R: usize, const C: usize] &'a [SMatrix<T, R, C>] => BatchRef: |it| batch(it);
    [const R: usize, const C: usize] &'a Vec<SMatrix<T, R, C>> => BatchRef: |it| batch(it.as_slice());

    [R: Dim, C: Dim, S: RawStorageMut<T, R, C>] &'a mut Matrix<T, R, C, S> => VecMut: |it| vector(raw_mut(it))?;
    [R: Dim, C: Dim, S: RawStorageMut<T, R, C>] &'a mut Matrix<T, R, C, S> => MatMut: |it| matrix(raw_mut(it));
    [R: Dim, C: Dim, I: Dim, J: Dim] MatrixViewMut<'a, T, R, C, I, J> => VecMut: |mut it| vector(raw_mut(&mut it))?;
    [R: Dim, C: Dim, I: Dim, J: Dim] MatrixViewMut<'a, T, R, C, I, J> => MatMut: |mut it| matrix(raw_mut(&mut it));
    [const R: usize, const C: usize] &'a mut [SMatrix<T, R, C>] => BatchMut: |it| batch(&raw mut *it);
    [const R: usize, const C: usize] &'a mut Vec<SMatrix<T, R, C>> => BatchMut: |it| batch(&raw mut it[..]);
}
