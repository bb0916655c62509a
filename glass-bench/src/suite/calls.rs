//! The operations for control loops, which no peer has, on a thousand arms of seven 4x4 transforms.

use anyhow::Result;
use glass_core::{BatchMut, BatchRef, Buffer, Layout, MatRef, Stream};
use glass_l1 as l1;
use glass_l3::{self as l3, IndexList};

use super::context::Place;
use super::{Case, Context, Element};
use crate::compare::Comparison;
use crate::inputs::{random, uniform};

const ARMS: [usize; 2] = [1000, 7];
const MATRICES: usize = ARMS[0] * ARMS[1];
const LEN: usize = 16 * MATRICES;
const STRIDES: [usize; 2] = [16 * ARMS[1], 16];
const TRANSFORM: Layout = Layout::col_major(4, 4);
const COLUMNS: Layout = Layout::col_major(16, MATRICES);

struct Operands<T> {
    x: Buffer<T>,
    y: Buffer<T>,
    out: Buffer<T>,
    minus_one: Buffer<T>,
    index: Buffer<u64>,
    host: Vec<T>,
    list: IndexList,
}

type Call<T> = fn(&Stream, &mut Operands<T>) -> glass_core::Result<()>;

pub(super) fn cases() -> Vec<Case> {
    [of_type::<f32>(), of_type::<f64>()].concat()
}

fn of_type<T: Element>() -> Vec<Case> {
    fn arms<T: Element>(
        buffer: &Buffer<T>,
        strides: [usize; 2],
    ) -> glass_core::Result<BatchRef<'_, T>> {
        BatchRef::nested(buffer, TRANSFORM, ARMS, strides)
    }
    fn arms_mut<T: Element>(buffer: &mut Buffer<T>) -> glass_core::Result<BatchMut<'_, T>> {
        BatchMut::nested(buffer, TRANSFORM, ARMS, STRIDES)
    }
    #[rustfmt::skip]
    let calls: [(&str, Call<T>); 20] = [
        ("sum_into", |s, o| l1::sum_into(s, &o.x, o.out.slice_mut(..1)?)),
        ("asum_into", |s, o| l1::asum_into(s, &o.x, o.out.slice_mut(..1)?)),
        ("dot_into", |s, o| l1::dot_into(s, &o.x, &o.y, o.out.slice_mut(..1)?)),
        ("nrm2_into", |s, o| l1::nrm2_into(s, &o.x, o.out.slice_mut(..1)?)),
        ("min_into", |s, o| l1::min_into(s, &o.x, o.out.slice_mut(..1)?)),
        ("max_into", |s, o| l1::max_into(s, &o.x, o.out.slice_mut(..1)?)),
        ("iamax_into", |s, o| l1::iamax_into(s, &o.x, &mut o.index)),
        ("axpy_by", |s, o| l1::axpy_by(s, &o.minus_one, &o.x, &mut o.out)),
        ("scal_by", |s, o| l1::scal_by(s, &o.minus_one, &mut o.out)),
        ("div_or_zero", |s, o| l1::div_or_zero(s, &o.x, &o.y, &mut o.out)),
        ("clamp", |s, o| l1::clamp(s, 0.25.into(), 0.75.into(), &mut o.out)),
        ("clamp_by", |s, o| l1::clamp_by(s, &o.x, &o.x, &mut o.out)),
        ("upload_into", |s, o| s.upload_into(&o.host, &mut o.out)),
        ("download_into", |s, o| s.download_into(&o.x, &mut o.host)),
        ("dot_batched", |s, o| l1::dot_batched(s, MatRef::new(&o.x, COLUMNS)?, MatRef::new(&o.y, COLUMNS)?, o.out.slice_mut(..MATRICES)?)),
        ("nrm2_batched", |s, o| l1::nrm2_batched(s, MatRef::new(&o.x, COLUMNS)?, o.out.slice_mut(..MATRICES)?)),
        ("chain_prefixes", |s, o| l3::chain_prefixes(s, arms(&o.y, STRIDES)?, arms_mut(&mut o.out)?)),
        ("chain_suffixes", |s, o| l3::chain_suffixes(s, arms(&o.y, STRIDES)?, arms_mut(&mut o.out)?)),
        ("two_axes", |s, o| l3::gemm_batched(s, T::one(), arms(&o.x, [16, 0])?, arms(&o.y, STRIDES)?, T::zero(), arms_mut(&mut o.out)?)),
        ("indexed", |s, o| {
            let (pool, out) = (BatchRef::packed(&o.x, TRANSFORM, MATRICES)?, BatchMut::packed(&mut o.out, TRANSFORM, MATRICES)?);
            l3::gemm_batched_indexed(s, T::one(), pool, pool, T::zero(), out, &o.list)
        }),
    ];
    let case = |(name, call)| {
        Case::custom(
            "calls",
            format!("{name}/{}/{LEN}", T::NAME),
            move |context| set_up(context, call),
        )
    };
    calls.map(case).into()
}

fn set_up<'c, T: Element>(context: &'c Context<'c>, call: Call<T>) -> Result<Comparison<'c>> {
    let s = context.stream();
    let [a, b, c] = [0, 1, 2].map(|sequence| {
        Vec::from_iter(
            (0..MATRICES).map(|at| (uniform(sequence, at) * (MATRICES - 1) as f32) as usize),
        )
    });
    let mut operands = Operands {
        x: random(s, 0, LEN)?,
        y: random(s, 1, LEN)?,
        out: random(s, 2, LEN)?,
        minus_one: s.upload(&[-T::one()])?,
        index: s.zeros(1)?,
        host: vec![T::one(); LEN],
        list: IndexList::new(s, &a, &b, &c)?,
    };
    call(s, &mut operands)?;
    Ok(context.comparison(
        Place::Device,
        context.clock().calling(move || call(s, &mut operands)),
    ))
}
