//! From the command line's filters to cases.

use std::collections::HashSet;

use anyhow::{Result, bail};
use glass_peers::Work;

use super::catalogue::many_cores;
use super::{Case, DEFAULT_SEED, MANY_CORES, Platform, Workload, cpu_groups, gpu_groups};

/// A `light` case takes a CPU a few milliseconds at most; the rest are `heavy`.
const LIGHT_FLOPS: f64 = 3e8;
const LIGHT_BYTES: usize = 70 << 20;

/// One small case of each kind: the emulator would take hours over the suite.
const EMULATED: [&str; 17] = [
    "sum,dot,nrm2,asum,min,max,iamax,axpy,scal,copy,swap,argmin,fill,mul/f32/1000",
    "sum/f32/1000+1",
    "gemm/f32/cc,rr/16x16x16,32x32x32",
    "shared,strided,list/f32/3x5x7,4x4x4/8",
    "shared,strided,list/f32/rcr/3x5x7/8",
    "sum_batched,argmin_batched/f32/r/3x100",
    "transpose/f32/3x5/8",
    "indexed,scattered/f32/4x4x4/8",
    "prefixes,suffixes/f32/4x4/7/2",
    "solvers/potrf,getrf/f32/5x0/8",
    "solvers/potrs,posv,trsm,getrs,getrs_transposed,gesv/f32/5x1/8",
    "solvers/inv/f32/5x5/8",
    "rhs-members,rhs-parts/f32/8x10",
    "panda",
    "fused/kalman/f32/4x2",
    "fused/functions/f32/exp",
    "fused/svd/f32/3x3",
];

/// The cases that any of `filters` names, or the platform's whole suite if there is none.
///
/// A filter is words joined by `/`, and a case must have all of them: among the words of its name,
/// its group's name, its aliases, and `light` or `heavy`. `a,b` stands for either word. A filter that
/// spells out whole names may go outside the suite. A GPU also takes the CPU's workloads.
///
/// # Errors
/// If a filter names nothing.
pub fn select(platform: Platform, filters: &[impl AsRef<str>], seed: u32) -> Result<Vec<Case>> {
    let mut chosen = Vec::new();
    let suite = platform.cases(seed);
    for filter in filters.iter().map(AsRef::as_ref) {
        let mut cases = match filter.split('/').any(|word| word == MANY_CORES) {
            true if platform == Platform::Cpu => matching(filter, &many_cores()),
            true => bail!("those cases are the CPU's: set GLASS_DEVICE=cpu"),
            false => spelled_out(filter, &suite).unwrap_or_else(|| matching(filter, &suite)),
        };
        if cases.is_empty() && platform != Platform::Cpu {
            cases = matching(filter, &cpu_groups::cases());
        }
        let has_some =
            |other: Platform| platform != other && !matching(filter, &other.cases(seed)).is_empty();
        match () {
            () if !cases.is_empty() => chosen.extend(cases),
            () if has_some(Platform::Cpu) => {
                bail!("those cases are the CPU's: set GLASS_DEVICE=cpu")
            }
            () if has_some(Platform::Gpu) => bail!("`{filter}` names cases that need a real GPU"),
            () => bail!("no case matches `{filter}`: `report --list` prints their names"),
        }
    }
    match (filters, platform) {
        ([], Platform::Emulator) => return select(platform, &EMULATED, seed),
        ([], _) => chosen = suite,
        _ => {}
    }
    let mut names = HashSet::new();
    chosen.retain(|case| names.insert(case.name.clone()));
    Ok(chosen)
}

/// The workloads among the cases that `filters` names on a GPU. With no filter the random ones are left out.
///
/// # Errors
/// As [`select`].
pub fn gpu_workloads(filters: &[impl AsRef<str>]) -> Result<Vec<Workload>> {
    let cases = match filters {
        [] => gpu_groups::cases(),
        _ => select(Platform::Gpu, filters, DEFAULT_SEED)?,
    };
    Ok(cases.iter().filter_map(Case::workload).collect())
}

fn spelled_out(filter: &str, suite: &[Case]) -> Option<Vec<Case>> {
    let mut names = vec![Vec::new()];
    for choices in filter.split('/') {
        let extend = |name: Vec<_>| {
            choices
                .split(',')
                .map(move |word| [&name[..], &[word]].concat())
        };
        names = names.into_iter().flat_map(extend).collect();
    }
    let case = |words: &Vec<&str>| {
        let case = Case::parse(words[0], &words.join("/"))?;
        Some(
            suite
                .iter()
                .find(|known| known.name == case.name)
                .cloned()
                .unwrap_or(case),
        )
    };
    names.iter().map(case).collect()
}

fn matching(filter: &str, suite: &[Case]) -> Vec<Case> {
    let is_named = |case: &&Case| {
        let (keys, words) = words_of(case);
        let has = |word: &str| keys.iter().chain(&words).any(|own| own == word);
        // `sum` or `f32` alone means workloads: any other case must be asked for by its kind.
        let is_asked_for = case.workload().is_some()
            || filter
                .split(['/', ','])
                .any(|word| keys.iter().any(|key| key == word));
        is_asked_for && filter.split('/').all(|choices| choices.split(',').any(has))
    };
    suite.iter().filter(is_named).cloned().collect()
}

/// The words that name its kind, and the rest.
fn words_of(case: &Case) -> (Vec<String>, Vec<String>) {
    let mut words = Vec::from_iter(case.name.split('/').map(String::from));
    let mut keys = vec![words[0].clone(), case.group.clone()];
    if let Some(precision) = words
        .iter()
        .find(|word| ["f32", "f64"].contains(&word.as_str()))
    {
        keys = keys
            .into_iter()
            .flat_map(|key| [format!("{key}-{precision}"), key])
            .collect();
    }
    keys.extend(case.aliases.iter().map(ToString::to_string));
    if let Some(workload) = case.workload() {
        let light = workload.flops() <= LIGHT_FLOPS && workload.footprint() <= LIGHT_BYTES;
        words.push(if light { "light" } else { "heavy" }.into());
        words.extend(matches!(workload.work, Work::Batch(..)).then(|| workload.order_letters()));
    }
    (keys, words)
}
