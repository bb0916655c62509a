//! Choosing the kernels for a run of small products, on one thread.

use glass_core::backend::simd::{Element, InstructionSet, Isa};
use glass_core::with_simd;

use super::lanes::times_in;
use super::mode::{GENERAL, MIXED, PLAIN, STREAMING};
use super::table::{Kernels, Spread};
use super::{squares, tiling, turned};
use crate::cpu::run::Run;

/// From this many columns, a copy of a row-major A costs less than the plainer kernels gain from it.
const WIDE: usize = 64;
/// A tile takes a row-major B of more elements than this as quickly (`cliffs/layouts`).
const SMALL_B: usize = 40;

/// # Safety
/// The run suits the [kernels](super), except that A may lie in rows if it is no deeper than
/// [`turned::MOST_DEPTH`].
#[inline(always)]
pub unsafe fn multiply<T: Element>(level: InstructionSet, run: &mut Run<T>) {
    // SAFETY: the caller's promise.
    with_simd!(level, simd => unsafe { multiply_with(simd, run) })
}

/// [`multiply`] for a run of one small product, which repays the setting up of only the plainest
/// kernels, or of one that spares a copy of A.
///
/// # Safety
/// As for [`multiply`].
#[inline(always)]
pub unsafe fn multiply_one<T: Element>(level: InstructionSet, run: &mut Run<T>) {
    // SAFETY: the caller's promise.
    with_simd!(level, simd => unsafe { multiply_one_with(simd, run) })
}

#[inline(always)]
unsafe fn multiply_one_with<S: Isa, T: Element>(simd: S, run: &mut Run<T>) {
    let (held, Run { m, k, b, c, .. }) = (&Kernels::<S, T>::ALL.held[0], *run);
    let is_packed = b.row_stride == 1 && b.col_stride == k && c.col_stride == m;
    // SAFETY: the caller's promise, and the conditions are the kernel's.
    unsafe {
        match held.get(k - 1).and_then(|modes| modes[PLAIN]) {
            _ if !run.a_is_in_columns() => multiply_with(simd, run),
            Some(kernel) if m <= Kernels::<S, T>::LANES && is_packed && run.is_plain() => {
                kernel(simd, run)
            }
            _ => tiling::multiply(simd, run),
        }
    }
}

#[inline(always)]
unsafe fn multiply_with<S: Isa, T: Element>(simd: S, run: &mut Run<T>) {
    run.join_members();
    let (kernels, lanes) = (&Kernels::<S, T>::ALL, Kernels::<S, T>::LANES);
    let Run { m, n, k, .. } = *run;
    if squares::suits(lanes, run) {
        // SAFETY: the caller's promise.
        return unsafe { squares::multiply(simd, run) };
    }
    if m <= 2 * lanes && k <= kernels.held[0].len() {
        let b_is_in_columns = run.b.row_stride == 1 || k == 1;
        let is_stored = run.c.col_stride == m && run.beta == T::zero();
        let mode = match run.a_is_in_columns() && b_is_in_columns {
            false if !is_stored || !(b_is_in_columns || run.b.col_stride == 1 || n == 1) => None,
            false if run.a_is_in_columns() => {
                (n.saturating_mul(k) <= SMALL_B || m < lanes).then_some(MIXED)
            }
            false => (n < WIDE).then_some(MIXED),
            true if !is_stored || run.b.col_stride != k => Some(GENERAL),
            true if run.is_plain() => Some(PLAIN),
            true => Some(STREAMING),
        };
        if let Some(mode) = mode {
            // SAFETY: the conditions above and those in `spread` are the kernels'.
            unsafe {
                if let Some((kernel, group)) = spread::<S, T>(run, mode, b_is_in_columns) {
                    return kernel(simd, run, group);
                }
                if let Some(kernel) = kernels.held[usize::from(m > lanes)][k - 1][mode] {
                    return kernel(simd, run);
                }
            }
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        match run.a_is_in_columns() {
            true => tiling::multiply(simd, run),
            false => turned::multiply(simd, run, multiply_with),
        }
    }
}

/// The kernel that puts several columns in each vector, and how many, if that pays.
#[inline(always)]
fn spread<S: Isa, T: Element>(
    run: &Run<T>,
    mode: usize,
    b_is_in_columns: bool,
) -> Option<(Spread<S, T>, usize)> {
    let (kernels, lanes) = (&Kernels::<S, T>::ALL.spread, Kernels::<S, T>::LANES);
    let Run { m, n, k, .. } = *run;
    // Three columns taken in pairs save one step, and the odd one costs more than that.
    let fewest = if n == 3 { 3 } else { 2 };
    if n == 1 || fewest * m > lanes || k > kernels[0].len() || run.c.col_stride != m {
        return None;
    }
    // Columns of B that lie in rows are loaded with all that is between them.
    let (wanted, between) = (times_in(lanes, m).min(n), (k - 1) * n);
    let span = match b_is_in_columns {
        true if run.b.col_stride == k => wanted * k,
        false if run.b.row_stride == n && run.b.col_stride == 1 => between + wanted,
        _ => return None,
    };
    let sources = 1 + usize::from(span > lanes && kernels[1][k - 1][mode].is_some());
    let group = wanted.min(match b_is_in_columns {
        true => times_in(sources * lanes, k),
        false => (sources * lanes).saturating_sub(between),
    });
    Some((kernels[sources - 1][k - 1][mode]?, group)).filter(|_| group > 1)
}
