//! The report's tables.

use super::record::Report;
use crate::limits::Limits;
use crate::race::{Outcome, PeerOutcome};
use crate::table::{Column, duration, table, three_digits};

pub(super) const CASE_COLUMNS: [Column; 7] = [
    ("Case", -27),
    ("Time", 8),
    ("Rate", 12),
    ("Ratio", 5),
    ("Fastest rival", -38),
    ("Ratio to others", -15),
    ("Share of limit", -14),
];

pub(super) fn case_row(outcome: &Outcome, limits: Option<&Limits>) -> [String; 7] {
    let Outcome { case, seconds, .. } = *outcome;
    let (rate, unit) = case.rate(seconds);
    let ratio = |peer: &PeerOutcome| format!("{:.2}", peer.seconds / seconds);
    let (rival, other) = (
        outcome.fastest(|peer| peer.rival),
        outcome.fastest(|peer| !peer.rival),
    );
    let share = limits.map(|limits| limits.share(case, seconds));
    [
        Some(format!(
            "{case}{}",
            if outcome.disturbed { " †" } else { "" }
        )),
        Some(duration(seconds)),
        Some(format!("{} {unit}", three_digits(rate))),
        rival.map(ratio),
        rival.map(|peer| format!("{}: {}", peer.name(), duration(peer.seconds))),
        other.map(|peer| format!("{} {}", ratio(peer), peer.library)),
        share.map(|(share, limit)| format!("{:.0}% {limit}", 100.0 * share)),
    ]
    .map(Option::unwrap_or_default)
}

/// A row under [`case_row`] for one peer.
pub(super) fn peer_row(outcome: &Outcome, peer: &PeerOutcome) -> [String; 7] {
    let (rate, unit) = outcome.case.rate(peer.seconds);
    [
        String::new(),
        duration(peer.seconds),
        format!("{} {unit}", three_digits(rate)),
        format!("{:.2}", peer.seconds / outcome.seconds),
        peer.name(),
        format!("{} turns", peer.turns),
        format!("off by {:.0e}", peer.difference),
    ]
}

pub(super) fn limits(limits: &Limits) -> String {
    let columns = [
        ("Footprint", 9),
        ("Read, GB/s", 10),
        ("Read and write, GB/s", 20),
    ];
    let giga = |rate: f64| three_digits(rate / 1e9);
    // Every other probe tells the story, as long as the largest is among them.
    let shown = limits.bandwidths.iter().rev().step_by(2).rev();
    let rows = shown.map(|probe| {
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

pub(super) fn verdicts(report: &Report) -> String {
    let columns = [
        ("Target", -16),
        ("Cases", 8),
        ("Geometric mean", 14),
        ("Wanted", 6),
        ("Least", 5),
        ("Wanted", 6),
        ("Result", -7),
    ];
    let rows = report.verdicts().into_iter().map(|verdict| {
        let target = &verdict.target;
        [
            target.name.clone(),
            format!("{} of {}", verdict.raced, target.cases.len()),
            format!("{:.2}", verdict.mean),
            format!("{:.2}", target.mean),
            format!("{:.2}", verdict.least),
            format!("{:.2}", target.floor),
            verdict.word().to_owned(),
        ]
    });
    table(&columns, rows)
}

pub(super) fn panda(report: &Report) -> String {
    let columns = [
        ("Poses", 6),
        ("Code", -28),
        ("Median", 8),
        ("99th percentile", 15),
        ("Calls", 6),
    ];
    let rows = report.panda.iter().map(|latency| {
        [
            latency.poses.to_string(),
            latency.code.clone(),
            duration(latency.median),
            duration(latency.p99),
            latency.calls.to_string(),
        ]
    });
    table(&columns, rows)
}

pub(super) fn disturbances(report: &Report) -> String {
    match report
        .outcomes
        .iter()
        .filter(|outcome| outcome.disturbed)
        .count()
    {
        0 => String::new(),
        count => format!("† Other programs were using the CPU during {count} of the cases.\n"),
    }
}

pub(super) fn agreement(report: &Report) -> String {
    let rows: Vec<_> = report
        .outcomes
        .iter()
        .flat_map(|outcome| {
            let row = |peer: &PeerOutcome| {
                [
                    outcome.case.to_string(),
                    peer.name(),
                    format!("{:.1e}", peer.difference),
                ]
            };
            outcome.dissenters().map(row)
        })
        .collect();
    let compared: usize = report
        .outcomes
        .iter()
        .map(|outcome| outcome.peers.len())
        .sum();
    if compared == 0 {
        return String::new();
    }
    let mut summary = format!(
        "{} of {compared} peers' answers agree with ours.\n",
        compared - rows.len()
    );
    for outcome in report
        .outcomes
        .iter()
        .filter(|outcome| outcome.upheld_by_oracle)
    {
        summary += &format!(
            "In {} none does, and the near-exact answer bears ours out.\n",
            outcome.case
        );
    }
    match table(
        &[("Case", -27), ("Peer", -28), ("Relative difference", 19)],
        rows,
    ) {
        dissent if dissent.is_empty() => summary,
        dissent => format!("{summary}\n{dissent}"),
    }
}

/// The whole report as Markdown sections, linking the named plots in the folder `plot_folder`.
pub(super) fn markdown(report: &Report, plot_folder: &str, plots: &[&str]) -> String {
    let image = |name: &str| match plots.contains(&name) {
        true => format!("![{name}]({plot_folder}/{name}.svg)\n\n"),
        false => String::new(),
    };
    let cases = |outcomes: &mut dyn Iterator<Item = &Outcome>| {
        table(
            &CASE_COLUMNS,
            outcomes.map(|outcome| case_row(outcome, report.limits.as_ref())),
        )
    };
    let mut losses: Vec<_> = report
        .outcomes
        .iter()
        .filter_map(|outcome| {
            Some((
                outcome.fastest(|_| true)?.seconds / outcome.seconds,
                outcome,
            ))
        })
        .collect();
    losses.retain(|loss| loss.0 < 0.95);
    losses.sort_by(|a, b| a.0.total_cmp(&b.0));
    let losses = match cases(&mut losses.into_iter().map(|loss| loss.1)) {
        rows if rows.is_empty() => rows,
        rows => format!("Every case that is more than 5% behind any peer:\n\n{rows}"),
    };
    let every_case = super::figures(&report.outcomes)
        .into_iter()
        .map(|(name, outcomes)| {
            let rows = cases(&mut outcomes.into_iter());
            format!(
                "### {name}\n\n{}<details><summary>Table</summary>\n\n{rows}\n</details>\n\n",
                image(&name)
            )
        });
    let sections = [
        (
            "Machine",
            format!("{}\n{}", report.machine, disturbances(report)),
        ),
        ("Against the targets", image("headline") + &verdicts(report)),
        ("Losses", losses),
        (
            "The machine's limits",
            report.limits.as_ref().map(limits).unwrap_or_default() + "\n" + &image("roofline"),
        ),
        ("The Panda gradient", panda(report)),
        ("Agreement", agreement(report)),
        ("Every case", every_case.collect()),
    ];
    let filled = sections
        .iter()
        .filter(|section| !section.1.trim().is_empty());
    filled
        .map(|(title, body)| format!("## {title}\n\n{}\n\n", body.trim()))
        .collect()
}
