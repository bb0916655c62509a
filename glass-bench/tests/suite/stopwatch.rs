use glass_bench::statistics::{geometric_mean, quantile};
use glass_bench::stopwatch::Stopwatch;

fn after(turns: &[&[f64]]) -> Stopwatch {
    let mut watch = Stopwatch::default();
    turns
        .iter()
        .for_each(|samples| watch.record(samples.to_vec()));
    watch
}

#[test]
fn one_disturbed_turn_does_not_move_the_figure() {
    assert_eq!(
        after(&[&[1.0, 2.0, 3.0], &[90.0; 9], &[2.5]]).seconds(),
        2.5
    );
}

#[test]
fn a_short_call_is_never_dropped_on_one_turn() {
    assert!(!after(&[&[1e-3]]).is_beaten_by(1e-6));
    assert!(after(&[&[1e-3], &[1e-3]]).is_beaten_by(1e-6));
    assert!(after(&[&[1.0]]).is_beaten_by(0.1));
}

#[test]
fn one_good_sample_keeps_a_peer_in_the_comparison() {
    assert!(!after(&[&[9e-6, 9e-6, 1.1e-6], &[9e-6]]).is_beaten_by(1e-6));
}

#[test]
fn summaries_match_their_definitions() {
    let hundred: Vec<_> = (1..=100).rev().map(f64::from).collect();
    assert_eq!(quantile(hundred.clone(), 0.99), 99.0);
    assert_eq!(quantile(hundred, 0.5), 50.0);
    assert!((geometric_mean(&[0.5, 8.0]) - 2.0).abs() < 1e-15);
}
