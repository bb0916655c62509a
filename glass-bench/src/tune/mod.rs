//! The `tune` command: times every kernel choice on the GPU at hand, and writes a tuning table.

mod output;
mod trial;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use glass_core::backend::tuning::Problem;

use crate::suite::{Case, select};
use crate::table::{Column, duration, heading, row};
use crate::{DeviceArgs, EMULATED_TIMES};
use output::Output;
pub use trial::{Trial, problem_of};

/// The whole suite would take the emulator hours.
const EMULATED_CASES: [&str; 2] = ["gemm/f32/cc/64x64x64", "shared,strided,list/f32/4x4x4/256"];

const COLUMNS: [Column; 6] = [
    ("case", -30),
    ("choices", 8),
    ("fastest", -16),
    ("time", 9),
    ("built-in", 9),
    ("gain", 6),
];

/// Time the kernel choices on this GPU, and write a table for GLASS_TUNING
///
/// The choices are gemm's tile shapes and, for batches, the kernel, the threads per product and the
/// products per block. Each must give the bits of the built-in choice.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The products to tune, as `report` names them, such as gemm/f32/cc/512x512x64 or
    /// shared/f64/6x6x6/1000 [default: every product of the suite]
    filters: Vec<String>,
    /// The table to write. An existing file is replaced, in one step
    #[arg(short, long, default_value = "glass-tuning.txt")]
    output: PathBuf,
    #[command(flatten)]
    device: DeviceArgs,
}

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    let output = Output::new(&args.output)?;
    let bench = args.device.open()?;
    if !bench.is_gpu() {
        let reason = bench.device.fallback_reason().map(ToString::to_string);
        bail!(
            "only a GPU is tuned: {}",
            reason.as_deref().unwrap_or("GLASS_DEVICE is cpu")
        );
    }
    let cases = match args.filters.is_empty() && bench.is_emulated() {
        true => tunable(&EMULATED_CASES.map(String::from))?,
        false => tunable(&args.filters)?,
    };
    println!("Tuning {} cases on {}", cases.len(), bench.device);
    let label = bench.is_emulated().then_some(EMULATED_TIMES);
    label.inspect(|label| println!("{label}"));

    print!("\n{}", heading(&COLUMNS));
    let mut table = bench.device.empty_tuning()?;
    for (case, problem) in cases {
        let trial = Trial::run(&bench, case, problem).with_context(|| case.to_string())?;
        let (choice, seconds) = trial.fastest().context("there is no choice to make")?;
        let cells = [
            case.to_string(),
            trial.candidates.len().to_string(),
            choice.to_string(),
            duration(seconds),
            duration(trial.built_in),
            format!("{:.2}x", trial.built_in / seconds),
        ];
        print!("{}", row(&COLUMNS, &cells));
        table.insert(problem, choice.clone());
    }

    let comment = label
        .map(|label| format!("# {label}\n"))
        .unwrap_or_default();
    output.replace(&format!("{table}{comment}"))?;
    let path = args.output.display();
    println!("\nWrote {path}. To use it, set GLASS_TUNING={path} or call Device::load_tuning.");
    Ok(())
}

/// One case for each line of the table: layouts of A and B share a line.
fn tunable(filters: &[String]) -> Result<Vec<(Case, Problem)>> {
    let mut cases: Vec<(Case, Problem)> = Vec::new();
    for case in select(filters)? {
        let is_new = |problem: &Problem| cases.iter().all(|(_, known)| known != problem);
        cases.extend(
            problem_of(case)
                .filter(is_new)
                .map(|problem| (case, problem)),
        );
    }
    ensure!(
        !cases.is_empty(),
        "only products are tuned, and `{}` names none",
        filters.join(" ")
    );
    Ok(cases)
}
