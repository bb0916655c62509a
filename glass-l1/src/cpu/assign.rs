//! Copying, which needs no arithmetic and so has faster ways than the other updates.

use glass_core::backend::Cpu;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::update::{Role, UNCACHED_BYTES, Update};

#[derive(Clone, Copy)]
pub struct Assign;

impl<T: Element> Update<T, 2> for Assign {
    const ROLES: [Role; 2] = [Role::In, Role::Out];

    #[inline(always)]
    fn apply<S: Isa, V: Vector<S, Element = T>>(self, [from, to]: &mut [V; 2]) {
        *to = *from;
    }

    #[inline(always)]
    unsafe fn on_contiguous(self, _: Cpu, [from, to]: [*mut T; 2], len: usize, footprint: usize) {
        // SAFETY: the caller vouches for `len` elements of each, and `to` aliases nothing.
        unsafe {
            match footprint < UNCACHED_BYTES {
                true => to.copy_from_nonoverlapping(from, len),
                false => copy_past_cache(from.cast::<u8>(), to.cast(), len * size_of::<T>()),
            }
        }
    }
}

/// Copies with stores that bypass the cache. An ordinary store first reads the line that it is
/// about to overwrite, which is a third of a long copy's traffic.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[cfg(target_arch = "x86_64")]
unsafe fn copy_past_cache(from: *const u8, to: *mut u8, bytes: usize) {
    use std::arch::x86_64::{__m128i, _mm_loadu_si128, _mm_sfence, _mm_stream_si128};

    const LINE: usize = 64;
    let head = (to.addr().wrapping_neg() % LINE).min(bytes);
    let tail = bytes - (bytes - head) % LINE;
    // SAFETY: every offset is below `bytes`, and those that are streamed to are aligned. The fence
    // comes before anything else can touch that memory. SSE2 is part of x86-64.
    unsafe {
        to.copy_from_nonoverlapping(from, head);
        for line in (head..tail).step_by(LINE) {
            let (from, to) = (
                from.add(line).cast::<__m128i>(),
                to.add(line).cast::<__m128i>(),
            );
            for quarter in 0..4 {
                _mm_stream_si128(to.add(quarter), _mm_loadu_si128(from.add(quarter)));
            }
        }
        _mm_sfence();
        to.add(tail)
            .copy_from_nonoverlapping(from.add(tail), bytes - tail);
    }
}

#[cfg(not(target_arch = "x86_64"))]
use std::ptr::copy_nonoverlapping as copy_past_cache;
