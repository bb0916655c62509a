//! The mutants that survive, and why each cannot change a result.

use std::collections::BTreeMap;

use super::mutants::Damage::{self, GuardFlipped, ShuffleChanged};

/// A module, some of its kernels, a damage, and how many such mutants survive in each kernel.
const EQUIVALENTS: [(&str, &[&str], Damage, usize); 3] = [
    // The shuffles by which two threads swap half of their slots. At another distance each value
    // still reaches some thread of the warp, and a maximum does not depend on the order.
    ("l1/extremum", &["min_f32", "max_f32"], ShuffleChanged, 3),
    // The upper halves of positions, read from a thread that has already merged with this one, or
    // from itself. A block's positions all share an upper half, unless its own run is longer than
    // 2^32 elements, which no GPU has the memory for.
    ("l1/iamax", &["iamax_f32", "iamax_f64"], ShuffleChanged, 7),
    // A loop on the path for a product with no terms, which a chain never has.
    (
        "l3/batch_chain",
        &["chain_direct_f32", "chain_direct_f64"],
        GuardFlipped,
        1,
    ),
];

/// `survivors` holds the lines of each kernel's surviving mutants.
pub fn assert_listed(file: &str, survivors: &BTreeMap<(&str, Damage), Vec<usize>>) {
    let mut listed = BTreeMap::new();
    for (_, kernels, damage, count) in EQUIVALENTS.into_iter().filter(|entry| entry.0 == file) {
        listed.extend(kernels.iter().map(|&kernel| ((kernel, damage), count)));
    }
    let found: BTreeMap<_, _> = survivors
        .iter()
        .map(|(&key, lines)| (key, lines.len()))
        .collect();
    assert_eq!(
        found, listed,
        "survivors by line of {file}.ptx: {survivors:?}"
    );
}
