//! Running a report's cases.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::{Args, FORMAT, Report, tables};
use crate::Bench;
use crate::compare::Role;
use crate::limits::Limits;
use crate::suite::{Case, Context, FUSED};
use crate::table::heading;

/// How often the progress is printed and the JSON is written.
const CHECKPOINT: Duration = Duration::from_secs(5);

/// Runs the cases, and prints each one's row as it ends. `folder` gets the JSON of those so far.
///
/// # Errors
/// If the device cannot be described, or the folder written. A case's own error is its outcome.
pub fn measure(
    bench: &Bench,
    args: &Args,
    cases: &[Case],
    folder: Option<&Path>,
) -> Result<Report> {
    let (start, context) = (Instant::now(), Context::new(bench, args.options())?);
    println!("{}", context.machine);
    let has_limits =
        !args.quick && !args.is_many_cores() && cases.iter().any(|case| case.workload().is_some());
    let mut report = Report {
        format: FORMAT,
        machine: context.machine.clone(),
        filters: args.filters.clone(),
        seed: cases
            .iter()
            .any(|case| case.group == "random")
            .then(|| args.seed()),
        whole: args.is_whole(),
        unreached: cases.len(),
        limits: has_limits.then(|| Limits::measure(bench)).transpose()?,
        outcomes: Vec::new(),
    };
    let checkpoint = |report: &Report, doing: &str| {
        eprintln!(
            "{} of {} cases in {} s: {doing}",
            report.outcomes.len(),
            cases.len(),
            start.elapsed().as_secs()
        );
        folder.map_or(Ok(()), |folder| report.write_json(folder))
    };
    // A folder that cannot be written should not wait for the end either.
    folder.map_or(Ok(()), |folder| report.write_json(folder))?;
    // Enough for a passing disturbance, without doubling the run on a machine that stays busy.
    let mut retries = if args.quick {
        0
    } else {
        cases.len().div_ceil(10)
    };
    let (mut last, mut first_calls) = (Instant::now(), None::<HashMap<_, _>>);
    print!("{}", heading(&tables::CASES));
    for (at, case) in cases.iter().enumerate() {
        if first_calls.is_none() && case.name.starts_with(FUSED) && args.python.is_some() {
            checkpoint(&report, "waiting for JAX and PyTorch to compile")?;
            first_calls = Some(context.compile_ahead(&cases[at..]));
        }
        if last.elapsed() >= CHECKPOINT {
            checkpoint(&report, &case.name)?;
            last = Instant::now();
        }
        let mut outcome = case.run(&context);
        let first_call = first_calls
            .as_ref()
            .and_then(|all| all.get(&case.name))
            .copied()
            .or(outcome.first_call);
        if retries > 0 && outcome.disturbed {
            retries -= 1;
            outcome = case.run(&context);
        }
        outcome.first_call = first_call;
        print!(
            "{}",
            tables::rows(&outcome, report.limits.as_ref(), args.verbose)
        );
        report.outcomes.push(outcome);
        report.unreached -= 1;
    }
    eprintln!("{} cases in {} s", cases.len(), start.elapsed().as_secs());
    if let Some(text) = &args.peer {
        let mut peers = report.outcomes.iter().flat_map(|outcome| &outcome.peers);
        let found = peers.any(|peer| matches!(peer.role, Role::Rival | Role::Other));
        ensure!(
            found,
            "no peer of these cases has `{text}` in its name: --verbose shows them"
        );
    }
    Ok(report)
}
