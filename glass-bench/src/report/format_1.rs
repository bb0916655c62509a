//! Reading the first format, which had a section of its own for each kind of case.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::{Deserializer, Error};

use super::{FORMAT, Report};
use crate::compare::{COPY, Outcome, PeerOutcome, Role, Timing};
use crate::limits::Limits;
use crate::machine::Machine;
use crate::statistics::grouped;
use crate::suite::{DEFAULT_SEED, FUSED, MANY_CORES, Platform, Workload, select};

#[derive(Deserialize)]
pub(super) struct Sections {
    machine: Machine,
    complete: bool,
    limits: Option<Limits>,
    outcomes: Vec<Call>,
    panda: Vec<Tick>,
    /// If it is there, `outcomes` repeats some of it.
    #[serde(default)]
    gpu_outcomes: Vec<Call>,
    /// The conjugate-gradient solve.
    #[serde(default)]
    solver: Vec<Tick>,
    #[serde(default)]
    gpu_solvers: Vec<Solver>,
    #[serde(default)]
    cliffs: Vec<Cliff>,
    #[serde(default)]
    fused: Vec<Fused>,
    many_cores_whole: Option<bool>,
    #[serde(default)]
    fused_whole: bool,
}

#[derive(Deserialize)]
struct Call {
    #[serde(deserialize_with = "workload")]
    case: Workload,
    seconds: f64,
    peers: Vec<Peer>,
    #[serde(default)]
    disturbed: bool,
    upheld_by_oracle: bool,
    copy: Option<f64>,
    dot_batched: Option<f64>,
    sum: Option<f64>,
}

#[derive(Deserialize)]
struct Peer {
    library: String,
    variant: String,
    rival: bool,
    seconds: f64,
    turns: usize,
    difference: f64,
}

/// Of those with one size, the first is ours.
#[derive(Deserialize)]
struct Tick {
    #[serde(alias = "poses", alias = "unknowns")]
    size: usize,
    code: String,
    median: f64,
    p99: f64,
    #[serde(default)]
    calls: usize,
}

#[derive(Deserialize)]
struct Solver {
    case: SolverCase,
    seconds: f64,
    copy: f64,
    peers: Vec<(String, f64)>,
}

#[derive(Deserialize)]
struct SolverCase {
    routine: String,
    precision: String,
    n: usize,
    sides: usize,
    count: usize,
}

#[derive(Deserialize)]
struct Cliff {
    group: String,
    case: String,
    seconds: f64,
    yardstick: String,
    yardstick_seconds: f64,
}

#[derive(Deserialize)]
struct Fused {
    case: String,
    group: String,
    seconds: f64,
    first_call: f64,
    peers: Vec<(String, f64)>,
}

fn workload<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Workload, D::Error> {
    let name = String::deserialize(deserializer)?;
    Workload::parse(&name).ok_or_else(|| Error::custom(format!("`{name}` is not a case")))
}

fn timing(seconds: f64) -> Timing {
    Timing {
        seconds,
        ..Timing::default()
    }
}

/// A rival's name is its library and then its variant.
fn peer(role: Role, name: &str, time: Timing) -> PeerOutcome {
    let (library, variant) = name
        .split_once(' ')
        .filter(|_| role == Role::Rival)
        .unwrap_or((name, ""));
    PeerOutcome {
        library: library.into(),
        variant: variant.into(),
        role,
        time,
        difference: None,
    }
}

fn outcome(
    case: String,
    group: String,
    seconds: f64,
    peers: impl IntoIterator<Item = PeerOutcome>,
) -> Outcome {
    Outcome {
        case,
        group,
        ours: Some(timing(seconds)),
        peers: peers.into_iter().collect(),
        ..Outcome::default()
    }
}

/// A group had its type in its name, and a decomposition's had its count.
fn group_of_both_types(group: &str) -> String {
    let is_kept = |word: &&str| !["f32", "f64"].contains(word) && word.parse::<usize>().is_err();
    Vec::from_iter(group.split('/').filter(is_kept)).join("/")
}

fn ticks(group: &str, precision: &str, ticks: &[Tick]) -> Vec<Outcome> {
    let time = |tick: &Tick| Timing {
        seconds: tick.median,
        turns: 0,
        samples: tick.calls,
        p99: Some(tick.p99),
    };
    let other = |tick: &&Tick| {
        peer(
            if tick.code.starts_with("nalgebra") {
                Role::Rival
            } else {
                Role::Baseline
            },
            &tick.code,
            time(tick),
        )
    };
    let of_size = |(size, ticks): (usize, Vec<&Tick>)| Outcome {
        ours: Some(time(ticks[0])),
        ..outcome(
            format!("{group}/{precision}/{size}"),
            group.into(),
            0.0,
            ticks[1..].iter().map(other),
        )
    };
    grouped(ticks, |tick| tick.size)
        .into_iter()
        .map(of_size)
        .collect()
}

impl Call {
    fn migrated(self, group_of: impl Fn(&str) -> String) -> Outcome {
        let libraries = self.peers.into_iter().map(|peer| PeerOutcome {
            library: peer.library,
            variant: peer.variant,
            role: if peer.rival { Role::Rival } else { Role::Other },
            time: Timing {
                turns: peer.turns,
                ..timing(peer.seconds)
            },
            difference: Some(peer.difference),
        });
        let whole = if self.case.operation() == "dot_batched" {
            "our dot"
        } else {
            "our sum"
        };
        let baselines = [
            (Role::Baseline, "our dot_batched", self.dot_batched),
            (Role::Baseline, whole, self.sum),
            (Role::Copy, COPY, self.copy),
        ];
        let baselines = baselines
            .into_iter()
            .filter_map(|(role, name, seconds)| Some(peer(role, name, timing(seconds?))));
        let name = self.case.to_string();
        Outcome {
            tolerance: self.case.tolerance(),
            disturbed: self.disturbed,
            upheld_by_oracle: self.upheld_by_oracle,
            ..outcome(
                name.clone(),
                group_of(&name),
                self.seconds,
                libraries.chain(baselines),
            )
        }
    }
}

impl From<Sections> for Report {
    fn from(old: Sections) -> Self {
        let filters = match (old.many_cores_whole, old.fused_whole) {
            (Some(_), _) => vec![MANY_CORES.to_owned()],
            (_, true) => vec![FUSED.to_owned()],
            _ => Vec::new(),
        };
        // The file did not name the groups of its calls and solvers, which are the suite's.
        let platform = if old.machine.gpu {
            Platform::Gpu
        } else {
            Platform::Cpu
        };
        let suite = select(platform, &filters, DEFAULT_SEED).unwrap_or_default();
        let groups = HashMap::<_, _>::from_iter(
            suite
                .iter()
                .map(|case| (case.name.as_str(), case.group.as_str())),
        );
        let group_of = |name: &str| {
            groups
                .get(name)
                .copied()
                .or(name.split('/').next())
                .unwrap_or_default()
                .to_owned()
        };

        let calls = if old.gpu_outcomes.is_empty() {
            old.outcomes
        } else {
            old.gpu_outcomes
        };
        let mut outcomes = Vec::from_iter(calls.into_iter().map(|call| call.migrated(group_of)));
        outcomes.extend(old.gpu_solvers.into_iter().map(|solver| {
            let SolverCase {
                routine,
                precision,
                n,
                sides,
                count,
            } = solver.case;
            let name = format!("solvers/{routine}/{precision}/{n}x{sides}/{count}");
            let peers = solver
                .peers
                .iter()
                .map(|(name, seconds)| peer(Role::Rival, name, timing(*seconds)));
            outcome(
                name.clone(),
                group_of(&name),
                solver.seconds,
                peers.chain([peer(Role::Copy, COPY, timing(solver.copy))]),
            )
        }));
        outcomes.extend(old.cliffs.into_iter().map(|cliff| {
            let baseline = peer(
                Role::Baseline,
                &cliff.yardstick,
                timing(cliff.yardstick_seconds),
            );
            outcome(
                format!("{}/{}", cliff.group, cliff.case),
                group_of_both_types(&cliff.group),
                cliff.seconds,
                [baseline],
            )
        }));
        outcomes.extend(ticks("conjugate-gradient", "f64", &old.solver));
        outcomes.extend(ticks("panda", "f32", &old.panda));
        outcomes.extend(old.fused.into_iter().map(|fused| {
            let role = |name: &str| match name {
                COPY => Role::Copy,
                _ if name.starts_with("our ") => Role::Baseline,
                _ => Role::Rival,
            };
            let peers = fused
                .peers
                .iter()
                .map(|(name, seconds)| peer(role(name), name, timing(*seconds)));
            Outcome {
                first_call: Some(fused.first_call),
                ..outcome(
                    fused.case,
                    group_of_both_types(&fused.group),
                    fused.seconds,
                    peers,
                )
            }
        }));
        Self {
            format: FORMAT,
            machine: old.machine,
            filters,
            seed: None,
            whole: old.complete || old.many_cores_whole == Some(true) || old.fused_whole,
            unreached: 0,
            limits: old.limits,
            outcomes,
        }
    }
}
