//! The program as a user runs it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use glass_testkit::build_folder;

use crate::folder;

/// It is one folder up from the tests, in cargo's output and in an archive.
pub fn program() -> PathBuf {
    build_folder().join(format!("glass-bench{}", std::env::consts::EXE_SUFFIX))
}

/// Whether it succeeded, and all that it printed.
pub fn run(arguments: &[&str], environment: &[(&str, &str)]) -> (bool, String) {
    let output = Command::new(program())
        .args(arguments)
        .envs(environment.iter().copied())
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.success(), printed)
}

#[test]
fn with_no_native_peers_the_report_runs_and_says_how_to_get_them() {
    let empty = folder("no-peers");
    let environment = [
        ("GLASS_DEVICE", "cpu"),
        ("GLASS_PEERS", empty.to_str().unwrap()),
    ];
    let (succeeded, printed) = run(
        &["report", "--quick", "gemm/f32/cc/8x8x8", "panda/64"],
        &environment,
    );
    assert!(succeeded, "{printed}");
    assert_eq!(printed.matches("peers/install.sh").count(), 3, "{printed}");
    for code in ["faer gemm", "nalgebra", "one CPU core"] {
        assert!(printed.contains(code), "{printed}");
    }
}

#[test]
fn awkward_cases_are_listed_timed_stored_and_read_back() {
    let (out, cpu) = (folder("cliffs"), [("GLASS_DEVICE", "cpu")]);
    let (json, out) = (out.join("report.json"), out.to_str().unwrap());
    let filters = [
        "cliffs/f32/rcr,rcc/3x3x3,3x1x3,2x2x3000",
        "cliffs/f64/1000/by-1,by3/dot,swap",
    ];
    let (_, names) = run(&[&["report", "--list"], &filters[..]].concat(), &cpu);
    let (succeeded, printed) = run(
        &[&["report", "-q", "--out", out], &filters[..]].concat(),
        &cpu,
    );
    assert!(
        succeeded && names.contains("/strided/f32/rcr/3x3x3/1000\n"),
        "{names}{printed}"
    );
    assert!(
        names.lines().all(|name| printed.contains(name)),
        "{printed}"
    );

    let (succeeded, again) = run(&["report", "--from", json.to_str().unwrap()], &cpu);
    let summary = |text: &str| {
        text[text.find("| Group").unwrap()..]
            .lines()
            .take_while(|line| line.starts_with('|'))
            .collect::<String>()
    };
    assert!(succeeded && again.contains("cliffs/stepped/"), "{again}");
    assert_eq!(summary(&again), summary(&printed));
}

#[test]
fn the_control_loops_timings_refuse_a_machine_with_no_gpu() {
    let (succeeded, printed) = run(&["control-loop"], &[("GLASS_DEVICE", "cpu")]);
    assert!(
        !succeeded && printed.contains("needs a real GPU"),
        "{printed}"
    );
}

#[test]
fn a_case_too_large_for_the_device_is_skipped_and_the_rest_run() {
    let (succeeded, printed) = run(
        &["report", "--emulator", "-q", "sum/f64/900000000000,5"],
        &[],
    );
    assert!(
        succeeded && printed.contains("Skipped sum/f64/900000000000"),
        "{printed}"
    );
    assert!(printed.contains("| sum/f64/5 "), "{printed}");
}

#[test]
fn mistakes_are_named() {
    let page = folder("mistakes").join("unmarked.md");
    fs::write(&page, "# Speed\n").unwrap();
    let page = page.to_str().unwrap();
    let mistakes: [(&[&str], &str); 8] = [
        (&["report", "summ"], "no case matches `summ`"),
        (
            &["report", "cliffs/layout"],
            "no case matches `cliffs/layout`",
        ),
        (&["report", "--emulator", "cliffs"], "are the CPU's"),
        (&["report", "--docs", page], "has no `<!-- Begin"),
        (&["report", "--from", page], "not a report"),
        (
            &["report", "--emulator", "--docs", page],
            "cannot be used with",
        ),
        (
            &["report", "-q", "sum/f32/9", "--peer", "MLK"],
            "has `MLK` in its name",
        ),
        (&["gpu-check"], "there is no GPU to check"),
    ];
    for (arguments, cause) in mistakes {
        let (succeeded, printed) = run(arguments, &[("GLASS_DEVICE", "cpu")]);
        assert!(!succeeded && printed.contains(cause), "{printed}");
    }
}

#[test]
fn every_filter_that_the_docs_show_names_some_cases() {
    let on_cpu = [
        "gemm/f32/cc/light",
        "shared/f64/5x9x2/300",
        "sum",
        "many-cores",
        "cliffs/ld",
        "fused",
        "panda",
        "columns",
        "solvers",
        "layouts",
    ];
    let on_gpu = [
        "gpu",
        "tiny-200mb/f32/strided",
        "solvers/posv,inv/f32",
        "vectors,sum-short,sum-long",
        "fused/eigh,svd/f32/6x6",
        "random",
        "header",
    ];
    for arguments in [&on_cpu[..], &[&on_gpu[..], &["--emulator"]].concat()] {
        let (succeeded, printed) = run(
            &[&["report", "--list"], arguments].concat(),
            &[("GLASS_DEVICE", "cpu")],
        );
        assert!(succeeded, "{printed}");
    }
}
