//! Writing a report to disk: as a run's folder, or as a machine's page in the manual.
//!
//! A page `NAME.md` has a folder `NAME`, with its run in `report.json.gz` and its plots. The marked part of
//! the page, the plots and `overview.svg` are made from those runs alone.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::{Report, markdown, plot};

const BEGIN: &str = "<!-- Begin generated figures. -->";
const END: &str = "<!-- End generated figures. -->";
const STORED: &str = "report.json.gz";
const OVERVIEW: &str = "overview.svg";

/// Each file's path and contents.
type Files = Vec<(PathBuf, String)>;

/// It renames a draft, so that a run which is cut off leaves the old contents or the new.
fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let draft = path.with_extension("draft");
    let written = fs::create_dir_all(path.parent().unwrap_or(path));
    let written = written
        .and_then(|()| fs::write(&draft, contents))
        .and_then(|()| fs::rename(&draft, path));
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn folder_of(page: &Path) -> PathBuf {
    page.with_extension("")
}

/// The files of a folder that end in this, in the order of their names.
fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let folder = if folder.as_os_str().is_empty() {
        Path::new(".")
    } else {
        folder
    };
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut paths =
        Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|own| own == extension)));
    paths.sort();
    paths
}

/// The text of a page before and after its marked part. A page that is not there yet gets a title.
fn surroundings(page: &Path, title: &str) -> Result<[String; 2]> {
    if !page.exists() {
        return Ok([format!("# {title}\n\n"), "\n".to_owned()]);
    }
    let name = page.display();
    let text = fs::read_to_string(page).with_context(|| format!("cannot read {name}"))?;
    let parts = text
        .split_once(BEGIN)
        .and_then(|(before, rest)| Some([before, rest.split_once(END)?.1]));
    Ok(parts
        .with_context(|| format!("{name} has no `{BEGIN}` followed by `{END}`"))?
        .map(String::from))
}

/// Fails if the page has no marked part, or holds the figures of the other kind of device.
pub(super) fn check_page(page: &Path, is_gpu: bool) -> Result<()> {
    surroundings(page, "")?;
    let is_other = Report::read(&folder_of(page).join(STORED))
        .is_ok_and(|stored| stored.machine.gpu != is_gpu);
    let kind = if is_gpu { "CPU" } else { "GPU" };
    ensure!(
        !is_other,
        "{} holds a {kind}'s figures: give this device a page of its own",
        page.display()
    );
    Ok(())
}

/// A message from the system's loader or from a peer may name folders of the machine.
fn without_paths(text: &str) -> String {
    let word = |word: &str| match word.trim_start_matches(['(', '`', '"', '\'']) {
        path if path.starts_with(['/', '~']) || path.contains(":\\") => {
            format!(
                "{}{}",
                &word[..word.len() - path.len()],
                path.rsplit(['/', '\\']).next().unwrap_or_default()
            )
        }
        _ => word.to_owned(),
    };
    text.split_inclusive(char::is_whitespace)
        .map(word)
        .collect()
}

impl Report {
    pub(super) fn write_json(&self, folder: &Path) -> Result<()> {
        write(
            &folder.join("report.json"),
            serde_json::to_string_pretty(self)?,
        )
    }

    /// The plots in `folder`, and the page that shows them from the folder above.
    fn illustrated(&self, folder: &Path) -> Result<(Files, String)> {
        let plots = plot::all(self)?;
        let names = Vec::from_iter(plots.iter().map(|plot| plot.0.as_str()));
        let text = markdown::page(
            self,
            &folder.file_name().unwrap_or_default().to_string_lossy(),
            &names,
        );
        Ok((
            plots
                .into_iter()
                .map(|(name, svg)| (folder.join(format!("{name}.svg")), svg))
                .collect(),
            text,
        ))
    }

    /// Writes `report.json`, `report.md` and `plots/*.svg`.
    pub fn write_folder(&self, folder: &Path) -> Result<()> {
        self.write_json(folder)?;
        let (mut files, text) = self.illustrated(&folder.join("plots"))?;
        files.push((folder.join("report.md"), text + &markdown::every_case(self)));
        files.iter().try_for_each(|(path, text)| write(path, text))
    }

    /// Stores the run in the page's folder, and makes the page, its plots and the overview beside it.
    ///
    /// # Errors
    /// If the figures are emulated or not of a whole suite, or the page has no marked part, or it holds
    /// the figures of the other kind of device.
    pub fn publish(&self, page: &Path) -> Result<()> {
        ensure!(
            !self.machine.emulated,
            "the emulator's times are not speeds, and do not go into documents"
        );
        ensure!(
            self.whole,
            "only a whole report goes into a document: this one was quick or filtered"
        );
        check_page(page, self.machine.gpu)?;

        let mut report = self.clone();
        let notes = report.machine.notes.iter_mut().map(|note| &mut note.1);
        let remarks = report.outcomes.iter_mut().flat_map(|outcome| {
            outcome
                .absent
                .iter_mut()
                .chain(&mut outcome.failure)
                .chain(&mut outcome.skipped)
        });
        notes
            .chain(remarks)
            .for_each(|text| *text = without_paths(text));
        let mut packed = GzEncoder::new(Vec::new(), Compression::best());
        packed.write_all(&serde_json::to_vec(&report)?)?;
        write(&folder_of(page).join(STORED), packed.finish()?)?;

        files_in(&folder_of(page), "svg")
            .iter()
            .try_for_each(fs::remove_file)?;
        generated(page)?
            .iter()
            .try_for_each(|(path, text)| write(path, text))?;
        let mut pages = files_in(page.parent().unwrap_or(page), "md");
        pages.retain(|page| folder_of(page).join(STORED).exists());
        write(&page.with_file_name(OVERVIEW), overview(&pages)?)
    }
}

/// A page and its plots, as its stored run makes them.
fn generated(page: &Path) -> Result<Files> {
    let report = Report::read(&folder_of(page).join(STORED))?;
    let ((mut files, figures), [before, after]) = (
        report.illustrated(&folder_of(page))?,
        surroundings(page, &report.machine.title())?,
    );
    files.push((
        page.to_owned(),
        format!("{before}{BEGIN}\n\n{figures}{END}{after}"),
    ));
    Ok(files)
}

fn overview(pages: &[PathBuf]) -> Result<String> {
    let reports = pages
        .iter()
        .map(|page| Report::read(&folder_of(page).join(STORED)));
    let mut reports = reports.collect::<Result<Vec<_>>>()?;
    reports.sort_by_key(|report| !report.machine.gpu);
    plot::ratios(&Vec::from_iter(&reports))
}

/// Draw the README's plot, from the stored runs of some pages that `report --docs` wrote
#[derive(Debug, clap::Args)]
pub struct OverviewArgs {
    /// The pages; GPUs are drawn first
    #[arg(required = true)]
    pages: Vec<PathBuf>,
    /// The plot
    #[arg(
        long,
        value_name = "SVG",
        default_value = "docs/performance/overview.svg"
    )]
    out: PathBuf,
    /// Write nothing, and fail unless the plot, the pages and their plots are just what the runs make
    #[arg(long)]
    check: bool,
}

impl OverviewArgs {
    /// Runs the command.
    pub fn run(&self) -> Result<()> {
        let mut files = vec![(self.out.clone(), overview(&self.pages)?)];
        if !self.check {
            return write(&self.out, &files[0].1);
        }
        for page in &self.pages {
            files.extend(generated(page)?);
            for plot in files_in(&folder_of(page), "svg") {
                ensure!(
                    files.iter().any(|file| file.0 == plot),
                    "{} is not made by its page's run",
                    plot.display()
                );
            }
        }
        for (path, text) in files {
            let is_current = fs::read_to_string(&path).is_ok_and(|stored| stored == text);
            ensure!(
                is_current,
                "{} is stale: `report --from FOLDER/{STORED} --docs PAGE` makes it again",
                path.display()
            );
        }
        Ok(())
    }
}
