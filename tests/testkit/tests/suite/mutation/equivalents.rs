//! The mutants that survive, and why each cannot change a result.

use std::collections::BTreeMap;

use glass_core::backend::Kernel;

use super::mutants::Damage::{self, *};

/// The start of some modules' names, a damage, and how many such mutants survive in each module.
const EQUIVALENTS: &[(&str, Damage, usize)] = &[
    // For tiles of side 3 and 4, the entry and the exit of the unrolled loop over k. Their chains have
    // at least 9 terms, so either damage only leaves more of them to the plain loop that follows.
    ("l3/small/small_chains", GuardFlipped, 4),
    // The swap and the pass of the fourth column, which has no rows below it.
    ("l3/invert/invert_4_", GuardFlipped, 2),
    ("l3/invert/invert_4_", LoadMisaligned, 3),
    // Stores that write back a column which an earlier pass has finished.
    ("l3/blocked/lu_in_place", GuardFlipped, 3),
    // NVRTC copies the loop for a unit triangle, and that copy's reciprocals go unused.
    ("l3/blocked/substitute_many_f32", ShuffleChanged, 8),
    // The barrier that protects a block's previous panel, which an update does not have.
    ("l3/baseline_update/", BarrierRemoved, 1),
    ("l3/pipelined_update/", BarrierRemoved, 1),
    ("l3/tensor_update/", BarrierRemoved, 2),
];

/// `survivors` holds the lines of each module's surviving mutants.
pub fn assert_listed(kernels: &[&Kernel], survivors: &BTreeMap<(&str, Damage), Vec<usize>>) {
    let mut listed = BTreeMap::new();
    for module in kernels.iter().flat_map(|kernel| kernel.modules) {
        let own = EQUIVALENTS
            .iter()
            .filter(|entry| module.name.starts_with(entry.0));
        listed.extend(own.map(|&(_, damage, count)| ((module.name, damage), count)));
    }
    let found: BTreeMap<_, _> = survivors
        .iter()
        .map(|(&key, lines)| (key, lines.len()))
        .collect();
    assert_eq!(found, listed, "survivors by line: {survivors:?}");
}
