//! Judging and storing a GPU's report, on made-up times, and reading older ones.

use std::fs;

use glass_bench::race::{GpuOutcome, PeerOutcome};
use glass_bench::report::{FullReport, Report};

use crate::{folder, gpu_cases};

/// Written by version 0.1.0, before a GPU had cases of its own.
const OLD_CPU: &str = include_str!("../../fixtures/format-1-cpu.json");
const OLD_EMULATOR: &str = include_str!("../../fixtures/format-1-emulator.json");

/// We take a second in every case; the copy and each (library, rival, seconds) take what is given.
fn report(filter: &str, copy: f64, peers: &[(&str, bool, f64)]) -> FullReport {
    let peer = |&(library, rival, seconds): &(&str, bool, f64)| PeerOutcome {
        library: library.to_owned(),
        variant: String::new(),
        rival,
        seconds,
        turns: 5,
        difference: 0.0,
    };
    let outcome = |case| GpuOutcome {
        case,
        seconds: 1.0,
        peers: peers.iter().map(peer).collect(),
        upheld_by_oracle: false,
        copy: Some(copy),
        dot_batched: None,
        sum: None,
    };
    let mut full = FullReport::from_json(OLD_EMULATOR).unwrap();
    (full.report.machine.emulated, full.report.complete) = (false, true);
    full.gpu_outcomes = gpu_cases(filter).into_iter().map(outcome).collect();
    full
}

fn words(full: &FullReport) -> Vec<&'static str> {
    full.gpu_verdicts()
        .iter()
        .map(|verdict| verdict.word())
        .collect()
}

#[test]
fn large_batches_answer_to_the_copy_and_to_the_fastest_call_of_cublas() {
    let judged = |copy, fastest| {
        words(&report(
            "tiny-200mb-f32",
            copy,
            &[("cuBLAS", true, 9.0), ("cuBLAS", true, fastest)],
        ))
    };
    assert_eq!(judged(0.9, 1.1), ["met", "met"]);
    assert_eq!(judged(0.8, 1.1), ["missed", "met"]);
    assert_eq!(judged(0.9, 0.99), ["met", "missed"]);
    assert_eq!(words(&report("tiny-200mb/f32/list", 0.7, &[])), ["partial"]);
}

#[test]
fn a_sum_answers_to_cub_alone() {
    let asum = ("cuBLAS", false, 2.0);
    assert!(words(&report("sum-long-f64", 2.0, &[asum])).is_empty());
    assert_eq!(
        words(&report("sum-long-f64", 2.0, &[asum, ("CUB", true, 0.97)])),
        ["missed"]
    );
}

#[test]
fn a_dissent_is_named_by_its_whole_case() {
    let mut full = report("list/f32/rcr/2x2x2/5", 1.0, &[("cuBLAS", true, 1.0)]);
    full.check_agreement().unwrap();
    full.gpu_outcomes[0].peers[0].difference = 0.5;
    let message = full.check_agreement().unwrap_err().to_string();
    assert_eq!(
        message,
        "list/f32/rcr/2x2x2/5: no peer agrees with our answer"
    );
}

#[test]
fn reports_of_the_first_version_still_load() {
    for (json, row) in [
        (OLD_CPU, "| gemm/f32/cc/16x16x16 "),
        (OLD_EMULATOR, "| list/f64/3x5x7/8 "),
    ] {
        let text = FullReport::from_json(json).unwrap().to_markdown();
        assert!(text.contains(row), "{text}");
        assert_eq!(Report::from_json(json).unwrap().to_markdown(), text);
    }
}

#[test]
fn a_gpus_report_reads_back_and_gets_a_page_but_never_the_cpus() {
    let folder = folder("gpu-page");
    let written = report("chains-indexed", 0.8, &[("cuBLAS", true, 3.0)]);
    written.write_folder(&folder).unwrap();
    let json = fs::read_to_string(folder.join("report.json")).unwrap();
    Report::from_json(&json).unwrap();
    let gpu = FullReport::from_json(&json).unwrap();

    let [gpu_page, cpu_page] = ["gpu.md", "cpu.md"].map(|name| folder.join(name));
    gpu.update_page(&gpu_page).unwrap();
    let text = fs::read_to_string(&gpu_page).unwrap();
    for part in [
        "| chains-indexed-f64 ",
        "| suffixes/f32/4x4/7/446428 ",
        "80%",
        "gpu/headline.svg",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }

    let mut cpu = FullReport::from_json(OLD_CPU).unwrap();
    cpu.report.complete = true;
    fs::write(
        &cpu_page,
        "<!-- Begin generated figures. --><!-- End generated figures. -->",
    )
    .unwrap();
    cpu.update_page(&cpu_page).unwrap();
    for (report, page) in [(&gpu, &cpu_page), (&cpu, &gpu_page)] {
        let refusal = report.update_page(page).unwrap_err().to_string();
        assert!(refusal.contains("a page of its own"), "{refusal}");
    }
}
