//! From the command line's filters to cases.

use anyhow::{Result, ensure};

use super::{Case, Target, every_case, targets};

/// A `light` case takes a few milliseconds at most; the rest are `heavy`.
const LIGHT_FLOPS: f64 = 3e8;
const LIGHT_BYTES: usize = 70 << 20;

/// The cases that any of `filters` names, or the whole suite if there is none.
///
/// A filter is words joined by `/`, and a case must answer to all of them: to the words of its
/// name, to its targets' names, and to `light` or `heavy`. `a,b` stands for either word. A filter
/// that spells out whole names may go outside the suite.
///
/// # Errors
/// If a filter names nothing.
pub fn select(filters: &[String]) -> Result<Vec<Case>> {
    let (suite, targets) = (every_case(), targets());
    if filters.is_empty() {
        return Ok(suite);
    }
    let mut chosen = Vec::new();
    for filter in filters {
        let matching = || {
            suite
                .iter()
                .copied()
                .filter(|&case| matches(filter, case, &targets))
        };
        let cases = spelled_out(filter).unwrap_or_else(|| matching().collect());
        ensure!(
            !cases.is_empty(),
            "no case matches `{filter}`: `report --list` prints their names"
        );
        for case in cases {
            if !chosen.contains(&case) {
                chosen.push(case);
            }
        }
    }
    Ok(chosen)
}

fn spelled_out(filter: &str) -> Option<Vec<Case>> {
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
        .map(|words| Case::parse(&words.join("/")))
        .collect()
}

fn matches(filter: &str, case: Case, targets: &[Target]) -> bool {
    let name = case.to_string();
    let light = case.flops() <= LIGHT_FLOPS && case.footprint() <= LIGHT_BYTES;
    let answers_to = |word: &str| {
        name.split('/').any(|own| own == word)
            || word == if light { "light" } else { "heavy" }
            || targets
                .iter()
                .any(|target| target.name == word && target.cases.contains(&case))
    };
    filter
        .split('/')
        .all(|choices| choices.split(',').any(answers_to))
}
