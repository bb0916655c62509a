//! What a warp's memory request would cost a GPU, in sectors and bank conflicts.

use crate::lanes::{self, Lanes, Mask, WARP_SIZE};
use crate::memory::Space;
use crate::program::{Access, Action};
use crate::report::Counts;

const SECTOR_BYTES: u64 = 32;
const BANK_BYTES: usize = 4;
/// What the 32 banks deliver in one pass.
const PASS_BYTES: usize = 32 * BANK_BYTES;

pub(super) fn count(
    counts: &mut Counts,
    access: &Access,
    space: Space,
    addresses: &Lanes,
    active: Mask,
) {
    match (&access.action, space) {
        (Action::Atomic(_), _) => counts.atomics += u64::from(active.count_ones()),
        (Action::Load, Space::Global) => {
            counts.global_loads += 1;
            counts.global_load_bytes += u64::from(active.count_ones()) * access.width() as u64;
            counts.global_load_sectors += sectors(addresses, active);
        }
        (Action::Store, Space::Global) => {
            counts.global_stores += 1;
            counts.global_store_sectors += sectors(addresses, active);
        }
        (action, Space::Shared) => {
            match action {
                Action::Load => counts.shared_loads += 1,
                _ => counts.shared_stores += 1,
            }
            counts.shared_bank_conflicts += bank_conflicts(addresses, active, access.width());
        }
        _ => {}
    }
}

/// Calls `visit` once for each distinct value of `address >> shift`.
#[inline(always)]
fn for_distinct(addresses: &Lanes, active: Mask, shift: u32, mut visit: impl FnMut(u64)) {
    let (mut units, mut count) = ([0; WARP_SIZE], 0);
    let (mut last, mut sorted) = (u64::MAX, true);
    for lane in lanes::each(active) {
        let unit = addresses[lane] >> shift;
        units[count % WARP_SIZE] = unit;
        sorted &= count == 0 || unit >= last;
        count += usize::from(unit != last);
        last = unit;
    }
    if !sorted {
        units[..count].sort_unstable();
    }
    units[..count]
        .chunk_by(u64::eq)
        .for_each(|run| visit(run[0]));
}

fn sectors(addresses: &Lanes, active: Mask) -> u64 {
    let mut count = 0;
    for_distinct(addresses, active, SECTOR_BYTES.ilog2(), |_| count += 1);
    count
}

/// A request is served in phases of as many lanes as one pass can satisfy. Within a phase, lanes
/// that want the same word share it, and different words of one bank take a pass each.
fn bank_conflicts(addresses: &Lanes, active: Mask, width: usize) -> u64 {
    let shift = width.max(BANK_BYTES).ilog2();
    let phase_lanes = PASS_BYTES >> shift;
    let bank = |unit: u64| unit as usize & (phase_lanes - 1) & (WARP_SIZE - 1);
    let mut conflicts = 0;
    for first in (0..WARP_SIZE).step_by(phase_lanes) {
        let phase = active & (Mask::MAX >> (WARP_SIZE - phase_lanes)) << first;
        let mut served = [0; WARP_SIZE];
        let units = || lanes::each(phase).map(|lane| addresses[lane] >> shift);
        units().for_each(|unit| served[bank(unit)] = unit);
        if units().all(|unit| served[bank(unit)] == unit) {
            continue;
        }
        let mut passes = [0; WARP_SIZE];
        for_distinct(addresses, phase, shift, |unit| passes[bank(unit)] += 1);
        conflicts += passes.into_iter().fold(1, u64::max) - 1;
    }
    conflicts
}
