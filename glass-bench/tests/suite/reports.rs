//! Summarising, storing and publishing a report, on made-up times.

use std::fs;
use std::path::Path;

use glass_bench::compare::{Outcome, PeerOutcome, Role, Timing};
use glass_bench::limits::{Bandwidth, Limits};
use glass_bench::machine::Machine;
use glass_bench::report::{FORMAT, Report};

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

/// The f32 sums, with OpenBLAS at these ratios, and a slower MKL and ndarray.
pub fn sums(ratios: &[f64]) -> Report {
    let time = |seconds| Timing {
        seconds,
        turns: 5,
        samples: 45,
        p99: None,
    };
    let peer = |library: &str, role, seconds| PeerOutcome {
        library: library.to_owned(),
        variant: String::new(),
        role,
        time: time(seconds),
        difference: Some(0.0),
    };
    let outcome = |(case, &ratio): (glass_bench::suite::Workload, _)| Outcome {
        case: case.to_string(),
        group: "sum".into(),
        ours: Some(time(1.0)),
        peers: vec![
            peer("MKL", Role::Rival, 50.0),
            peer("OpenBLAS", Role::Rival, ratio),
            peer("ndarray", Role::Other, 3.0),
        ],
        ..Outcome::default()
    };
    Report {
        format: FORMAT,
        machine: Machine {
            device: "abacus".to_owned(),
            gpu: false,
            emulated: false,
            notes: Vec::new(),
        },
        filters: Vec::new(),
        seed: Some(7),
        whole: true,
        unreached: 0,
        limits: Some(limits()),
        outcomes: cases("sum-f32")
            .into_iter()
            .zip(ratios)
            .map(outcome)
            .collect(),
    }
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn a_group_has_its_rivals_its_mean_and_its_range() {
    let text = sums(&[4.0, 0.5]).to_markdown().replace(' ', "");
    assert!(
        text.contains("|sum|MKL,OpenBLAS|2|1.41(0.50to4.00)|||sum/f32/100000|\n"),
        "{text}"
    );
    assert!(text.contains("`report--seed7`"), "{text}");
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
fn the_run_fails_only_when_a_case_does_or_nothing_bears_us_out() {
    let mut report = sums(&[1.0]);
    report.outcomes[0].peers[1..]
        .iter_mut()
        .for_each(|peer| peer.difference = Some(0.5));
    report.check().unwrap();
    assert!(report.to_markdown().contains("1 of 3 peers' answers agree"));
    report.outcomes[0].peers[0].difference = Some(0.5);
    assert_eq!(
        report.check().unwrap_err().to_string(),
        "sum/f32/1000: no peer agrees with our answer"
    );
    report.outcomes[0].upheld_by_oracle = true;
    report.check().unwrap();
    report.outcomes[0].failure = Some("it broke".into());
    assert_eq!(
        report.check().unwrap_err().to_string(),
        "sum/f32/1000: it broke"
    );
}

#[test]
fn stored_json_reads_back_unless_it_is_newer_or_damaged() {
    let (report, folder) = (sums(&[2.0, 0.5]), folder("stored"));
    report.write_folder(&folder).unwrap();
    let json = read(folder.join("report.json"));
    assert_eq!(
        Report::from_json(&json).unwrap().to_markdown(),
        report.to_markdown()
    );

    let refusal = |text: &str| format!("{:#}", Report::from_json(text).unwrap_err());
    assert!(refusal(&json.replace("\"format\": 2", "\"format\": 3")).contains("has format 3"));
    assert!(refusal(&json[..json.len() / 2]).contains("not a report"));
}

#[test]
fn a_page_gets_the_losses_and_its_plots_and_keeps_its_own_text() {
    let page = folder("page").join("speed.md");
    fs::write(&page, PAGE).unwrap();
    sums(&[2.0, 0.5]).publish(&page).unwrap();
    let text = read(&page);
    assert!(text.starts_with("Before\n") && text.ends_with("\nAfter\n") && !text.contains("stale"));
    let losses = text
        .split("## ")
        .find(|section| section.starts_with("Losses"))
        .unwrap();
    assert!(losses.contains("sum/f32/100000 ") && !losses.contains("sum/f32/1000 "));
    for plot in [
        "speed/ratios.svg",
        "speed/roofline.svg",
        "speed/vectors-f32.svg",
    ] {
        assert!(text.contains(plot) && read(page.with_file_name(plot)).contains("<circle"));
    }
    let overview = read(page.with_file_name("overview.svg"));
    for text in ["abacus", "OpenBLAS", "vectors", "2", "1.00x", "0.50x"] {
        assert!(
            overview.lines().any(|line| line == text),
            "{text} is not in {overview}"
        );
    }
}

#[test]
fn the_check_finds_any_published_file_that_its_run_does_not_make() {
    let folder = folder("overview");
    let [page, plot] = ["speed.md", "overview.svg"].map(|name| folder.join(name));
    let arguments = [
        "overview",
        page.to_str().unwrap(),
        "--out",
        plot.to_str().unwrap(),
        "--check",
    ];
    for (file, complaint) in [
        ("speed.md", "speed.md is stale"),
        ("overview.svg", "overview.svg is stale"),
        ("speed/roofline.svg", "roofline.svg is stale"),
        ("speed/old.svg", "old.svg is not made by"),
    ] {
        sums(&[4.0, 0.5]).publish(&page).unwrap();
        assert_eq!(run(&arguments, &[]), (true, String::new()));
        let edited = fs::read_to_string(folder.join(file))
            .unwrap_or_default()
            .replace('5', "6");
        fs::write(folder.join(file), edited).unwrap();
        let (succeeded, printed) = run(&arguments, &[]);
        assert!(!succeeded && printed.contains(complaint), "{printed}");
    }
    fs::remove_file(&plot).unwrap();
    assert!(run(&arguments[..4], &[]).0 && plot.exists());
}

#[test]
fn failures_are_published_but_no_path_of_the_machine_is() {
    let (mut report, page) = (sums(&[1.0, 1.0]), folder("paths").join("speed.md"));
    report.machine.note(
        "MKL",
        "not found (/home/ada/lib/libmkl_rt.so: no such file)".into(),
    );
    report.outcomes[0].failure = Some("cannot read\n`/home/ada/input`".into());
    report.outcomes[1]
        .absent
        .push(r"JAX: C:\ada\python.exe has ended".into());
    report.publish(&page).unwrap();
    let stored =
        serde_json::to_string(&Report::read(&page.with_file_name("speed/report.json.gz")).unwrap());
    assert!(!(read(&page) + &stored.unwrap()).contains("ada"));
    for part in [
        "(libmkl_rt.so: no",
        "Failed sum/f32/1000: cannot read `input`",
        "without JAX: python.exe",
    ] {
        assert!(read(&page).contains(part), "{part}");
    }
}

#[test]
fn emulated_and_partial_figures_never_reach_a_page_nor_a_gpus_the_cpus() {
    let page = folder("refused").join("speed.md");
    sums(&[1.0]).publish(&page).unwrap();
    let (before, [mut emulated, mut partial, mut gpu]) =
        (read(&page), [(); 3].map(|()| sums(&[2.0])));
    (emulated.machine.emulated, partial.whole, gpu.machine.gpu) = (true, false, true);
    for (report, reason) in [
        (emulated, "emulator"),
        (partial, "quick or filtered"),
        (gpu, "a page of its own"),
    ] {
        assert!(
            report
                .publish(&page)
                .unwrap_err()
                .to_string()
                .contains(reason)
        );
    }
    assert_eq!(read(&page), before);
}
