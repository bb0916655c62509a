//! What the study takes from the emulator's counters.

use anyhow::Result;
use glass_emulator::Counts;

/// Totals over some launches. All but the reads count requests of whole warps.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    /// Floats that threads read from global memory.
    pub reads: u64,
    /// The 32-byte sectors that global loads touch.
    pub load_sectors: u64,
    /// The same for stores.
    pub store_sectors: u64,
    /// Instructions of any kind.
    pub instructions: u64,
    /// Loads from shared memory.
    pub shared_loads: u64,
    /// Arrivals at a barrier.
    pub barriers: u64,
    /// Extra passes over the shared-memory banks.
    pub bank_conflicts: u64,
}

impl Tally {
    /// Counts all that `work` launches on the emulator.
    pub fn of(work: &mut dyn FnMut() -> Result<()>) -> Result<Self> {
        let (result, launches) = glass_emulator::load()?.launches(work);
        let total =
            |count: fn(&Counts) -> u64| launches.iter().map(|launch| count(&launch.counts)).sum();
        result.map(|()| Self {
            reads: total(|counts| counts.global_load_bytes / size_of::<f32>() as u64),
            load_sectors: total(|counts| counts.global_load_sectors),
            store_sectors: total(|counts| counts.global_store_sectors),
            instructions: total(|counts| counts.instructions),
            shared_loads: total(|counts| counts.shared_loads),
            barriers: total(|counts| counts.barriers),
            bank_conflicts: total(|counts| counts.shared_bank_conflicts),
        })
    }
}
