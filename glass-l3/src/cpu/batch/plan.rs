//! Choosing the kernels for a run of small products, on one thread.

use glass_core::backend::simd::{Element, Isa, Level};
use glass_core::with_simd;

use super::kernels::{Kernels, mode, times_in};
use super::run::Run;
use super::tiling;

/// # Safety
/// The run suits the [kernels](super::kernels).
#[inline(always)]
pub unsafe fn multiply<T: Element>(level: Level, run: &mut Run<T>) {
    run.join_members();
    // SAFETY: the caller's promise.
    with_simd!(level, simd => unsafe { multiply_with(simd, run) })
}

#[inline(always)]
unsafe fn multiply_with<S: Isa, T: Element>(simd: S, run: &Run<T>) {
    let (kernels, lanes) = (&Kernels::<S, T>::ALL, Kernels::<S, T>::LANES);
    let Run { m, n, k, .. } = *run;
    if m <= 2 * lanes && k <= kernels.held[0].len() && (run.b.row_stride == 1 || k == 1) {
        let is_packed = run.b.col_stride == k && run.c.col_stride == m;
        let mode = if !is_packed || run.beta != T::zero() {
            mode::GENERAL
        } else if run.is_plain() {
            mode::PLAIN
        } else {
            mode::STREAMING
        };
        // Three columns taken in pairs save one step, and the odd one costs more than that.
        let fewest_to_a_vector = if n == 3 { 3 } else { 2 };
        if is_packed && n > 1 && fewest_to_a_vector * m <= lanes && k <= kernels.spread[0].len() {
            let wanted = times_in(lanes, m).min(n);
            let sources = match wanted * k > lanes && kernels.spread[1][k - 1][mode].is_some() {
                true => 2,
                false => 1,
            };
            if let Some(kernel) = kernels.spread[sources - 1][k - 1][mode] {
                let group = wanted.min(times_in(sources * lanes, k));
                // SAFETY: the conditions above are the kernel's, and it exists only if two columns
                // of B fit its sources.
                return unsafe { kernel(simd, run, group) };
            }
        }
        if let Some(kernel) = kernels.held[usize::from(m > lanes)][k - 1][mode] {
            // SAFETY: the conditions above are the kernel's.
            return unsafe { kernel(simd, run) };
        }
    }
    // SAFETY: the caller's promise.
    unsafe { tiling::multiply(simd, run) }
}
