use crate::gpu::{Gpu, on_hardware, shape};
use crate::snippet::passes;

/// Runs `code` on one block, and compares each thread's `r`.
#[track_caller]
pub fn check(threads: u32, code: &str, expected: impl Fn(u32) -> u32) {
    let body = format!("{code}; st.global.b32 [own], r;");
    let words = match on_hardware() {
        true => Gpu::emulated_or_real()
            .snippet(shape(1, threads), 0, &body)
            .expect(code),
        false => passes(1, threads, &body),
    };
    let expected: Vec<_> = (0..threads).map(expected).collect();
    assert_eq!(words[..threads as usize], expected, "{code}");
}

#[test]
fn a_shuffle_out_of_range_keeps_its_own_value() {
    check(32, "shfl.sync.up.b32 r, t, 3, 0, -1", |t| {
        t.checked_sub(3).unwrap_or(t)
    });
    check(32, "shfl.sync.down.b32 r, t, 3, 31, -1", |t| {
        if t < 29 { t + 3 } else { t }
    });
    check(32, "shfl.sync.bfly.b32 r, t, 5, 31, -1", |t| t ^ 5);
    check(64, "shfl.sync.idx.b32 r, t, 39, 31, -1", |t| {
        t / 32 * 32 + 7
    });
    check(
        32,
        "shfl.sync.down.b32 s|p, t, 3, 31, -1; selp.b32 r, 1, 0, p",
        |t| (t < 29).into(),
    );
    check(
        32,
        "mov.b32 r, t; shfl.sync.bfly.b32 r, r, 1, 31, -1",
        |t| t ^ 1,
    );
}

#[test]
fn a_shuffle_stays_within_its_segment() {
    // Segments of 8 lanes.
    check(32, "shfl.sync.up.b32 r, t, 2, 0x1800, -1", |t| {
        if t % 8 < 2 { t } else { t - 2 }
    });
    check(32, "shfl.sync.down.b32 r, t, 2, 0x181f, -1", |t| {
        if t % 8 < 6 { t + 2 } else { t }
    });
    check(32, "shfl.sync.idx.b32 r, t, 11, 0x181f, -1", |t| {
        t / 8 * 8 + 3
    });
    // A butterfly may read an earlier segment, but not a later one.
    check(32, "shfl.sync.bfly.b32 r, t, 8, 0x181f, -1", |t| t & !8);
}

#[test]
fn halves_of_a_warp_shuffle_apart() {
    let half = "and.b32 s, t, 16; shl.b32 u, 0xffff, s";
    check(
        32,
        &format!("{half}; shfl.sync.idx.b32 r, t, 2, 0x101f, u"),
        |t| t / 16 * 16 + 2,
    );
    check(32, &format!("{half}; vote.sync.ballot.b32 r, 1, u"), |t| {
        0xffff << (t & 16)
    });
    let lower_only =
        "mov.b32 r, 99; setp.lt.u32 p, t, 16; @p shfl.sync.bfly.b32 r, t, 1, 31, 0xffff";
    check(32, lower_only, |t| if t < 16 { t ^ 1 } else { 99 });
}

#[test]
fn votes_tally_the_lanes_that_have_not_exited() {
    for (vote, by_ayes) in [("all", [0, 0, 1]), ("any", [0, 1, 1]), ("uni", [1, 0, 1])] {
        for (ayes, expected) in [0, 5, 20].into_iter().zip(by_ayes) {
            let code = format!(
                "setp.lt.u32 q, t, {ayes}; vote.sync.{vote}.pred p, q, -1; selp.b32 r, 1, 0, p"
            );
            check(20, &code, |_| expected);
        }
    }
    check(
        20,
        "setp.lt.u32 q, t, 4; vote.sync.ballot.b32 r, !q, -1",
        |_| 0xf_fff0,
    );
}

#[test]
fn matches_and_reductions_span_the_mask() {
    check(32, "and.b32 s, t, 3; match.any.sync.b32 r, s, -1", |t| {
        0x1111_1111 << (t % 4)
    });
    check(32, "match.all.sync.b32 r, b, -1", |_| u32::MAX);
    check(
        32,
        "match.all.sync.b64 s|p, own, -1; selp.b32 r, 1, s, p",
        |_| 0,
    );
    check(32, "redux.sync.add.u32 r, t, -1", |_| 31 * 32 / 2);
    check(32, "sub.s32 s, t, 4; redux.sync.min.s32 r, s, -1", |_| {
        -4i32 as u32
    });
}

#[test]
fn a_barrier_can_tally_the_block() {
    let vote = "setp.lt.u32 q, t, 40";
    check(70, &format!("{vote}; bar.red.popc.u32 r, 0, q"), |_| 40);
    check(70, &format!("{vote}; bar.red.popc.u32 r, 0, !q"), |_| 30);
    check(
        70,
        &format!("{vote}; bar.red.and.pred p, 0, q; selp.b32 r, 1, 0, p"),
        |_| 0,
    );
    check(
        70,
        &format!("{vote}; barrier.red.or.pred p, 0, q; selp.b32 r, 1, 0, p"),
        |_| 1,
    );
}
