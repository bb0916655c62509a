//! QR by Householder's reflections, and least squares.
//!
//! Each column is first divided by a power of two, which changes no digit of the result.

use super::elements::{Elements, power_of_two, select};
use super::scaling::Scale;
use crate::Triangle;
use crate::fused::ir::Op;
use crate::fused::trace::Zeros;
use crate::fused::{Int, IntoMat, Mask, Mat, Reader, Tracer};

/// The rows that [`solve_by_rows`] takes in each trip.
const ROW_BLOCK: u32 = 8;

/// `a = q * r`, from [`Mat::qr`].
#[derive(Clone, Copy, Debug)]
pub struct Qr<'k> {
    /// The scaled matrix. Each method reduces it again, which adds no work, because common subexpressions are merged.
    a: Mat<'k>,
    scales: Scale<'k>,
    is_finite: Mask<'k>,
}

/// `I - weight * v * v'`, on the rows from its step on. The first of them is then multiplied by `sign`.
struct Reflection<'k> {
    v: Mat<'k>,
    weight: Mat<'k>,
    sign: Mat<'k>,
}

impl<'k> Reflection<'k> {
    /// The reflection that maps a column to its norm times the first unit vector, and that norm.
    fn of(column: Mat<'k>) -> (Self, Mat<'k>) {
        let (head, square) = (Elements(column.at(0, 0)), Elements(column.norm_squared()));
        if column.nrows() == 1 {
            let (weight, sign) = (column.k().constant(0.0), head.sign().0);
            return (
                Self {
                    v: column,
                    weight,
                    sign,
                },
                column.abs(),
            );
        }
        // What is left of a scaled column may be so small that its square has lost digits. It is then
        // negligible, and the reflection only changes the first row's sign.
        let is_null = square.lt(power_of_two(square.format().pick([-90, -900])));
        let norm = select(is_null, 1.0, square).sqrt();
        let (head, sign) = (select(is_null, 1.0, head), head.sign());
        let first = head + norm * head.sign();
        let weight = select(is_null, 0.0, 1.0 / (norm * first.abs()));
        let reflection = Self {
            v: column.k().vstack(&[first.0, column.block(1.., ..)]),
            weight: weight.0,
            sign: select(is_null, sign, -sign).0,
        };
        (reflection, is_null.select(column.at(0, 0).abs(), norm.0))
    }

    /// Structural zeros are skipped, which makes the identity and a triangle cheap.
    fn apply(&self, a: Mat<'k>) -> Mat<'k> {
        let amounts = self.v.t().product(a) * self.weight;
        Mat(a
            .0
            .accumulate(Op::Fnma, Zeros::Structural, self.v.0, amounts.0))
    }
}

/// Reflects `a` until its first `steps` columns are triangular. Returns its first `steps` rows.
fn reduce(a: Mat<'_>, steps: usize) -> (Mat<'_>, Vec<Reflection<'_>>) {
    let (k, mut rest) = (a.k(), a);
    let (mut rows, mut reflections) = (vec![k.zeros(0, a.ncols())], Vec::new());
    for step in 0..steps {
        let (reflection, norm) = Reflection::of(rest.col(0));
        let reflected = reflection.apply(rest.block(.., 1..));
        rows.push(k.hstack(&[k.zeros(1, step), norm, reflected.row(0) * reflection.sign]));
        rest = reflected.block(1.., ..);
        reflections.push(reflection);
    }
    (k.vstack(&rows), reflections)
}

/// The position, from 1, of the first column of a triangle whose diagonal element is lost in the rounding
/// errors of `rows` rows, or is NaN, or is missing; or 0.
fn first_dependent<'k>(r: Mat<'k>, rows: Mat<'k>) -> Int<'k> {
    let (k, (rank, n), r) = (r.k(), r.shape(), Elements(r));
    let tolerance = Elements(rows).sqrt() * (4.0 * r.format().epsilon());
    let bounds = (r.column_dots(r).sqrt() * tolerance).0;
    let first_missing = k.int(if rank < n { rank as u32 + 1 } else { 0 });
    (0..rank).rev().fold(first_missing, |later, j| {
        r.0.at(j, j).gt(bounds.at(0, j)).select(later, j as u32 + 1)
    })
}

/// `x` and the status, from the reduced `[a, b]` of a matrix of `rows` rows, and the scales of their columns.
fn back_substitute<'k>(
    reduced: Mat<'k>,
    n: usize,
    rows: Mat<'k>,
    [a, b]: [Scale<'k>; 2],
) -> (Mat<'k>, Int<'k>) {
    let (r, c) = (reduced.block(.., ..n), reduced.block(.., n..));
    let status = first_dependent(r, rows);
    let x = match r.nrows() == n {
        true => {
            b.times(a.t().reciprocal())
                .apply(Elements(r.solve_triangle(Triangle::Upper, c)))
                .0
        }
        false => r.k().zeros(n, c.ncols()),
    };
    (status.eq(0).select(x, f64::NAN), status)
}

fn divided<'k>(a: Mat<'k>, scales: Scale<'k>) -> Mat<'k> {
    (Elements(a) * scales.reciprocal().factor()).0
}

impl<'k> Mat<'k> {
    /// The thin QR factorisation, within [the limits](crate::fused#limits).
    #[doc(alias = "geqrf")]
    #[track_caller]
    pub fn qr(self) -> Qr<'k> {
        self.require_decomposable("qr");
        let (scales, is_finite) = Scale::of_columns(Elements(self));
        Qr {
            a: divided(self, scales),
            scales,
            is_finite,
        }
    }
}

impl<'k> Qr<'k> {
    #[track_caller]
    fn steps(self) -> usize {
        let (m, n) = self.a.require("qr", "a matrix", |_| true);
        m.min(n)
    }

    /// Orthonormal columns: as many as the matrix's smaller dimension. It is NaN if the matrix is not finite.
    #[track_caller]
    pub fn q(self) -> Mat<'k> {
        let (k, m, steps) = (self.a.k(), self.a.nrows(), self.steps());
        let mut q = k.zeros(m.saturating_sub(steps), 0);
        for reflection in reduce(self.a, steps).1.iter().rev() {
            let (rows, cols) = q.shape();
            let top = k.hstack(&[reflection.sign, k.zeros(1, cols)]);
            q = reflection.apply(k.vstack(&[top, k.hstack(&[k.zeros(rows, 1), q])]));
        }
        self.is_finite.select(q, f64::NAN)
    }

    /// Upper triangular, with structural zeros below a diagonal that is not negative. The rest is NaN if the
    /// matrix is not finite.
    #[track_caller]
    pub fn r(self) -> Mat<'k> {
        let scales = select(self.is_finite, self.scales.factor(), f64::NAN);
        (Elements(reduce(self.a, self.steps()).0) * scales)
            .0
            .upper_triangle()
    }

    /// The `x` that brings `a * x` nearest to `b`. It is NaN if the status is not 0, and then
    /// [`Svd::solve`](super::Svd::solve) gives the answer of least norm.
    #[doc(alias("lstsq", "gels"))]
    #[track_caller]
    pub fn solve(self, b: impl IntoMat<'k>) -> Mat<'k> {
        let (k, b, (m, n)) = (self.a.k(), b.into_mat(self.a.k()), self.a.shape());
        if !b.require_rows("solve", [m, n]) {
            return b;
        }
        let (b_scales, _) = Scale::of_columns(Elements(b));
        let (reduced, _) = reduce(k.hstack(&[self.a, divided(b, b_scales)]), self.steps());
        back_substitute(reduced, n, k.constant(m as f64), [self.scales, b_scales]).0
    }

    /// 0, or the position, from 1, of the first column that is not finite, or that depends on earlier ones to
    /// working precision: its distance from their span is at most `4 sqrt(rows)` epsilons of its norm. A wide
    /// matrix always has such a column. `q` and `r` are right for any finite matrix.
    #[track_caller]
    pub fn status(self) -> Int<'k> {
        let rows = self.a.k().constant(self.a.nrows() as f64);
        first_dependent(reduce(self.a, self.steps()).0, rows)
    }
}

/// Least squares for any number of rows, which `a` and `b` give one at a time. A first pass finds the scales,
/// and a second folds blocks of rows into a triangle.
pub fn solve_by_rows<'k>(
    k: &'k Tracer,
    [a, b]: [Reader<'k>; 2],
    rows: Int<'k>,
    [n, sides]: [usize; 2],
) -> (Mat<'k>, Int<'k>) {
    let blocks = rows / ROW_BLOCK + (rows % ROW_BLOCK).min(1);
    let block_at = |block: Int<'k>| {
        let row_at = |i: Int<'k>| i.lt(rows).select(k.hstack(&[a.at(i), b.at(i)]), 0.0);
        k.vstack(
            &(0..ROW_BLOCK)
                .map(|i| row_at(block * ROW_BLOCK + i))
                .collect::<Vec<_>>(),
        )
    };
    let greatest = k.repeat(blocks, k.zeros(1, n + sides), |block, greatest| {
        greatest.max(Elements(block_at(block).abs()).fold_rows(Elements::max).0)
    });
    let scales = |columns: std::ops::Range<usize>| Scale::of(Elements(greatest.block(.., columns)));
    let triangle = k.repeat(blocks, k.zeros(n, n + sides), |block, triangle| {
        let scaled = divided(block_at(block), scales(0..n + sides));
        reduce(k.vstack(&[triangle.upper_triangle(), scaled]), n).0
    });
    back_substitute(
        triangle.upper_triangle(),
        n,
        rows.to_real(),
        [scales(0..n), scales(n..n + sides)],
    )
}
