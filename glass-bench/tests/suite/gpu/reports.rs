//! A GPU's report.

use glass_bench::Bench;
use glass_bench::report::{Args, Report, measure};
use glass_testkit::gpu_stream;

use crate::folder;

#[test]
fn a_run_stores_its_json_before_it_ends_and_says_what_it_has_not_reached() {
    let (bench, folder) = (
        Bench::on(gpu_stream().device().clone()).unwrap(),
        folder("checkpoint"),
    );
    let args = Args {
        filters: vec!["sum,dot/f32/100".into()],
        quick: true,
        ..Args::default()
    };
    let report = measure(&bench, &args, &args.cases(&bench).unwrap(), Some(&folder)).unwrap();
    assert_eq!((report.outcomes.len(), report.unreached), (2, 0));

    let stored = Report::read(&folder.join("report.json")).unwrap();
    assert!(stored.unreached > 0 && stored.outcomes.len() + stored.unreached == 2);
    assert!(stored.to_markdown().contains("The run was cut off"));
}
