//! Released results never change, not even if the library and the oracle change together.
//!
//! `hashes.txt` has a line for each operation: a hash of its results in `f32`, and in `f64`. A new
//! operation adds a line, which the failing test prints, and none is ever edited.
//!
//! `tests/wasm` builds this module too, so outside its tests it does not use the test kit.

mod fused;
pub mod hard_roundings;
mod inputs;
mod ledger;

use glass_l1::{Result, Stream};
use glass_operations::all;
use glass_test_data::TestScalar;
#[cfg(test)]
use glass_testkit::{gpu_variants, streams};

use ledger::{Flavour, Ledger};

const HASHES: &str = include_str!("hashes.txt");

fn record<T: TestScalar>(stream: &Stream) -> Result<Ledger<'_>> {
    let mut ledger = Ledger {
        stream,
        flavour: Flavour::Plain,
        hashes: Default::default(),
    };
    for flavour in Flavour::ALL {
        ledger.flavour = flavour;
        for operation in all::<T>().iter().filter(|each| each.variant.is_empty()) {
            inputs::record(&mut ledger, operation)?;
        }
    }
    fused::record::<T>(&mut ledger)?;
    Ok(ledger)
}

pub fn assert_released(stream: &Stream) -> Result<()> {
    let (single, double) = (record::<f32>(stream)?.hashes, record::<f64>(stream)?.hashes);
    let line = |(name, hash): (&&str, &u64)| format!("{name} {hash:016x} {:016x}", double[name]);
    let lines: Vec<_> = single.iter().map(line).collect();
    let is_new = |line: &&String| !HASHES.lines().any(|released| released == *line);
    let new: Vec<_> = lines.iter().filter(is_new).collect();
    assert!(
        new.is_empty(),
        "these are not in hashes.txt, on {stream:?}: {new:#?}"
    );
    assert_eq!(
        lines.len(),
        HASHES.lines().count(),
        "an operation was not run"
    );
    Ok(())
}

#[test]
fn every_operation_has_its_released_bits() -> Result<()> {
    streams().iter().try_for_each(assert_released)
}

#[test]
fn multiply_adds_near_a_tie_round_once() -> Result<()> {
    streams().iter().try_for_each(hard_roundings::assert_on)
}

#[test]
fn every_build_of_the_gpu_kernels_has_the_released_bits() -> Result<()> {
    gpu_variants()
        .iter()
        .try_for_each(|gpu| assert_released(&gpu.stream()?))
}

#[test]
fn every_function_of_the_levels_has_a_row_and_a_hash() {
    let roots = [
        include_str!("../../../../../glass-l1/src/lib.rs"),
        include_str!("../../../../../glass-l3/src/lib.rs"),
    ]
    .map(|root| root.replace("#[doc(hidden)]\npub use", "use"));
    let exports = roots
        .iter()
        .flat_map(|root| root.split("\npub use ").skip(1));
    let lists = exports.filter_map(|export| export.split_once(';')?.0.rsplit_once("::"));
    let names = lists.flat_map(|(_, list)| list.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let functions: Vec<_> = names
        .filter(|name| name.starts_with(char::is_lowercase))
        .collect();
    assert!(all::<f32>().iter().all(|row| functions.contains(&row.name)));
    // These are fused kernels, whose hashes come from `fused.rs`.
    let decompositions =
        ["det", "eigh", "lstsq", "qr", "svd"].map(|name| format!("{name}_batched"));
    for name in functions {
        let has_hash = HASHES
            .lines()
            .any(|line| line.split(' ').next() == Some(name));
        let has_row = all::<f32>().iter().any(|row| row.name == name);
        assert!(
            (has_hash && (has_row || decompositions.iter().any(|each| each == name)))
                || name == "preload",
            "{name}"
        );
    }
}
