//! The two tables: of cases, and of groups.

use crate::compare::{Outcome, PeerOutcome, Role, Timing};
use crate::limits::Limits;
use crate::statistics::{geometric_mean, grouped};
use crate::suite::Workload;
use crate::table::{Column, duration, heading, ratio, row, table, three_digits};

/// It stands above every table of ratios.
pub(super) const RATIOS: &str = "A ratio is the time of the fastest of what is named under \"Against\", over ours, so above 1 is a win.";

pub(super) const CASES: [Column; 6] = [
    ("Case", -44),
    ("Time", 8),
    ("Rate", 13),
    ("Ratio", 5),
    ("Against", -40),
    ("Also", -4),
];

fn time_of(name: &str, time: Timing) -> String {
    let p99 = time.p99.map(|p99| format!(" (p99 {})", duration(p99)));
    format!(
        "{name}: {}{}",
        duration(time.seconds),
        p99.unwrap_or_default()
    )
}

fn rate(outcome: &Outcome, seconds: f64) -> String {
    let rate = Workload::parse(&outcome.case).map(|workload| workload.rate(seconds));
    rate.map(|(rate, unit)| format!("{} {unit}", three_digits(rate)))
        .unwrap_or_default()
}

/// A message may have anything in it.
fn cell(text: &str) -> String {
    text.replace(['|', '\n'], " ")
}

fn case_row(outcome: &Outcome, limits: Option<&Limits>) -> [String; 6] {
    let name = format!(
        "{}{}",
        outcome.case,
        if outcome.disturbed { " †" } else { "" }
    );
    let against = outcome.role().and_then(|role| outcome.against(role));
    let mut also = Vec::new();
    also.extend(
        outcome
            .skipped
            .iter()
            .map(|reason| format!("skipped: {}", cell(reason))),
    );
    also.extend(
        outcome
            .failure
            .iter()
            .map(|reason| format!("failed: {}", cell(reason))),
    );
    also.extend(
        outcome
            .absent
            .iter()
            .map(|reason| format!("without {}", cell(reason))),
    );
    also.extend(
        outcome
            .first_call
            .map(|seconds| format!("first call {}", duration(seconds))),
    );
    if let Some(p99) = outcome.ours.and_then(|ours| ours.p99) {
        let others = outcome
            .peers
            .iter()
            .filter(|&peer| against.is_none_or(|shown| !std::ptr::eq(peer, shown.0)));
        also.push(format!("our p99 {}", duration(p99)));
        also.extend(others.map(|peer| time_of(&peer.name(), peer.time)));
    } else {
        let roles = [Role::Baseline, Role::Copy, Role::Other]
            .into_iter()
            .filter(|&role| Some(role) != outcome.role());
        also.extend(
            roles
                .filter_map(|role| outcome.against(role))
                .map(|(peer, value)| format!("{}x {}", ratio(value), peer.name())),
        );
    }
    if let (Some(limits), Some(workload), Some(ours)) =
        (limits, Workload::parse(&outcome.case), outcome.ours)
    {
        let (share, limit) = limits.share(workload, ours.seconds);
        also.push(format!("{:.0}% of {limit}", 100.0 * share));
    }
    [
        Some(name),
        outcome.ours.map(|ours| duration(ours.seconds)),
        outcome.ours.map(|ours| rate(outcome, ours.seconds)),
        against.map(|against| ratio(against.1)),
        against.map(|(peer, _)| time_of(&peer.name(), peer.time)),
        Some(also.join("; ")),
    ]
    .map(Option::unwrap_or_default)
}

/// The case's line, and if `verbose` one for each peer.
pub(super) fn rows(outcome: &Outcome, limits: Option<&Limits>, verbose: bool) -> String {
    let peer_row = |peer: &PeerOutcome| {
        let (seconds, difference) = (
            peer.time.seconds,
            peer.difference.map(|gap| format!("; off by {gap:.0e}")),
        );
        [
            String::new(),
            duration(seconds),
            rate(outcome, seconds),
            outcome
                .ours
                .map(|ours| ratio(seconds / ours.seconds))
                .unwrap_or_default(),
            peer.name(),
            format!(
                "{} turns{}",
                peer.time.turns,
                difference.unwrap_or_default()
            ),
        ]
    };
    let peers = outcome.peers.iter().filter(|_| verbose).map(peer_row);
    [case_row(outcome, limits)]
        .into_iter()
        .chain(peers)
        .map(|cells| row(&CASES, &cells))
        .collect()
}

/// A whole table, under the sentence that explains it, or nothing if there is no case.
pub(super) fn cases<'o>(
    outcomes: impl IntoIterator<Item = &'o Outcome>,
    limits: Option<&Limits>,
) -> String {
    match String::from_iter(
        outcomes
            .into_iter()
            .map(|outcome| rows(outcome, limits, false)),
    ) {
        body if body.is_empty() => body,
        body => format!("{RATIOS}\n\n{}{body}", heading(&CASES)),
    }
}

/// A line for each group that has ratios, to the first role that any of its cases has.
pub(super) fn groups(outcomes: &[Outcome]) -> String {
    let columns = [
        ("Group", -28),
        ("Against", -26),
        ("Cases", 5),
        ("f32", -21),
        ("f64", -21),
        ("Of a copy", 9),
        ("Least in", -8),
    ];
    let line = |(group, outcomes): (&String, Vec<&Outcome>)| {
        let role = outcomes.iter().filter_map(|outcome| outcome.role()).min()?;
        let ratios = |role| {
            Vec::from_iter(
                outcomes
                    .iter()
                    .filter_map(|&outcome| Some((outcome, outcome.against(role)?.1))),
            )
        };
        let (counted, copies) = (
            ratios(role),
            Vec::from_iter(ratios(Role::Copy).iter().map(|entry| entry.1)),
        );
        let peers = outcomes
            .iter()
            .flat_map(|outcome| &outcome.peers)
            .filter(|peer| peer.role == role);
        let against = match &grouped(peers, |peer| peer.library.as_str())[..] {
            libraries if libraries.len() > 5 => "each case's own baseline".to_owned(),
            libraries => Vec::from_iter(libraries.iter().map(|library| library.0)).join(", "),
        };
        // A case with no type is counted with f32.
        let of_type = |is_f64: bool| {
            let own = counted
                .iter()
                .filter(|entry| (entry.0.precision() == "f64") == is_f64);
            let ratios = Vec::from_iter(own.map(|entry| entry.1));
            let [least, most] =
                [f64::min, f64::max].map(|pick| ratios.iter().copied().reduce(pick).map(ratio));
            match ratios.len() {
                1 => least,
                _ => Some(format!(
                    "{} ({} to {})",
                    ratio(geometric_mean(&ratios)),
                    least?,
                    most?
                )),
            }
        };
        Some([
            group.clone(),
            against,
            counted.len().to_string(),
            of_type(false).unwrap_or_default(),
            of_type(true).unwrap_or_default(),
            if copies.is_empty() || role == Role::Copy {
                String::new()
            } else {
                ratio(geometric_mean(&copies))
            },
            counted
                .iter()
                .min_by(|a, b| a.1.total_cmp(&b.1))?
                .0
                .case
                .clone(),
        ])
    };
    match table(
        &columns,
        grouped(outcomes, |outcome| &outcome.group)
            .into_iter()
            .filter_map(line),
    ) {
        lines if lines.is_empty() => lines,
        lines => format!(
            "{RATIOS}\nEach type has its cases' geometric mean, and their range.\n\n{lines}"
        ),
    }
}
