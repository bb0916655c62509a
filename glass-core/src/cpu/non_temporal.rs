//! Copying with stores that bypass the cache.
//!
//! An ordinary store first reads the line that it overwrites, which is a third of a long copy's traffic.
//! `memcpy` avoids that only if it is given the whole copy at once. Staging a transfer piece by piece on
//! the Xeon beside an H200, `memcpy` gave 0.45 to 0.9 of `cuMemcpy`'s speed, 16-byte non-temporal stores
//! 0.8 to 0.9, and 32-byte ones to four pages at once 1.05 to 1.35.

/// Whether this target has such stores. Where it has none, [`copy`] is an ordinary copy.
pub const IS_AVAILABLE: bool = cfg!(target_arch = "x86_64");

/// Copies `bytes`. The cache lines of `to` that it fills are written with non-temporal stores.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`], and this thread calls [`fence`] before anything else
/// touches the destination.
#[inline]
pub unsafe fn copy(from: *const u8, to: *mut u8, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe { copy_pages::<1>(from, to, bytes) }
}

/// Copying several pages side by side keeps more reads in flight on a Xeon, but is a third as fast on a Zen 3.
#[inline(always)]
unsafe fn copy_pages<const PAGES: usize>(from: *const u8, to: *mut u8, bytes: usize) {
    // SAFETY: the caller's promise, and the CPU is asked for AVX first.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx") {
            return copy_with_avx::<PAGES>(from, to, bytes);
        }
        from.copy_to_nonoverlapping(to, bytes);
    }
}

/// Orders this thread's non-temporal stores before its later ones. Not even a release store does that.
#[inline]
pub fn fence() {
    #[cfg(target_arch = "x86_64")]
    #[allow(unused_unsafe, reason = "the oldest supported compiler needs it")]
    // SAFETY: a fence touches no memory, and SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}

/// [`copy`] and [`fence`], for long slices of one length.
pub fn copy_slice(from: &[u8], to: &mut [u8]) {
    assert_eq!(from.len(), to.len());
    // SAFETY: the slices have this length and cannot overlap, and the fence comes before `to` is given back.
    unsafe {
        match super::simd::is_intel() {
            true => copy_pages::<4>(from.as_ptr(), to.as_mut_ptr(), to.len()),
            false => copy(from.as_ptr(), to.as_mut_ptr(), to.len()),
        }
    }
    fence();
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
unsafe fn copy_with_avx<const PAGES: usize>(from: *const u8, to: *mut u8, bytes: usize) {
    use std::arch::x86_64::{_mm256_loadu_si256, _mm256_stream_si256};

    use super::{CACHE_LINE, PAGE};

    const VECTOR: usize = 32;
    let start = (to.addr().wrapping_neg() % CACHE_LINE).min(bytes);
    let pages_end = bytes - (bytes - start) % (PAGES * PAGE);
    let lines_end = bytes - (bytes - start) % CACHE_LINE;
    // SAFETY: every offset is below `bytes`, and those from `start` to `lines_end` are aligned in `to`.
    unsafe {
        let copy_line = |line: usize| {
            for at in [line, line + VECTOR] {
                _mm256_stream_si256(to.add(at).cast(), _mm256_loadu_si256(from.add(at).cast()));
            }
        };
        if start > 0 {
            from.copy_to_nonoverlapping(to, start);
        }
        for pages in (start..pages_end).step_by(PAGES * PAGE) {
            for line in (pages..pages + PAGE).step_by(CACHE_LINE) {
                (0..PAGES).for_each(|page| copy_line(line + page * PAGE));
            }
        }
        (pages_end..lines_end)
            .step_by(CACHE_LINE)
            .for_each(copy_line);
        if lines_end < bytes {
            (from.add(lines_end)).copy_to_nonoverlapping(to.add(lines_end), bytes - lines_end);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_alignment_and_length_is_copied_and_nothing_beside_it() {
        let from: Vec<u8> = (0..40_000).map(|i| (i % 251) as u8 + 1).collect();
        for (start, len) in
            (0..70).flat_map(|start| [0, 1, 63, 200, 33_001].map(|len| (start, len)))
        {
            let mut to = vec![0; from.len()];
            super::copy_slice(&from[3..3 + len], &mut to[start..start + len]);
            assert_eq!(to[start..start + len], from[3..3 + len]);
            assert!(
                to[..start]
                    .iter()
                    .chain(&to[start + len..])
                    .all(|&byte| byte == 0)
            );
        }
    }
}
