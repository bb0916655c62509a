//! `first_failure`.

use glass_l3::{Result, first_failure};
use glass_testkit::{assert_error, check, sizes, streams};
use proptest::prelude::*;

#[test]
fn the_first_status_that_is_not_zero_is_found() {
    let failures = prop::collection::vec((any::<usize>(), 1..=u32::MAX), 0..4);
    check(
        60,
        (sizes(&[32, 256, 2048], 9000), failures),
        |(len, failures)| {
            let mut statuses = vec![0; len];
            for (place, status) in failures.into_iter().filter(|_| len > 0) {
                statuses[place % len] = status;
            }
            let expected = statuses
                .iter()
                .copied()
                .enumerate()
                .find(|found| found.1 != 0);
            for s in &streams() {
                assert_eq!(
                    first_failure(s, &s.upload(&statuses).unwrap()),
                    Ok(expected),
                    "{s:?}"
                );
            }
        },
    );
}

#[test]
fn a_search_of_more_statuses_than_a_grid_has_threads_leaves_nothing_for_the_next() -> Result<()> {
    const LEN: usize = 300_001;
    let s = &streams().pop().unwrap();
    let mut statuses = s.zeros(LEN)?;
    s.upload_into(&[3], statuses.slice_mut(LEN - 1..)?)?;
    assert_eq!(first_failure(s, &statuses)?, Some((LEN - 1, 3)));
    assert_eq!(first_failure(s, statuses.slice(..100)?)?, None);
    if s.device().is_cuda() {
        assert_error!(
            first_failure(s, &[0]),
            WrongDevice,
            "first_failure: statuses is on cpu"
        );
    }
    Ok(())
}
