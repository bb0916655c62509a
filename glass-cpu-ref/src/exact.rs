//! Near-exact answers, each with the error bound of the library's order.
//!
//! Below, `u` is 2^-24 in `f32` and 2^-53 in `f64`, and `γ(n) = (1 + u)^n - 1`. A reduction of `c`
//! chunks rounds each term at most `d` times, where `d = 38 + ⌈log2 c⌉` in `f32` and
//! `69 + ⌈log2 c⌉` in `f64`, or fewer within one chunk. Bounds on products also allow for underflow.
//! Operations that round once or never have only their [`ordered`](crate::ordered) answer.

use rayon::prelude::*;

use crate::estimate::DoubleDoubleSum;
use crate::matrix::{map_products, same_length};
use crate::{CHUNK, Estimate, LANE_BYTES, Matrix, PANEL, Real, ShapeError};

/// `Σ x[i]`, within `γ(d) Σ |x[i]|`.
pub fn sum<T: Real>(x: &[T]) -> Estimate {
    accumulator(x.len(), |i| DoubleDoubleSum::of(x[i].into(), 1.0))
        .estimate::<T>(depth::<T>(x.len()), 0.0)
}

/// `Σ |x[i]|`, within `γ(d)` times itself.
pub fn asum<T: Real>(x: &[T]) -> Estimate {
    accumulator(x.len(), |i| DoubleDoubleSum::of(x[i].abs().into(), 1.0))
        .estimate::<T>(depth::<T>(x.len()), 0.0)
}

/// `Σ x[i] * y[i]`, within `γ(d) Σ |x[i] * y[i]|`.
///
/// # Errors
/// If the lengths differ.
pub fn dot<T: Real>(x: &[T], y: &[T]) -> Result<Estimate, ShapeError> {
    same_length("dot", x, y)?;
    let total = accumulator(x.len(), |i| DoubleDoubleSum::of(x[i].into(), y[i].into()));
    Ok(total.estimate::<T>(depth::<T>(x.len()), 2.0 * x.len() as f64))
}

/// `sqrt(Σ x[i]²)`, within `γ(⌈d / 2⌉ + 2)` times itself.
pub fn nrm2<T: Real>(x: &[T]) -> Estimate {
    let largest = x.iter().map(|&x| x.abs().into()).fold(0.0, f64::max);
    // A power of two, so that scaling is exact.
    let scale = 2f64.powi(largest.log2().clamp(-1000.0, 1000.0) as i32);
    let squares = accumulator(x.len(), |i| {
        DoubleDoubleSum::of(x[i].into() / scale, x[i].into() / scale)
    });
    squares
        .root(scale)
        .estimate::<T>(depth::<T>(x.len()).div_ceil(2) + 2, 2.0)
}

/// `alpha * a * b + beta * c`. With `p` panels of 1,024 along `k`, each element is within
/// `γ(min(k, 1024) + p + 1)` times the same formula on magnitudes.
///
/// # Errors
/// If the shapes do not agree.
pub fn gemm<T: Real>(
    alpha: T,
    a: &Matrix<T>,
    b: &Matrix<T>,
    beta: T,
    c: &Matrix<T>,
) -> Result<Matrix<Estimate>, ShapeError> {
    let (k, alpha) = (a.cols(), alpha.into());
    let roundings = k.min(PANEL) + k.div_ceil(PANEL) + 1;
    let underflows = 2.0 * (alpha.abs() * k as f64 + roundings as f64);
    map_products(a, b, c, |row, column, c| {
        let mut total = DoubleDoubleSum::default();
        if alpha != 0.0 && k > 0 {
            let terms = row
                .iter()
                .zip(column)
                .map(|(&a, &b)| DoubleDoubleSum::of(a.into(), b.into()));
            let product = terms.fold(total, DoubleDoubleSum::plus);
            total = product.times(alpha);
            if product.may_overflow::<T>() {
                total = total.unbounded();
            }
        }
        if !beta.is_zero() {
            total = total.plus(DoubleDoubleSum::of(beta.into(), c.into()));
        }
        total.estimate::<T>(roundings, if k > 0 { underflows } else { 2.0 })
    })
}

fn accumulator(len: usize, term: impl Fn(usize) -> DoubleDoubleSum + Sync) -> DoubleDoubleSum {
    const RUN: usize = 1 << 16;
    let run_total = |run: usize| {
        (run * RUN..len.min((run + 1) * RUN))
            .map(&term)
            .fold(DoubleDoubleSum::default(), DoubleDoubleSum::plus)
    };
    let runs: Vec<_> = (0..len.div_ceil(RUN))
        .into_par_iter()
        .map(run_total)
        .collect();
    runs.into_iter()
        .fold(DoubleDoubleSum::default(), DoubleDoubleSum::plus)
}

fn depth<T>(len: usize) -> usize {
    let width = LANE_BYTES / size_of::<T>();
    let levels = width.ilog2() + len.div_ceil(CHUNK).next_power_of_two().ilog2();
    len.min(CHUNK).div_ceil(width) + levels as usize
}
