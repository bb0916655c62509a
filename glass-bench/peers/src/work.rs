//! What a benchmark asks of every library.

/// The factor in `y += alpha * x`.
pub const AXPY_ALPHA: f32 = 0.5;
/// The factor in `x *= alpha`: repeating it neither overflows nor reaches the subnormals.
pub const SCAL_ALPHA: f32 = -1.0;

/// A level-1 operation on contiguous vectors, under its BLAS name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum VectorOp {
    Sum,
    Asum,
    Dot,
    Nrm2,
    Min,
    Max,
    Iamax,
    Axpy,
    Scal,
    Copy,
    Swap,
}

/// The sizes of a product: A is `m` x `k` and B is `k` x `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Dims {
    pub m: usize,
    pub n: usize,
    pub k: usize,
}

impl Dims {
    /// The elements of one A, one B and one C.
    pub fn lens(self) -> [usize; 3] {
        [self.m * self.k, self.k * self.n, self.m * self.n]
    }
}

/// The layout of a packed matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Column by column.
    Col,
    /// Row by row.
    Row,
}

impl Order {
    /// The steps to the next row and to the next column.
    pub(crate) fn strides(self, rows: usize, cols: usize) -> (usize, usize) {
        match self {
            Self::Col => (1, rows),
            Self::Row => (cols, 1),
        }
    }
}

/// How a batch's packed column-major matrices are handed to a library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchForm {
    /// One A for the whole batch.
    Shared,
    /// An A for each product, by stride.
    Strided,
    /// An A for each product, and every matrix through a table of pointers.
    List,
}

impl BatchForm {
    /// The steps from one member's A, B and C to the next one's.
    pub fn strides(self, dims: Dims) -> [usize; 3] {
        let [a, b, c] = dims.lens();
        [if self == Self::Shared { 0 } else { a }, b, c]
    }
}

/// One call's worth of work. Products are `C = A * B` with a column-major C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// An operation, and the length of its vectors.
    Vector(VectorOp, usize),
    /// One product, and the orders of A and B.
    Gemm(Dims, [Order; 2]),
    /// A batch, and the number of its products.
    Batch(Dims, BatchForm, usize),
}

impl Work {
    /// The lengths of the three [`Operands`].
    pub fn lens(self) -> [usize; 3] {
        use VectorOp::{Axpy, Copy, Dot, Swap};
        match self {
            Self::Vector(Dot | Axpy | Copy | Swap, len) => [len, len, 0],
            Self::Vector(_, len) => [len, 0, 0],
            Self::Gemm(dims, _) => dims.lens(),
            Self::Batch(dims, form, count) => {
                let [a, b, c] = dims.lens();
                let a_count = if form == BatchForm::Shared { 1 } else { count };
                [a * a_count, b * count, c * count]
            }
        }
    }
}

/// The memory of a [`Work`]: A, B and C, or x, y and nothing.
///
/// BLAS has `asum` but often no `sum`, so x must not be negative in a sum.
pub type Operands<'a, T> = [&'a mut [T]; 3];
