//! What the engines do with SIMD registers.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Kind, Vector, prefetch};

/// `vectorized!(cpu, simd => expression)` runs the expression in a function of its own, compiled
/// for the stream's instruction set.
macro_rules! vectorized {
    ($cpu:expr, $simd:ident => $body:expr) => {
        glass_core::with_simd!($cpu.instruction_set(), $simd => $crate::cpu::registers::out_of_line(
            $simd,
            #[inline(always)]
            move || $body,
        ))
    };
}
pub(super) use vectorized;

/// `with_span!(S, strides, SPAN => expression, otherwise)` runs the expression with the constant for
/// windows on vectors of those strides, if the instruction set has any. The strides may be `None`.
macro_rules! with_span {
    ($isa:ty, $strides:expr, $span:ident => $body:expr, $otherwise:expr) => {
        'chosen: {
            if const { $crate::cpu::registers::is_x86::<$isa>() } {
                use glass_core::backend::simd::window_span;
                match Option::from($strides).and_then(|all: [isize; _]| window_span(<$isa>::KIND, all)) {
                    Some(1) => break 'chosen with_span!(@1, $span => $body),
                    Some(2) => break 'chosen with_span!(@2, $span => $body),
                    Some(_) => break 'chosen with_span!(@3, $span => $body),
                    None => {}
                }
            }
            $otherwise
        }
    };
    (@$value:literal, $span:ident => $body:expr) => {{
        const $span: usize = $value;
        $body
    }};
}
pub(super) use with_span;

/// An instruction set that needs no target feature would be inlined, and slow down the others' calls.
#[inline(always)]
pub fn out_of_line<S: Isa, R>(simd: S, kernel: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn call<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }
    if const { is_x86::<S>() } {
        simd.vectorize(kernel)
    } else {
        call(kernel)
    }
}

/// Whether an instruction set is worth the build time of special cases. The portable one need only be right.
pub const fn is_tuned<S: Isa>() -> bool {
    !matches!(S::KIND, Kind::Scalar)
}

pub const fn is_x86<S: Isa>() -> bool {
    matches!(S::KIND, Kind::Avx2 | Kind::Avx512)
}

/// How many elements lie between `address` and the next multiple of a register's size. It is 0
/// with instruction sets that have no masked loads to reach the boundary with.
#[inline(always)]
pub fn elements_to_boundary<S: Isa, T: Element>(address: *const T) -> usize {
    let width = <T::Vector<S>>::LEN;
    if const { is_x86::<S>() } {
        address.addr().wrapping_neg() / size_of::<T>() % width
    } else {
        0
    }
}

/// A whole register, or the lanes whose bits are set and +0 in the others.
///
/// # Safety
/// Those lanes are readable.
#[inline(always)]
pub unsafe fn load<S: Isa, V: Vector<S>>(
    simd: S,
    from: *const V::Element,
    lanes: Option<u32>,
) -> V {
    // SAFETY: the caller's promise.
    unsafe {
        match lanes {
            None => V::load(simd, from),
            Some(bits) => V::load_lanes(simd, from, V::lanes(simd, bits)),
        }
    }
}

/// As [`load`], with `padding` in the other lanes. `None` stands for +0.
///
/// # Safety
/// As there.
#[inline(always)]
pub unsafe fn load_padded<S: Isa, V: Vector<S>>(
    simd: S,
    from: *const V::Element,
    lanes: Option<u32>,
    padding: Option<V::Element>,
) -> V {
    // SAFETY: the caller's promise.
    let loaded = unsafe { load(simd, from, lanes) };
    match (lanes, padding) {
        (Some(lanes), Some(padding)) => {
            V::Mask::from_bitmask(simd, lanes.into()).select(loaded, V::splat(simd, padding))
        }
        _ => loaded,
    }
}

/// A strided vector whose elements have this size is taken to come from beyond the second cache, and is prefetched.
pub const PREFETCHED_BYTES: usize = 512 << 10;

/// Asks for `count` elements some way past `address`, which need not be valid.
#[inline(always)]
pub fn prefetch_ahead<T>(address: *const T, count: usize) {
    /// The best of 1 to 3 KiB for `axpy` and `swap` of 2^22.
    const DISTANCE: usize = 3 << 10;
    const LINE: usize = 64;

    for line in 0..count * size_of::<T>() / LINE {
        prefetch(address.wrapping_byte_add(DISTANCE + line * LINE));
    }
}
