//! The reductions and updates of vectors.

use glass_l1::{self as l1, Buffer, Layout, MatRef, Result, Scalar, Stream};

use super::ledger::Ledger;

type Reduction<T> = fn(&Stream, [&Buffer<T>; 2]) -> Result<T>;
type Update<T> = fn(&Stream, [&Buffer<T>; 2], &mut Buffer<T>) -> Result<()>;

pub fn record<T: Scalar>(ledger: &mut Ledger<'_>) -> Result<()> {
    // The last has five chunks and a part, so that an odd one moves up the tree.
    for len in [1, 7, 70, 333, 5 * 2048 + 33] {
        reductions::<T>(ledger, len)?;
    }
    updates::<T>(ledger, 333)?;
    for (rows, cols) in [(7, 9), (2100, 2)] {
        let (stream, shape) = (ledger.stream, Layout::col_major(rows, cols));
        let (x, y) = (
            ledger.input::<T>(0, rows * cols)?,
            ledger.input(1, rows * cols)?,
        );
        let (x, y, mut out) = (
            MatRef::new(&x, shape)?,
            MatRef::new(&y, shape)?,
            stream.zeros(cols)?,
        );
        l1::dot_batched(stream, x, y, &mut out)?;
        ledger.output("dot_batched", &out)?;
        l1::nrm2_batched(stream, x, &mut out)?;
        ledger.output("nrm2_batched", &out)?;
    }
    Ok(())
}

fn reductions<T: Scalar>(ledger: &mut Ledger<'_>, len: usize) -> Result<()> {
    let (stream, x, y) = (
        ledger.stream,
        ledger.input::<T>(0, len)?,
        ledger.input(1, len)?,
    );
    let returned: [(_, Reduction<T>); 6] = [
        ("asum", |s, [x, _]| l1::asum(s, x)),
        ("dot", |s, [x, y]| l1::dot(s, x, y)),
        ("max", |s, [x, _]| l1::max(s, x).map(Option::unwrap)),
        ("min", |s, [x, _]| l1::min(s, x).map(Option::unwrap)),
        ("nrm2", |s, [x, _]| l1::nrm2(s, x)),
        ("sum", |s, [x, _]| l1::sum(s, x)),
    ];
    for (name, call) in returned {
        ledger.value(name, call(stream, [&x, &y])?);
    }
    let stored: [(_, Update<T>); 6] = [
        ("asum_into", |s, [x, _], out| l1::asum_into(s, x, out)),
        ("dot_into", |s, [x, y], out| l1::dot_into(s, x, y, out)),
        ("max_into", |s, [x, _], out| l1::max_into(s, x, out)),
        ("min_into", |s, [x, _], out| l1::min_into(s, x, out)),
        ("nrm2_into", |s, [x, _], out| l1::nrm2_into(s, x, out)),
        ("sum_into", |s, [x, _], out| l1::sum_into(s, x, out)),
    ];
    let (mut out, mut index) = (stream.zeros(1)?, stream.zeros(1)?);
    for (name, call) in stored {
        call(stream, [&x, &y], &mut out)?;
        ledger.output(name, &out)?;
    }
    ledger.numbers("iamax", l1::iamax(stream, &x)?.map(|i| i as u64));
    l1::iamax_into(stream, &x, &mut index)?;
    ledger.numbers("iamax_into", stream.download(&index)?);
    Ok(())
}

fn updates<T: Scalar>(ledger: &mut Ledger<'_>, len: usize) -> Result<()> {
    let (stream, x, y) = (
        ledger.stream,
        ledger.input::<T>(0, len)?,
        ledger.input(1, len)?,
    );
    let updates: [(_, Update<T>); 9] = [
        ("axpy", |s, [x, _], out| {
            l1::axpy(s, T::from(0.7).unwrap(), x, out)
        }),
        ("axpy_by", |s, [x, y], out| {
            l1::axpy_by(s, y.slice(..1)?, x, out)
        }),
        ("clamp", |s, _, out| l1::clamp(s, T::zero(), T::one(), out)),
        ("clamp_by", |s, [x, y], out| l1::clamp_by(s, x, y, out)),
        ("copy", |s, [x, _], out| l1::copy(s, x, out)),
        ("div_or_zero", |s, [x, y], out| {
            l1::div_or_zero(s, x, y, out)
        }),
        ("scal", |s, _, out| l1::scal(s, T::from(-1.3).unwrap(), out)),
        ("scal_by", |s, [_, y], out| {
            l1::scal_by(s, y.slice(..1)?, out)
        }),
        ("swap", |s, _, out| {
            let (front, back) = out.slice_mut(..200)?.split_at_mut(100)?;
            l1::swap(s, front, back)
        }),
    ];
    for (name, call) in updates {
        let mut out = ledger.input(2, len)?;
        call(stream, [&x, &y], &mut out)?;
        ledger.output(name, &out)?;
    }
    Ok(())
}
