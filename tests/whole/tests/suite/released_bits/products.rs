//! The matrix products.

use glass_l3::{self as l3, BatchMut, BatchRef, IndexList, Layout, ListMut, ListRef};
use glass_l3::{MatMut, MatRef, Result, Scalar};

use super::ledger::Ledger;

const COUNT: usize = 3;

pub fn record<T: Scalar>(ledger: &mut Ledger<'_>) -> Result<()> {
    // The last has two panels.
    for (sizes, factors) in [
        ([3, 5, 7], [1.0, 0.0]),
        ([9, 6, 18], [0.7, -1.3]),
        ([2, 2, 1030], [-0.3, 0.9]),
    ] {
        products(
            ledger,
            sizes,
            factors.map(|factor| T::from(factor).unwrap()),
        )?;
    }
    let (stream, shape) = (ledger.stream, Layout::row_major(4, 4));
    let (links, mut out) = (ledger.input::<T>(0, 160)?, stream.zeros(160)?);
    let links = BatchRef::nested(&links, shape, [2, 5], [80, 16])?;
    l3::chain_prefixes(stream, links, BatchMut::packed(&mut out, shape, 10)?)?;
    ledger.output("chain_prefixes", &out)?;
    l3::chain_suffixes(stream, links, BatchMut::packed(&mut out, shape, 10)?)?;
    ledger.output("chain_suffixes", &out)
}

fn products<T: Scalar>(
    ledger: &mut Ledger<'_>,
    [m, n, k]: [usize; 3],
    [alpha, beta]: [T; 2],
) -> Result<()> {
    let (stream, shape) = (ledger.stream, Layout::col_major(m, n));
    let (left, right) = (Layout::col_major(m, k), Layout::row_major(k, n));
    let (x, y) = (
        ledger.input(0, COUNT * m * k)?,
        ledger.input(1, COUNT * k * n)?,
    );
    let (a, b) = (
        BatchRef::packed(&x, left, COUNT)?,
        BatchRef::packed(&y, right, COUNT)?,
    );
    let (one_a, one_b) = (MatRef::new(&x, left)?, MatRef::new(&y, right)?);
    let start = ledger.values(2, COUNT * m * n);

    let mut c = stream.upload(&start)?;
    l3::gemm(
        stream,
        alpha,
        one_a,
        one_b,
        beta,
        MatMut::new(&mut c, shape)?,
    )?;
    ledger.output("gemm", &c)?;

    stream.upload_into(&start, &mut c)?;
    l3::gemm_batched(
        stream,
        alpha,
        a,
        b,
        beta,
        BatchMut::packed(&mut c, shape, COUNT)?,
    )?;
    ledger.output("gemm_batched", &c)?;

    stream.upload_into(&start, &mut c)?;
    l3::gemm_strided_batched_1d(
        stream,
        alpha,
        one_a,
        b,
        beta,
        BatchMut::packed(&mut c, shape, COUNT)?,
    )?;
    ledger.output("gemm_strided_batched_1d", &c)?;

    stream.upload_into(&start, &mut c)?;
    let list = IndexList::new(stream, &[0, 2, 1], &[1, 1, 0], &[2, 0, 2])?;
    l3::gemm_batched_indexed(
        stream,
        alpha,
        a,
        b,
        beta,
        BatchMut::packed(&mut c, shape, COUNT)?,
        &list,
    )?;
    ledger.output("gemm_batched_indexed", &c)?;

    stream.upload_into(&start, &mut c)?;
    let a = ListRef::new(stream, left, [x.slice(5..)?, x.slice(..)?])?;
    let b = ListRef::new(stream, right, [y.slice(..)?, y.slice(3..)?])?;
    let (first, second) = c.slice_mut(..)?.split_at_mut(m * n)?;
    l3::gemm_batched_1d(
        stream,
        alpha,
        &a,
        &b,
        beta,
        &mut ListMut::new(stream, shape, [second, first])?,
    )?;
    ledger.output("gemm_batched_1d", &c)
}
