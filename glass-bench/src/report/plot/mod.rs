//! The report's SVG plots.

mod canvas;
mod rates;
mod ratios;
mod roofline;

use anyhow::Result;
use glass_peers::Work;
pub(super) use ratios::draw as ratios;

use super::Report;
use crate::compare::{Outcome, Role};
use crate::statistics::grouped;
use crate::suite::{Variant, Workload};

/// A plain call of a size that was chosen, and was timed.
#[derive(Clone, Copy)]
struct Plain<'r> {
    workload: Workload,
    seconds: f64,
    outcome: &'r Outcome,
}

/// Each plot's name and text.
pub(super) fn all(report: &Report) -> Result<Vec<(String, String)>> {
    let plain = Vec::from_iter(report.outcomes.iter().filter_map(|outcome| {
        let workload = Workload::parse(&outcome.case)
            .filter(|workload| workload.variant == Variant::None && outcome.group != "random")?;
        Some(Plain {
            workload,
            seconds: outcome.ours?.seconds,
            outcome,
        })
    }));
    let mut plots = Vec::new();
    if report
        .outcomes
        .iter()
        .any(|outcome| outcome.against(Role::Rival).is_some())
    {
        plots.push(("ratios".to_owned(), ratios(&[report])?));
    }
    if let Some(limits) = &report.limits {
        plots.push((
            "roofline".to_owned(),
            roofline::draw(report, limits, &plain)?,
        ));
    }
    let name = |Plain { workload, .. }: &Plain<'_>| match workload.work {
        Work::Vector(..) => format!("vectors-{}", workload.precision),
        _ => format!("{}-{}", workload.operation(), workload.precision),
    };
    for (name, cases) in grouped(plain, name) {
        let svg = rates::draw(report, &name, &cases)?;
        plots.push((name, svg));
    }
    Ok(plots)
}
