//! The operations for control loops, which no peer has.

use std::cell::RefCell;

use anyhow::Result;
use criterion::{Criterion, Throughput};
use glass_bench::suite::{Element, uniform};
use glass_core::{BatchMut, BatchRef, Buffer, Layout, MatRef, Stream};
use glass_l1 as l1;
use glass_l3::{self as l3, IndexList};

/// A thousand arms of seven joints, each with a 4x4 transform.
const ARMS: usize = 1000;
const JOINTS: usize = 7;
const MATRICES: usize = ARMS * JOINTS;
const LEN: usize = 16 * MATRICES;

type Call<'a, T> = &'a dyn Fn(&mut Buffer<T>) -> glass_core::Result<()>;

pub fn run<T: Element>(criterion: &mut Criterion, s: &Stream) -> Result<()> {
    let host = |sequence| {
        (0..LEN)
            .map(|at| uniform(sequence, at).into())
            .collect::<Vec<T>>()
    };
    let (on_host, one, zero) = (host(0), T::one(), T::zero());
    let (x, y, minus_one) = (
        &s.upload(&on_host)?,
        &s.upload(&host(1))?,
        &s.upload(&[-one])?,
    );
    let (index, downloaded) = (
        RefCell::new(s.zeros::<u64>(1)?),
        RefCell::new(on_host.clone()),
    );

    // Each output starts afresh, so that no benchmark depends on which others ran.
    let mut bench = |name: &str, throughput, call: Call<'_, T>| {
        let mut group = criterion.benchmark_group(format!("{name}/f{}", 8 * size_of::<T>()));
        group
            .throughput(throughput)
            .bench_function(LEN.to_string(), |bencher| {
                let mut out = s.upload(&on_host).expect("the output does not fit");
                crate::timing::time(bencher, s, &mut |calls| {
                    (0..calls).try_for_each(|_| call(&mut out))?;
                    Ok(0.0)
                });
            });
    };
    let passes = |count: usize| Throughput::BytesDecimal((count * LEN * size_of::<T>()) as u64);
    let products = |count: usize| Throughput::Elements(2 * 4 * 4 * 4 * count as u64);

    bench("sum_into", passes(1), &|out| {
        l1::sum_into(s, x, out.slice_mut(..1)?)
    });
    bench("asum_into", passes(1), &|out| {
        l1::asum_into(s, x, out.slice_mut(..1)?)
    });
    bench("dot_into", passes(2), &|out| {
        l1::dot_into(s, x, y, out.slice_mut(..1)?)
    });
    bench("nrm2_into", passes(1), &|out| {
        l1::nrm2_into(s, x, out.slice_mut(..1)?)
    });
    bench("min_into", passes(1), &|out| {
        l1::min_into(s, x, out.slice_mut(..1)?)
    });
    bench("max_into", passes(1), &|out| {
        l1::max_into(s, x, out.slice_mut(..1)?)
    });
    bench("iamax_into", passes(1), &|_| {
        l1::iamax_into(s, x, &mut *index.borrow_mut())
    });
    bench("axpy_by", passes(3), &|out| {
        l1::axpy_by(s, minus_one, x, out)
    });
    bench("scal_by", passes(2), &|out| l1::scal_by(s, minus_one, out));
    bench("div_or_zero", passes(3), &|out| {
        l1::div_or_zero(s, x, y, out)
    });
    bench("clamp", passes(2), &|out| {
        l1::clamp(s, 0.25.into(), 0.75.into(), out)
    });
    bench("clamp_by", passes(4), &|out| l1::clamp_by(s, x, x, out));
    bench("upload_into", passes(1), &|out| {
        s.upload_into(&on_host, out)
    });
    bench("download_into", passes(1), &|_| {
        s.download_into(x, &mut downloaded.borrow_mut())
    });

    let columns = Layout::col_major(16, MATRICES);
    let (xs, ys) = (MatRef::new(x, columns)?, MatRef::new(y, columns)?);
    bench("dot_batched", passes(2), &|out| {
        l1::dot_batched(s, xs, ys, out.slice_mut(..MATRICES)?)
    });
    bench("nrm2_batched", passes(1), &|out| {
        l1::nrm2_batched(s, xs, out.slice_mut(..MATRICES)?)
    });

    let (transform, arms, strides) = (Layout::col_major(4, 4), [ARMS, JOINTS], [16 * JOINTS, 16]);
    let links = BatchRef::nested(y, transform, arms, strides)?;
    bench("chain_prefixes", products(MATRICES - ARMS), &|out| {
        l3::chain_prefixes(s, links, BatchMut::nested(out, transform, arms, strides)?)
    });
    bench("chain_suffixes", products(MATRICES - ARMS), &|out| {
        l3::chain_suffixes(s, links, BatchMut::nested(out, transform, arms, strides)?)
    });
    let one_per_arm = BatchRef::nested(x, transform, arms, [16, 0])?;
    bench("two_axes", products(MATRICES), &|out| {
        l3::gemm_batched(
            s,
            one,
            one_per_arm,
            links,
            zero,
            BatchMut::nested(out, transform, arms, strides)?,
        )
    });

    let pool = BatchRef::packed(x, transform, MATRICES)?;
    let drawn = |sequence| -> Vec<_> {
        let index = |at| (uniform(sequence, at) * (MATRICES - 1) as f32) as usize;
        (0..MATRICES).map(index).collect()
    };
    let list = IndexList::new(s, &drawn(0), &drawn(1), &drawn(2))?;
    bench("indexed", products(MATRICES), &|out| {
        l3::gemm_batched_indexed(
            s,
            one,
            pool,
            pool,
            zero,
            BatchMut::packed(out, transform, MATRICES)?,
            &list,
        )
    });
    Ok(())
}
