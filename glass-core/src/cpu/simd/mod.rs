//! The instruction sets, and what `fearless_simd` lacks for matrix kernels: raw and partial loads,
//! lane permutes and transposes.
//!
//! Kernels are generic over `S: Isa` and `T: Element`, and work on `T::Vector<S>`. Each is
//! `#[inline(always)]` under a `simd.vectorize(..)`, or it is compiled without the instructions.

mod instruction_set;
mod portable;
mod prefetch;
mod window;
#[cfg(target_arch = "x86_64")]
mod x86;
#[cfg(target_arch = "x86_64")]
mod x86_squares;

use fearless_simd::{Simd, SimdFloat, SimdFloatElement, SimdInto};

use crate::Scalar;
pub use instruction_set::{InstructionSet, Kind};
pub use prefetch::{prefetch, prefetch_l2};
pub use window::{Window, has_cheap_masked_stores, is_intel, window_span};

/// The most elements in a register.
pub const MOST_LANES: usize = 16;

/// An instruction set that has kernels. A value proves that the CPU supports it.
pub trait Isa: Simd {
    /// Which one, for choosing tile shapes at compile time.
    const KIND: Kind;
    /// The number of vector registers.
    const REGISTERS: usize;
    /// One register of `f32`.
    type F32: Vector<Self, Element = f32>;
    /// One register of `f64`.
    type F64: Vector<Self, Element = f64>;
}

/// A scalar that has a vector in every instruction set.
pub trait Element: Scalar + SimdFloatElement {
    /// One register of this type.
    type Vector<S: Isa>: Vector<S, Element = Self>;
}

impl Element for f32 {
    type Vector<S: Isa> = S::F32;
}

impl Element for f64 {
    type Vector<S: Isa> = S::F64;
}

/// One register of `LEN` floats. Multiply and add with [`fma`](Self::fma), which rounds once.
pub trait Vector<S: Isa>: SimdFloat<S> {
    /// A set of lanes, for partial loads and stores.
    type Lanes: Copy;
    /// A prepared argument for [`permute`](Self::permute).
    type Permutation: Copy;

    /// `self * b + c`, rounded once.
    #[inline(always)]
    fn fma(self, b: impl SimdInto<Self, S>, c: Self) -> Self {
        self.mul_add_precise(b, c)
    }

    /// The lanes whose bits are set. Bits from `LEN` up are ignored.
    fn lanes(simd: S, bits: u32) -> Self::Lanes;

    /// The first `count` lanes, or all of them if there are fewer.
    #[inline(always)]
    fn first(simd: S, count: usize) -> Self::Lanes {
        Self::lanes(simd, (1 << count.min(Self::LEN)) - 1)
    }

    /// # Safety
    /// `from` has `LEN` readable elements.
    #[inline(always)]
    unsafe fn load(simd: S, from: *const Self::Element) -> Self {
        // SAFETY: the caller's promise.
        Self::load_array_ref(simd, unsafe { &*from.cast() })
    }

    /// # Safety
    /// `to` has `LEN` writable elements.
    #[inline(always)]
    unsafe fn store(self, to: *mut Self::Element) {
        // SAFETY: the caller's promise.
        self.store_array(unsafe { &mut *to.cast() });
    }

    /// Loads `lanes`, and sets the others to +0 without touching their memory.
    ///
    /// # Safety
    /// The elements of `from` in `lanes` are readable.
    unsafe fn load_lanes(simd: S, from: *const Self::Element, lanes: Self::Lanes) -> Self;

    /// Stores `lanes`, without touching the others' memory.
    ///
    /// # Safety
    /// The elements of `to` in `lanes` are writable.
    unsafe fn store_lanes(self, to: *mut Self::Element, lanes: Self::Lanes);

    /// Lane `i` is to come from lane `sources[i] % LEN`. `sources` has at least `LEN` entries.
    fn permutation(simd: S, sources: &[u32]) -> Self::Permutation;

    /// Rearranges the lanes.
    fn permute(self, permutation: Self::Permutation) -> Self;

    /// Sets `columns[..LEN]` to the columns of the square whose rows are `stride` apart.
    ///
    /// # Safety
    /// Each of the `LEN` rows has `LEN` readable elements.
    #[inline(always)]
    unsafe fn load_transposed(
        simd: S,
        from: *const Self::Element,
        stride: usize,
        columns: &mut [Self],
    ) {
        for (i, row) in columns[..Self::LEN].iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            *row = unsafe { Self::load(simd, from.add(i * stride)) };
        }
        Self::transpose(columns);
    }

    /// Transposes the square whose rows are `rows[..LEN]`.
    #[inline(always)]
    fn transpose(rows: &mut [Self]) {
        let (rows, half) = (&mut rows[..Self::LEN], Self::LEN / 2);
        for _ in 0..Self::LEN.ilog2() {
            let mut zipped = [rows[0]; MOST_LANES];
            for i in 0..half {
                (zipped[2 * i], zipped[2 * i + 1]) = rows[i].interleave(rows[i + half]);
            }
            rows.copy_from_slice(&zipped[..Self::LEN]);
        }
    }
}

/// The columns of a row-major block that is no larger than a square of registers. Past its last row, that one is
/// repeated, and the columns past its last hold +0.
///
/// # Safety
/// The block's `rows` by `cols` elements are readable, and it has a row.
#[inline(always)]
pub unsafe fn load_partial_square<S: Isa, T: Element>(
    simd: S,
    from: *const T,
    row_stride: usize,
    [rows, cols]: [usize; 2],
) -> [T::Vector<S>; MOST_LANES] {
    use fearless_simd::SimdBase;
    let (mut square, present) = (
        [T::Vector::<S>::splat(simd, T::zero()); MOST_LANES],
        T::Vector::<S>::first(simd, cols),
    );
    for (i, values) in square[..T::Vector::<S>::LEN].iter_mut().enumerate() {
        // SAFETY: the caller's promise.
        *values =
            unsafe { Vector::load_lanes(simd, from.add(i.min(rows - 1) * row_stride), present) };
    }
    Vector::transpose(&mut square);
    square
}

/// `with_simd!(isa, simd => expression)` compiles the expression for each instruction set of the
/// target, with `simd` as its [`Isa`], and runs the one for `isa`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_simd {
    ($isa:expr, $simd:ident => $body:expr) => {
        match $isa {
            $crate::backend::simd::InstructionSet::Scalar($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::backend::simd::InstructionSet::Avx2($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::backend::simd::InstructionSet::Avx512($simd) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::backend::simd::InstructionSet::Neon($simd) => $body,
        }
    };
}
