//! The commands, with `--emulator`.

use std::fs;

use glass_bench::EMULATED_TIMES;
use glass_bench::report::Report;

use crate::commands::run;
use crate::folder;

#[test]
fn the_default_command_checks_three_jobs() {
    let (succeeded, printed) = run(&["--emulator"], &[]);
    assert!(succeeded && printed.contains(EMULATED_TIMES), "{printed}");
    assert_eq!(printed.matches("same bits").count(), 3, "{printed}");
}

#[test]
fn an_emulated_report_says_so_in_every_file() {
    let out = folder("emulated-report");
    let arguments = [
        "report",
        "--emulator",
        "dot/f32/100",
        "--out",
        out.to_str().unwrap(),
    ];
    let (succeeded, printed) = run(&arguments, &[]);
    assert!(succeeded && printed.contains(EMULATED_TIMES), "{printed}");
    let read = |file| fs::read_to_string(out.join(file)).unwrap();
    for file in ["report.md", "plots/roofline.svg", "plots/vectors-f32.svg"] {
        assert!(read(file).contains("Emulated: "), "{file}");
    }
    let report = Report::from_json(&read("report.json")).unwrap();
    assert!(report.machine.emulated);
    assert!(
        report.outcomes[0].ours.unwrap().seconds > 0.0 && report.limits.unwrap().f64_flops > 0.0
    );
}

#[test]
fn the_gpu_check_on_the_emulator_goes_on_after_failing_tests() {
    let out = folder("gpu-check").join("check.md");
    // The first step fails at once: a checkout's cargo is `false`, and an archive has no such test.
    let arguments = [
        "gpu-check",
        "--emulator",
        "--tests",
        "no-such-test",
        "--out",
        out.to_str().unwrap(),
    ];
    let (succeeded, printed) = run(&arguments, &[("CARGO", "false")]);
    assert!(!succeeded, "{printed}");
    let text = fs::read_to_string(out).unwrap();
    for heading in [
        "The property suite: FAILED",
        "Bits against the CPU's: passed",
        "The report: passed",
    ] {
        assert!(text.contains(heading), "{text}");
    }
    let json = text.lines().find(|line| line.starts_with('{')).unwrap();
    let outcomes = Report::from_json(json).unwrap().outcomes;
    assert!(outcomes.iter().any(|outcome| outcome.group == "panda"));
}
