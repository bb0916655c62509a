//! The tiling study, against counts that can be worked out on paper.

use glass_bench::tiling::{Study, Style, Tally, Variant, tables};
use glass_bench::{Bench, DeviceArgs, GpuTimer};
use glass_peers::Dims;

use crate::commands::run;

const CUBE: Dims = Dims {
    m: 32,
    n: 32,
    k: 64,
};
const RAGGED: Dims = Dims { m: 33, n: 5, k: 17 };

fn bench() -> Bench {
    DeviceArgs { emulator: true }.open().unwrap()
}

#[test]
fn reads_per_output_fall_from_2k_to_2k_over_the_width() {
    let bench = bench();
    let mut study = Study::new(&bench.stream, CUBE).unwrap();
    for variant in Variant::ALL {
        let outcome = study.variant(variant, &mut Tally::of).unwrap();
        let reuse = if variant.style == Style::Untiled {
            1
        } else {
            variant.width
        };
        let reads = outcome.product.reads as usize;
        assert_eq!(reads, CUBE.m * CUBE.n * 2 * CUBE.k / reuse, "{variant}");
        assert!(outcome.padding.is_none(), "{variant}");
    }
}

#[test]
fn only_the_transposed_tiles_have_bank_conflicts() {
    let bench = bench();
    let mut study = Study::new(&bench.stream, CUBE).unwrap();
    for variant in Variant::ALL
        .into_iter()
        .filter(|variant| variant.width >= 4)
    {
        // For each warp and pair of tiles, both stores and every load of B conflict: 32 ways at
        // width 32, and 8 at width 16, where a warp's 16 columns fall in two banks.
        let width = variant.width;
        let extra_passes = match variant.style {
            Style::Conflicting => (2 + width) * (width * width / 32 - 1),
            _ => 0,
        };
        let expected = CUBE.m * CUBE.n / 32 * (CUBE.k / width) * extra_passes;
        let counts = study.variant(variant, &mut Tally::of).unwrap().product;
        assert_eq!(counts.bank_conflicts as usize, expected, "{variant}");
    }
}

#[test]
fn padding_costs_memory_and_a_step_where_guards_do_not() {
    let bench = bench();
    let mut study = Study::new(&bench.stream, RAGGED).unwrap();
    for variant in Variant::ALL {
        let padding = study.variant(variant, &mut Tally::of).unwrap().padding;
        assert_eq!(
            padding.is_some(),
            variant.style == Style::Padded && variant.width > 1,
            "{variant}"
        );
        if let Some(padding) = padding.filter(|_| variant.width == 16) {
            assert_eq!(padding.bytes, 4 * (48 * 32 + 32 * 16 + 48 * 16));
            assert_eq!(padding.step.reads, 33 * 17 + 17 * 5 + 33 * 5);
        }
    }
}

#[test]
fn a_kernel_that_does_nothing_fails_the_check() {
    let bench = bench();
    let mut study = Study::new(&bench.stream, RAGGED).unwrap();
    study.variant(Variant::ALL[0], &mut Tally::of).unwrap();
    let error = study
        .variant(Variant::ALL[0], &mut |_| Ok(()))
        .err()
        .unwrap();
    assert!(
        error.to_string().starts_with("untiled: C[0, 0] is NaN"),
        "{error}"
    );
}

#[test]
fn the_table_of_times_has_every_variant_and_says_why_it_lacks_cublas() {
    let (bench, mut out) = (bench(), Vec::new());
    let mut study = Study::new(&bench.stream, RAGGED).unwrap();
    let timer = GpuTimer::new(&bench.stream).unwrap();
    tables::times(&mut out, &mut study, RAGGED, &timer).unwrap();
    let text = String::from_utf8(out).unwrap();
    assert!(
        text.starts_with("No cuBLAS: ") && text.contains("the step's time"),
        "{text}"
    );
    assert!(
        Variant::ALL
            .iter()
            .all(|variant| text.contains(&format!("| {variant} "))),
        "{text}"
    );
}

#[test]
fn the_command_prints_counts_padding_and_occupancy() {
    let (succeeded, printed) = run(&["tiling", "9", "7", "33"], &[("GLASS_DEVICE", "cpu")]);
    let squeezed = printed.replace(' ', "");
    assert!(
        succeeded && printed.ends_with("Every variant equals the oracle.\n"),
        "{printed}"
    );
    assert!(squeezed.contains("|untiled|66.00|"), "{printed}");
    assert!(squeezed.contains("|padded32|20480|866%|"), "{printed}");
    assert!(
        squeezed.contains("|guarded32|40|8192|1|16|1|18|threads|67%|"),
        "{printed}"
    );
}

#[test]
fn the_command_refuses_what_it_cannot_study() {
    for (arguments, reason) in [
        (
            &["tiling", "--emulator", "4", "0", "4"][..],
            "0 is not in 1..=",
        ),
        (&["tiling", "--emulator", "4", "4"], "3 values required"),
        (
            &["tiling", "--emulator", "1000000000", "4", "1000000000"],
            "memory",
        ),
    ] {
        let (succeeded, printed) = run(arguments, &[]);
        assert!(!succeeded && printed.contains(reason), "{printed}");
    }
}
