//! The `gpu-check` command: all that a GPU's owner can tell us, in one file.

mod binaries;
mod omissions;
mod suites;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use crate::limits::Capacity;
use crate::machine::Machine;
use crate::suite::{Case, compare_with_cpu, is_out_of_memory};
use crate::{Bench, DeviceArgs, report};
use omissions::Omissions;

/// Rises when a section changes its meaning or goes away.
const FORMAT: u32 = 1;

/// Test this GPU, compare its bits with the CPU's, time it, and write one file for a bug report
///
/// It runs from a checkout, or from the archive that `.ci/pack-gpu` makes, which needs only a driver.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The cases to compare and to time, as `report` names them [default: a GPU's whole suite]
    filters: Vec<String>,
    /// The steps to run
    #[arg(long, value_delimiter = ',', default_value = "suites,bits,report")]
    steps: Vec<Step>,
    /// Time the cases as `report --quick` does
    #[arg(long, short)]
    quick: bool,
    #[command(flatten)]
    suites: suites::Args,
    /// Print the name and the path of each test binary, for packing, and run nothing
    #[arg(long, hide = true)]
    list_binaries: bool,
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = "glass-gpu-check.md")]
    out: PathBuf,
    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Step {
    /// The tests of the library, of the benchmarks and of the emulator's instructions
    Suites,
    /// Each case's bits against the CPU's
    Bits,
    /// Each case's time against its peers'
    Report,
}

const STEPS: [(Step, &str); 3] = [
    (Step::Suites, "The property suite"),
    (Step::Bits, "Bits against the CPU's"),
    (Step::Report, "The report"),
];

/// Runs each chosen step, whether or not an earlier one failed.
pub fn run(args: &Args) -> Result<()> {
    if args.list_binaries {
        for binary in binaries::find()? {
            println!("{} {}", binary.name, binary.path.display());
        }
        return Ok(());
    }
    let bench = args.device.open()?;
    if !bench.is_gpu() {
        let reason = bench.device.fallback_reason().map(ToString::to_string);
        bail!(
            "there is no GPU to check: {}",
            reason.as_deref().unwrap_or("GLASS_DEVICE chose the CPU")
        );
    }
    let report = report::Args {
        filters: args.filters.clone(),
        quick: args.quick,
        ..report::Args::default()
    };
    let cases = report.cases(&bench)?;
    let path = args.out.display();
    let save =
        |text: &str| fs::write(&args.out, text).with_context(|| format!("cannot write {path}"));
    let mut text = format!(
        "# GLASS-rs GPU check, format {FORMAT}\n\n{}",
        Machine::describe(&bench)?
    );
    let (mut failed, omissions) = (Vec::new(), Omissions::default());
    // Measuring runs kernels, so it is part of the first step that needs it, and may fail that step.
    let mut capacity = None;
    for (step, title) in STEPS {
        if !args.steps.contains(&step) {
            text += &format!("\n# {title}: not run\n");
            continue;
        }
        // Should a step crash or hang, the file says which.
        save(&format!("{text}\n# {title}: did not finish\n"))?;
        println!("{title}...");
        let outcome = match step {
            Step::Suites => suites::run(&bench, &args.suites, &omissions),
            Step::Bits => measured(&mut capacity, &bench)
                .and_then(|capacity| same_bits(&bench, &cases, capacity, &omissions)),
            Step::Report => measured(&mut capacity, &bench)
                .and_then(|capacity| timings(&bench, &report, &cases, capacity, &omissions)),
        };
        let (verdict, body) = match outcome {
            Ok(body) => ("passed", body),
            Err(error) => {
                failed.push(title);
                ("FAILED", format!("{error:#}"))
            }
        };
        println!("{title}: {verdict}");
        text += &format!("\n# {title}: {verdict}\n\n{}\n", body.trim_end());
    }
    save(&format!(
        "{text}\n# What this GPU or its driver cannot run\n\n{omissions}"
    ))?;
    println!("Wrote {path}. Passed or failed, please attach it to an issue.");
    ensure!(failed.is_empty(), "failed: {}", failed.join("; "));
    Ok(())
}

fn measured<'c>(known: &'c mut Option<Capacity>, bench: &Bench) -> Result<&'c Capacity> {
    match known {
        Some(capacity) => Ok(capacity),
        None => Ok(known.insert(Capacity::measure(bench)?)),
    }
}

fn same_bits(
    bench: &Bench,
    cases: &[Case],
    capacity: &Capacity,
    omissions: &Omissions,
) -> Result<String> {
    let (mut same, mut failures) = (0, String::new());
    for case in omissions
        .fit(cases, capacity)
        .iter()
        .filter_map(Case::workload)
    {
        match compare_with_cpu(&bench.stream, case) {
            Ok(()) => same += 1,
            Err(error) if is_out_of_memory(&error) => {
                omissions.add(format!("the case {case}: {error:#}"));
            }
            Err(error) => failures += &format!("- {case}: {error:#}\n"),
        }
    }
    ensure!(failures.is_empty(), failures);
    Ok(format!(
        "The same in all {same} cases that the GPU can run, of {}.",
        cases.iter().filter_map(Case::workload).count()
    ))
}

fn timings(
    bench: &Bench,
    args: &report::Args,
    cases: &[Case],
    capacity: &Capacity,
    omissions: &Omissions,
) -> Result<String> {
    let fitted = omissions.fit(cases, capacity);
    let mut report = report::measure(bench, args, &fitted, None)?;
    report.whole &= fitted
        .iter()
        .map(|case| &case.name)
        .eq(cases.iter().map(|case| &case.name));
    let text = format!(
        "{}## JSON\n\n```json\n{}\n```\n",
        report.to_markdown(),
        serde_json::to_string(&report)?
    );
    report.check().with_context(|| text.clone())?;
    Ok(text)
}
