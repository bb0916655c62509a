//! The library's calls for the cases on columns and on transposes.

use glass_core::{BatchMut, BatchRef, Buffer, Layout, MatMut, MatRef, Result, Scalar, Stream};
use glass_l1 as l1;
use glass_peers::{Order, VectorOp};

/// The reductions that have a form for columns. `iamax` stands for `argmin`, which also gives an index.
pub(crate) const COLUMN_OPS: [(&str, VectorOp); 7] = [
    ("sum_batched", VectorOp::Sum),
    ("dot_batched", VectorOp::Dot),
    ("nrm2_batched", VectorOp::Nrm2),
    ("max_batched", VectorOp::Max),
    ("argmin_batched", VectorOp::Iamax),
    ("asum_batched", VectorOp::Asum),
    ("min_batched", VectorOp::Min),
];

pub(super) fn packed(order: Order, rows: usize, cols: usize) -> Layout {
    match order {
        Order::Col => Layout::col_major(rows, cols),
        Order::Row => Layout::row_major(rows, cols),
    }
}

/// Makes the call that `op` stands for in [`COLUMN_OPS`].
pub(super) fn reduce_columns<T: Scalar>(
    s: &Stream,
    op: VectorOp,
    [x, y]: [MatRef<'_, T>; 2],
    values: &mut Buffer<T>,
    indices: &mut Buffer<u64>,
) -> Result<()> {
    match op {
        VectorOp::Asum => l1::asum_batched(s, x, values),
        VectorOp::Dot => l1::dot_batched(s, x, y, values),
        VectorOp::Nrm2 => l1::nrm2_batched(s, x, values),
        VectorOp::Min => l1::min_batched(s, x, values),
        VectorOp::Max => l1::max_batched(s, x, values),
        VectorOp::Iamax => l1::argmin_batched(s, x, indices),
        _ => l1::sum_batched(s, x, values),
    }
}

/// Copies packed row-major matrices to column-major ones.
pub(super) fn transpose<T: Scalar>(
    s: &Stream,
    (rows, cols): (usize, usize),
    x: &Buffer<T>,
    y: &mut Buffer<T>,
) -> Result<()> {
    let [from, to] = [Order::Row, Order::Col].map(|order| packed(order, rows, cols));
    match x.len() / (rows * cols) {
        1 => l1::copy_matrix(s, MatRef::new(x, from)?, MatMut::new(y, to)?),
        count => {
            let from = BatchRef::packed(x, from, count)?;
            l1::copy_batched(s, from, BatchMut::packed(y, to, count)?)
        }
    }
}
