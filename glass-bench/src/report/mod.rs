//! The `report` command: the library against every peer that it finds.

mod files;
mod plot;
mod record;
mod text;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
pub use files::{update_page, write_folder};
use glass_peers::{Peers, Work};
use indicatif::{ProgressBar, ProgressStyle};
pub use record::{FORMAT, Report, Verdict};

use crate::gpu::{Cublas, GpuTimer};
use crate::limits::Limits;
use crate::machine::Machine;
use crate::race::{Outcome, Pace, race_on_cpu, race_on_gpu};
use crate::suite::{Case, select};
use crate::{Bench, DeviceArgs, panda, table};

/// The filter that asks for the Panda gradient.
const PANDA: &str = "panda";

/// One small case of each kind: the emulator would take hours over the suite.
const EMULATED_CASES: [&str; 3] = [
    "sum,dot,nrm2,asum,min,max,iamax,axpy,scal,copy,swap/f32/1000",
    "gemm/f32/cc,rr/16x16x16,32x32x32",
    "shared,strided,list/f32/3x5x7,4x4x4/8",
];

/// Race the library against its peers, and check that their answers agree
#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// Words joined by `/` that a case must all answer to, such as `gemm/f32/cc` or `sum,dot/light`
    ///
    /// A word is part of a case's name, a target's name, `light` (a few milliseconds at most) or
    /// `heavy`; `a,b` is either. A whole name may be outside the suite: `gemm/f64/rc/100x200x300`
    /// (m x n x k, with A by rows and B by columns). `panda` is the Panda gradient.
    pub filters: Vec<String>,
    /// Take fewer and shorter turns, against the rivals only, and skip the machine's limits
    #[arg(long, short)]
    pub quick: bool,
    /// Race only the peers whose name has this in it, such as `MKL` or `JIT, 2 threads`
    #[arg(long, value_name = "TEXT")]
    pub peer: Option<String>,
    /// Print every peer's time
    #[arg(long, short)]
    pub verbose: bool,
    /// Print the cases' names and run nothing
    #[arg(long)]
    pub list: bool,
    /// Where the JSON, the Markdown and the plots go [default: target/report, for a whole run]
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    /// Put the tables and plots into the marked part of this page
    #[arg(long, value_name = "PAGE", conflicts_with_all = ["filters", "quick", "peer", "emulator"])]
    pub docs: Option<PathBuf>,
    /// Take the figures from an earlier run's report.json
    #[arg(long, value_name = "JSON", conflicts_with_all = ["filters", "quick", "peer", "emulator", "list"])]
    pub from: Option<PathBuf>,
    #[command(flatten)]
    #[allow(missing_docs)]
    pub device: DeviceArgs,
}

impl Args {
    fn is_complete(&self) -> bool {
        self.filters.is_empty() && !self.quick && self.peer.is_none()
    }

    /// The cases that the filters name.
    pub fn cases(&self, emulated: bool) -> Result<Vec<Case>> {
        let filters: Vec<_> = self
            .filters
            .iter()
            .filter(|filter| *filter != PANDA)
            .cloned()
            .collect();
        match self.filters[..] {
            [] if emulated => select(&EMULATED_CASES.map(String::from)),
            [_, ..] if filters.is_empty() => Ok(Vec::new()),
            _ => select(&filters),
        }
    }
}

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    if args.list {
        let names: String = args
            .cases(args.device.emulator)?
            .iter()
            .map(|case| format!("{case}\n"))
            .collect();
        print!("{names}");
        return Ok(());
    }
    if let Some(page) = &args.docs {
        // A mistake here should not wait until the measuring is over.
        files::surroundings(page)?;
    }
    let report = match &args.from {
        Some(path) => {
            Report::from_json(&files::read(path)?).with_context(|| path.display().to_string())?
        }
        None => measure(&args.device.open()?, args)?,
    };
    let limits = report.limits.as_ref().map(text::limits).unwrap_or_default();
    for part in [
        text::panda(&report),
        limits,
        text::verdicts(&report),
        text::agreement(&report),
        text::disturbances(&report),
    ] {
        if !part.is_empty() {
            print!("\n{part}");
        }
    }
    let default_folder =
        (args.is_complete() && args.from.is_none()).then(|| "target/report".into());
    if let Some(folder) = args.out.clone().or(default_folder) {
        write_folder(&report, &folder)?;
        println!(
            "Wrote report.json, report.md and plots/ to {}",
            folder.display()
        );
    }
    check_agreement(&report)?;
    args.docs
        .as_ref()
        .map_or(Ok(()), |page| update_page(&report, page))
}

/// Fails if in some case neither a peer nor the oracle bears us out.
pub fn check_agreement(report: &Report) -> Result<()> {
    for outcome in &report.outcomes {
        let supported = !outcome.stands_alone() || outcome.upheld_by_oracle;
        ensure!(
            supported,
            "{}: no peer agrees with our answer",
            outcome.case
        );
    }
    Ok(())
}

/// A small device cannot hold the largest cases, which is no fault of the library's.
pub(crate) fn is_out_of_memory(error: &anyhow::Error) -> bool {
    matches!(
        error.downcast_ref(),
        Some(glass_core::Error::OutOfMemory(_))
    )
}

type Racer<'a> = Box<dyn FnMut(Case) -> Result<Outcome> + 'a>;

/// Finds the device's peers, and notes them in `machine`.
fn racer<'a>(bench: &'a Bench, args: &'a Args, machine: &mut Machine) -> Result<Racer<'a>> {
    let pace = if args.quick { Pace::QUICK } else { Pace::FULL };
    let admit = |name: &str, rival: bool| match &args.peer {
        Some(wanted) => name.to_lowercase().contains(&wanted.to_lowercase()),
        None => rival || !args.quick,
    };
    if !bench.is_gpu() {
        let peers = Peers::find();
        machine.note_cpu_peers(&peers);
        return Ok(Box::new(move |case| {
            race_on_cpu(&bench.stream, &peers, case, pace, &admit)
        }));
    }
    let cublas = Cublas::new(&bench.stream);
    machine.note(
        "cuBLAS",
        cublas
            .as_ref()
            .map_or_else(|error| format!("not raced: {error}"), Cublas::version),
    );
    let cublas = cublas.ok().filter(|_| admit("cuBLAS", true));
    let mut timer = GpuTimer::new(&bench.stream)?;
    // The emulator gives the same time in every round.
    let rounds = if bench.is_emulated() { 1 } else { pace.rounds };
    Ok(Box::new(move |case| {
        race_on_gpu(&mut timer, cublas.as_ref(), case, rounds)
    }))
}

/// Runs the cases that `args` names, printing each one's row as it ends.
pub fn measure(bench: &Bench, args: &Args) -> Result<Report> {
    let cases = args.cases(bench.is_emulated())?;
    let mut machine = Machine::describe(bench)?;
    let mut race = racer(bench, args, &mut machine)?;
    println!("{machine}");

    let progress = ProgressBar::new(cases.len() as u64);
    progress.set_style(ProgressStyle::with_template(
        "{bar:30} {pos}/{len} {elapsed} {msg}",
    )?);
    progress.set_message("the machine's limits");
    let limits = (!args.quick).then(|| Limits::measure(bench)).transpose()?;

    let (mut outcomes, mut complete) = (Vec::new(), args.is_complete());
    // Enough for a passing disturbance, without doubling the run on a machine that stays busy.
    let mut retries = if args.quick {
        0
    } else {
        cases.len().div_ceil(10)
    };
    for case in cases {
        progress.set_message(case.to_string());
        let mut raced = race(case);
        if retries > 0 && raced.as_ref().is_ok_and(|outcome| outcome.disturbed) {
            retries -= 1;
            raced = race(case);
        }
        progress.inc(1);
        let outcome = match raced {
            Err(error) if is_out_of_memory(&error) => {
                progress.suspend(|| eprintln!("Skipped {case}: {error}"));
                machine.note("Skipped", format!("{case}: {error}"));
                complete = false;
                continue;
            }
            other => other.with_context(|| case.to_string())?,
        };
        let mut rows = if outcomes.is_empty() {
            table::heading(&text::CASE_COLUMNS)
        } else {
            String::new()
        };
        rows += &table::row(
            &text::CASE_COLUMNS,
            &text::case_row(&outcome, limits.as_ref()),
        );
        for peer in outcome.peers.iter().filter(|_| args.verbose) {
            rows += &table::row(&text::CASE_COLUMNS, &text::peer_row(&outcome, peer));
        }
        progress.suspend(|| print!("{rows}"));
        outcomes.push(outcome);
    }

    if let Some(text) = &args.peer {
        let found = outcomes.iter().any(|outcome| !outcome.peers.is_empty());
        ensure!(
            found,
            "no peer of these cases has `{text}` in its name: --verbose shows them"
        );
    }

    progress.set_message("the Panda gradient");
    let wants_panda = args.filters.is_empty() || args.filters.iter().any(|filter| filter == PANDA);
    let panda = if wants_panda {
        panda::measure(bench, args.quick)?
    } else {
        Vec::new()
    };
    progress.finish_and_clear();
    Ok(Report {
        format: FORMAT,
        machine,
        complete,
        limits,
        outcomes,
        panda,
    })
}

/// Splits `items` by `key`, keeping the order in which the keys first appear.
fn grouped<I, K: PartialEq>(
    items: impl IntoIterator<Item = I>,
    key: impl Fn(&I) -> K,
) -> Vec<(K, Vec<I>)> {
    let mut groups: Vec<(K, Vec<I>)> = Vec::new();
    for item in items {
        let key = key(&item);
        match groups.iter_mut().find(|group| group.0 == key) {
            Some(group) => group.1.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}

/// The outcomes that share a plot and a table, under a name such as `vectors-f32` or `gemm-f64`.
fn figures(outcomes: &[Outcome]) -> Vec<(String, Vec<&Outcome>)> {
    grouped(outcomes, |outcome| match outcome.case.work {
        Work::Vector(..) => format!("vectors-f{}", 8 * outcome.case.precision.bytes()),
        _ => outcome.case.family().replace('/', "-"),
    })
}
