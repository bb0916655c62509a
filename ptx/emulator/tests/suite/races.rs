//! Each race is found in every order, and the synchronisation that cures it is accepted.

use cudarc::driver::sys::CUresult::CUDA_ERROR_LAUNCH_FAILED;

use crate::snippet::{faults, passes};

#[track_caller]
fn races(blocks: u32, threads: u32, body: &str) {
    faults(
        blocks,
        threads,
        body,
        CUDA_ERROR_LAUNCH_FAILED,
        "races with",
    );
}

/// Each thread stores its own word and then loads that of thread `t ^ distance`.
fn exchange(space: &str, distance: u32, between: &str) -> String {
    let (own, partner) = match space {
        "shared" => (
            "slot",
            "mov.u32 u, tile; mad.lo.u32 u, s, 4, u; ld.shared.b32 r, [u]",
        ),
        _ => ("own", "mad.wide.u32 d, s, 4, base; ld.global.b32 r, [d]"),
    };
    format!(
        "st.{space}.b32 [{own}], 0; bar.sync 0; xor.b32 s, t, {distance};
        st.{space}.b32 [{own}], t; // fault
        {between}
        {partner}; // fault
        st.global.b32 [own+1024], r;"
    )
}

#[test]
fn a_load_needs_a_barrier_after_another_warps_store() {
    for space in ["shared", "global"] {
        races(1, 64, &exchange(space, 32, ""));
        races(1, 64, &exchange(space, 32, "bar.warp.sync -1;"));
        races(1, 64, &exchange(space, 32, "membar.gl;"));
        assert_eq!(
            passes(1, 64, &exchange(space, 32, "bar.sync 0;"))[256 + 1],
            33
        );
    }
}

#[test]
fn lanes_of_one_warp_are_not_in_lockstep() {
    for space in ["shared", "global"] {
        races(1, 32, &exchange(space, 1, ""));
        races(
            1,
            32,
            &exchange(space, 1, "shfl.sync.bfly.b32 r, t, 1, 31, -1;"),
        );
        assert_eq!(
            passes(1, 32, &exchange(space, 1, "bar.warp.sync -1;"))[256],
            1
        );
    }
}

#[test]
fn a_barrier_of_some_lanes_orders_only_those() {
    let halves = "and.b32 u, t, 16; shl.b32 u, 0xffff, u; bar.warp.sync u;";
    passes(1, 32, &exchange("shared", 8, halves));
    races(1, 32, &exchange("shared", 16, halves));
    let then_across = "and.b32 u, t, 1; shl.b32 u, 0x55555555, u; bar.warp.sync u;";
    passes(
        1,
        32,
        &exchange("shared", 17, &format!("{halves} {then_across}")),
    );
}

#[test]
fn a_store_needs_a_barrier_after_every_load() {
    for storer in [0, 31, 40, 95] {
        let body = |between| {
            format!(
                "st.shared.b32 [slot], t; bar.sync 0; setp.eq.u32 p, t, {storer};
                ld.shared.b32 r, [tile]; // fault
                {between}
                @p st.shared.b32 [tile], t; // fault"
            )
        };
        races(1, 96, &body(""));
        races(1, 96, &body("bar.warp.sync -1;"));
        passes(1, 96, &body("bar.sync 0;"));
    }
}

#[test]
fn two_stores_race_even_with_one_value() {
    races(1, 2, "st.shared.b32 [tile], 1; // fault");
    races(2, 1, "st.global.b32 [base], 1; // fault");
    let body = "setp.eq.u32 p, t, 0; @p st.global.v2.b32 [base], {t, t}; @!p st.global.u8 [base+7], t; // fault";
    faults(
        1,
        2,
        body,
        CUDA_ERROR_LAUNCH_FAILED,
        "races with a write by block (0, 0, 0), thread (0, 0, 0)",
    );
}

#[test]
fn a_narrow_access_meets_only_the_wide_one_that_covers_it() {
    let wide = "mad.wide.u32 d, t, 16, base; st.global.v4.b32 [d], {t, t, t, t};";
    passes(
        1,
        32,
        &format!("{wide} ld.global.u8 r, [d+15]; ld.global.b64 e, [d];"),
    );
    races(1, 32, &format!("{wide} ld.global.u8 r, [d+16]; // fault"));
}

#[test]
fn neighbouring_bytes_and_shared_loads_do_not_race() {
    assert_eq!(
        passes(1, 4, "mad.wide.u32 d, t, 1, base; st.global.u8 [d], t;")[0],
        0x0302_0100
    );
    passes(
        3,
        64,
        "ld.global.b32 r, [base]; st.shared.b32 [slot], r; ld.shared.b32 r, [slot];",
    );
}

#[test]
fn a_barrier_does_not_order_blocks() {
    let body = "setp.eq.u32 p, b, 0;
        @p st.global.b32 [own], 1; // fault
        bar.sync 0;
        @!p ld.global.b32 r, [own]; // fault";
    races(2, 32, body);
}

#[test]
fn atomics_race_only_with_plain_accesses_or_beyond_their_scope() {
    assert_eq!(
        passes(
            5,
            50,
            "red.global.add.u32 [base], 1; ld.volatile.global.b32 r, [base];"
        )[0],
        250
    );
    races(2, 1, "red.cta.global.add.u32 [base], 1; // fault");
    races(
        3,
        1,
        "setp.eq.u32 p, b, 0; @p st.global.b32 [base], 0; red.global.add.u32 [base], 1; // fault",
    );
    races(
        3,
        1,
        "setp.eq.u32 p, b, 0; @p ld.global.b32 r, [base]; @!p red.global.add.u32 [base], 1; // fault",
    );
}

/// Block 0 stores a word and raises a flag; block 1 waits for the flag and copies the word.
fn message(raise: &str, look: &str, then: &str) -> String {
    format!(
        "setp.eq.u32 p, b, 1; @p bra WAIT;
        st.global.b32 [base], 42; {raise} [base+4], 1; ret;
        WAIT: {look} r, [base+4]; setp.eq.u32 p, r, 0; @p bra WAIT;
        {then} r, [base]; // fault
        st.global.b32 [base+8], r;"
    )
}

#[test]
fn a_message_between_blocks_needs_a_fence_on_each_side() {
    let (raise, look, load) = (
        "membar.gl; st.volatile.global.b32",
        "ld.volatile.global.b32",
        "membar.gl; ld.global.b32",
    );
    assert_eq!(passes(2, 1, &message(raise, look, load))[2], 42);
    assert_eq!(
        passes(
            2,
            1,
            &message("st.release.gpu.b32", "ld.acquire.gpu.b32", "ld.b32")
        )[2],
        42
    );
    races(2, 1, &message("st.volatile.global.b32", look, load));
    races(2, 1, &message(raise, look, "ld.global.b32"));
    races(
        2,
        1,
        &message("membar.cta; st.volatile.global.b32", look, load),
    );
    races(2, 1, &message(raise, look, "membar.cta; ld.global.b32"));
    races(2, 1, &message(raise, look, "membar.gl; ld.global.nc.b32"));
}
