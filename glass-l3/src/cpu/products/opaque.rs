//! Keeping the compiler from rewriting a kernel's addresses and the order of its steps.

use glass_core::backend::simd::{Isa, Vector};

/// The same pointer, which the compiler cannot follow. It would otherwise keep an address for each
/// element of a block, in memory, and advance them all.
#[inline(always)]
#[allow(
    unused_mut,
    clippy::pointers_in_nomem_asm_block,
    reason = "the instruction is empty, where there is one"
)]
pub fn opaque<T>(mut pointer: *mut T) -> *mut T {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: it does nothing.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) pointer, options(pure, nomem, nostack, preserves_flags));
    }
    pointer
}

/// The same vector, computed by this point. The compiler would otherwise finish one accumulator after another,
/// with all their factors loaded first, which is more than the 16 registers of AVX2 hold.
#[inline(always)]
pub fn computed_here<S: Isa, V: Vector<S>>(vector: V) -> V {
    #[cfg(target_arch = "x86_64")]
    if const { matches!(S::KIND, glass_core::backend::simd::Kind::Avx2) } {
        use std::{arch::x86_64::__m256, mem::transmute_copy};
        #[inline]
        #[target_feature(enable = "avx")]
        fn pin(mut bits: __m256) -> __m256 {
            // SAFETY: it does nothing.
            unsafe {
                std::arch::asm!("/* {0} */", inout(ymm_reg) bits, options(nomem, nostack, preserves_flags));
            }
            bits
        }
        // SAFETY: the vector's token shows that the CPU has AVX2, and its bits are one register's.
        return unsafe { transmute_copy(&pin(transmute_copy(&vector))) };
    }
    vector
}
