//! Products with an operand that is reversed, stepped or interleaved, against copying it first.
//!
//! The baseline copies with `copy_batched`, to packed column-major memory that it keeps, and copies an output back.

use glass_l1::copy_batched;
use glass_l3::{BatchMut, BatchRef, Buffer, IndexList, Layout, Result, Stream};

use super::context::Place;
use super::{Case, Context};
use crate::compare::{Comparison, Role};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Gemm,
    Batched,
    /// Four products for each member of the pools.
    Indexed,
    /// Of eight links.
    Chains,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Strides {
    Packed,
    /// Each column runs backwards.
    Reversed,
    /// Every other row of a matrix twice as tall.
    Stepped,
    /// The members side by side, as in a structure of arrays.
    Interleaved,
}

/// A form, m, n and k, and a count.
const CASES: [(Form, [usize; 3], usize); 13] = [
    (Form::Gemm, [4, 4, 4], 1),
    (Form::Gemm, [32, 32, 32], 1),
    (Form::Gemm, [200, 200, 200], 1),
    (Form::Gemm, [1024, 1024, 1024], 1),
    (Form::Gemm, [2000, 1, 2000], 1),
    (Form::Batched, [4, 4, 4], 1000),
    (Form::Batched, [4, 4, 4], 200_000),
    (Form::Batched, [7, 7, 7], 50_000),
    (Form::Batched, [14, 14, 14], 1000),
    (Form::Batched, [64, 64, 64], 500),
    (Form::Indexed, [6, 6, 6], 5000),
    (Form::Chains, [4, 4, 4], 8000),
    (Form::Chains, [48, 48, 48], 400),
];

struct Operand {
    buffer: Buffer<f32>,
    layout: Layout,
    counts: [usize; 2],
    strides: [usize; 2],
}

impl Operand {
    fn new(
        stream: &Stream,
        [rows, cols]: [usize; 2],
        counts: [usize; 2],
        strides: Strides,
    ) -> Result<Self> {
        let (count, size) = (counts[0] * counts[1], rows * cols);
        let (step, stride) = match strides {
            Strides::Packed => (1, size),
            Strides::Reversed => (-1, size),
            Strides::Stepped => (2, 2 * size),
            Strides::Interleaved => (count as isize, 1),
        };
        Ok(Self {
            // Products of these neither grow nor shrink along a chain.
            buffer: stream.upload(&vec![1.0 / rows as f32; count * size.max(stride)])?,
            layout: Layout::strided(rows, cols, step, step.abs() * rows as isize),
            counts,
            strides: [stride * counts[1], stride],
        })
    }

    fn view(&self) -> Result<BatchRef<'_, f32>> {
        BatchRef::nested(&self.buffer, self.layout, self.counts, self.strides)
    }

    fn view_mut(&mut self) -> Result<BatchMut<'_, f32>> {
        BatchMut::nested(&mut self.buffer, self.layout, self.counts, self.strides)
    }
}

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for case @ (form, [m, n, k], count) in CASES {
        for strides in [Strides::Reversed, Strides::Stepped, Strides::Interleaved] {
            let exists = |&which: &usize| {
                (form, which) != (Form::Chains, 1) && (strides, count) != (Strides::Interleaved, 1)
            };
            for which in (0..3).filter(exists) {
                let name = format!(
                    "f32/{form:?}/{m}x{n}x{k}/{count}/{strides:?}/{}",
                    ["a", "b", "c"][which]
                );
                cases.push(Case::custom(
                    "layouts",
                    name.to_lowercase(),
                    move |context| set_up(context, case, which, strides),
                ));
            }
        }
    }
    cases
}

/// Operand `which` has the strides.
fn set_up<'c>(
    context: &'c Context<'c>,
    (form, [m, n, k], count): (Form, [usize; 3], usize),
    which: usize,
    strides: Strides,
) -> anyhow::Result<Comparison<'c>> {
    let (stream, counts) = (
        context.stream(),
        if form == Form::Chains {
            [count / 8, 8]
        } else {
            [1, count]
        },
    );
    let operand =
        |i: usize, strides| Operand::new(stream, [[m, k], [k, n], [m, n]][i], counts, strides);
    let contender = |is_in_place: bool| -> anyhow::Result<_> {
        let [a, b, c] = [0, 1, 2].map(|i| operand(i, Strides::Packed));
        let (mut operands, mut other) = ([a?, b?, c?], operand(which, strides)?);
        if is_in_place {
            std::mem::swap(&mut operands[which], &mut other);
        }
        let indices = |step: usize| {
            Vec::from_iter(
                (0..if form == Form::Indexed { 4 * count } else { 1 }).map(|i| i * step % count),
            )
        };
        let list = IndexList::new(stream, &indices(7), &indices(11), &indices(13))?;
        let mut call = move || -> Result<()> {
            // A pool's members that no product names must come back as they were.
            if !is_in_place && (which < 2 || form == Form::Indexed) {
                copy_batched(stream, other.view()?, operands[which].view_mut()?)?;
            }
            let [a, b, c] = &mut operands;
            let (a, b, c) = (a.view()?, b.view()?, c.view_mut()?);
            match form {
                Form::Gemm => glass_l3::gemm(stream, 1.0, a.get(0)?, b.get(0)?, 0.0, c.get(0)?),
                Form::Batched => glass_l3::gemm_batched(stream, 1.0, a, b, 0.0, c),
                Form::Indexed => glass_l3::gemm_batched_indexed(stream, 1.0, a, b, 0.0, c, &list),
                Form::Chains => glass_l3::chain_prefixes(stream, a, c),
            }?;
            if !is_in_place && which == 2 {
                copy_batched(stream, operands[2].view()?, other.view_mut()?)?;
            }
            Ok(())
        };
        call()?;
        Ok(context.clock().calling(call))
    };
    let comparison = context.comparison(Place::Device, contender(true)?);
    Ok(comparison.against(Role::Baseline, "copying it first", contender(false)?))
}
