//! A GPU's cases and their names.

use glass_bench::suite::{GpuCase, every_gpu_case, gpu_targets, select, select_for_gpu};

use crate::{cases, gpu_cases};

#[test]
fn every_name_reads_back_as_its_case_and_is_listed_once() {
    let suite = every_gpu_case();
    for (at, &case) in suite.iter().enumerate() {
        assert_eq!(GpuCase::parse(&case.to_string()), Some(case));
        assert!(!suite[..at].contains(&case), "{case}");
    }
    assert!(
        gpu_targets()
            .iter()
            .flat_map(|target| &target.cases)
            .all(|case| suite.contains(case))
    );
}

#[test]
fn filters_take_targets_layouts_and_the_cpus_words() {
    assert_eq!(gpu_cases("gpu"), every_gpu_case());
    assert_eq!(gpu_cases("gemm-cubes/f64"), gpu_cases("gemm-cubes-f64"));
    assert_eq!(
        gpu_cases("list/f32/ccc/2x3x4/5"),
        gpu_cases("list/f32/2x3x4/5")
    );
    assert_eq!(gpu_cases("medium-1000-f32/strided/ccc").len(), 8);
    assert_eq!(
        gpu_cases("gemm-headline"),
        Vec::from_iter(cases("gemm-headline").into_iter().map(GpuCase::from))
    );
}

#[test]
fn malformed_names_and_a_gpus_names_on_the_cpu_are_refused() {
    for name in [
        "sum/f32/10+0",
        "sum/f32/10+x",
        "gemm/f32/ccc/2x2x2/1",
        "list/f32/rc/2x2x2/1",
        "list/f32/rcx/2x2x2/1",
        "prefixes/f32/4x3/7/2",
        "prefixes/f32/4x4/0/2",
        "sum_batched/f32/x/3x5",
        "sum_batched/f32/r/0x5",
        "axpy_batched/f32/r/3x5",
        "transpose/f32/3x0/2",
        "indexed/f32/4x4x4/5000000000",
    ] {
        assert!(select_for_gpu(&[name.to_owned()]).is_err(), "{name}");
    }
    let refusal = select(&["sum/f32/10+1".to_owned()])
        .unwrap_err()
        .to_string();
    assert_eq!(refusal, "`sum/f32/10+1` is timed only on a GPU");
}

#[test]
fn traffic_counts_pointers_and_indices() {
    let traffic = |name| gpu_cases(name)[0].traffic();
    assert_eq!(traffic("sum/f64/10+1"), 80.0);
    assert_eq!(traffic("list/f32/rrr/2x2x2/10"), 480.0 + 240.0);
    assert_eq!(traffic("scattered/f32/2x2x2/10"), 480.0 + 120.0);
    assert_eq!(traffic("argmin_batched/f32/r/3x10"), 120.0 + 80.0);
    assert_eq!(traffic("fill/f64/10"), 80.0);
    assert_eq!(traffic("suffixes/f32/2x2/5/2"), 320.0);
}

#[test]
fn a_scattered_list_takes_every_member_once() {
    for count in [1, 2, 12, 1000] {
        for step in GpuCase::parse(&format!("scattered/f32/2x2x2/{count}"))
            .unwrap()
            .index_steps()
        {
            let mut members: Vec<_> = (0..count).map(|i| i * step % count).collect();
            assert!(count < 3 || !members.is_sorted());
            members.sort_unstable();
            assert_eq!(members, Vec::from_iter(0..count));
        }
    }
}
