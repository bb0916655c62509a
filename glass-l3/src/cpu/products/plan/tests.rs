//! Plans for a machine with AVX-512 and 2 MiB of L2 cache, whatever this one has.

use glass_core::backend::RawMat;

use super::*;
use crate::cpu::products::inspect::SplitKind;
use crate::cpu::products::small::{Destination, SmallKernel};
use crate::product::Product;

/// `orders` has `c` or `r` for each of A, B and C. The members are packed.
fn batch([m, n, k]: [usize; 3], orders: &str, count: usize) -> Run<f32> {
    let matrix = |index: usize, rows: usize, cols: usize| {
        let [row_stride, col_stride] = if orders.as_bytes()[index] == b'c' {
            [1, rows]
        } else {
            [cols, 1]
        };
        RawMat {
            ptr: std::ptr::null_mut(),
            rows,
            cols,
            row_stride,
            col_stride,
        }
    };
    let (a, b, c) = (matrix(0, m, k), matrix(1, k, n), matrix(2, m, n));
    Run::strided(
        &Product {
            alpha: 1.0,
            beta: 0.0,
            a,
            b,
            c,
        },
        [m * k, k * n, m * n],
        count,
    )
}

fn plan(run: &Run<f32>, threads: usize) -> Plan {
    let planner = Planner {
        l2_bytes: 2 << 20,
        l3_bytes: 0,
        ..Planner::new(Kind::Avx512)
    };
    planner.plan(run, run.count, threads).unwrap()
}

#[test]
fn each_kind_of_work_gets_its_family_and_its_split() {
    use {Family::*, SplitKind::*};
    for (shape, orders, count, threads, expected) in [
        ([4, 4, 4], "ccc", 8, 16, (Small, No)),
        ([12, 12, 12], "rcc", 10_000, 16, (Small, Members)),
        ([3, 20_000, 3], "ccc", 1, 16, (Small, Blocks)),
        ([1000, 1000, 1000], "ccc", 1, 1, (Blocked, No)),
        ([1000, 1000, 1000], "ccc", 1, 16, (Blocked, Blocks)),
        ([1000, 1000, 1000], "ccc", 3, 16, (Blocked, Blocks)),
        ([4000, 2000, 1000], "crc", 1, 16, (Blocked, SharedB)),
        ([16, 16, 65_536], "ccc", 1, 16, (Blocked, K)),
        ([2000, 1, 1000], "rcc", 1, 16, (Gemv, Blocks)),
        ([2048, 1, 2048], "ccc", 1, 16, (Gemv, Wavefront)),
        ([2, 2, 500], "ccc", 200, 1, (Compact, No)),
        ([5, 5, 0], "ccc", 2, 1, (Scale, No)),
    ] {
        let plan = plan(&batch(shape, orders, count), threads);
        assert_eq!(
            (plan.family(), plan.split_kind()),
            expected,
            "{shape:?} {orders} {count}: {plan:?}"
        );
    }
}

#[test]
fn members_too_small_to_cut_are_still_shared_out() {
    for k in [163, 164] {
        assert_eq!(
            plan(&batch([100, 3, k], "ccc", 50), 16).split_kind(),
            SplitKind::Members
        );
    }
}

#[test]
fn a_batch_with_a_narrow_row_major_c_is_computed_as_its_members_would_be() {
    for k in [128, 129] {
        let [alone, together] = [1, 16].map(|count| plan(&batch([256, 2, k], "ccr", count), 1));
        assert_eq!(alone.orientation, together.orientation);
        assert_eq!(alone.family(), together.family());
    }
}

#[test]
fn a_point_cloud_takes_one_kernel_as_a_product_and_as_a_batch() {
    let mut shared = batch([3, 4000, 3], "ccc", 5);
    shared.a.step = 0;
    let [whole, merged] = [batch([3, 20_000, 3], "ccc", 1), shared].map(|run| plan(&run, 1));
    assert_eq!(merged.orientation.merge, Merge::Columns);
    assert_eq!(whole.kernel, merged.kernel);
    assert!(matches!(
        whole.kernel,
        Kernel::Small(Small {
            kernel: SmallKernel::MultiColumn { .. },
            staging: None
        })
    ));
}

#[test]
fn only_an_output_that_is_not_read_bypasses_the_cache() {
    let run = batch([8, 8, 8], "ccc", 1_000_000);
    let destination = |beta| match plan(&Run { beta, ..run }, 1).kernel {
        Kernel::Small(small) => small.staging.map(|staging| staging.c),
        other => panic!("{other:?}"),
    };
    assert_eq!(
        [0.0, 1.0].map(destination),
        [Some(Destination::NonTemporal), None]
    );
}

#[test]
fn a_c_of_a_vector_and_a_half_is_cut_by_columns() {
    let plan = plan(&batch([24, 4000, 500], "ccc", 1), 16);
    assert!(
        matches!(plan.split, Split::Blocks(grid) if grid.rows >= 24),
        "{plan:?}"
    );
}

#[test]
fn no_plan_needs_more_scratch_than_the_process_keeps() {
    let sizes = [1, 3, 40, 700, 9000, 300_000];
    for shape in sizes
        .iter()
        .flat_map(|&m| sizes.iter().flat_map(move |&n| sizes.map(|k| [m, n, k])))
    {
        for orders in ["ccc", "ccr", "crc", "rcc", "rrc", "rrr"] {
            let plan = plan(&batch(shape, orders, 1), 16);
            let [shared, own] = plan.scratch_lens::<f32>();
            assert!(
                4 * (shared + 16 * own) <= 64 << 20,
                "{shape:?} {orders}: {plan:?}"
            );
        }
    }
}
