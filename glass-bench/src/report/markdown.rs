//! A report as Markdown: a machine's page, `report.md`, and the end of a run's output.

use super::{Report, tables};
use crate::compare::{Outcome, Role};
use crate::limits::Limits;
use crate::statistics::grouped;
use crate::table::{table, three_digits};

/// A case below this share of another library's speed is a loss.
const LOSS: f64 = 0.95;
/// A page shows this many of a group's losses, and of all the peers that disagree or are absent.
const SHOWN_LOSSES: usize = 2;
const SHOWN_REMARKS: usize = 12;
/// The plots that stand in the text. The rest are linked.
const SHOWN_PLOTS: [&str; 2] = ["ratios", "roofline"];

fn sections<'a>(sections: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let filled = sections
        .into_iter()
        .filter(|section| !section.1.trim().is_empty());
    filled
        .map(|(title, body)| format!("## {title}\n\n{}\n\n", body.trim()))
        .collect()
}

/// What follows the cases' rows in a terminal.
pub(super) fn conclusion(report: &Report) -> String {
    let parts = [
        report.limits.as_ref().map(limits).unwrap_or_default(),
        tables::groups(&report.outcomes),
        disturbances(report),
        agreement(report),
        caveats(report),
    ];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
}

/// A few screens, which show the named plots of the folder `folder`.
pub(super) fn page(report: &Report, folder: &str, plots: &[&str]) -> String {
    let image = |name: &str| match plots.contains(&name) {
        true => format!("![{name}]({folder}/{name}.svg)\n\n"),
        false => String::new(),
    };
    let others = plots.iter().filter(|plot| !SHOWN_PLOTS.contains(plot));
    let links =
        Vec::from_iter(others.map(|name| format!("[{name}]({folder}/{name}.svg)"))).join(", ");
    let of_groups = |starts: &[&str]| {
        let is_shown =
            |outcome: &&Outcome| starts.iter().any(|start| outcome.group.starts_with(start));
        tables::cases(report.outcomes.iter().filter(is_shown), None)
    };
    sections([
        (
            "Machine",
            format!("{}\n{}", report.machine, provenance(report)),
        ),
        (
            "Summary",
            image("ratios") + &tables::groups(&report.outcomes),
        ),
        ("Losses", losses(report)),
        ("Whole algorithms", of_groups(&["fused/jobs"])),
        (
            "Control loops",
            of_groups(&["control-loop", "conjugate-gradient", "panda"]),
        ),
        (
            "Threads and neighbouring shapes",
            of_groups(&["cpu-time", "neighbours"]),
        ),
        ("First calls", of_groups(&["first-calls"])),
        (
            "The machine's limits",
            report.limits.as_ref().map(limits).unwrap_or_default() + "\n" + &image("roofline"),
        ),
        ("Rates against size", links),
        ("Agreement", agreement(report)),
        ("Not measured", caveats(report)),
    ])
}

impl Report {
    /// The page, with no plots, and then every case.
    pub fn to_markdown(&self) -> String {
        page(self, "", &[]) + &every_case(self)
    }
}

pub(super) fn every_case(report: &Report) -> String {
    let group = |(group, outcomes): (_, Vec<_>)| {
        format!(
            "<details><summary>{group}</summary>\n\n{}\n</details>\n\n",
            tables::cases(outcomes, report.limits.as_ref())
        )
    };
    sections([(
        "Every case",
        grouped(&report.outcomes, |outcome| &outcome.group)
            .into_iter()
            .map(group)
            .collect(),
    )])
}

fn provenance(report: &Report) -> String {
    let words = report
        .filters
        .iter()
        .cloned()
        .chain(report.seed.map(|seed| format!("--seed {seed}")));
    let arguments = String::from_iter(words.map(|word| format!(" {word}")));
    let count = report.outcomes.len();
    format!(
        "All of it is from one run of `report{arguments}`, of {count} cases.\n{}",
        disturbances(report)
    )
}

fn disturbances(report: &Report) -> String {
    match report
        .outcomes
        .iter()
        .filter(|outcome| outcome.disturbed)
        .count()
    {
        0 => String::new(),
        count => format!(
            "Other programs were using the CPU during {count} of the cases, which are marked †.\n"
        ),
    }
}

/// The worst of each group, the very worst first.
fn losses(report: &Report) -> String {
    let to_libraries = |outcome: &Outcome| {
        Some(
            outcome
                .fastest(|peer| matches!(peer.role, Role::Rival | Role::Other))?
                .1,
        )
    };
    let ratios = Vec::from_iter(
        report
            .outcomes
            .iter()
            .filter_map(|outcome| Some((outcome, to_libraries(outcome)?))),
    );
    let mut losses = Vec::from_iter(ratios.iter().filter(|entry| entry.1 < LOSS));
    losses.sort_by(|a, b| a.1.total_cmp(&b.1));
    let groups = grouped(&losses, |loss| &loss.0.group);
    let counts = Vec::from_iter(
        groups
            .iter()
            .map(|(group, own)| format!("{} in `{group}`", own.len())),
    );
    let shown = groups
        .iter()
        .flat_map(|group| group.1.iter().take(SHOWN_LOSSES))
        .map(|loss| loss.0);
    match losses.len() {
        0 => String::new(),
        count => format!(
            "Of the {} cases that another library has, {count} are more than 5% behind one: {}. These are each group's worst.\n\n{}",
            ratios.len(),
            counts.join(", "),
            tables::cases(shown, report.limits.as_ref())
        ),
    }
}

fn limits(limits: &Limits) -> String {
    let columns = [
        ("Footprint", 9),
        ("Read, GB/s", 10),
        ("Read and write, GB/s", 20),
    ];
    let giga = |rate: f64| three_digits(rate / 1e9);
    // Every other probe tells the story, as long as the largest is among them.
    let rows = limits
        .bandwidths
        .iter()
        .rev()
        .step_by(2)
        .rev()
        .map(|probe| {
            let footprint = match probe.footprint >> 10 {
                kib @ ..1024 => format!("{kib} KiB"),
                kib => format!("{} MiB", kib >> 10),
            };
            [footprint, giga(probe.read), giga(probe.mixed)]
        });
    let (single, double) = (giga(limits.f32_flops), giga(limits.f64_flops));
    format!(
        "Multiply-adds peak at {single} GFLOP/s in f32 and {double} in f64.\n\n{}",
        table(&columns, rows)
    )
}

fn list(lines: &[String]) -> String {
    let more =
        (lines.len() > SHOWN_REMARKS).then(|| format!("and {} more", lines.len() - SHOWN_REMARKS));
    let shown = lines.iter().take(SHOWN_REMARKS).chain(&more);
    shown
        .map(|line| format!("- {}\n", line.replace('\n', " ")))
        .collect()
}

fn agreement(report: &Report) -> String {
    let compared: usize = report
        .outcomes
        .iter()
        .map(|outcome| outcome.compared().count())
        .sum();
    let dissenting: usize = report
        .outcomes
        .iter()
        .map(|outcome| outcome.dissenters().count())
        .sum();
    let mut outcomes = Vec::from_iter(
        report
            .outcomes
            .iter()
            .filter(|outcome| outcome.dissenters().count() > 0),
    );
    outcomes.sort_by_key(|outcome| !outcome.is_refuted());
    let line = |outcome: &Outcome| {
        let peers = outcome.dissenters().map(|peer| {
            format!(
                "{} by {:.1e}",
                peer.name(),
                peer.difference.unwrap_or_default()
            )
        });
        let verdict = match (outcome.is_refuted(), outcome.upheld_by_oracle) {
            (true, _) => "; **no peer agrees**",
            (_, true) => "; the near-exact answer bears ours out",
            _ => "",
        };
        format!(
            "{}: {}{verdict}",
            outcome.case,
            Vec::from_iter(peers).join(", ")
        )
    };
    match (compared, dissenting) {
        (0, _) => String::new(),
        (_, 0) => format!("All {compared} peers' answers agree with ours.\n"),
        _ => format!(
            "{} of {compared} peers' answers agree with ours. These differ, relatively:\n\n{}",
            compared - dissenting,
            list(&Vec::from_iter(outcomes.into_iter().map(line)))
        ),
    }
}

/// Failures first, since only a few lines are shown.
fn caveats(report: &Report) -> String {
    let mut lines = Vec::from_iter((report.unreached > 0).then(|| {
        format!(
            "The run was cut off, with {} cases to go.",
            report.unreached
        )
    }));
    let each = || report.outcomes.iter();
    lines.extend(each().filter_map(|outcome| {
        Some(format!(
            "Failed {}: {}",
            outcome.case,
            outcome.failure.as_ref()?
        ))
    }));
    lines.extend(each().filter_map(|outcome| {
        Some(format!(
            "Skipped {}: {}",
            outcome.case,
            outcome.skipped.as_ref()?
        ))
    }));
    lines.extend(each().flat_map(|outcome| {
        outcome
            .absent
            .iter()
            .map(|peer| format!("{} ran without {peer}", outcome.case))
    }));
    list(&lines)
}
