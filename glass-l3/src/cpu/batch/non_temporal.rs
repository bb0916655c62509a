//! Outputs too large for any cache are computed into L1 and written with non-temporal stores. An
//! ordinary store first reads its line from memory, which is a third of a shared-A batch's traffic.

use std::arch::x86_64::{__m128i, _mm_loadu_si128, _mm_sfence, _mm_stream_si128};
use std::mem::MaybeUninit;

use glass_core::backend::simd::{Element, InstructionSet};

use crate::cpu::cache::l3_bytes;
use crate::cpu::kernels::plan;
use crate::cpu::run::Run;

/// A smaller C may still be in L3 when the caller reads it, and so may one that takes under half of a large
/// L3 (`shared/f32/14x7x14/100000` on a Xeon).
const NON_TEMPORAL_FROM_BYTES: usize = 32 << 20;
/// Small enough that computing one block overlaps with writing the last.
const BLOCK_BYTES: usize = 2 << 10;
const LINE: usize = 64;

#[repr(align(64))]
struct Buffer([MaybeUninit<u8>; BLOCK_BYTES + LINE]);

/// Whether C is one large stretch of memory that is not read, with members that fit a block.
pub fn suits<T: Element>(run: &Run<T>) -> bool {
    let bytes = (run.m * run.n).saturating_mul(size_of::<T>());
    let is_one_stretch = !run.listed && run.c.step == bytes && run.c.col_stride == run.m;
    is_one_stretch
        && run.beta == T::zero()
        && bytes <= BLOCK_BYTES
        && bytes * run.count >= NON_TEMPORAL_FROM_BYTES
        && bytes * run.count >= l3_bytes() / 2
}

/// # Safety
/// The run suits the [kernels](crate::cpu::kernels), and is part of one that [`suits`].
pub unsafe fn multiply<T: Element>(level: InstructionSet, run: &Run<T>) {
    let mut buffer = Buffer([MaybeUninit::uninit(); BLOCK_BYTES + LINE]);
    let buffer = buffer.0.as_mut_ptr().cast::<u8>();
    let (members, mut to, mut waiting) = (BLOCK_BYTES / run.c.step, run.c.at.cast::<u8>(), 0);
    // SAFETY: under a line of whole elements waits between blocks, so each block fits the buffer and
    // is aligned. The `waiting` bytes have been computed, and belong at `to`, inside C.
    unsafe {
        for start in (0..run.count).step_by(members) {
            let mut part = run.part(start, members);
            part.c.at = buffer.add(waiting).cast();
            waiting += part.count * run.c.step;
            plan::multiply(level, &mut part);
            let written = write_lines(buffer, to, waiting);
            (to, waiting) = (to.add(written), waiting - written);
            buffer.add(written).copy_to(buffer, waiting);
        }
        buffer.copy_to_nonoverlapping(to, waiting);
        // Non-temporal stores are not ordered with the release that ends this thread's work.
        _mm_sfence();
    }
}

/// Copies up to the last line boundary of the destination, and returns how many bytes that was.
///
/// # Safety
/// `bytes` are readable at `from` and writable at `to`. A fence comes before they are next used.
#[inline(always)]
unsafe fn write_lines(from: *const u8, to: *mut u8, bytes: usize) -> usize {
    let mut done = (to.addr().wrapping_neg() % LINE).min(bytes);
    // SAFETY: the caller's promise, and the stores start on a line boundary.
    unsafe {
        if done > 0 {
            from.copy_to_nonoverlapping(to, done);
        }
        while done + LINE <= bytes {
            for _ in 0..LINE / size_of::<__m128i>() {
                _mm_stream_si128(to.add(done).cast(), _mm_loadu_si128(from.add(done).cast()));
                done += size_of::<__m128i>();
            }
        }
    }
    done
}
