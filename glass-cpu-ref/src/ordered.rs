//! Each operation in the library's order, and so with its bits.
//!
//! Vectors are given by position: gather a strided one first. A batched product is [`gemm`] on
//! each member.

use rayon::prelude::*;

use crate::fma::fma;
use crate::matrix::{map_products, same_length};
pub use crate::solvers::{
    Factors, Triangle, gesv, getrf, getrs, getrs_transposed, inv, posv, potrf, potrs, trsm,
};
use crate::{CHUNK, LANE_BYTES, Matrix, PANEL, Real, ShapeError};

/// `Σ x[i]`.
pub fn sum<T: Real>(x: &[T]) -> T {
    reduce(x.len(), |total, i| total + x[i])
}

/// `Σ |x[i]|`.
pub fn asum<T: Real>(x: &[T]) -> T {
    reduce(x.len(), |total, i| total + x[i].abs())
}

/// `Σ x[i] * y[i]`, by fused multiply-adds.
///
/// # Errors
/// If the lengths differ.
pub fn dot<T: Real>(x: &[T], y: &[T]) -> Result<T, ShapeError> {
    same_length("dot", x, y)?;
    Ok(reduce(x.len(), |total, i| fma(x[i], y[i], total)))
}

/// `sqrt(Σ x[i]²)`, taken again with every element scaled if the sum overflowed or was tiny.
pub fn nrm2<T: Real>(x: &[T]) -> T {
    let squares = |scale: T| reduce(x.len(), |total, i| fma(scale * x[i], scale * x[i], total));
    let two = T::one() + T::one();
    let (tiny, lift) = T::NRM2_EXPONENTS;
    let scale = match squares(T::one()) {
        total if total.is_infinite() => two.powi(-lift),
        total if total < two.powi(tiny) => two.powi(lift),
        total => return total.sqrt(),
    };
    squares(scale).sqrt() / scale
}

/// The least element, with -0 below +0; NaN if any element is; `None` if there are none.
pub fn min<T: Real>(x: &[T]) -> Option<T> {
    let beats = |next: T, best: T| next < best || (next == best && next.is_sign_negative());
    winner(x, beats).map(|i| x[i])
}

/// The greatest element, with +0 above -0; NaN if any element is; `None` if there are none.
pub fn max<T: Real>(x: &[T]) -> Option<T> {
    let beats = |next: T, best: T| next > best || (next == best && next.is_sign_positive());
    winner(x, beats).map(|i| x[i])
}

/// The position of the first NaN, or else of the first element of greatest magnitude.
pub fn iamax<T: Real>(x: &[T]) -> Option<usize> {
    winner(x, |next, best| next.abs() > best.abs())
}

/// `fma(alpha, x[i], y[i])`, or `y` as it is if `alpha` is 0.
///
/// # Errors
/// If the lengths differ.
pub fn axpy<T: Real>(alpha: T, x: &[T], y: &[T]) -> Result<Vec<T>, ShapeError> {
    same_length("axpy", x, y)?;
    let update = |(&x, &y)| {
        if alpha.is_zero() { y } else { fma(alpha, x, y) }
    };
    Ok(x.iter().zip(y).map(update).collect())
}

/// `alpha * x[i]`.
pub fn scal<T: Real>(alpha: T, x: &[T]) -> Vec<T> {
    x.iter().map(|&x| alpha * x).collect()
}

/// `numerator[i] / divisor[i]`, or +0 where the divisor is 0.
///
/// # Errors
/// If the lengths differ.
pub fn div_or_zero<T: Real>(numerator: &[T], divisor: &[T]) -> Result<Vec<T>, ShapeError> {
    same_length("div_or_zero", numerator, divisor)?;
    let divide = |(&n, &d): (&T, &T)| if d.is_zero() { T::zero() } else { n / d };
    Ok(numerator.iter().zip(divisor).map(divide).collect())
}

/// `low` where `x[i] < low`, `high` where `x[i] > high`, and otherwise `x[i]`, NaN included.
pub fn clamp<T: Real>(low: T, high: T, x: &[T]) -> Vec<T> {
    let limit = |&x: &T| match x {
        x if x < low => low,
        x if x > high => high,
        x => x,
    };
    x.iter().map(limit).collect()
}

/// `x[i]` raised to `low[i]` if it is below, and then lowered to `high[i]` if it is above.
///
/// # Errors
/// If the lengths differ.
pub fn clamp_by<T: Real>(low: &[T], high: &[T], x: &[T]) -> Result<Vec<T>, ShapeError> {
    same_length("clamp_by", low, x)?;
    same_length("clamp_by", high, x)?;
    let limit = |i: usize| {
        let raised = if x[i] < low[i] { low[i] } else { x[i] };
        if raised > high[i] { high[i] } else { raised }
    };
    Ok((0..x.len()).map(limit).collect())
}

/// `alpha * a * b + beta * c`. Each panel of 1,024 along `k` is accumulated from +0 by fused multiply-adds, and the panels are added to `c` in order.
///
/// ```
/// use glass_cpu_ref::{Matrix, ordered};
///
/// let [a, b, c] = [2.0f32, 3.0, f32::NAN].map(|x| Matrix::from_fn(1, 1, |_, _| x));
/// assert_eq!(ordered::gemm(1.0, &a, &b, 0.0, &c)?.as_slice(), [6.0]);
/// # Ok::<(), glass_cpu_ref::ShapeError>(())
/// ```
///
/// # Errors
/// If the shapes do not agree.
pub fn gemm<T: Real>(
    alpha: T,
    a: &Matrix<T>,
    b: &Matrix<T>,
    beta: T,
    c: &Matrix<T>,
) -> Result<Matrix<T>, ShapeError> {
    map_products(a, b, c, |row, column, c| {
        let mut result = (!beta.is_zero()).then(|| beta * c);
        if !alpha.is_zero() {
            for (row, column) in row.chunks(PANEL).zip(column.chunks(PANEL)) {
                let terms = row.iter().zip(column);
                let panel = terms.fold(T::zero(), |chain, (&a, &b)| fma(a, b, chain));
                result = Some(result.map_or(alpha * panel, |c| fma(alpha, panel, c)));
            }
        }
        result.unwrap_or(T::zero())
    })
}

/// Lanes within chunks, lanes folded by halves, and chunks combined in adjacent pairs.
fn reduce<T: Real>(len: usize, step: impl Fn(T, usize) -> T + Sync) -> T {
    const CHUNKS_WORTH_A_THREAD: usize = 64;
    let width = LANE_BYTES / size_of::<T>();
    let chunk_total = |chunk: usize| {
        let mut lanes = vec![T::zero(); width];
        for i in chunk * CHUNK..len.min((chunk + 1) * CHUNK) {
            lanes[i % width] = step(lanes[i % width], i);
        }
        while lanes.len() > 1 {
            let upper = lanes.split_off(lanes.len() / 2);
            lanes
                .iter_mut()
                .zip(upper)
                .for_each(|(lane, other)| *lane = *lane + other);
        }
        lanes[0]
    };
    let chunks = (0..len.div_ceil(CHUNK)).into_par_iter();
    let mut level: Vec<T> = chunks
        .with_min_len(CHUNKS_WORTH_A_THREAD)
        .map(chunk_total)
        .collect();
    while level.len() > 1 {
        let add = |pair: &[T]| pair.get(1).map_or(pair[0], |&right| pair[0] + right);
        level = level.chunks(2).map(add).collect();
    }
    level.first().map_or(T::zero(), |&total| total + T::zero())
}

/// The position of the first NaN, or else of the element that no later one beats.
fn winner<T: Real>(x: &[T], beats: impl Fn(T, T) -> bool) -> Option<usize> {
    let keep_better = |best: usize, next: usize| if beats(x[next], x[best]) { next } else { best };
    x.iter()
        .position(|x| x.is_nan())
        .or_else(|| (0..x.len()).reduce(keep_better))
}
