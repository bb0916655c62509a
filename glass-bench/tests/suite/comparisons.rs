//! Taking turns, on contenders whose times are made up, and what becomes of failures.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{anyhow, bail};
use glass_bench::Bench;
use glass_bench::compare::{Comparison, Role, runner};
use glass_bench::stopwatch::Pace;
use glass_bench::suite::{Case, Context, Options, Task};
use glass_core::Device;

const ONE_SAMPLE: Pace = Pace {
    rounds: 4,
    ..Pace::EMULATED
};

#[test]
fn the_order_alternates_and_a_peer_that_is_far_behind_leaves_after_two_turns() {
    let log = &RefCell::new(String::new());
    let taking = |letter, seconds| {
        runner(move |_| {
            log.borrow_mut().push(letter);
            Ok(seconds)
        })
    };
    let comparison = Comparison::new(ONE_SAMPLE, taking('o', 1e-3))
        .against(Role::Rival, "fast", taking('f', 2e-3))
        .against(Role::Rival, "slow", taking('s', 3e-3))
        .against(Role::Copy, "copy", taking('c', 1e-4));
    let outcome = comparison.run().unwrap();
    assert_eq!(*log.borrow(), "ofsc".to_owned() + "csfo" + "ofc" + "cfo");
    let (rival, ratio) = outcome.against(outcome.role().unwrap()).unwrap();
    assert_eq!((&*rival.library, ratio), ("fast", 2.0));
}

#[test]
fn a_peer_that_fails_is_recorded_and_the_rest_are_timed() {
    let outcome = Comparison::new(ONE_SAMPLE, runner(|_| Ok(1e-3)))
        .against(Role::Rival, "broken", runner(|_| bail!("no licence")))
        .against(Role::Rival, "sound", runner(|_| Ok(1e-3)))
        .run()
        .unwrap();
    assert_eq!(outcome.absent, ["broken: no licence"]);
    assert_eq!((outcome.peers.len(), outcome.peers[0].time.turns), (1, 4));
}

#[test]
fn our_error_or_panic_is_the_cases_outcome() {
    let bench = Bench::on(Device::cpu()).unwrap();
    let context = Context::new(&bench, Options::default()).unwrap();
    let failure = |task| {
        let case = Case {
            task,
            ..Case::parse("group", "sum/f32/9").unwrap()
        };
        let outcome = case.run(&context);
        assert_eq!((&*outcome.case, &*outcome.group), ("sum/f32/9", "group"));
        outcome.failure.unwrap()
    };
    assert_eq!(
        failure(Task::Custom(Rc::new(|_| Err(anyhow!("refused"))))),
        "refused"
    );
    assert_eq!(
        failure(Task::Custom(Rc::new(|_| panic!("a bug")))),
        "it panicked: a bug"
    );
}

#[test]
fn a_small_case_of_each_of_the_cpus_kinds_has_its_peer() {
    for (filter, role) in [
        ("gemm/f32/cc/8x8x8", Role::Rival),
        (
            "solvers/posv,gesv/f32/3x1/50/serial,one-by-one",
            Role::Rival,
        ),
        ("solvers/gesv/f64/40x1/9", Role::Rival),
        ("cliffs/f32/rcr/3x3x3", Role::Baseline),
        ("cliffs/f64/1000/by-1,by3/dot,swap", Role::Baseline),
        ("cliffs/f32/ld1024/rc", Role::Baseline),
        ("rhs-members,rhs-parts/f64/8x10", Role::Baseline),
        ("neighbours/transpose", Role::Baseline),
        ("product-or-batch/f32/3x1x3", Role::Baseline),
        ("callers/f32/axpy", Role::Baseline),
        (
            "columns/f32/300x300,3x100000/argmin_batched/r",
            Role::Baseline,
        ),
        ("layouts/4x4x4/1,1000,8000/reversed", Role::Baseline),
        ("conjugate-gradient/64", Role::Baseline),
        ("panda/64/f32", Role::Rival),
        ("fused/f64/atan2,3x3", Role::Rival),
        #[cfg(unix)]
        ("cpu-time/f32", Role::Baseline),
    ] {
        for outcome in crate::cpu_outcomes("kinds", &[filter]) {
            assert_eq!(outcome.role(), Some(role), "{outcome:?}");
        }
    }
    assert_eq!(crate::cpu_outcomes("kinds", &["calls/f32"]).len(), 20);
}
