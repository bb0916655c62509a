//! The `tune` command, on the emulator's event times.

use std::fs;
use std::path::Path;

use glass_bench::tune::{Trial, problem_of};
use glass_bench::{DeviceArgs, EMULATED_TIMES};
use glass_core::backend::Backend;

use crate::commands::run;
use crate::{cases, folder};

const SMALL: &str = "gemm/f32/cc/8x8x16";

fn tune(output: &Path, filters: &[&str]) -> (bool, String) {
    let arguments = ["tune", "--emulator", "--output", output.to_str().unwrap()];
    run(&[&arguments, filters].concat(), &[])
}

#[test]
fn the_choice_with_the_least_time_wins() {
    let bench = DeviceArgs { emulator: true }.open().unwrap();
    let winners = [SMALL, "gemm/f64/rc/2048x32x32"].map(|name| {
        let case = cases(name)[0];
        let trial = Trial::run(&bench, case, problem_of(case).unwrap()).unwrap();
        let (winner, least) = trial.fastest().unwrap();
        let times = || trial.candidates.iter().map(|candidate| candidate.1);
        assert!(times().all(|seconds| seconds >= least), "{trial:?}");
        // Each choice was really launched, and the built-in one is among them.
        assert!(times().any(|seconds| seconds > least), "{trial:?}");
        assert!(
            times().any(|seconds| seconds == trial.built_in),
            "{trial:?}"
        );
        winner.clone()
    });
    assert_ne!(winners[0], winners[1]);
}

#[test]
fn the_written_table_loads_and_has_a_choice_for_each_case() {
    let output = folder("tune").join("table.txt");
    let filters = ["gemm/f32/cc,rr/8x8x16", "shared,strided,list/f64/3x5x7/20"];
    let (succeeded, printed) = tune(&output, &filters);
    assert!(
        succeeded && printed.starts_with("Tuning 4 cases") && printed.contains(EMULATED_TIMES),
        "{printed}"
    );

    let bench = DeviceArgs { emulator: true }.open().unwrap();
    bench.device.load_tuning(&output).unwrap();
    let Backend::Cuda(gpu) = bench.stream.backend() else {
        panic!("not a GPU")
    };
    for case in filters.into_iter().flat_map(cases) {
        let problem = problem_of(case).unwrap();
        let choice = gpu.with_tuning(|table| {
            table
                .entries()
                .iter()
                .find(|entry| entry.0 == problem)
                .cloned()
        });
        let (_, choice) = choice.unwrap();
        assert!(
            glass_l3::tuning_candidates(&bench.stream, &problem).contains(&choice),
            "{case}"
        );
    }
}

#[test]
fn verbose_times_every_named_case_but_layouts_share_a_line() {
    let output = folder("tune-verbose").join("table.txt");
    let names = [
        "strided/f32/2x3x2/5",
        "strided/f32/rcr/2x3x2/5",
        "indexed/f32/2x2x2/5",
    ];
    let (succeeded, printed) = tune(&output, &[&["--verbose", "--quick"], &names[..]].concat());
    assert!(succeeded, "{printed}");
    for name in names {
        let lines: Vec<_> = printed.lines().filter(|line| line.contains(name)).collect();
        let choices: usize = lines[0].split('|').nth(2).unwrap().trim().parse().unwrap();
        assert_eq!(lines.len(), 1 + choices, "{printed}");
    }
    let table = fs::read_to_string(&output).unwrap();
    assert_eq!(
        table
            .lines()
            .filter(|line| line.starts_with("strided"))
            .count(),
        1,
        "{table}"
    );
}

#[test]
fn an_old_table_is_replaced_whole_and_never_written_into() {
    let folder = folder("tune-replace");
    let [output, held] = ["table.txt", "held"].map(|name| folder.join(name));
    fs::write(&output, "old").unwrap();
    // A second name for the old file stands for a reader that has it open.
    fs::hard_link(&output, &held).unwrap();

    let (succeeded, printed) = tune(&output, &["sum/f32/100"]);
    assert!(
        !succeeded && printed.contains("only products are tuned"),
        "{printed}"
    );
    assert_eq!(fs::read_to_string(&output).unwrap(), "old");

    assert!(tune(&output, &[SMALL]).0);
    assert!(
        fs::read_to_string(&output)
            .unwrap()
            .starts_with("glass-tuning 1\n")
    );
    assert_eq!(fs::read_to_string(&held).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn an_output_that_cannot_be_written_fails_before_any_timing() {
    let folder = folder("tune-unwritable");
    for output in [folder.join("no/such/folder"), folder] {
        let (succeeded, printed) = tune(&output, &[SMALL]);
        assert!(
            !succeeded && printed.contains("cannot write") && !printed.contains("Tuning"),
            "{printed}"
        );
    }
}

#[test]
fn the_cpu_is_not_tuned() {
    let output = folder("tune-cpu").join("table.txt");
    let (succeeded, printed) = run(
        &["tune", "-o", output.to_str().unwrap()],
        &[("GLASS_DEVICE", "cpu")],
    );
    assert!(
        !succeeded && printed.contains("only a GPU is tuned"),
        "{printed}"
    );
    assert!(!output.exists());
}

#[test]
fn a_fit_rewrites_the_coefficients_that_its_cases_depend_on() {
    let folder = folder("tune-fit");
    let fitted = folder.join("fitted.rs");
    let (succeeded, printed) = tune(
        &folder.join("table.txt"),
        &[SMALL, "--fit", fitted.to_str().unwrap()],
    );
    assert!(
        succeeded && printed.contains("Fitted to 1 cases"),
        "{printed}"
    );
    let (written, built_in) = (
        fs::read_to_string(fitted).unwrap(),
        glass_l3::Speeds::built_in().to_string(),
    );
    assert!(include_str!("../../../../glass-l3/src/cuda/speeds/fitted.rs").ends_with(&built_in));
    let changed = Vec::from_iter(built_in.lines().filter(|line| !written.contains(line)));
    assert!(
        changed.iter().any(|line| line.contains("Small")),
        "{written}"
    );
    // The case is in `f32`.
    assert!(
        !changed.iter().any(|line| line.contains("tensor")),
        "{written}"
    );
}
