//! The `tune` command: times every kernel choice on the GPU at hand, and writes a tuning table.

mod fit;
mod output;
mod trial;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use glass_core::backend::tuning::{Choice, Problem};
use glass_l3::Speeds;
use glass_peers::Order;

use crate::stopwatch::Pace;
use crate::suite::{Variant, Workload, gpu_workloads};
use crate::table::{Column, duration, heading, row};
use crate::{Bench, DeviceArgs, EMULATED_TIMES, GpuTimer};
use output::Output;
pub use trial::{Trial, problem_of};

/// The whole suite would take the emulator hours.
const EMULATED_CASES: [&str; 2] = ["gemm/f32/cc/64x64x64", "shared,strided,list/f32/4x4x4/256"];

const COLUMNS: [Column; 6] = [
    ("case", -34),
    ("choices", 8),
    ("fastest", -32),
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
    /// Take fewer runs of each choice
    #[arg(short, long)]
    quick: bool,
    /// Print every choice's time, and time every case, even those that share a line of the table
    #[arg(short, long)]
    verbose: bool,
    /// Also fit the built-in cost model to this GPU, and write its coefficients to this file, which is meant
    /// to replace glass-l3/src/cuda/speeds/fitted.rs
    #[arg(long, value_name = "FILE")]
    fit: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceArgs,
}

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    let output = Output::new(&args.output)?;
    let fitted = args.fit.as_deref().map(Output::new).transpose()?;
    let every_case = args.verbose || fitted.is_some();
    let bench = args.device.open()?;
    if !bench.is_gpu() {
        let reason = bench.device.fallback_reason().map(ToString::to_string);
        bail!(
            "only a GPU is tuned: {}",
            reason.as_deref().unwrap_or("GLASS_DEVICE is cpu")
        );
    }
    let cases = match args.filters.is_empty() && bench.is_emulated() {
        true => tunable(&EMULATED_CASES.map(String::from), every_case)?,
        false => tunable(&args.filters, every_case)?,
    };
    println!("Tuning {} cases on {}", cases.len(), bench.device);
    let label = bench.is_emulated().then_some(EMULATED_TIMES);
    label.inspect(|label| println!("{label}"));

    print!("\n{}", heading(&COLUMNS));
    let mut table = bench.device.empty_tuning()?;
    let timer = GpuTimer::new(&bench.stream)?;
    let pace = Pace::on_gpu(bench.is_emulated(), args.quick);
    let mut timings = Vec::new();
    for (case, problem, decides) in cases {
        let trial = Trial::at_pace(&bench, &timer, case, problem, pace)
            .with_context(|| case.to_string())?;
        let line = |count: String, choice: &Choice, seconds: f64| {
            let cells = [
                case.to_string(),
                count,
                choice.to_string(),
                duration(seconds),
                duration(trial.built_in),
                format!("{:.2}x", trial.built_in / seconds),
            ];
            print!("{}", row(&COLUMNS, &cells));
        };
        let (choice, seconds) = trial.fastest().context("there is no choice to make")?;
        line(trial.candidates.len().to_string(), choice, seconds);
        for (choice, seconds) in trial.candidates.iter().filter(|_| args.verbose) {
            line(String::new(), choice, *seconds);
        }
        timings.extend(
            fitted
                .as_ref()
                .and_then(|_| timings_of(&bench, case, &problem, &trial)),
        );
        if decides {
            table.insert(problem, choice.clone());
        }
    }

    let comment = label
        .map(|label| format!("# {label}\n"))
        .unwrap_or_default();
    output.replace(&format!("{table}{comment}"))?;
    let path = args.output.display();
    println!("\nWrote {path}. To use it, set GLASS_TUNING={path} or call Device::load_tuning.");
    fitted.map_or(Ok(()), |output| write_fit(&bench, &timings, &output))
}

/// What the cost model is fitted to, if the case has packed operands and a column-major C.
fn timings_of(
    bench: &Bench,
    case: Workload,
    problem: &Problem,
    trial: &Trial,
) -> Option<fit::Timings> {
    let [a, b, c] = case.orders().map(|order| order == Order::Row);
    (matches!(case.variant, Variant::None | Variant::Layouts(_)) && !c).then_some(())?;
    let timed = trial.candidates.iter().filter_map(|(choice, seconds)| {
        let estimate = glass_l3::tuning_estimate(&bench.stream, problem, [a, b], choice)?;
        Some((estimate, seconds * 1e6))
    });
    Some(Vec::from_iter(timed)).filter(|timings| !timings.is_empty())
}

fn write_fit(bench: &Bench, timings: &[fit::Timings], output: &Output) -> Result<()> {
    ensure!(
        !timings.is_empty(),
        "--fit needs a case with packed operands and a column-major C"
    );
    let speeds = fit::fit(timings);
    let cases = timings.len();
    println!("\nFitted to {cases} cases. The estimated best choice's time over the measured best:");
    for (name, speeds) in [("built in", &Speeds::built_in()), ("fitted", &speeds)] {
        let [mean, most] = fit::regret(timings, speeds);
        println!("  {name}: {mean:.3} as a geometric mean, and {most:.2} at most");
    }
    let device = &bench.device;
    output.replace(&format!(
        "//! Written by `glass-bench tune --fit` on {device}.\n\n{speeds}"
    ))
}

/// The cases to time, and whether each decides its problem's line of the table. Layouts share a
/// line, which the first of them decides; the rest are timed only if `every_case` asks for that.
fn tunable(filters: &[String], every_case: bool) -> Result<Vec<(Workload, Problem, bool)>> {
    let mut cases: Vec<(Workload, Problem, bool)> = Vec::new();
    for case in gpu_workloads(filters)? {
        let Some(problem) = problem_of(case) else {
            continue;
        };
        // A table has no line for these, but they are timed under the choices for a strided batch.
        let has_a_line = !matches!(
            case.variant,
            Variant::Indexed { .. } | Variant::Chain { .. }
        );
        let decides = has_a_line && !cases.iter().any(|known| known.2 && known.1 == problem);
        if decides || every_case {
            cases.push((case, problem, decides));
        }
    }
    ensure!(
        !cases.is_empty(),
        "only products are tuned, other than chains and indexed ones, and `{}` names none",
        filters.join(" ")
    );
    Ok(cases)
}
