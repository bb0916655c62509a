//! The cases, their names and the filters.

use std::collections::HashSet;

use glass_bench::suite::{
    Case, DEFAULT_SEED, Platform, Systems, Task, Workload, gpu_workloads, select,
};

use crate::{cases, cases_on};

fn names_on(platform: Platform, filter: &str) -> Vec<String> {
    cases_on(platform, filter)
        .into_iter()
        .map(|case| case.name)
        .collect()
}

fn names(filter: &str) -> Vec<String> {
    names_on(Platform::Cpu, filter)
}

#[test]
fn every_name_is_listed_once_and_reads_back_as_its_task() {
    for suite in [
        Platform::Cpu.cases(DEFAULT_SEED),
        Platform::Gpu.cases(DEFAULT_SEED),
    ] {
        let mut seen = HashSet::new();
        for Case { name, task, .. } in suite {
            match task {
                Task::Workload(workload) => {
                    assert_eq!(Workload::parse(&workload.to_string()), Some(workload))
                }
                Task::Systems(systems) => {
                    assert_eq!(Systems::parse(&systems.to_string()), Some(systems))
                }
                Task::Custom(_) => assert!(Task::parse(&name).is_none(), "{name}"),
            }
            assert!(seen.insert(name.clone()), "{name}");
        }
    }
}

#[test]
fn words_match_whole_and_in_any_order() {
    assert_eq!(names("1000/sum"), ["sum/f32/1000", "sum/f64/1000"]);
    assert_eq!(names("f64/dot/heavy"), ["dot/f64/268435456"]);
    assert_eq!(
        names("row-gemv-f32"),
        ["gemm/f32/rc/2048x1x2048", "gemm/f32/rr/2048x1x2048"]
    );
    assert_eq!(
        names("list/f32,f64/2x3x9/5"),
        ["list/f32/2x3x9/5", "list/f64/2x3x9/5"]
    );
}

#[test]
fn a_gpus_filters_take_groups_layouts_and_the_cpus_words() {
    let names = |filter| names_on(Platform::Gpu, filter);
    assert_eq!(names("gpu").len(), gpu_workloads(&[""; 0]).unwrap().len());
    assert_eq!(names("gemm-cubes/f64"), names("gemm-cubes-f64"));
    assert_eq!(names("list/f32/ccc/2x3x4/5"), ["list/f32/2x3x4/5"]);
    assert_eq!(names("medium-1000-f32/strided/ccc").len(), 8);
    assert_eq!(
        names("gemm-headline"),
        names_on(Platform::Cpu, "gemm-headline")
    );
}

#[test]
fn a_filter_that_names_nothing_is_an_error() {
    #[rustfmt::skip]
    let filters = [
        "", "summ", "sum/f16/1000", "sum/f32/0", "gemm/f32/cc/4x4", "shared/f32/4000000x4000000x1/4000000",
        "sum/f32/10+0", "sum/f32/10+x", "sum/f32/10/by0", "gemm/f32/cc/9x9x9/ld8", "gemm/f32/ccc/2x2x2/1",
        "list/f32/rc/2x2x2/1", "list/f32/rcx/2x2x2/1", "prefixes/f32/4x3/7/2", "prefixes/f32/4x4/0/2",
        "sum_batched/f32/x/3x5", "sum_batched/f32/r/0x5", "axpy_batched/f32/r/3x5", "transpose/f32/3x0/2",
        "indexed/f32/4x4x4/5000000000", "solvers/inv/f32/4x3/9", "solvers/posv/f32/0x1/9", "solvers/posv/f32/4x1/9/shared",
    ];
    for filter in filters {
        let message = select(Platform::Gpu, &[filter], DEFAULT_SEED)
            .err()
            .unwrap()
            .to_string();
        assert!(
            message.starts_with(&format!("no case matches `{filter}`")),
            "{message}"
        );
    }
}

#[test]
fn the_groups_have_all_their_shapes() {
    for (filter, count) in [
        ("sum-f32", 4),
        ("gemm-f64", 13 * 4),
        ("shared-small-f32", 8 * 2),
        ("shared-f64", 12 * 3),
        ("list-f64", 12 * 3),
        ("shared-headline", 3),
        ("many-cores/light,heavy", 232),
        ("many-cores/one-system", 9 * 4 * 2),
        ("many-cores/neighbours", 7),
    ] {
        assert_eq!(names(filter).len(), count, "{filter}");
    }
    assert_eq!(names_on(Platform::Gpu, "solvers-100mb").len(), 9 * 8 * 2);
    assert_eq!(names_on(Platform::Gpu, "header").len(), 48);
}

#[test]
fn random_products_follow_their_seed_and_take_every_layout() {
    let drawn = |seed| {
        Vec::from_iter(
            select(Platform::Gpu, &["random"], seed)
                .unwrap()
                .iter()
                .filter_map(Case::workload),
        )
    };
    let (first, second) = (drawn(1), drawn(u32::MAX));
    assert_eq!((first.len(), &first), (300, &drawn(1)));
    assert!(first.iter().all(|workload| !second.contains(workload)));
    let kinds = first.iter().map(|workload| {
        format!(
            "{} {} {:?}",
            workload.operation(),
            workload.precision,
            workload.orders()
        )
    });
    assert_eq!(HashSet::<String>::from_iter(kinds).len(), 2 * (4 + 3 * 8));
}

#[test]
fn work_and_traffic_are_what_paper_says() {
    for (name, flops, traffic) in [
        ("axpy/f64/10", 20, 3 * 80),
        ("swap/f32/10", 0, 4 * 40),
        ("sum/f64/10+1", 10, 80),
        ("fill/f64/10", 10, 80),
        ("argmin_batched/f32/r/3x10", 30, 120 + 80),
        ("shared/f32/3x5x7/2", 420, 4 * (21 + 70 + 30)),
        ("list/f32/rrr/2x2x2/10", 160, 480 + 240),
        ("scattered/f32/2x2x2/10", 160, 480 + 120),
        ("suffixes/f32/2x2/5/2", 128, 320),
    ] {
        assert_eq!(
            (cases(name)[0].flops(), cases(name)[0].traffic()),
            (f64::from(flops), f64::from(traffic)),
            "{name}"
        );
    }
}

#[test]
fn a_scattered_list_takes_every_member_once() {
    for count in [1, 2, 12, 1000] {
        for step in cases(&format!("scattered/f32/2x2x2/{count}"))[0].index_steps() {
            let mut members: Vec<_> = (0..count).map(|i| i * step % count).collect();
            assert!(count < 3 || !members.is_sorted());
            members.sort_unstable();
            assert_eq!(members, Vec::from_iter(0..count));
        }
    }
}
