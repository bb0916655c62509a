//! Awkward work, each beside the plain work that it is held to.

use std::fmt;
use std::hint::black_box;

use anyhow::Result;
use glass_core::{BatchMut, BatchRef, Buffer, Layout, Stream, VecMut, VecRef};
use glass_peers::{AXPY_ALPHA, Order, SCAL_ALPHA, VectorOp};

use crate::suite::{Element, VECTOR_OPS, packed, uniform, word_for};

const SIDES: [usize; 16] = [3, 4, 5, 6, 7, 8, 9, 12, 14, 16, 17, 20, 24, 32, 39, 45];
const MEMBERS: usize = 1000;
/// Each m, n, k and count.
const LONG: [[usize; 4]; 6] = [
    [1, 1, 65_536, 1],
    [2, 2, 30_000, 1],
    [4, 4, 1_000_000, 1],
    [1, 1, 65_536, 8],
    [1, 1, 500, 200],
    [2, 2, 3000, 50],
];
/// In L1, and in L2.
const VECTOR_LENS: [usize; 2] = [1000, 30_000];
const COLUMNS: [Order; 3] = [Order::Col; 3];

/// One call. A count of 1 is a `gemm`, and an `ld` of 0 is packed.
#[derive(Clone, Copy)]
pub(super) enum Work {
    Products {
        sizes: [usize; 3],
        count: usize,
        orders: [Order; 3],
        ld: usize,
    },
    Vector {
        op: VectorOp,
        len: usize,
        stride: isize,
    },
}

/// A kind of awkward work: its word, what it is held to, and each case beside its yardstick.
pub(super) struct Group {
    pub word: &'static str,
    pub yardstick: &'static str,
    pub cases: Vec<[Work; 2]>,
}

pub(super) fn groups() -> Vec<Group> {
    let products = |sizes, count, orders, ld| Work::Products {
        sizes,
        count,
        orders,
        ld,
    };
    let mix =
        |bits: usize| [4, 2, 1].map(|bit| [Order::Col, Order::Row][usize::from(bits & bit != 0)]);
    let mixed =
        |sizes, bits| [mix(bits), COLUMNS].map(|orders| products(sizes, MEMBERS, orders, 0));
    let vector = |op, len, stride| Work::Vector { op, len, stride };
    let strided = |strides: &'static [isize]| {
        let of_op = move |op| {
            VECTOR_LENS.into_iter().flat_map(move |len| {
                strides
                    .iter()
                    .map(move |&stride| [vector(op, len, stride), vector(op, len, 1)])
            })
        };
        VECTOR_OPS
            .into_iter()
            .flat_map(move |(_, op)| of_op(op))
            .collect()
    };
    let long = |[m, n, k, count]: [usize; 4]| {
        [
            products([m, n, k], count, COLUMNS, 0),
            vector(VectorOp::Dot, (m + n) * k * count / 2, 1),
        ]
    };
    let padded =
        |ld| [0, 2, 4, 6].map(|bits| [ld, 0].map(|ld| products([64; 3], 1, mix(bits), ld)));
    let group = |word, yardstick, cases| Group {
        word,
        yardstick,
        cases,
    };
    let squares = SIDES
        .iter()
        .flat_map(|&side| (1..8).map(move |bits| mixed([side; 3], bits)));
    vec![
        group("layouts", "by columns", squares.collect()),
        group(
            "column",
            "by columns",
            SIDES.map(|side| mixed([side, 1, side], 4)).into(),
        ),
        group("long", "dot of its bytes", LONG.map(long).into()),
        group("ld", "packed", [1024, 4096, 65_536].map(padded).concat()),
        group("reversed", "stride 1", strided(&[-1])),
        group("stepped", "stride 1", strided(&[2, 3])),
    ]
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Products {
                sizes: [m, n, k],
                count,
                orders,
                ld,
            } => {
                let [a, b, c] = orders.map(|order| if order == Order::Row { 'r' } else { 'c' });
                write!(f, "{a}{b}{c}/{m}x{n}x{k}/")?;
                match ld {
                    0 => write!(f, "{count}"),
                    _ => write!(f, "ld{ld}"),
                }
            }
            Self::Vector { op, len, stride } => {
                write!(f, "{}/{len}/by{stride}", word_for(&VECTOR_OPS, op))
            }
        }
    }
}

impl Work {
    fn layouts([m, n, k]: [usize; 3], [a, b, c]: [Order; 3], ld: usize) -> [Layout; 3] {
        let padded = |layout: Layout| if ld == 0 { layout } else { layout.with_ld(ld) };
        [packed(a, m, k), packed(b, k, n), packed(c, m, n)].map(padded)
    }

    /// The elements of its three operands.
    pub fn lens(self) -> [usize; 3] {
        match self {
            Self::Products {
                sizes: [m, n, k],
                count,
                ld,
                ..
            } => [(m, k), (k, n), (m, n)]
                .map(|(rows, cols)| count * (rows * cols).max(ld * rows.max(cols))),
            Self::Vector { len, stride, .. } => {
                [1, 1, 0].map(|uses| uses * len * stride.unsigned_abs())
            }
        }
    }

    /// Makes the call that many times, on memory of at least [`lens`](Self::lens).
    pub fn repeat<T: Element>(
        self,
        s: &Stream,
        [a, b, c]: &mut [Buffer<T>; 3],
        times: u64,
    ) -> Result<()> {
        let (one, zero) = (T::one(), T::zero());
        match self {
            Self::Products {
                sizes,
                count,
                orders,
                ld,
            } => {
                let layouts = Self::layouts(sizes, orders, ld);
                let (a, b) = (
                    BatchRef::packed(&*a, layouts[0], count)?,
                    BatchRef::packed(&*b, layouts[1], count)?,
                );
                let mut c = BatchMut::packed(c, layouts[2], count)?;
                (0..times).try_for_each(|_| match count {
                    1 => glass_l3::gemm(s, one, a.get(0)?, b.get(0)?, zero, c.reborrow().get(0)?),
                    _ => glass_l3::gemm_batched(s, one, a, b, zero, c.reborrow()),
                })?;
            }
            Self::Vector { op, len, stride } => {
                let (mut x, mut y) = (
                    VecMut::strided(a, len, stride)?,
                    VecMut::strided(b, len, stride)?,
                );
                (0..times).try_for_each(|_| vector(s, op, x.reborrow(), y.reborrow()))?;
            }
        }
        Ok(())
    }
}

fn vector<T: Element>(
    s: &Stream,
    op: VectorOp,
    x: VecMut<'_, T>,
    y: VecMut<'_, T>,
) -> glass_core::Result<()> {
    use glass_l1 as l1;
    fn keep<R>(result: glass_core::Result<R>) -> glass_core::Result<()> {
        result.map(|value| drop(black_box(value)))
    }
    let read = VecRef::from(&x);
    match op {
        VectorOp::Sum => keep(l1::sum(s, read)),
        VectorOp::Asum => keep(l1::asum(s, read)),
        VectorOp::Dot => keep(l1::dot(s, read, &y)),
        VectorOp::Nrm2 => keep(l1::nrm2(s, read)),
        VectorOp::Min => keep(l1::min(s, read)),
        VectorOp::Max => keep(l1::max(s, read)),
        VectorOp::Iamax => keep(l1::iamax(s, read)),
        VectorOp::Axpy => l1::axpy(s, AXPY_ALPHA.into(), read, y),
        VectorOp::Copy => l1::copy(s, read, y),
        VectorOp::Scal => l1::scal(s, SCAL_ALPHA.into(), x),
        VectorOp::Swap => l1::swap(s, x, y),
    }
}

/// Memory that either of two calls can work on.
pub(super) fn operands<T: Element>(stream: &Stream, works: [Work; 2]) -> Result<[Buffer<T>; 3]> {
    let [a, b, c] = [0, 1, 2].map(|operand| -> Result<_> {
        let mut buffer = stream.zeros(works[0].lens()[operand].max(works[1].lens()[operand]))?;
        for (index, element) in buffer.as_mut_slice()?.iter_mut().enumerate() {
            *element = uniform(operand, index).into();
        }
        Ok(buffer)
    });
    Ok([a?, b?, c?])
}
