//! An owned matrix with no layout to get wrong.

use std::fmt;

use rayon::prelude::*;

/// A dense matrix, stored by columns.
///
/// ```
/// let by_rows = [1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0];
/// let a = glass_cpu_ref::Matrix::from_fn(2, 3, |i, j| by_rows[3 * i + j]);
/// assert_eq!(a.as_slice(), [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix<T> {
    rows: usize,
    cols: usize,
    elements: Vec<T>,
}

/// Operands whose lengths or shapes do not agree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShapeError(pub(crate) String);

impl<T: Copy> Matrix<T> {
    /// The matrix whose element `(i, j)` is `element(i, j)`.
    pub fn from_fn(rows: usize, cols: usize, mut element: impl FnMut(usize, usize) -> T) -> Self {
        let places = (0..cols).flat_map(|j| (0..rows).map(move |i| (i, j)));
        Self {
            rows,
            cols,
            elements: places.map(|(i, j)| element(i, j)).collect(),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Element `(i, j)`, if there is one.
    pub fn get(&self, i: usize, j: usize) -> Option<T> {
        (i < self.rows && j < self.cols).then(|| self.elements[i + j * self.rows])
    }

    /// The elements, column after column.
    pub fn as_slice(&self) -> &[T] {
        &self.elements
    }
}

/// The matrix of `element(row i of a, column j of b, c[i, j])`.
pub(crate) fn map_products<T: Copy + Sync, R: Send>(
    a: &Matrix<T>,
    b: &Matrix<T>,
    c: &Matrix<T>,
    element: impl Fn(&[T], &[T], T) -> R + Sync,
) -> Result<Matrix<R>, ShapeError> {
    const TERMS_WORTH_A_THREAD: usize = 1 << 16;
    let (m, n, k) = (a.rows, b.cols, a.cols);
    if (b.rows, c.rows, c.cols) != (k, m, n) {
        let (depth, rows, cols) = (b.rows, c.rows, c.cols);
        let shapes = format!("a is {m}x{k}, b is {depth}x{n} and c is {rows}x{cols}");
        return Err(ShapeError(format!("gemm: {shapes}")));
    }
    let a_rows = Matrix::from_fn(k, m, |p, i| a.elements[i + p * m]).elements;
    let at = |place: usize| {
        let (i, j) = (place % m, place / m);
        element(
            &a_rows[i * k..][..k],
            &b.elements[j * k..][..k],
            c.elements[place],
        )
    };
    let elements = match m * n * k < TERMS_WORTH_A_THREAD {
        true => (0..m * n).map(at).collect(),
        false => (0..m * n).into_par_iter().map(at).collect(),
    };
    Ok(Matrix {
        rows: m,
        cols: n,
        elements,
    })
}

pub(crate) fn same_length<T>(operation: &str, x: &[T], y: &[T]) -> Result<(), ShapeError> {
    match (x.len(), y.len()) {
        (x, y) if x == y => Ok(()),
        (x, y) => Err(ShapeError(format!(
            "{operation}: the lengths are {x} and {y}"
        ))),
    }
}

impl fmt::Display for ShapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ShapeError {}
