//! The sizes of the caches that blocks are cut to fit.

use std::sync::LazyLock;

pub(super) const PAGE: usize = 4096;

/// For a CPU that does not say: the smallest that recent Arm cores have.
const ASSUMED_L2: usize = 512 << 10;

/// The bytes in one core's second-level cache.
#[inline]
pub(super) fn l2_bytes() -> usize {
    // A hypervisor may report anything, so the answer is held to the range of real cores.
    static BYTES: LazyLock<usize> =
        LazyLock::new(|| reported_l2().map_or(ASSUMED_L2, |bytes| bytes.clamp(256 << 10, 2 << 20)));
    *BYTES
}

#[cfg(target_arch = "x86_64")]
#[allow(unused_unsafe, reason = "`__cpuid` is safe only in newer compilers")]
fn reported_l2() -> Option<usize> {
    /// Intel and AMD both put the size here, in KiB.
    const L2_LEAF: u32 = 0x8000_0006;
    const LAST_LEAF: u32 = 0x8000_0000;
    // SAFETY: every x86-64 CPU has the instruction.
    let cpuid = |leaf| unsafe { std::arch::x86_64::__cpuid(leaf) };
    let kibibytes = (cpuid(LAST_LEAF).eax >= L2_LEAF).then(|| cpuid(L2_LEAF).ecx >> 16)?;
    (kibibytes > 0).then_some(kibibytes as usize * 1024)
}

#[cfg(not(target_arch = "x86_64"))]
fn reported_l2() -> Option<usize> {
    None
}
