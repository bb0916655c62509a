//! The tables of a GPU's results.

use glass_peers::Work;

use super::gpu_record::FullReport;
use super::groups::{self, grouped};
use crate::race::{GpuOutcome, PeerOutcome};
use crate::suite::{Against, GpuCase, gpu_targets};
use crate::table::{Column, duration, row, table, three_digits};

pub(super) const CASE_COLUMNS: [Column; 7] = [
    ("Case", -36),
    ("Time", 8),
    ("Rate", 13),
    ("Of a copy", 9),
    ("Ratio", 5),
    ("Fastest rival", -36),
    ("Ratio to others", -16),
];

fn rate(case: GpuCase, seconds: f64) -> String {
    let (amount, unit) = match case.base.work {
        Work::Vector(..) => (case.traffic(), "GB/s"),
        _ => (case.flops(), "GFLOP/s"),
    };
    format!("{} {unit}", three_digits(amount / seconds / 1e9))
}

fn case_row(outcome: &GpuOutcome) -> [String; 7] {
    let (GpuOutcome { case, seconds, .. }, race) = (outcome, outcome.of_base());
    let ratio = |peer: &PeerOutcome| format!("{:.2}", peer.seconds / seconds);
    let (rival, other) = (
        race.fastest(|peer| peer.rival),
        race.fastest(|peer| !peer.rival),
    );
    let own = [
        (Against::DotBatched, "dot_batched"),
        (Against::Sum, "as one vector"),
    ]
    .into_iter()
    .find_map(|(against, name)| Some(format!("{:.2} {name}", outcome.ratio(against)?)));
    [
        Some(case.to_string()),
        Some(duration(*seconds)),
        Some(rate(*case, *seconds)),
        outcome
            .ratio(Against::Copy)
            .map(|share| format!("{:.0}%", 100.0 * share)),
        rival.map(ratio),
        rival.map(|peer| format!("{}: {}", peer.name(), duration(peer.seconds))),
        own.or(other.map(|peer| format!("{} {}", ratio(peer), peer.name()))),
    ]
    .map(Option::unwrap_or_default)
}

/// The case's line, and if `verbose` one for each peer and yardstick.
pub(super) fn rows(outcome: &GpuOutcome, verbose: bool) -> String {
    let line = |name: String, seconds: f64, remark: String| {
        let (time, ratio) = (
            duration(seconds),
            format!("{:.2}", seconds / outcome.seconds),
        );
        [
            String::new(),
            time,
            rate(outcome.case, seconds),
            String::new(),
            ratio,
            name,
            remark,
        ]
    };
    let peers = outcome.peers.iter().map(|peer| {
        line(
            peer.name(),
            peer.seconds,
            format!("off by {:.0e}", peer.difference),
        )
    });
    let copy = outcome.copy.map(|seconds| {
        let bandwidth = three_digits(outcome.case.traffic() / seconds / 1e9);
        line(
            "a copy of the same bytes".to_owned(),
            seconds,
            format!("{bandwidth} GB/s"),
        )
    });
    let dot_batched = outcome
        .dot_batched
        .map(|seconds| line("dot_batched".to_owned(), seconds, String::new()));
    let details = peers.chain(copy).chain(dot_batched).filter(|_| verbose);
    [case_row(outcome)]
        .into_iter()
        .chain(details)
        .map(|cells| row(&CASE_COLUMNS, &cells))
        .collect()
}

/// The cases that are slower than `share` of some peer's speed, the worst first.
pub(super) fn losses(full: &FullReport, share: f64) -> String {
    let losses = groups::losses(&full.gpu_outcomes, share, GpuOutcome::of_base);
    table(&CASE_COLUMNS, losses.into_iter().map(case_row))
}

/// A name and a table for each target, and for the cases that have none.
pub(super) fn tables(full: &FullReport) -> Vec<(String, String)> {
    let targets = gpu_targets();
    let groups = grouped(&full.gpu_outcomes, |outcome| {
        let target = targets
            .iter()
            .find(|target| target.cases.contains(&outcome.case));
        target.map_or("With no target", |target| &target.name)
    });
    let tabled = |(name, outcomes): (&str, Vec<_>)| {
        (
            name.to_owned(),
            table(&CASE_COLUMNS, outcomes.into_iter().map(case_row)),
        )
    };
    groups.into_iter().map(tabled).collect()
}
