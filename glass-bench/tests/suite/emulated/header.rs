//! The device header's benchmark, as a user runs it.

use glass_bench::EMULATED_TIMES;

use crate::commands::run;

#[test]
fn every_emulated_pair_has_the_librarys_bits() {
    let (succeeded, printed) = run(&["header", "--emulator"], &[]);
    assert!(succeeded && printed.contains(EMULATED_TIMES), "{printed}");
    // Six sizes, two types and two thread counts.
    for function in ["/gemm_batched_1d/", "/gemm_strided_batched_1d/"] {
        assert_eq!(
            printed
                .lines()
                .filter(|line| line.contains(function) && line.contains("a plain loop: "))
                .count(),
            24,
            "{printed}"
        );
    }
}
