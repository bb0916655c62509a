//! nalgebra's matrices and their views; a single row or column as a vector; and slices of
//! fixed-size matrices as batches, in place or by a copy to any device.

use nalgebra_0_35::{
    ArrayStorage, Dim, Matrix, MatrixView, MatrixViewMut, RawStorage, RawStorageMut, SMatrix,
};

use super::convert;
use super::strided::Parts;
use crate::heap::vec_with_room;
use crate::transfer::region::Region;
use crate::{Batch, BatchRef, Layout, Result, Scalar, Stream, error};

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

impl Stream {
    /// A new column-major batch holding a copy of nalgebra's fixed-size matrices. Needs the
    /// `nalgebra-0_35` feature.
    ///
    /// ```
    /// # use nalgebra_0_35 as nalgebra;
    /// use nalgebra::Matrix2;
    ///
    /// let stream = glass_core::Device::best()?.stream()?;
    /// let batch = stream.upload_matrices(&[Matrix2::new(1.0f32, 2.0, 3.0, 4.0); 100])?;
    /// let transposes: Vec<Matrix2<f32>> = stream.download_matrices(batch.view().t())?;
    /// assert_eq!(transposes[99], Matrix2::new(1.0, 3.0, 2.0, 4.0));
    /// # Ok::<(), glass_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`upload`](Self::upload).
    pub fn upload_matrices<T: Scalar, const R: usize, const C: usize>(
        &self,
        matrices: &[SMatrix<T, R, C>],
    ) -> Result<Batch<T>> {
        const { assert!(size_of::<SMatrix<T, R, C>>() == R * C * size_of::<T>()) };
        // SAFETY: a fixed-size matrix is `repr(C)` around its `R * C` elements, with no padding.
        let elements =
            unsafe { std::slice::from_raw_parts(matrices.as_ptr().cast(), R * C * matrices.len()) };
        self.upload_batch(elements, Layout::col_major(R, C), matrices.len())
    }

    /// Waits for the work that writes `batch`, which may have any layout, and returns its matrices as
    /// nalgebra's. Needs the `nalgebra-0_35` feature.
    ///
    /// # Errors
    /// [`Shape`](crate::Error::Shape) if the matrices are not `R` by `C`; otherwise as
    /// [`download`](Self::download).
    pub fn download_matrices<T: Scalar, const R: usize, const C: usize>(
        &self,
        batch: BatchRef<'_, T>,
    ) -> Result<Vec<SMatrix<T, R, C>>> {
        let (rows, cols) = (batch.rows(), batch.cols());
        if (rows, cols) != (R, C) {
            return Err(error!(
                Shape,
                "download_matrices: the batch's matrices are {rows}x{cols}, not {R}x{C}"
            ));
        }
        let elements: Vec<T> =
            self.download_region("download_matrices", &Region::by_columns(batch))?;
        let mut matrices = vec_with_room(batch.count())?;
        matrices.extend((0..batch.count()).map(|index| {
            let column = |col| std::array::from_fn(|row| elements[(index * C + col) * R + row]);
            SMatrix::from_array_storage(ArrayStorage(std::array::from_fn(column)))
        }));
        Ok(matrices)
    }
}
