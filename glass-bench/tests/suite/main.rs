//! The harness's own tests. None of them depends on how long anything takes.

mod commands;
mod comparisons;
mod damaged_reports;
mod emulated;
mod format_1;
mod gpu;
mod peers;
mod reports;
mod selection;
mod stopwatch;

use glass_bench::Bench;
use glass_bench::compare::Outcome;
use glass_bench::report::Report;
use glass_bench::suite::{Case, Context, DEFAULT_SEED, Options, Platform, Workload, select};
use glass_testkit::empty_folder as folder;

fn cases_on(platform: Platform, filter: &str) -> Vec<Case> {
    select(platform, &[filter], DEFAULT_SEED).unwrap()
}

/// Those of the CPU's suite, or any that are named in full.
fn cases(filter: &str) -> Vec<Workload> {
    cases_on(Platform::Cpu, filter)
        .iter()
        .filter_map(Case::workload)
        .collect()
}

/// Runs the cases quickly, and holds each to having a time and no peer that fails or disagrees.
fn outcomes(bench: &Bench, filters: &[&str]) -> Vec<Outcome> {
    let context = Context::new(
        bench,
        Options {
            quick: true,
            ..Options::default()
        },
    )
    .unwrap();
    let cases = select(Platform::of(bench), filters, DEFAULT_SEED).unwrap();
    sound(cases.iter().map(|case| case.run(&context)).collect())
}

/// The same on the CPU, in a process of its own: a turn waits for the process's other threads to rest.
fn cpu_outcomes(test: &str, filters: &[&str]) -> Vec<Outcome> {
    let out = folder(test);
    let arguments = [
        &["report", "--quick", "--out", out.to_str().unwrap()],
        filters,
    ]
    .concat();
    let (succeeded, printed) = commands::run(&arguments, &[("GLASS_DEVICE", "cpu")]);
    assert!(succeeded, "{printed}");
    sound(Report::read(&out.join("report.json")).unwrap().outcomes)
}

fn sound(outcomes: Vec<Outcome>) -> Vec<Outcome> {
    for outcome in &outcomes {
        let is_sound = outcome.ours.is_some()
            && outcome.absent.is_empty()
            && outcome.dissenters().count() == 0;
        assert!(is_sound, "{outcome:?}");
    }
    outcomes
}
