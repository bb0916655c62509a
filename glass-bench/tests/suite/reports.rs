//! Judging, storing and drawing a report, on made-up times.

use std::fs;

use glass_bench::limits::{Bandwidth, Limits};
use glass_bench::machine::Machine;
use glass_bench::race::{Outcome, PeerOutcome};
use glass_bench::report::{FORMAT, Report, check_agreement, update_page, write_folder};

use crate::commands::run;
use crate::{cases, folder};

const PAGE: &str =
    "Before\n<!-- Begin generated figures. -->\nstale\n<!-- End generated figures. -->\nAfter\n";

fn limits() -> Limits {
    let probe = |footprint, read| Bandwidth {
        footprint,
        read,
        mixed: 2.0 * read,
    };
    Limits {
        f32_flops: 2e11,
        f64_flops: 1e11,
        bandwidths: vec![probe(1 << 15, 4e11), probe(1 << 30, 4e10)],
    }
}

/// The four f32 sums, with OpenBLAS at these ratios, a slower MKL and a faster bystander.
fn sums(ratios: &[f64]) -> Report {
    let peer = |library: &str, rival, seconds| PeerOutcome {
        library: library.to_owned(),
        variant: String::new(),
        rival,
        seconds,
        turns: 5,
        difference: 0.0,
    };
    let outcome = |(case, &ratio)| Outcome {
        case,
        seconds: 1.0,
        disturbed: false,
        upheld_by_oracle: false,
        peers: vec![
            peer("MKL", true, 50.0),
            peer("OpenBLAS", true, ratio),
            peer("ndarray", false, 0.25),
        ],
    };
    Report {
        format: FORMAT,
        machine: Machine {
            device: "abacus".to_owned(),
            gpu: false,
            emulated: false,
            notes: Vec::new(),
        },
        complete: true,
        limits: Some(limits()),
        outcomes: cases("sum-f32")
            .into_iter()
            .zip(ratios)
            .map(outcome)
            .collect(),
        panda: Vec::new(),
    }
}

#[test]
fn a_target_needs_its_mean_its_floor_and_all_its_cases() {
    let word = |ratios: &[f64]| sums(ratios).verdicts()[0].word();
    assert_eq!(word(&[2.0, 1.0, 1.0, 0.95]), "met");
    assert_eq!(word(&[1.05; 4]), "missed");
    assert_eq!(word(&[9.0, 9.0, 9.0, 0.85]), "missed");
    assert_eq!(word(&[9.0; 3]), "partial");
}

#[test]
fn a_case_is_held_to_the_limit_that_binds_it() {
    let share = |name, seconds| limits().share(cases(name)[0], seconds);
    assert_eq!(share("gemm/f64/cc/1000x1000x1000", 0.04), (0.5, "FMA"));
    assert_eq!(share("sum/f32/1000", 2e-8), (0.5, "bandwidth"));
    assert_eq!(share("sum/f32/1000000000", 0.2), (0.5, "bandwidth"));
    assert_eq!(share("copy/f32/1000000000", 0.2), (0.5, "bandwidth"));
}

#[test]
fn the_run_fails_only_when_nothing_bears_us_out() {
    let mut report = sums(&[1.0]);
    report.outcomes[0].peers[1..]
        .iter_mut()
        .for_each(|peer| peer.difference = 0.5);
    check_agreement(&report).unwrap();
    assert!(report.to_markdown().contains("1 of 3 peers' answers agree"));
    report.outcomes[0].peers[0].difference = 0.5;
    let message = check_agreement(&report).unwrap_err().to_string();
    assert_eq!(message, "sum/f32/1000: no peer agrees with our answer");
    report.outcomes[0].upheld_by_oracle = true;
    check_agreement(&report).unwrap();
}

#[test]
fn stored_json_reads_back_unless_it_is_newer_or_damaged() {
    let (report, folder) = (sums(&[2.0, 0.5]), folder("stored"));
    write_folder(&report, &folder).unwrap();
    let json = fs::read_to_string(folder.join("report.json")).unwrap();
    assert_eq!(
        Report::from_json(&json).unwrap().to_markdown(),
        report.to_markdown()
    );

    let refusal = |text: &str| format!("{:#}", Report::from_json(text).unwrap_err());
    assert!(refusal(&json.replace("\"format\": 1", "\"format\": 2")).contains("has format 2"));
    assert!(refusal(&json.replace("sum/f32", "sun/f32")).contains("`sun/f32/1000` is not a case"));
    assert!(refusal(&json[..json.len() / 2]).contains("not a report"));
}

#[test]
fn a_page_gets_the_losses_and_its_plots_and_keeps_its_own_text() {
    let page = folder("page").join("speed.md");
    fs::write(&page, PAGE).unwrap();
    let mut report = sums(&[2.0, 0.5]);
    report.outcomes[0].peers.retain(|peer| peer.rival);
    update_page(&report, &page).unwrap();
    let text = fs::read_to_string(&page).unwrap();
    assert!(text.starts_with("Before\n") && text.ends_with("\nAfter\n") && !text.contains("stale"));
    let losses = text
        .split("## ")
        .find(|section| section.starts_with("Losses"))
        .unwrap();
    assert!(losses.contains("sum/f32/100000 ") && !losses.contains("sum/f32/1000 "));
    for plot in [
        "speed/headline.svg",
        "speed/roofline.svg",
        "speed/vectors-f32.svg",
    ] {
        assert!(text.contains(plot));
        assert!(
            fs::read_to_string(page.with_file_name(plot))
                .unwrap()
                .contains("<circle")
        );
    }
}

#[test]
fn a_page_has_each_groups_mean_and_least_but_not_what_was_wanted() {
    let (report, page) = (sums(&[4.0, 0.5]), folder("summary").join("speed.md"));
    fs::write(&page, PAGE).unwrap();
    update_page(&report, &page).unwrap();
    let [own, page] = [report.to_markdown(), fs::read_to_string(&page).unwrap()]
        .map(|text| text.replace(' ', ""));
    assert!(
        own.contains("|sum-f32|2of4|1.41|1.10|0.50|0.90|missed|\n"),
        "{own}"
    );
    assert!(
        page.contains("|sum-f32|2of4|1.41|0.50|\n") && !page.contains("Wanted"),
        "{page}"
    );
}

#[test]
fn the_overview_counts_each_case_of_a_page_once_and_refuses_a_damaged_ratio() {
    let folder = folder("overview");
    let [page, plot] = ["speed.md", "plot.svg"].map(|name| folder.join(name));
    fs::write(&page, format!("# An abacus\n{PAGE}")).unwrap();
    let overview = || {
        run(
            &[
                "overview",
                page.to_str().unwrap(),
                "--out",
                plot.to_str().unwrap(),
            ],
            &[],
        )
    };
    assert!(overview().1.contains("no case has a ratio"));

    let mut report = sums(&[4.0, 0.5, 4.0]);
    report.outcomes[0].peers.retain(|peer| peer.rival);
    update_page(&report, &page).unwrap();
    assert_eq!(overview(), (true, String::new()));
    let svg = fs::read_to_string(&plot).unwrap();
    for text in ["An abacus", "OpenBLAS", "vectors", "3", "2.00x", "0.50x"] {
        assert!(
            svg.lines().any(|line| line == text),
            "{text} is not in {svg}"
        );
    }

    let damaged = fs::read_to_string(&page)
        .unwrap()
        .replace(" 4.00 |", " fast |");
    fs::write(&page, damaged).unwrap();
    assert!(overview().1.contains("has a ratio of `fast`"));
}

#[test]
fn emulated_and_partial_figures_never_reach_a_page() {
    let page = folder("refused").join("speed.md");
    fs::write(&page, PAGE).unwrap();
    let (mut emulated, mut partial) = (sums(&[1.0]), sums(&[1.0]));
    emulated.machine.emulated = true;
    partial.complete = false;
    assert!(
        update_page(&emulated, &page)
            .unwrap_err()
            .to_string()
            .contains("emulator")
    );
    assert!(
        update_page(&partial, &page)
            .unwrap_err()
            .to_string()
            .contains("quick or filtered")
    );
    assert_eq!(fs::read_to_string(&page).unwrap(), PAGE);
}
