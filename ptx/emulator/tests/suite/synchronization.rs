//! Barriers, member masks, and kernels that never end.

use std::collections::BTreeSet;

use cudarc::driver::sys::CUresult::{
    CUDA_ERROR_ASSERT as ASSERT, CUDA_ERROR_ILLEGAL_INSTRUCTION as ILLEGAL,
    CUDA_ERROR_LAUNCH_FAILED as FAILED, CUDA_ERROR_LAUNCH_TIMEOUT as TIMEOUT,
};

use crate::gpu::shape;
use crate::snippet::{faults, passes, seeded_gpus};

#[test]
fn a_thread_may_exit_instead_of_coming_to_a_barrier() {
    let body = "st.shared.b32 [slot], t; setp.ge.u32 p, t, 20; @p bra END;
        bar.sync 0; ld.shared.b32 r, [slot+160]; st.global.b32 [own], r; END:";
    assert_eq!(passes(1, 64, body)[3], 43);
}

#[test]
fn a_live_thread_may_not_go_round_a_barrier() {
    for arrivals in [20, 32] {
        let body = format!(
            "setp.ge.u32 p, t, {arrivals}; @p bra AFTER;
            bar.sync 0; // fault
            AFTER: st.global.b32 [own], t;"
        );
        faults(
            1,
            64,
            &body,
            FAILED,
            &format!("thread ({arrivals}, 0, 0): it skipped this barrier"),
        );
    }
}

#[test]
fn an_aligned_barrier_is_one_instruction_for_all() {
    for split in [7, 32] {
        let body = |barrier| {
            format!(
                "setp.lt.u32 p, t, {split}; @p bra LOW;
                {barrier} 0; ret; // fault
                LOW: {barrier} 0; // fault"
            )
        };
        faults(1, 64, &body("bar.sync"), FAILED, "divergent barrier");
        passes(1, 64, &body("barrier.sync"));
    }
}

#[test]
fn a_producer_may_arrive_without_waiting() {
    let body = "setp.ge.u32 p, t, 64; @p ret; setp.lt.u32 p, t, 32; @p bra CONSUME;
        st.shared.b32 [slot], t; bar.arrive 1, 64; ret;
        CONSUME: bar.sync 1, 64; ld.shared.b32 r, [slot+128]; st.global.b32 [own], r;";
    assert_eq!(passes(1, 96, body)[5], 37);
}

#[test]
fn barriers_that_cannot_fill_are_a_deadlock() {
    faults(1, 64, "bar.sync 1, 96; // fault", TIMEOUT, "deadlock");
    faults(
        1,
        64,
        "shr.u32 r, t, 5; bar.sync r; // fault",
        TIMEOUT,
        "deadlock",
    );
    faults(
        1,
        32,
        "add.u32 r, b, 16; bar.sync r; // fault",
        ILLEGAL,
        "barrier 16",
    );
}

#[test]
fn a_shuffle_may_not_name_or_read_an_absent_lane() {
    let shuffle = |mask| format!("shfl.sync.bfly.b32 r, t, 16, 31, {mask}; // fault");
    let lower_half = "setp.ge.u32 p, t, 16; @p ret;";
    faults(
        1,
        20,
        &shuffle("-1"),
        ILLEGAL,
        "names lane 20, which is absent",
    );
    faults(
        1,
        32,
        &format!("{lower_half} {}", shuffle("-1")),
        ILLEGAL,
        "names lane 16, which is absent",
    );
    faults(
        1,
        32,
        &format!("{lower_half} {}", shuffle("0xffff")),
        ILLEGAL,
        "reads lane 16",
    );
    faults(
        1,
        32,
        &shuffle("0xffff"),
        ILLEGAL,
        "thread (16, 0, 0): its own lane is not in its member mask",
    );
}

#[test]
fn a_shuffle_that_a_named_lane_never_reaches_is_a_deadlock() {
    let body = "setp.lt.u32 p, t, 16; @p shfl.sync.bfly.b32 r, t, 1, 31, -1; bar.sync 0; // fault";
    faults(1, 32, body, ILLEGAL, "names lane 16, which never comes");
}

#[test]
fn lanes_may_meet_at_different_warp_barriers() {
    let body = "setp.eq.u32 p, t, 0; @p bra FIRST; st.shared.b32 [slot], t; bar.warp.sync -1; ret;
        FIRST: bar.warp.sync -1; ld.shared.b32 r, [tile+36]; st.global.b32 [own], r;";
    assert_eq!(passes(1, 32, body)[0], 9);
}

#[test]
fn waiting_for_a_flag_that_nobody_raises_is_a_deadlock() {
    let body = "WAIT: ld.volatile.global.b32 r, [base]; setp.eq.u32 p, r, 0; @p bra WAIT; // fault";
    faults(3, 40, body, TIMEOUT, "deadlock");
}

#[test]
fn blocks_can_wait_for_each_other_only_if_all_are_resident() {
    let body = |blocks| {
        format!(
            "setp.ne.u32 p, t, 0; @p ret; red.global.add.u32 [base], 1;
            WAIT: ld.volatile.global.b32 r, [base]; setp.lt.u32 p, r, {blocks}; @p bra WAIT; // fault"
        )
    };
    // Each of the 82 SMs holds one block of 1,024 threads.
    passes(82, 1024, &body(82));
    faults(83, 1024, &body(83), TIMEOUT, "deadlock");
}

#[test]
fn an_endless_loop_is_stopped() {
    let falls_into_its_head = "bra.uni HEAD; TAIL: mov.b32 r, t; HEAD: bra.uni TAIL; // fault";
    faults(1, 32, falls_into_its_head, TIMEOUT, "runaway loop");
    faults(
        1,
        32,
        "L: add.u32 t, t, 2; setp.ne.u32 p, t, 1; @p bra L; // fault",
        TIMEOUT,
        "runaway loop",
    );
    faults(
        1,
        64,
        "L: bar.sync 0; bra.uni L; // fault",
        TIMEOUT,
        "runaway loop",
    );
}

#[test]
fn a_trap_or_a_failed_assertion_ends_the_launch() {
    faults(
        1,
        1,
        "call.uni __assertfail, (); // fault",
        ASSERT,
        "assertion failed",
    );
    faults(
        1,
        64,
        "setp.eq.u32 p, t, 33; @p trap; // fault",
        FAILED,
        "thread (33, 0, 0): trap",
    );
}

#[test]
fn the_order_of_blocks_warps_and_lanes_follows_the_seed() {
    let tickets = "atom.global.add.u32 r, [base], 1; add.u32 s, b, t; mad.wide.u32 d, r, 4, base; st.global.b32 [d+4], s;";
    for (blocks, threads, group) in [(8, 1, 1), (1, 256, 32), (1, 32, 1)] {
        let orders = || -> Vec<Vec<_>> {
            let words =
                seeded_gpus().map(|gpu| gpu.snippet(shape(blocks, threads), 0, tickets).unwrap());
            words
                .map(|words| words[1..].iter().map(|id| id / group).collect())
                .collect()
        };
        assert!(BTreeSet::from_iter(orders()).len() >= 4);
        assert!(orders() == orders());
    }
}
