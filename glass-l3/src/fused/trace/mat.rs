//! Traced matrices: making them, taking them apart, and the methods that are one primitive or a few.

use std::fmt;
use std::ops::{Bound, Range, RangeBounds};

use super::array::{Array, describe};
use super::builder::{Zeros, mistake};
use super::{Int, Mask, Tracer};
use crate::fused::ir::{Op, Shape, Type};

/// A matrix in one problem, of the kernel's element type. A scalar is 1x1.
///
/// It holds no numbers: computing with it records what the kernel is to do. `+` and `-` need equal
/// shapes. `*` is the matrix product, or a scaling if either side is 1x1 or an `f64`, and `/` divides by
/// a scalar. The element-wise methods take matrices of one shape, and repeat a scalar.
#[derive(Clone, Copy)]
pub struct Mat<'k>(pub(in crate::fused) Array<'k>);

/// A [`Mat`], or an `f64` that stands for a 1x1 constant.
#[diagnostic::on_unimplemented(
    message = "a kernel computes with `Mat`s and `f64` constants, not with `{Self}`",
    note = "convert a constant with `f64::from`, and an `Int` with `to_real()`"
)]
pub trait IntoMat<'k>: Copy {
    #[doc(hidden)]
    fn into_mat(self, k: &'k Tracer) -> Mat<'k>;
}

impl<'k> IntoMat<'k> for Mat<'k> {
    fn into_mat(self, _: &'k Tracer) -> Self {
        self
    }
}

impl<'k> IntoMat<'k> for f64 {
    #[track_caller]
    fn into_mat(self, k: &'k Tracer) -> Mat<'k> {
        k.constant(self)
    }
}

impl Tracer {
    /// A 1x1 constant, rounded once to the kernel's type.
    #[track_caller]
    pub fn constant(&self, value: f64) -> Mat<'_> {
        self.from_element(1, 1, value)
    }

    /// A matrix whose elements are all one constant.
    #[track_caller]
    pub fn from_element(&self, rows: usize, cols: usize, value: f64) -> Mat<'_> {
        Mat(self.filled([rows, cols], Type::Real, self.precision.round(value)))
    }

    /// A matrix of [structural zeros](crate::fused#the-bits).
    #[track_caller]
    pub fn zeros(&self, rows: usize, cols: usize) -> Mat<'_> {
        self.from_element(rows, cols, 0.0)
    }

    /// The `n` by `n` identity, with structural zeros off its diagonal.
    #[track_caller]
    pub fn identity(&self, n: usize) -> Mat<'_> {
        self.from_diagonal(self.from_element(n, 1, 1.0))
    }

    /// The square matrix with this column on its diagonal, and structural zeros elsewhere.
    #[track_caller]
    pub fn from_diagonal<'k>(&'k self, diagonal: impl IntoMat<'k>) -> Mat<'k> {
        let diagonal = diagonal.into_mat(self);
        let (n, _) = diagonal.require("from_diagonal", "a column", |[_, cols]| cols == 1);
        let parts = [diagonal.0, self.constant(0.0).0];
        Mat(self.rearrange([n, n], &parts, |i, j| (usize::from(i != j), i, 0)))
    }

    /// The matrix whose element in row `i` and column `j` is the scalar `element(i, j)`.
    #[track_caller]
    pub fn from_fn<'k, M: IntoMat<'k>>(
        &'k self,
        rows: usize,
        cols: usize,
        mut element: impl FnMut(usize, usize) -> M,
    ) -> Mat<'k> {
        self.check(&[], |recording, _| recording.builder.spend(&[rows, cols]));
        let mut parts = Vec::new();
        while !self.has_failed() && parts.len() < rows * cols {
            let part = element(parts.len() % rows, parts.len() / rows).into_mat(self);
            part.require("from_fn", "a scalar for each element", |s| s == [1, 1]);
            parts.push(part.0);
        }
        Mat(self.rearrange([rows, cols], &parts, |i, j| (i + j * rows, 0, 0)))
    }

    /// The matrices side by side. They have the same number of rows.
    #[track_caller]
    pub fn hstack<'k>(&'k self, parts: &[impl IntoMat<'k>]) -> Mat<'k> {
        let parts: Vec<_> = parts.iter().map(|part| part.into_mat(self).0).collect();
        Mat(self.stack(1, &parts))
    }

    /// The matrices one above another. They have the same number of columns.
    #[track_caller]
    pub fn vstack<'k>(&'k self, parts: &[impl IntoMat<'k>]) -> Mat<'k> {
        let parts: Vec<_> = parts.iter().map(|part| part.into_mat(self).0).collect();
        Mat(self.stack(0, &parts))
    }
}

/// Defines element-wise methods of two operands that are one primitive.
macro_rules! element_wise {
    ($($(#[$doc:meta])* $name:ident($a:ident, $b:ident) -> $result:ident = $op:ident($x:ident, $y:ident);)+) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(self, other: impl IntoMat<'k>) -> $result<'k> {
            let ($a, $b) = (self.0, other.into_mat(self.k()).0);
            $result(Array::checked_map(stringify!($name), Op::$op, [$x, $y]))
        }
    )+};
}

impl<'k> Mat<'k> {
    pub(in crate::fused) fn k(self) -> &'k Tracer {
        self.0.tracer()
    }

    /// Refuses a matrix whose shape is not what `operation` needs. Returns the shape, or 0x0 after any
    /// mistake, so that loops over it end at once.
    #[track_caller]
    pub(in crate::fused) fn require(
        self,
        operation: &str,
        needed: &str,
        is_right: impl FnOnce(Shape) -> bool,
    ) -> (usize, usize) {
        let shape = self
            .k()
            .check(&[self.0], |_, matrices| match matrices[0].shape {
                shape if is_right(shape) => Ok(shape),
                shape => {
                    let shape = describe(shape);
                    Err(mistake!(Shape, "{operation} needs {needed}, not {shape}"))
                }
            });
        shape.unwrap_or_default().into()
    }

    /// As [`require`](Self::require). Returns the number of rows.
    #[track_caller]
    pub(in crate::fused) fn require_square(self, operation: &str) -> usize {
        let is_square = |[rows, cols]: Shape| rows == cols;
        self.require(operation, "a square matrix", is_square).0
    }

    /// The numbers of rows and of columns.
    pub fn shape(self) -> (usize, usize) {
        self.0.shape().into()
    }

    /// The number of rows.
    pub fn nrows(self) -> usize {
        self.shape().0
    }

    /// The number of columns.
    pub fn ncols(self) -> usize {
        self.shape().1
    }

    /// The transpose. Like all rearranging, it costs nothing when the kernel runs.
    #[doc(alias = "transpose")]
    #[track_caller]
    pub fn t(self) -> Self {
        Self(self.0.t())
    }

    /// The element in row `i` and column `j`, as a 1x1.
    #[track_caller]
    pub fn at(self, i: usize, j: usize) -> Self {
        self.part(format_args!("element ({i}, {j})"), i..=i, j..=j)
    }

    /// Row `i`.
    #[track_caller]
    pub fn row(self, i: usize) -> Self {
        self.part(format_args!("row {i}"), i..=i, ..)
    }

    /// Column `j`.
    #[doc(alias = "column")]
    #[track_caller]
    pub fn col(self, j: usize) -> Self {
        self.part(format_args!("column {j}"), .., j..=j)
    }

    /// The block in these rows and columns, such as `a.block(1..4, ..)`.
    #[track_caller]
    pub fn block(self, rows: impl RangeBounds<usize>, cols: impl RangeBounds<usize>) -> Self {
        let (r, c) = (range_of(&rows, self.nrows()), range_of(&cols, self.ncols()));
        self.part(format_args!("the block ({r:?}, {c:?})"), rows, cols)
    }

    #[track_caller]
    fn part(
        self,
        what: fmt::Arguments<'_>,
        rows: impl RangeBounds<usize>,
        cols: impl RangeBounds<usize>,
    ) -> Self {
        let shape = self.0.shape();
        let ranges = [range_of(&rows, shape[0]), range_of(&cols, shape[1])];
        let is_inside = |i: usize| ranges[i].start <= ranges[i].end && ranges[i].end <= shape[i];
        if !is_inside(0) || !is_inside(1) {
            let shape = describe(shape);
            let mistake = mistake!(OutOfBounds, "{what} is outside a {shape} matrix");
            return Self(self.k().refuse(mistake));
        }
        let [rows, cols] = ranges;
        Self(self.0.block(rows, cols))
    }

    /// The diagonal, as a column.
    #[track_caller]
    pub fn diagonal(self) -> Self {
        let len = self.nrows().min(self.ncols());
        Self(self.k().rearrange([len, 1], &[self.0], |i, _| (0, i, i)))
    }

    /// The matrix with structural zeros above its diagonal.
    #[track_caller]
    pub fn lower_triangle(self) -> Self {
        let parts = [self.0, self.k().constant(0.0).0];
        let source = |i, j| (usize::from(i < j), i, j);
        Self(self.k().rearrange(self.0.shape(), &parts, source))
    }

    /// The matrix with structural zeros below its diagonal.
    #[track_caller]
    pub fn upper_triangle(self) -> Self {
        self.t().lower_triangle().t()
    }

    element_wise! {
        /// The product of each pair of elements.
        component_mul(a, b) -> Mat = Mul(a, b);
        /// The quotient of each pair of elements.
        component_div(a, b) -> Mat = Div(a, b);
        /// Each element plus a scalar.
        add_scalar(a, b) -> Mat = Add(a, b);
        /// The lesser of each pair. It is NaN if either is, and -0 is below +0.
        min(a, b) -> Mat = Min(a, b);
        /// The greater of each pair. It is NaN if either is, and +0 is above -0.
        max(a, b) -> Mat = Max(a, b);
        /// Where `self < other`. Every comparison with a NaN is false, except [`ne`](Self::ne).
        lt(a, b) -> Mask = Lt(a, b);
        /// Where `self <= other`.
        le(a, b) -> Mask = Le(a, b);
        /// Where `self > other`.
        gt(a, b) -> Mask = Lt(b, a);
        /// Where `self >= other`.
        ge(a, b) -> Mask = Le(b, a);
        /// Where `self == other`.
        eq(a, b) -> Mask = Eq(a, b);
        /// Where `self != other`, or either is NaN.
        ne(a, b) -> Mask = Ne(a, b);
    }

    /// Each magnitude with the sign of `other`. A NaN's sign differs between devices, so it counts as plus.
    #[track_caller]
    pub fn copysign(self, other: impl IntoMat<'k>) -> Self {
        let other = other.into_mat(self.k());
        Array::check_shapes("copysign", &[self.0, other.0]);
        self.with_sign_of(other.is_nan().select(1.0, other))
    }

    /// As [`copysign`](Self::copysign), for where a NaN in `other` makes the result NaN anyway.
    #[track_caller]
    pub(in crate::fused) fn with_sign_of(self, other: Self) -> Self {
        Self(Array::map(Op::CopySign, Zeros::Ordinary, [self.0, other.0]))
    }

    /// `self * b + c` for each element, rounded once.
    #[track_caller]
    pub fn mul_add(self, b: impl IntoMat<'k>, c: impl IntoMat<'k>) -> Self {
        let args = [self.0, b.into_mat(self.k()).0, c.into_mat(self.k()).0];
        Self(Array::checked_map("mul_add", Op::Fma, args))
    }

    #[track_caller]
    pub(in crate::fused) fn unary(self, op: Op) -> Array<'k> {
        Array::map(op, Zeros::Ordinary, [self.0])
    }

    /// The correctly rounded square root of each element.
    #[track_caller]
    pub fn sqrt(self) -> Self {
        Self(self.unary(Op::Sqrt))
    }

    /// The magnitude of each element.
    #[track_caller]
    pub fn abs(self) -> Self {
        Self(self.unary(Op::Abs))
    }

    /// The greatest whole number that is not above each element.
    #[track_caller]
    pub fn floor(self) -> Self {
        Self(self.unary(Op::Floor))
    }

    /// The least whole number that is not below each element.
    #[track_caller]
    pub fn ceil(self) -> Self {
        -(-self).floor()
    }

    /// The whole number nearest to each element. Halves go away from zero, as with `f64::round`.
    #[track_caller]
    pub fn round(self) -> Self {
        // Adding a whole half would carry the greatest number below a half up to 1.
        let precision = self.k().precision;
        let under_half = precision.widen(precision.round(0.5) - 1);
        self.abs().add_scalar(under_half).floor().with_sign_of(self)
    }

    /// Each element, brought within `low` and `high`. NaN anywhere gives NaN, and otherwise `high` wins.
    #[track_caller]
    pub fn clamp(self, low: impl IntoMat<'k>, high: impl IntoMat<'k>) -> Self {
        self.max(low).min(high)
    }

    /// Where an element is NaN.
    #[track_caller]
    pub fn is_nan(self) -> Mask<'k> {
        self.ne(self)
    }

    /// Where an element is neither infinite nor NaN.
    #[track_caller]
    pub fn is_finite(self) -> Mask<'k> {
        self.abs().lt(f64::INFINITY)
    }

    /// A scalar as an integer, like Rust's `as u32`: rounded towards zero and saturated, with 0 for NaN.
    #[track_caller]
    pub fn to_int(self) -> Int<'k> {
        self.require("to_int", "a scalar", |shape| shape == [1, 1]);
        Int(self.unary(Op::ToInt))
    }

    /// The sum of the elements, added one after another by columns.
    #[track_caller]
    pub fn sum(self) -> Self {
        Self(self.0.fold(Op::Add, self.k().constant(0.0).0))
    }

    /// The sum of a square matrix's diagonal.
    #[track_caller]
    pub fn trace(self) -> Self {
        self.require_square("trace");
        self.diagonal().sum()
    }

    /// The sum of the products of two matrices' elements, by columns, with the bits of a 1x1 product.
    #[track_caller]
    pub fn dot(self, other: impl IntoMat<'k>) -> Self {
        let other = other.into_mat(self.k());
        let (rows, cols) = self.require_same_shape("dot", other);
        let as_column = |i: usize, _| (0, i % rows, i / rows);
        let a = self.k().rearrange([rows * cols, 1], &[self.0], as_column);
        let b = self.k().rearrange([rows * cols, 1], &[other.0], as_column);
        Self(a.t()).product(Self(b))
    }

    /// `self.dot(self)`.
    #[track_caller]
    pub fn norm_squared(self) -> Self {
        self.dot(self)
    }

    /// The square root of `self.dot(self)`. Unlike `nrm2`, it overflows if that does.
    #[track_caller]
    pub fn norm(self) -> Self {
        self.norm_squared().sqrt()
    }

    /// `self / self.norm()`.
    #[track_caller]
    pub fn normalize(self) -> Self {
        self / self.norm()
    }

    /// The cross product of two columns, or two rows, of three elements. Each element is the difference
    /// of two rounded products.
    #[track_caller]
    pub fn cross(self, other: Self) -> Self {
        self.require_same_shape("cross", other);
        let is_vector = |shape| shape == [3, 1] || shape == [1, 3];
        let shape = self.require("cross", "3x1 or 1x3", is_vector).into();
        let rotated = |a: Self, by: usize| {
            let source = |i: usize, j: usize| (0, (i + by) % 3, (j + by) % 3);
            Self(a.k().rearrange(shape, &[a.0], source))
        };
        rotated(self, 1).component_mul(rotated(other, 2))
            - rotated(self, 2).component_mul(rotated(other, 1))
    }

    /// As [`require`](Self::require).
    #[track_caller]
    pub(super) fn require_same_shape(self, operation: &str, other: Self) -> (usize, usize) {
        let shape = self.k().check(&[self.0, other.0], |_, matrices| {
            if matrices[0].shape == matrices[1].shape {
                return Ok(matrices[0].shape);
            }
            let [a, b] = [0, 1].map(|i| describe(matrices[i].shape));
            Err(mistake!(
                Shape,
                "{operation} needs equal shapes, not {a} and {b}"
            ))
        });
        shape.unwrap_or_default().into()
    }
}

fn range_of(bounds: &impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match bounds.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match bounds.end_bound() {
        Bound::Included(&end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    start..end
}

impl fmt::Debug for Mat<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mat({})", describe(self.0.shape()))
    }
}
