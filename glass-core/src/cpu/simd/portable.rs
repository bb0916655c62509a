//! The 128-bit instruction sets, which have no masked loads: the scalar one and NEON.

use fearless_simd::prelude::*;
use fearless_simd::{Fallback, f32x4, f64x2, u8x16};

use super::{Isa, Kind, Vector};
use crate::cpu::fma::software_fma_each;

impl Isa for Fallback {
    const KIND: Kind = Kind::Scalar;
    const REGISTERS: usize = 16;
    type F32 = f32x4<Self>;
    type F64 = f64x2<Self>;
}

#[cfg(target_arch = "aarch64")]
impl Isa for fearless_simd::Neon {
    const KIND: Kind = Kind::Neon;
    const REGISTERS: usize = 32;
    type F32 = f32x4<Self>;
    type F64 = f64x2<Self>;
}

macro_rules! lane_by_lane {
    ($vector:ident, $element:ty) => {
        impl<S: Isa> Vector<S> for $vector<S> {
            type Lanes = u32;
            type Permutation = u8x16<S>;

            #[inline(always)]
            fn fma(self, b: impl SimdInto<Self, S>, c: Self) -> Self {
                let (simd, b) = (self.token(), b.simd_into(self.token()));
                match const { matches!(S::KIND, Kind::Scalar) } {
                    true => software_fma_each(self.to_array(), b.to_array(), c.to_array())
                        .simd_into(simd),
                    false => self.mul_add_precise(b, c),
                }
            }

            #[inline(always)]
            fn lanes(_: S, bits: u32) -> u32 {
                bits
            }

            #[inline(always)]
            unsafe fn load_lanes(simd: S, from: *const $element, lanes: u32) -> Self {
                Self::from_fn(simd, |i| match lanes >> i & 1 {
                    0 => 0.0,
                    // SAFETY: lane `i` is one that the caller vouches for.
                    _ => unsafe { *from.wrapping_add(i) },
                })
            }

            #[inline(always)]
            unsafe fn store_lanes(self, to: *mut $element, lanes: u32) {
                for (i, value) in self.to_array().into_iter().enumerate() {
                    if lanes >> i & 1 == 1 {
                        // SAFETY: lane `i` is one that the caller vouches for.
                        unsafe { *to.wrapping_add(i) = value };
                    }
                }
            }

            #[inline(always)]
            fn permutation(simd: S, sources: &[u32]) -> u8x16<S> {
                let size = size_of::<$element>();
                let source = |byte: usize| sources[byte / size] as usize % Self::LEN;
                u8x16::from_fn(simd, |byte| (source(byte) * size + byte % size) as u8)
            }

            #[inline(always)]
            fn permute(self, bytes: u8x16<S>) -> Self {
                self.swizzle_dyn(bytes)
            }
        }
    };
}

lane_by_lane!(f32x4, f32);
lane_by_lane!(f64x2, f64);
