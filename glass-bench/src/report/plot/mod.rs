//! The report's SVG plots.

mod canvas;
mod headline;
pub(super) mod overview;
mod rates;
mod roofline;

use anyhow::Result;

use super::FullReport;
use super::groups::figures;

/// Each plot's name and text.
pub(super) fn all(full: &FullReport) -> Result<Vec<(String, String)>> {
    let (report, races, mut plots) = (&full.report, full.races(), Vec::new());
    if races.iter().any(|(_, race)| race.ratio().is_some()) {
        plots.push(("headline".to_owned(), headline::draw(report, &races)?));
    }
    if let Some(limits) = &report.limits {
        plots.push(("roofline".to_owned(), roofline::draw(report, limits)?));
    }
    for (name, outcomes) in figures(&report.outcomes) {
        let svg = rates::draw(report, &name, &outcomes)?;
        plots.push((name, svg));
    }
    Ok(plots)
}
