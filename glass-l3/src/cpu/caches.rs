//! The sizes of the caches. A hypervisor may report anything, so they are held to the range of real CPUs.

use std::sync::LazyLock;

/// For a CPU that does not say: the smallest that recent Arm cores have.
const ASSUMED_L2: usize = 512 << 10;

/// The bytes in one core's second-level cache.
#[inline]
pub fn l2_bytes() -> usize {
    static BYTES: LazyLock<usize> =
        LazyLock::new(|| reported_l2().map_or(ASSUMED_L2, |bytes| bytes.clamp(256 << 10, 2 << 20)));
    *BYTES
}

/// The bytes in the third-level cache that this core shares, or 0 if the CPU does not say.
#[cfg(target_arch = "x86_64")]
#[inline]
pub fn l3_bytes() -> usize {
    /// Intel's and AMD's, which have one format. The third level is the fourth cache in both.
    const LEAVES: [u32; 2] = [4, 0x8000_001d];
    static BYTES: LazyLock<usize> = LazyLock::new(|| {
        let mut caches = LEAVES.into_iter().filter_map(|leaf| cpuid(leaf, 3));
        caches
            .find(|cache| cache.eax >> 5 & 7 == 3)
            .map_or(0, |cache| {
                let (ways, line, sets) = (cache.ebx >> 22, cache.ebx & 0xfff, cache.ecx);
                let factors = [ways, line, sets].map(|less_one| less_one as usize + 1);
                factors.into_iter().product::<usize>().min(512 << 20)
            })
    });
    *BYTES
}

#[cfg(not(target_arch = "x86_64"))]
pub fn l3_bytes() -> usize {
    0
}

#[cfg(target_arch = "x86_64")]
fn reported_l2() -> Option<usize> {
    /// Intel and AMD both put the size here, in KiB.
    const LEAF: u32 = 0x8000_0006;
    let kibibytes = cpuid(LEAF, 0)?.ecx >> 16;
    (kibibytes > 0).then_some(kibibytes as usize * 1024)
}

#[cfg(not(target_arch = "x86_64"))]
fn reported_l2() -> Option<usize> {
    None
}

#[cfg(target_arch = "x86_64")]
#[allow(unused_unsafe, reason = "`__cpuid` is safe only in newer compilers")]
fn cpuid(leaf: u32, subleaf: u32) -> Option<std::arch::x86_64::CpuidResult> {
    // SAFETY: every x86-64 CPU has the instruction.
    let ask = |leaf| unsafe { std::arch::x86_64::__cpuid_count(leaf, subleaf) };
    let last_in_range = ask(leaf & 0x8000_0000).eax;
    (leaf <= last_in_range).then(|| ask(leaf))
}
