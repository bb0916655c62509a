//! Positions of extremes, element-wise products, and operations on each column of a matrix.

use crate::matrix::same_length;
use crate::{Matrix, Real, ShapeError, ordered, same_bits};

/// The position of the first NaN, or else of the first least element, with -0 below +0.
pub fn argmin<T: Real>(x: &[T]) -> Option<usize> {
    let least = ordered::min(x)?;
    x.iter().position(|&x| same_bits(x, least))
}

/// The position of the first NaN, or else of the first greatest element, with +0 above -0.
pub fn argmax<T: Real>(x: &[T]) -> Option<usize> {
    let greatest = ordered::max(x)?;
    x.iter().position(|&x| same_bits(x, greatest))
}

/// `x[i] * y[i]`.
///
/// # Errors
/// If the lengths differ.
pub fn mul<T: Real>(x: &[T], y: &[T]) -> Result<Vec<T>, ShapeError> {
    same_length("mul", x, y)?;
    Ok(x.iter().zip(y).map(|(&x, &y)| x * y).collect())
}

/// `reduce` of each column, which is what a batched reduction gives.
///
/// ```
/// use glass_cpu_ref::{Matrix, elements, ordered};
///
/// let x = Matrix::from_fn(2, 3, |i, j| (i + 10 * j) as f32);
/// assert_eq!(elements::each_column(&x, ordered::sum), [1.0, 21.0, 41.0]);
/// ```
pub fn each_column<T: Real, R>(x: &Matrix<T>, reduce: impl Fn(&[T]) -> R) -> Vec<R> {
    (0..x.cols()).map(|j| reduce(column(x, j))).collect()
}

/// [`ordered::dot`] of each pair of columns.
///
/// # Errors
/// If the shapes differ.
pub fn dot_batched<T: Real>(x: &Matrix<T>, y: &Matrix<T>) -> Result<Vec<T>, ShapeError> {
    same_length(
        "dot_batched",
        &each_column(x, |_| ()),
        &each_column(y, |_| ()),
    )?;
    (0..x.cols())
        .map(|j| ordered::dot(column(x, j), column(y, j)))
        .collect()
}

/// [`ordered::axpy`] on each pair of columns, with an alpha for each.
///
/// # Errors
/// If the shapes differ, or the alphas are not one for each column.
pub fn axpy_batched<T: Real>(
    alphas: &[T],
    x: &Matrix<T>,
    y: &Matrix<T>,
) -> Result<Matrix<T>, ShapeError> {
    same_length("axpy_batched", alphas, &each_column(x, |_| T::zero()))?;
    with_alphas("axpy_batched", alphas, y, |j| {
        ordered::axpy(alphas[j], column(x, j), column(y, j))
    })
}

/// [`ordered::scal`] on each column, with an alpha for each.
///
/// # Errors
/// If the alphas are not one for each column.
pub fn scal_batched<T: Real>(alphas: &[T], x: &Matrix<T>) -> Result<Matrix<T>, ShapeError> {
    with_alphas("scal_batched", alphas, x, |j| {
        Ok(ordered::scal(alphas[j], column(x, j)))
    })
}

fn column<T: Copy>(x: &Matrix<T>, j: usize) -> &[T] {
    &x.as_slice()[j * x.rows()..][..x.rows()]
}

/// The matrix with the shape of `x` whose columns `update` gives.
fn with_alphas<T: Real>(
    operation: &str,
    alphas: &[T],
    x: &Matrix<T>,
    update: impl Fn(usize) -> Result<Vec<T>, ShapeError>,
) -> Result<Matrix<T>, ShapeError> {
    same_length(operation, alphas, &each_column(x, |_| T::zero()))?;
    let columns = (0..x.cols()).map(update).collect::<Result<Vec<_>, _>>()?;
    Ok(Matrix::from_fn(x.rows(), x.cols(), |i, j| columns[j][i]))
}
