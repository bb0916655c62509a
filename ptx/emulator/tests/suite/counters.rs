//! Counts that can be worked out on paper.

use crate::gpu::{Gpu, emulator, shape};
use crate::snippet::{OVERHEAD, counts, module};

#[test]
fn instructions_are_counted_once_for_each_warp() {
    assert_eq!(counts(1, 1, "").instructions, OVERHEAD);
    // Three blocks of two warps. Unpacking is one instruction, however it is emulated.
    assert_eq!(
        counts(3, 33, "mov.b64 {r, s}, own;").instructions,
        6 * (OVERHEAD + 1)
    );
    let ten_laps = "mov.b32 r, 0; L: add.u32 r, r, 1; setp.lt.u32 p, r, 10; @p bra L;";
    assert_eq!(counts(1, 32, ten_laps).instructions, OVERHEAD + 1 + 30);
}

#[test]
fn a_divergent_warp_pays_for_both_sides_and_once_for_what_follows() {
    let body = |limit| {
        format!(
            "setp.lt.u32 p, t, {limit}; @p bra A; mov.b32 r, 1; bra.uni B; A: mov.b32 r, 2; B: mov.b32 s, r;"
        )
    };
    assert_eq!(counts(1, 32, &body(32)).instructions, OVERHEAD + 4);
    assert_eq!(counts(1, 32, &body(5)).instructions, OVERHEAD + 6);
}

#[test]
fn multiply_adds_are_counted_with_their_active_lanes() {
    let body = "setp.lt.u32 p, t, 40; @p fma.rn.f32 r, t, t, t; mad.lo.u32 r, t, t, t; mul.rn.f32 r, t, t;";
    let counts = counts(1, 96, body);
    assert_eq!((counts.fma_instructions, counts.fma_lanes), (2, 40));
}

#[test]
fn global_requests_count_their_distinct_sectors() {
    for (stride, offset, access, sectors) in [
        (4, 0, "b32 r", 4),
        (4, 4, "b32 r", 5),
        (0, 0, "b32 r", 1),
        (8, 0, "b32 r", 8),
        (128, 0, "b32 r", 32),
        (-4, 124, "b32 r", 4),
        (1, 0, "u8 r", 1),
        (16, 0, "v4.b32 {r, s, u, v}", 16),
    ] {
        let counts = counts(
            1,
            32,
            &format!("mad.wide.s32 d, t, {stride}, base; ld.global.{access}, [d+{offset}];"),
        );
        assert_eq!(
            (counts.global_loads, counts.global_load_sectors),
            (1, sectors),
            "{stride}, {offset}"
        );
        assert_eq!((counts.global_stores, counts.global_store_sectors), (0, 0));
    }
    let alternating = counts(
        1,
        32,
        "and.b32 r, t, 1; mad.wide.u32 d, r, 64, base; ld.b32 r, [d];",
    );
    assert_eq!(
        (
            alternating.global_load_sectors,
            alternating.global_load_bytes
        ),
        (2, 128)
    );
    let stores = counts(1, 64, "setp.lt.u32 p, t, 9; @p st.global.b32 [own], t;");
    assert_eq!(
        (
            stores.global_stores,
            stores.global_store_sectors,
            stores.global_loads
        ),
        (1, 2, 0)
    );
}

#[test]
fn shared_requests_count_the_extra_passes_over_the_banks() {
    let fill = "mov.u32 s, tile; mad.lo.u32 u, t, 16, s; mov.b32 v, 0;
        FILL: st.shared.v4.b32 [u], {t, t, t, t}; add.u32 u, u, 512; add.u32 v, v, 1; setp.lt.u32 p, v, 8; @p bra FILL;
        bar.sync 0;";
    for (stride, access, conflicts) in [
        (4, "b32 r", 0),
        (0, "b32 r", 0),
        (8, "b32 r", 1),
        (128, "b32 r", 31),
        (132, "b32 r", 0),
        (1, "u8 r", 0),
        (8, "b64 d", 0),
        // Two-way, in each half-warp.
        (16, "b64 d", 2),
        (16, "v4.b32 {r, s, u, v}", 0),
        // Eight-way, in each quarter-warp.
        (128, "v4.b32 {r, s, u, v}", 4 * 7),
    ] {
        let counts = counts(
            1,
            32,
            &format!("{fill} mad.lo.u32 u, t, {stride}, s; ld.shared.{access}, [u];"),
        );
        let actual = (
            counts.shared_stores,
            counts.shared_loads,
            counts.shared_bank_conflicts,
        );
        assert_eq!(actual, (8, 1, conflicts), "{stride}, {access}");
    }
    let store = counts(1, 32, "mad.lo.u32 u, t, 12, slot; st.shared.b32 [u], t;");
    assert_eq!(store.shared_bank_conflicts, 3);
}

#[test]
fn barriers_and_shuffles_count_by_warp_and_atomics_by_thread() {
    let body = "bar.sync 0; bar.warp.sync -1; shfl.sync.bfly.b32 r, t, 1, 31, -1; bar.sync 0; red.global.add.u32 [base], 1;";
    let counts = counts(2, 96, body);
    assert_eq!(
        (counts.barriers, counts.shuffles, counts.atomics),
        (12, 6, 192)
    );
}

#[test]
fn reports_cover_this_threads_launches_in_order() {
    let gpu = Gpu::new();
    let function = gpu.function(&module(""), "snippet");
    let launch = |blocks| gpu.launch(&function, shape(blocks, 7), &[0, 0]).unwrap();
    launch(1);
    let (inner, outer) = emulator().launches(|| {
        launch(2);
        std::thread::scope(|scope| drop(scope.spawn(|| launch(3))));
        emulator().launches(|| launch(4)).1
    });
    let grids: Vec<_> = outer.iter().map(|report| report.grid).collect();
    assert_eq!(grids, [[2, 1, 1], [4, 1, 1]]);
    assert_eq!(inner, outer[1..]);
    assert_eq!(
        (inner[0].kernel.as_str(), inner[0].block),
        ("snippet", [7, 1, 1])
    );
}
