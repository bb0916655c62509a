//! Reports of the first format, which earlier versions wrote.

use glass_bench::compare::Role;
use glass_bench::report::Report;
use serde_json::{Value, json};

/// The first two are from before a GPU had cases of its own. The others have every section between them.
pub const FIXTURES: [&str; 5] = [
    include_str!("../fixtures/format-1-cpu.json"),
    include_str!("../fixtures/format-1-emulator.json"),
    include_str!("../fixtures/format-1-cpu-sections.json"),
    include_str!("../fixtures/format-1-gpu-sections.json"),
    include_str!("../fixtures/format-1-gpu-peers.json"),
];

/// Every value that is not a whole number: the times, rates and differences.
fn figures(value: &Value, all: &mut Vec<f64>) {
    match value {
        Value::Number(number) if number.is_f64() => all.extend(number.as_f64()),
        Value::Array(items) => items.iter().for_each(|item| figures(item, all)),
        Value::Object(fields) => fields.values().for_each(|field| figures(field, all)),
        _ => {}
    }
}

#[test]
fn every_figure_of_every_section_survives() {
    let mut sections = Vec::new();
    for text in FIXTURES {
        let (old, report): (Value, _) = (
            serde_json::from_str(text).unwrap(),
            Report::from_json(text).unwrap(),
        );
        let (mut before, mut after) = (Vec::new(), Vec::new());
        figures(&old, &mut before);
        figures(&serde_json::to_value(&report).unwrap(), &mut after);
        assert!(
            before.iter().all(|figure| after.contains(figure)),
            "{report:?}"
        );
        assert_eq!(
            serde_json::to_value(&report.machine).unwrap(),
            old["machine"]
        );
        let filled = old
            .as_object()
            .unwrap()
            .iter()
            .filter(|field| field.1.as_array().is_some_and(|items| !items.is_empty()));
        sections.extend(filled.map(|field| field.0.clone()));
    }
    sections.sort();
    sections.dedup();
    assert_eq!(
        sections,
        [
            "cliffs",
            "fused",
            "gpu_outcomes",
            "gpu_solvers",
            "outcomes",
            "panda",
            "solver"
        ]
    );
}

#[test]
fn each_case_has_its_name_its_group_and_its_peers_roles() {
    let reports = FIXTURES.map(|text| Report::from_json(text).unwrap());
    for (fixture, case, group, role, peer) in [
        (0, "gemm/f32/cc/16x16x16", "gemm", Role::Rival, "faer"),
        (
            2,
            "cliffs/stepped/avx2/f64/dot/1000/by3",
            "cliffs/stepped/avx2",
            Role::Baseline,
            "stride 1",
        ),
        (
            2,
            "conjugate-gradient/f64/64",
            "conjugate-gradient",
            Role::Baseline,
            "the CPU, all cores",
        ),
        (2, "panda/f32/64", "panda", Role::Rival, "nalgebra"),
        (3, "sum/f32/1000", "sum-short", Role::Copy, "a copy"),
        (
            3,
            "sum_batched/f32/r/3x100",
            "sum_batched",
            Role::Baseline,
            "our sum",
        ),
        (
            3,
            "strided/f32/1x1x64/4",
            "strided",
            Role::Baseline,
            "our dot_batched",
        ),
        (
            3,
            "fused/functions/f32/exp/40",
            "fused/functions",
            Role::Copy,
            "a copy",
        ),
        (
            4,
            "solvers/trsm/f32/16x1/1000",
            "batches",
            Role::Rival,
            "cuBLAS",
        ),
        (
            4,
            "fused/jobs/f32/mppi/8192",
            "fused/jobs",
            Role::Rival,
            "PyTorch",
        ),
    ] {
        let outcomes = Vec::from_iter(
            reports[fixture]
                .outcomes
                .iter()
                .filter(|outcome| outcome.case == case),
        );
        let [outcome] = outcomes[..] else {
            panic!("{case} is there {} times", outcomes.len())
        };
        let found = outcome.against(role).unwrap().0;
        assert_eq!(
            (&*outcome.group, outcome.role(), &*found.library),
            (group, Some(role), peer)
        );
        assert!(
            reports[fixture]
                .to_markdown()
                .contains(&format!("| {case} "))
        );
    }
}

#[test]
fn each_kind_of_whole_run_is_still_whole() {
    let read = |field: &str, value: bool| {
        let mut old: Value = serde_json::from_str(FIXTURES[0]).unwrap();
        old[field] = json!(value);
        let report = Report::from_json(&old.to_string()).unwrap();
        (report.whole, report.filters.concat())
    };
    assert_eq!(read("complete", true), (true, String::new()));
    assert_eq!(read("complete", false), (false, String::new()));
    assert_eq!(read("many_cores_whole", true), (true, "many-cores".into()));
    assert_eq!(
        read("many_cores_whole", false),
        (false, "many-cores".into())
    );
    assert_eq!(read("fused_whole", true), (true, "fused".into()));
}
