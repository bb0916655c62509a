use glass_bench::suite::{Case, every_case, select, targets};

use crate::cases;

fn names(filter: &str) -> Vec<String> {
    cases(filter).iter().map(Case::to_string).collect()
}

#[test]
fn every_name_reads_back_as_its_case() {
    for case in every_case() {
        assert_eq!(Case::parse(&case.to_string()), Some(case));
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
}

#[test]
fn whole_names_may_leave_the_suite() {
    assert_eq!(
        names("list/f32,f64/2x3x9/5"),
        ["list/f32/2x3x9/5", "list/f64/2x3x9/5"]
    );
}

#[test]
fn a_filter_that_names_nothing_is_an_error() {
    let overflowing = "shared/f32/4000000x4000000x1/4000000";
    for filter in [
        "",
        "summ",
        "sum/f16/1000",
        "sum/f32/0",
        "gemm/f32/cc/4x4",
        overflowing,
    ] {
        let message = select(&[filter.to_owned()]).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("no case matches `{filter}`")),
            "{message}"
        );
    }
}

#[test]
fn the_targets_have_all_their_shapes() {
    let size = |name| {
        targets()
            .into_iter()
            .find(|target| target.name == name)
            .unwrap()
            .cases
            .len()
    };
    assert_eq!(size("sum-f32"), 4);
    assert_eq!(size("gemm-f64") + size("row-gemv-f64"), 13 * 4);
    assert_eq!(size("shared-small-f32"), 8 * 2);
    assert_eq!(size("shared-large-f32"), 8 + 4 * 3);
    assert_eq!(size("list-f64"), 12 * 3);
}

#[test]
fn work_and_traffic_are_what_paper_says() {
    let counts = |name| (cases(name)[0].flops(), cases(name)[0].traffic());
    assert_eq!(counts("axpy/f64/10"), (20.0, 3.0 * 80.0));
    assert_eq!(counts("swap/f32/10"), (0.0, 4.0 * 40.0));
    assert_eq!(
        counts("shared/f32/3x5x7/2"),
        (420.0, 4.0 * (21.0 + 70.0 + 30.0))
    );
    assert_eq!(
        counts("list/f32/3x5x7/2"),
        (420.0, 4.0 * (42.0 + 70.0 + 30.0))
    );
}
