//! The tables of what awkward work costs.

use super::groups::grouped;
use crate::cliffs::Cliff;
use crate::statistics::geometric_mean;
use crate::table::{Column, duration, table};

pub(super) const CASE_COLUMNS: [Column; 4] =
    [("Case", -50), ("Time", 8), ("Yardstick", 9), ("Cost", 5)];

fn cost(cliff: &Cliff) -> f64 {
    cliff.seconds / cliff.yardstick_seconds
}

pub(super) fn case_row(cliff: &Cliff) -> [String; 4] {
    [
        format!("{}/{}", cliff.group, cliff.case),
        duration(cliff.seconds),
        duration(cliff.yardstick_seconds),
        format!("{:.2}", cost(cliff)),
    ]
}

/// A line for each group, or nothing if there is none.
pub(super) fn summary(cliffs: &[Cliff]) -> String {
    let columns = [
        ("Group", -26),
        ("Time over that of", -17),
        ("Cases", 5),
        ("Geometric mean", 14),
        ("Most", 5),
        ("Most in", -20),
    ];
    let rows = grouped(cliffs, |cliff| &cliff.group)
        .into_iter()
        .filter_map(|(group, cliffs)| {
            let costs = Vec::from_iter(cliffs.iter().map(|cliff| cost(cliff)));
            let worst = cliffs
                .into_iter()
                .max_by(|a, b| cost(a).total_cmp(&cost(b)))?;
            Some([
                group.clone(),
                worst.yardstick.clone(),
                costs.len().to_string(),
                format!("{:.2}", geometric_mean(&costs)),
                format!("{:.2}", cost(worst)),
                worst.case.clone(),
            ])
        });
    table(&columns, rows)
}
