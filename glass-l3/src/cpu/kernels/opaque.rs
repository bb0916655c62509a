//! Keeping the compiler from rewriting a kernel's addresses.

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
