//! The operations on columns and on elements, and the positions of extremes.

use glass_l1::{self as l1, BatchMut, BatchRef, Buffer, Layout, MatMut, MatRef};
use glass_l1::{Result, Scalar, Stream};

use super::ledger::Ledger;

type Reduction<T, R> = fn(&Stream, MatRef<'_, T>, &mut Buffer<R>) -> Result<()>;

pub fn record<T: Scalar>(ledger: &mut Ledger<'_>) -> Result<()> {
    for shape in [
        Layout::col_major(7, 9),
        Layout::row_major(70, 5),
        Layout::col_major(2100, 2),
    ] {
        reductions::<T>(ledger, shape)?;
    }
    updates::<T>(ledger)
}

fn reductions<T: Scalar>(ledger: &mut Ledger<'_>, shape: Layout) -> Result<()> {
    let (stream, all) = (
        ledger.stream,
        ledger.input::<T>(0, shape.rows() * shape.cols())?,
    );
    let x = MatRef::new(&all, shape)?;
    let (mut out, mut indices) = (stream.zeros(shape.cols())?, stream.zeros(shape.cols())?);
    let values: [(_, Reduction<T, T>); 4] = [
        ("asum_batched", |s, x, out| l1::asum_batched(s, x, out)),
        ("max_batched", |s, x, out| l1::max_batched(s, x, out)),
        ("min_batched", |s, x, out| l1::min_batched(s, x, out)),
        ("sum_batched", |s, x, out| l1::sum_batched(s, x, out)),
    ];
    for (name, call) in values {
        call(stream, x, &mut out)?;
        ledger.output(name, &out)?;
    }
    let positions: [(_, Reduction<T, u64>); 4] = [
        ("argmax_batched", |s, x, out| l1::argmax_batched(s, x, out)),
        ("argmin_batched", |s, x, out| l1::argmin_batched(s, x, out)),
        ("argmax_into", |s, x, out| {
            l1::argmax_into(s, x.col(0)?, out.slice_mut(..1)?)
        }),
        ("argmin_into", |s, x, out| {
            l1::argmin_into(s, x.col(1)?, out.slice_mut(..1)?)
        }),
    ];
    for (name, call) in positions {
        call(stream, x, &mut indices)?;
        ledger.numbers(name, stream.download(&indices)?);
    }
    ledger.numbers("argmax", l1::argmax(stream, &all)?.map(|i| i as u64));
    ledger.numbers("argmin", l1::argmin(stream, &all)?.map(|i| i as u64));
    Ok(())
}

fn updates<T: Scalar>(ledger: &mut Ledger<'_>) -> Result<()> {
    const SHAPE: Layout = Layout::col_major(20, 6);
    type Update<T> = fn(&Stream, &Buffer<T>, &mut Buffer<T>) -> Result<()>;
    let (stream, x) = (ledger.stream, ledger.input::<T>(0, 120)?);
    let updates: [(_, Update<T>); 7] = [
        ("axpy_batched", |s, x, y| {
            l1::axpy_batched(
                s,
                x.slice(..6)?,
                MatRef::new(x, SHAPE)?,
                MatMut::new(y, SHAPE)?,
            )
        }),
        ("add_batched", |s, x, y| {
            let (shape, alpha) = (Layout::col_major(5, 8), T::from(-0.3).unwrap());
            let to = BatchMut::packed(y, Layout::row_major(5, 8), 3)?;
            l1::add_batched(s, alpha, BatchRef::packed(x, shape, 3)?, to)
        }),
        ("copy_batched", |s, x, y| {
            let shape = Layout::col_major(5, 8);
            let to = BatchMut::packed(y, Layout::row_major(5, 8), 3)?;
            l1::copy_batched(s, BatchRef::packed(x, shape, 3)?, to)
        }),
        ("copy_matrix", |s, x, y| {
            l1::copy_matrix(
                s,
                MatRef::new(x, Layout::row_major(20, 6))?,
                MatMut::new(y, SHAPE)?,
            )
        }),
        ("fill", |s, _, y| {
            l1::fill(s, T::neg_zero(), y.slice_mut(3..)?)
        }),
        ("mul", |s, x, y| l1::mul(s, x, y)),
        ("scal_batched", |s, x, y| {
            l1::scal_batched(s, x.slice(..6)?, MatMut::new(y, SHAPE)?)
        }),
    ];
    for (name, call) in updates {
        let mut y = ledger.input(1, 120)?;
        call(stream, &x, &mut y)?;
        ledger.output(name, &y)?;
    }
    Ok(())
}
