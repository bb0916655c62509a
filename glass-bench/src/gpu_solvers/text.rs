//! The tables of the solvers' results on a GPU.

use super::case::{SolverTarget, targets};
use super::race::SolverOutcome;
use crate::report::verdict_word;
use crate::statistics::geometric_mean;
use crate::table::{Column, duration, table};

pub const COLUMNS: [Column; 5] = [
    ("Case", -26),
    ("Time", 8),
    ("Of a copy", 9),
    ("Ratio", 6),
    ("Fastest rival", -44),
];

/// Against one of its peers, or none.
pub fn case_row(outcome: &SolverOutcome, peer: Option<&(String, f64)>) -> [String; 5] {
    [
        outcome.case.to_string(),
        duration(outcome.seconds),
        format!("{:.0}%", 100.0 * outcome.copy / outcome.seconds),
        peer.map(|peer| format!("{:.2}", peer.1 / outcome.seconds))
            .unwrap_or_default(),
        peer.map(|(name, seconds)| format!("{name}: {}", duration(*seconds)))
            .unwrap_or_default(),
    ]
}

fn case_table<'o>(outcomes: impl Iterator<Item = &'o SolverOutcome>) -> String {
    table(
        &COLUMNS,
        outcomes.map(|outcome| case_row(outcome, outcome.fastest_peer())),
    )
}

fn ratio(outcome: &SolverOutcome, against_copy: bool) -> Option<f64> {
    let theirs = if against_copy {
        outcome.copy
    } else {
        outcome.fastest_peer()?.1
    };
    Some(theirs / outcome.seconds)
}

fn verdict_row(target: &SolverTarget, outcomes: &[SolverOutcome]) -> Option<[String; 9]> {
    let own = outcomes
        .iter()
        .filter(|outcome| target.cases.contains(&outcome.case));
    let (cases, ratios): (Vec<_>, Vec<_>) = own
        .filter_map(|outcome| Some((outcome.case, ratio(outcome, target.against_copy)?)))
        .unzip();
    let (worst, &least) = cases
        .iter()
        .zip(&ratios)
        .min_by(|a, b| a.1.total_cmp(b.1))?;
    let mean = geometric_mean(&ratios);
    Some([
        target.name.clone(),
        if target.against_copy {
            "a copy"
        } else {
            "cuSOLVER, cuBLAS"
        }
        .to_owned(),
        format!("{} of {}", cases.len(), target.cases.len()),
        format!("{mean:.2}"),
        format!("{:.2}", target.mean),
        format!("{least:.2}"),
        format!("{:.2}", target.floor),
        verdict_word(
            cases.len() == target.cases.len(),
            mean < target.mean,
            least < target.floor,
        )
        .to_owned(),
        worst.to_string(),
    ])
}

pub fn verdicts(outcomes: &[SolverOutcome]) -> String {
    let columns = [
        ("Target", -18),
        ("Against", -16),
        ("Cases", 10),
        ("Geometric mean", 14),
        ("Wanted", 6),
        ("Least", 5),
        ("Wanted", 6),
        ("Result", -7),
        ("Least in", -26),
    ];
    table(
        &columns,
        targets()
            .iter()
            .filter_map(|target| verdict_row(target, outcomes)),
    )
}

/// The verdicts, the cases below `share` of a peer's speed, and a folded table of them all.
pub fn section(outcomes: &[SolverOutcome], verdicts: &str, share: f64) -> String {
    if outcomes.is_empty() {
        return String::new();
    }
    let losses = outcomes
        .iter()
        .filter(|outcome| ratio(outcome, false).is_some_and(|ratio| ratio < share));
    let losses = match case_table(losses) {
        rows if rows.is_empty() => rows,
        rows => format!("Behind a peer:\n\n{rows}\n"),
    };
    let every_case = case_table(outcomes.iter());
    format!(
        "{verdicts}\n{losses}<details><summary>Every case</summary>\n\n{every_case}\n</details>\n"
    )
}
