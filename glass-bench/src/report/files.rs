//! Writing a report to disk.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::record::Report;
use super::{plot, text};

const BEGIN: &str = "<!-- Begin generated figures. -->";
const END: &str = "<!-- End generated figures. -->";

pub(super) fn write(path: &Path, contents: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let written = fs::create_dir_all(folder).and_then(|()| fs::write(path, contents));
    written.with_context(|| format!("cannot write {}", path.display()))
}

pub(super) fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes the plots to `root/plot_folder` and returns the Markdown that shows them from `root`.
fn illustrate(report: &Report, root: &Path, plot_folder: &str) -> Result<String> {
    let plots = plot::all(report)?;
    for (name, svg) in &plots {
        write(&root.join(plot_folder).join(format!("{name}.svg")), svg)?;
    }
    let names: Vec<_> = plots.iter().map(|plot| plot.0.as_str()).collect();
    Ok(text::markdown(report, plot_folder, &names))
}

/// Writes `report.json`, `report.md` and `plots/*.svg`.
pub fn write_folder(report: &Report, folder: &Path) -> Result<()> {
    write(
        &folder.join("report.json"),
        &serde_json::to_string_pretty(report)?,
    )?;
    write(
        &folder.join("report.md"),
        &illustrate(report, folder, "plots")?,
    )
}

/// Replaces the marked part of a Markdown page, and writes the plots to a folder named after it.
///
/// # Errors
/// If the figures are emulated or incomplete, or the page has no marked part.
pub fn update_page(report: &Report, page: &Path) -> Result<()> {
    ensure!(
        !report.machine.emulated,
        "the emulator's times are not speeds, and do not go into documents"
    );
    ensure!(
        report.complete,
        "only a whole report goes into a document: this one was quick or filtered"
    );
    let (before, after) = surroundings(page)?;
    let plot_folder = page.file_stem().unwrap_or_default().to_string_lossy();
    let figures = illustrate(report, page.parent().unwrap_or(page), &plot_folder)?;
    write(page, &format!("{before}{BEGIN}\n\n{figures}{END}{after}"))
}

/// The text of a page before and after its marked part.
pub(super) fn surroundings(page: &Path) -> Result<(String, String)> {
    let text = read(page)?;
    let split = || {
        let (before, rest) = text.split_once(BEGIN)?;
        Some((before.to_owned(), rest.split_once(END)?.1.to_owned()))
    };
    split().with_context(|| format!("{} has no `{BEGIN}` followed by `{END}`", page.display()))
}
