//! The host's part of a large copy, with stores that bypass the cache.
//!
//! `memcpy` sees only one piece at a time, takes it for a small copy, and so reads each line of the
//! destination before writing it. On the Xeon beside an H200, that gave 0.45 to 0.9 of `cuMemcpy`'s
//! speed, 16-byte uncached stores 0.8 to 0.9, and 32-byte ones to four pages at once 1.05 to 1.35.

pub fn copy(from: &[u8], to: &mut [u8]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx") {
        // SAFETY: the CPU has just been asked.
        return unsafe { copy_with_avx(from, to) };
    }
    to.copy_from_slice(from);
}

/// Copying pages side by side keeps more reads from main memory in flight.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
fn copy_with_avx(from: &[u8], to: &mut [u8]) {
    use std::arch::x86_64::{_mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};

    const VECTOR: usize = 32;
    const LINE: usize = 64;
    const PAGE: usize = 4096;
    const PAGES: usize = 4;
    assert_eq!(from.len(), to.len());
    let start = (to.as_ptr().addr().wrapping_neg() % LINE).min(to.len());
    let end = start + (to.len() - start) / (PAGES * PAGE) * (PAGES * PAGE);
    to[..start].copy_from_slice(&from[..start]);
    to[end..].copy_from_slice(&from[end..]);
    let (from, to) = (from.as_ptr(), to.as_mut_ptr());
    for pages in (start..end).step_by(PAGES * PAGE) {
        for line in 0..PAGE / LINE {
            for page in 0..PAGES {
                for part in 0..LINE / VECTOR {
                    let at = pages + page * PAGE + line * LINE + part * VECTOR;
                    // SAFETY: the vector lies below `end`, and is aligned in `to`. The fence comes
                    // before any other access to it.
                    unsafe {
                        _mm256_stream_si256(
                            to.add(at).cast(),
                            _mm256_loadu_si256(from.add(at).cast()),
                        )
                    };
                }
            }
        }
    }
    #[allow(unused_unsafe, reason = "the oldest supported compiler needs it")]
    // SAFETY: a fence touches no memory, and SSE is part of x86-64.
    unsafe {
        _mm_sfence()
    };
}
