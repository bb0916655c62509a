//! The tables with a line for each target.

use std::fmt::Display;

use super::gpu_record::FullReport;
use super::gpu_verdict::GpuVerdict;
use crate::suite::{Against, many_core_targets, targets};
use crate::table::{Column, heading, row};

/// Where a report's tables go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Document {
    /// The terminal or `report.md`, for whoever works towards the targets.
    Report,
    /// The manual, which says what was measured and not what was wanted.
    Page,
}

impl Document {
    pub fn summary_title(self) -> &'static str {
        match self {
            Self::Report => "Against the targets",
            Self::Page => "Summary",
        }
    }

    /// A table whose first column names the targets, or nothing if it has no rows.
    fn table<const N: usize>(self, mut columns: [Column; N], rows: Vec<[String; N]>) -> String {
        if rows.is_empty() {
            return String::new();
        }
        if self == Self::Page {
            columns[0].0 = "Group";
        }
        let is_verdict = |at: usize| ["Wanted", "Result"].contains(&columns[at].0);
        let shown = (0..N).filter(|&at| self == Self::Report || !is_verdict(at));
        let columns = Vec::from_iter(shown.clone().map(|at| columns[at]));
        let line = |cells: &[String; N]| {
            row(
                &columns,
                &Vec::from_iter(shown.clone().map(|at| cells[at].clone())),
            )
        };
        heading(&columns) + &rows.iter().map(line).collect::<String>()
    }
}

pub(super) fn of_cpu(full: &FullReport, document: Document) -> String {
    let columns = [
        ("Target", -16),
        ("Cases", 8),
        ("Geometric mean", 14),
        ("Wanted", 6),
        ("Least", 5),
        ("Wanted", 6),
        ("Result", -7),
    ];
    let targets = if full.many_cores_whole.is_some() {
        many_core_targets()
    } else {
        targets()
    };
    let rows = full.report.verdicts_on(targets).into_iter().map(|verdict| {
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
    document.table(columns, rows.collect())
}

pub(super) fn of_gpu(full: &FullReport, document: Document) -> String {
    of_gpu_verdicts(full.gpu_verdicts(), [-11, -36], document)
}

pub(super) fn of_solvers(full: &FullReport, document: Document) -> String {
    of_gpu_verdicts(full.solver_verdicts(), [-16, -26], document)
}

fn of_gpu_verdicts<C: Display>(
    verdicts: Vec<GpuVerdict<C>>,
    [against_width, case_width]: [isize; 2],
    document: Document,
) -> String {
    let columns = [
        ("Target", -18),
        ("Against", against_width),
        ("Cases", 10),
        ("Geometric mean", 14),
        ("Wanted", 6),
        ("Least", 5),
        ("Wanted", 6),
        ("Result", -7),
        ("Least in", case_width),
    ];
    let rows = verdicts.into_iter().map(|verdict| {
        let target = &verdict.target;
        let against = match target.against {
            Against::Copy => "a copy",
            Against::Cublas => "cuBLAS",
            Against::Cub => "CUB",
            Against::CubOrCublas => "CUB, cuBLAS",
            Against::CusolverOrCublas => "cuSOLVER, cuBLAS",
            Against::Sum => "sum",
            Against::DotBatched => "dot_batched",
        };
        [
            target.name.clone(),
            against.to_owned(),
            format!("{} of {}", verdict.raced, target.cases.len()),
            format!("{:.2}", verdict.mean),
            format!("{:.2}", target.mean),
            format!("{:.2}", verdict.least),
            format!("{:.2}", target.floor),
            verdict.word().to_owned(),
            verdict.worst.to_string(),
        ]
    });
    document.table(columns, rows.collect())
}
