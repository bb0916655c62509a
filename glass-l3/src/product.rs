//! One checked product, as the back ends receive it.

use glass_core::backend::RawMat;
use glass_core::{Result, error};

/// The length of the runs of `k` that are each summed by one sequence of fused multiply-adds. Result bits
/// depend on it, so it never changes.
pub(crate) const PANEL: usize = 1024;

/// `c = alpha * a * b + beta * c`, with shapes that agree and a `c` that overlaps neither input.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Product<T> {
    pub alpha: T,
    pub beta: T,
    pub a: RawMat<T>,
    pub b: RawMat<T>,
    pub c: RawMat<T>,
}

impl<T: Copy> Product<T> {
    #[inline]
    pub fn new(
        operation: &str,
        alpha: T,
        a: RawMat<T>,
        b: RawMat<T>,
        beta: T,
        c: RawMat<T>,
    ) -> Result<Self> {
        check_shapes(operation, &a, &b, &c)?;
        Ok(Self {
            alpha,
            beta,
            a,
            b,
            c,
        })
    }

    /// `[m, n, k]`.
    #[inline]
    pub fn sizes(&self) -> [usize; 3] {
        [self.c.rows, self.c.cols, self.a.cols]
    }

    /// Whether every operand [has a unit stride](RawMat::has_unit_stride).
    #[inline(always)]
    pub fn has_unit_stride(&self) -> bool {
        self.a.has_unit_stride() & self.b.has_unit_stride() & self.c.has_unit_stride()
    }
}

/// Refuses shapes that do not make a product.
#[inline(always)]
pub(crate) fn check_shapes<T>(
    operation: &str,
    a: &RawMat<T>,
    b: &RawMat<T>,
    c: &RawMat<T>,
) -> Result<()> {
    if a.cols == b.rows && a.rows == c.rows && b.cols == c.cols {
        return Ok(());
    }
    Err(mismatch(
        operation,
        [(a.rows, a.cols), (b.rows, b.cols), (c.rows, c.cols)],
    ))
}

#[cold]
fn mismatch(
    operation: &str,
    [(m, k), (depth, n), (rows, cols)]: [(usize, usize); 3],
) -> glass_core::Error {
    match k == depth {
        false => error!(Shape, "{operation}: a is {m}x{k} but b is {depth}x{n}"),
        true => error!(
            Shape,
            "{operation}: a * b is {m}x{n} but c is {rows}x{cols}"
        ),
    }
}
