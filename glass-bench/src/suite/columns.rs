//! The CPU's column reductions: a row-major matrix against a column-major one, and short columns
//! against a plain loop.

use std::hint::black_box;

use anyhow::Result;
use glass_peers::VectorOp;

use super::context::Place;
use super::workload::COLUMN_OPS;
use super::{Case, Context, Element, Task};
use crate::compare::{Clock, Comparison, Role};
use crate::inputs::uniform;

#[rustfmt::skip]
const SHAPES: [(usize, usize); 7] = [
    (4096, 4096), (1000, 1000), (300, 300), (100, 30_000), (30_000, 100), (200_000, 17), (1_000_000, 3),
];
const SHORT_COLUMNS: usize = 100_000;

type Plain<T> = fn(VectorOp, &[Vec<T>; 2], &mut [T], &mut [u64]);

pub(super) fn cases() -> Vec<Case> {
    [of_type::<f32>(), of_type::<f64>()].concat()
}

fn of_type<T: Element>() -> Vec<Case> {
    let loops: [(usize, Plain<T>); 6] = [
        (3, plain::<T, 3>),
        (4, plain::<T, 4>),
        (5, plain::<T, 5>),
        (8, plain::<T, 8>),
        (9, plain::<T, 9>),
        (16, plain::<T, 16>),
    ];
    let mut cases = Vec::new();
    for &(word, op) in &COLUMN_OPS[..5] {
        let name =
            move |order: &str, (rows, cols)| format!("{word}/{}/{order}/{rows}x{cols}", T::NAME);
        for shape in SHAPES {
            cases.push(Case::custom(
                "columns/row-major",
                name("r", shape),
                move |context| {
                    let [ours, other] = ["r", "c"].map(|order| {
                        Task::ours(&name(order, shape), context.stream(), Clock::Host)
                    });
                    Ok(context.comparison(Place::Device, ours?).against(
                        Role::Baseline,
                        "column-major",
                        other?,
                    ))
                },
            ));
        }
        for (rows, plain) in loops {
            for name in ["c", "r"].map(|order| name(order, (rows, SHORT_COLUMNS))) {
                cases.push(Case::custom(
                    "columns/short",
                    name.clone(),
                    move |context| short(context, &name, op, rows, plain),
                ));
            }
        }
    }
    cases
}

/// On one thread, against a loop down packed columns whose length it is compiled for.
fn short<'c, T: Element>(
    context: &'c Context<'c>,
    name: &str,
    op: VectorOp,
    rows: usize,
    plain: Plain<T>,
) -> Result<Comparison<'c>> {
    let memory = [0, 1].map(|operand| {
        Vec::from_iter((0..rows * SHORT_COLUMNS).map(|at| uniform(operand, at).into()))
    });
    let (mut values, mut indices) = (vec![T::zero(); SHORT_COLUMNS], vec![0; SHORT_COLUMNS]);
    let other = Clock::Host.running(move || {
        plain(
            op,
            black_box(&memory),
            black_box(&mut values),
            black_box(&mut indices),
        )
    });
    let ours = Task::ours(name, context.stream_at(Place::Serial)?, Clock::Host)?;
    Ok(context
        .comparison(Place::Serial, ours)
        .against(Role::Baseline, "a plain loop", other))
}

/// It keeps no order of operations, and takes no care over NaNs, zeros or overflow.
fn plain<T: Element, const ROWS: usize>(
    op: VectorOp,
    [x, y]: &[Vec<T>; 2],
    values: &mut [T],
    indices: &mut [u64],
) {
    fn store<R>(out: &mut [R], results: impl Iterator<Item = R>) {
        out.iter_mut()
            .zip(results)
            .for_each(|(out, result)| *out = result);
    }
    let (x, y) = (x.as_chunks::<ROWS>().0.iter(), y.as_chunks::<ROWS>().0);
    let dot =
        |(x, y): (&[T; ROWS], &[T; ROWS])| (1..ROWS).fold(x[0] * y[0], |s, i| s + x[i] * y[i]);
    let sum = |x: &[T; ROWS]| (1..ROWS).fold(x[0], |sum, i| sum + x[i]);
    let max = |x: &[T; ROWS]| (1..ROWS).fold(x[0], |max, i| if x[i] > max { x[i] } else { max });
    let argmin = |x: &[T; ROWS]| {
        let keep = |best: (T, u64), i: usize| {
            if x[i] < best.0 {
                (x[i], i as u64)
            } else {
                best
            }
        };
        (1..ROWS).fold((x[0], 0), keep).1
    };
    match op {
        VectorOp::Dot => store(values, x.zip(y).map(dot)),
        VectorOp::Nrm2 => store(values, x.map(|x| dot((x, x)).sqrt())),
        VectorOp::Max => store(values, x.map(max)),
        VectorOp::Iamax => store(indices, x.map(argmin)),
        _ => store(values, x.map(sum)),
    }
}
