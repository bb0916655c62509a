//! From the command line's filters to cases.

use anyhow::{Result, bail, ensure};

use super::{Case, GpuCase, every_case, every_gpu_case, gpu_targets, targets};

/// A `light` case takes a CPU a few milliseconds at most; the rest are `heavy`.
const LIGHT_FLOPS: f64 = 3e8;
const LIGHT_BYTES: usize = 70 << 20;

/// Cases, each with the words that it answers to.
type Suite = Vec<(GpuCase, Vec<String>)>;

/// The cases that any of `filters` names, or the CPU's whole suite if there is none.
///
/// A filter is words joined by `/`, and a case must answer to all of them: to the words of its
/// name, to its targets' names, and to `light` or `heavy`. `a,b` stands for either word. A filter
/// that spells out whole names may go outside the suite.
///
/// # Errors
/// If a filter names nothing, or a case that only a GPU runs.
pub fn select(filters: &[String]) -> Result<Vec<Case>> {
    let plain = |case: GpuCase| match case.plain() {
        Some(case) => Ok(case),
        None => bail!("`{case}` is timed only on a GPU"),
    };
    choose(filters, &[cpu_suite()])?
        .into_iter()
        .map(plain)
        .collect()
}

/// As [`select`], from a GPU's suite, all of which answers to `gpu`. A filter that matches nothing
/// there is tried on the CPU's.
///
/// # Errors
/// If a filter names nothing.
pub fn select_for_gpu(filters: &[String]) -> Result<Vec<GpuCase>> {
    choose(filters, &[gpu_suite(), cpu_suite()])
}

fn choose(filters: &[String], suites: &[Suite]) -> Result<Vec<GpuCase>> {
    if filters.is_empty() {
        return Ok(suites[0].iter().map(|entry| entry.0).collect());
    }
    let mut chosen = Vec::new();
    for filter in filters {
        let mut matches = suites.iter().map(|suite| matching(filter, suite));
        let cases = spelled_out(filter).or_else(|| matches.find(|cases| !cases.is_empty()));
        ensure!(
            cases.is_some(),
            "no case matches `{filter}`: `report --list` prints their names"
        );
        for case in cases.into_iter().flatten() {
            if !chosen.contains(&case) {
                chosen.push(case);
            }
        }
    }
    Ok(chosen)
}

fn spelled_out(filter: &str) -> Option<Vec<GpuCase>> {
    let mut names = vec![Vec::new()];
    for choices in filter.split('/') {
        let extend = |name: Vec<_>| {
            choices
                .split(',')
                .map(move |word| [&name[..], &[word]].concat())
        };
        names = names.into_iter().flat_map(extend).collect();
    }
    names
        .iter()
        .map(|words| GpuCase::parse(&words.join("/")))
        .collect()
}

/// Whether each part of `filter` has a choice among `words`.
pub(crate) fn answers_to(filter: &str, words: &[impl AsRef<str>]) -> bool {
    let knows = |word| words.iter().any(|own| own.as_ref() == word);
    filter
        .split('/')
        .all(|choices| choices.split(',').any(knows))
}

fn matching(filter: &str, suite: &Suite) -> Vec<GpuCase> {
    suite
        .iter()
        .filter(|entry| answers_to(filter, &entry.1))
        .map(|entry| entry.0)
        .collect()
}

fn own_words(case: GpuCase) -> Vec<String> {
    let light = case.flops() <= LIGHT_FLOPS && case.base.footprint() <= LIGHT_BYTES;
    let weight = if light { "light" } else { "heavy" };
    case.to_string()
        .split('/')
        .chain([weight])
        .map(String::from)
        .collect()
}

fn cpu_suite() -> Suite {
    let targets = targets();
    let entry = |case: Case| {
        let judges = targets.iter().filter(|target| target.cases.contains(&case));
        let mut words = own_words(case.into());
        words.extend(judges.map(|target| target.name.clone()));
        (case.into(), words)
    };
    every_case().into_iter().map(entry).collect()
}

fn gpu_suite() -> Suite {
    let targets = gpu_targets();
    let entry = |case: GpuCase| {
        let mut words = own_words(case);
        words.push("gpu".to_owned());
        if matches!(case.base.work, glass_peers::Work::Batch(..)) {
            words.push(case.order_letters());
        }
        for target in targets.iter().filter(|target| target.cases.contains(&case)) {
            words.push(target.name.clone());
            words.extend(
                target
                    .name
                    .rsplit_once('-')
                    .map(|(stem, _)| stem.to_owned()),
            );
        }
        (case, words)
    };
    every_gpu_case().into_iter().map(entry).collect()
}
