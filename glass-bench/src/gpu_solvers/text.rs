//! The tables of the solvers' results on a GPU.

use super::race::SolverOutcome;
use crate::suite::Against;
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

/// The verdicts, the cases below `share` of a peer's speed, and a folded table of them all.
pub fn section(outcomes: &[SolverOutcome], verdicts: &str, share: f64) -> String {
    if outcomes.is_empty() {
        return String::new();
    }
    let losses = outcomes.iter().filter(|outcome| {
        outcome
            .ratio(Against::CusolverOrCublas)
            .is_some_and(|ratio| ratio < share)
    });
    let losses = match case_table(losses) {
        rows if rows.is_empty() => rows,
        rows => format!("Behind a peer:\n\n{rows}\n"),
    };
    let every_case = case_table(outcomes.iter());
    format!(
        "{verdicts}\n{losses}<details><summary>Every case</summary>\n\n{every_case}\n</details>\n"
    )
}
