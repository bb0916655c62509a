//! The `report` command: runs cases, and writes and publishes what they found.

mod args;
mod format_1;
mod markdown;
mod measure;
mod plot;
mod publish;
mod reading;
mod record;
mod tables;

use std::path::PathBuf;

use anyhow::Result;
pub use args::Args;
pub use measure::measure;
pub use publish::OverviewArgs;
pub use record::{FORMAT, Report};

use crate::Bench;

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    if let Some(path) = &args.from {
        let report = Report::read(path)?;
        println!("{}", report.machine);
        return conclude(&report, args, args.out.clone());
    }
    let bench = args.device.open()?;
    if !args.list {
        return run_on(&bench, args);
    }
    print!(
        "{}",
        String::from_iter(
            args.cases(&bench)?
                .iter()
                .map(|case| format!("{}\n", case.name))
        )
    );
    Ok(())
}

pub(crate) fn run_on(bench: &Bench, args: &Args) -> Result<()> {
    if let Some(page) = &args.docs {
        // A mistake here should not wait until the measuring is over.
        publish::check_page(page, bench.is_gpu())?;
    }
    let folder = args
        .out
        .clone()
        .or_else(|| args.is_whole().then(|| "target/report".into()));
    let report = measure(bench, args, &args.cases(bench)?, folder.as_deref())?;
    conclude(&report, args, folder)
}

/// Failures are written and published like anything else, and then fail the command.
fn conclude(report: &Report, args: &Args, folder: Option<PathBuf>) -> Result<()> {
    print!("\n{}", markdown::conclusion(report));
    if let Some(folder) = folder {
        report.write_folder(&folder)?;
        println!(
            "Wrote report.json, report.md and plots/ to {}",
            folder.display()
        );
    }
    if let Some(page) = &args.docs {
        report.publish(page)?;
        println!(
            "Wrote {}, its folder, and the overview beside it",
            page.display()
        );
    }
    report.check()
}
