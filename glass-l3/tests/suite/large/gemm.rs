//! Shapes that reach the CPU's blocks and threads, for L2 caches of up to 2 MiB.

use glass_l3::{Device, Layout, MatMut, MatRef, Stream, gemm};
use glass_testkit::{Placement, Rng, Values, assert_same_bits, cpu_streams, in_pool};
use rayon::prelude::*;

use crate::case::{Case, every_order};
use crate::portable::gemm::paths::assert_in_every_order;

fn cpu_stream() -> Stream {
    Device::cpu().stream().unwrap()
}

#[test]
fn several_blocks_of_a_pass_over_one_copy_of_b() {
    assert_in_every_order([270, 9, 1030], 200);
}

#[test]
fn several_blocks_of_b_pass_one_block_of_a() {
    assert_in_every_order([7, 300, 1030], 0);
}

#[test]
fn several_blocks_of_a_are_swept() {
    let mut placements = [Placement::default(); 3];
    placements[0].padding = 1000;
    let case = Case::<f64>::plain([430, 157, 66]);
    for is_transposed in [false, true] {
        placements[1].row_major = is_transposed;
        case.assert_on(&cpu_streams(), placements);
    }
}

#[test]
fn a_few_columns_are_right_past_one_block_of_chains_and_one_panel() {
    assert_in_every_order([700, 5, 1030], 0);
    assert_in_every_order([2100, 2, 40], 0);
}

#[test]
fn a_b_larger_than_the_cache_is_prefetched_harmlessly() {
    let case = Case::<f64>::plain([33, 270, 1024]);
    case.assert_on(&cpu_streams(), [Placement::default(); 3]);
}

#[test]
fn panels_on_different_threads_are_applied_in_order() {
    in_pool(2, || {
        assert_in_every_order([9, 7, 9000], 0);
        assert_in_every_order([70, 1, 9000], 1);
    });
}

#[test]
fn panels_side_by_side_are_applied_in_order() {
    for threads in [1, 3] {
        for shape in [
            [1, 1, 40_000],
            [2, 3, 16_384],
            [4, 4, 34_000],
            [1, 2, 17 * 1024 + 1],
        ] {
            in_pool(threads, || assert_in_every_order(shape, 0));
        }
    }
    assert_threads_and_orders_agree([1, 1, 9_000_000]);
}

#[test]
fn blocks_of_panels_are_shared_when_panels_are_fewer_than_threads() {
    in_pool(6, || assert_in_every_order([700, 1, 2040], 0));
}

/// A's columns are 1,024 elements apart.
#[test]
fn chains_that_pass_from_thread_to_thread_stay_in_order() {
    for (threads, shape @ [m, ..]) in [
        (16, [1024, 1, 1000]),
        (11, [700, 3, 777]),
        (32, [1000, 2, 1900]),
    ] {
        let padded = Placement {
            padding: 1024 - m,
            ..Placement::default()
        };
        in_pool(threads, || {
            Case::<f32>::plain(shape).assert_on(&cpu_streams(), [padded; 3]);
            Case::<f64>::plain(shape).assert_on(&cpu_streams(), [padded; 3]);
        });
    }
}

#[test]
fn a_narrow_c_is_transposed_in_blocks_over_several_panels() {
    in_pool(2, || assert_in_every_order([1300, 16, 1100], 0));
    assert_in_every_order([5000, 16, 70], 3);
}

/// Each call asks whether it is in a burst, and the later ones are.
#[test]
fn small_products_in_a_burst_give_the_same_bits_on_threads() {
    let [a, b] = [1, 2].map(|seed| Rng(seed).fill::<f64>(61 * 64, Values::Uniform));
    let product = |stream: &Stream| {
        let mut c = vec![f64::NAN; 61 * 61];
        let a = MatRef::new(&a, Layout::row_major(61, 64)).unwrap();
        let b = MatRef::new(&b, Layout::col_major(64, 61)).unwrap();
        let out = MatMut::new(&mut c, Layout::col_major(61, 61)).unwrap();
        gemm(stream, 0.7, a, b, 0.0, out).unwrap();
        c
    };
    let expected = product(&Device::cpu().serial_stream().unwrap());
    in_pool(3, || {
        let stream = cpu_stream();
        for got in Vec::from_iter((0..200).map(|_| product(&stream))) {
            assert_same_bits(&got, &expected, "in a burst");
        }
    });
}

/// The chains of so many panels do not fit in scratch memory at once.
#[test]
fn panels_are_shared_out_in_several_rounds() {
    assert_threads_and_orders_agree([61, 30, 80_000]);
}

#[test]
fn a_b_too_large_to_copy_at_once_is_copied_in_parts() {
    assert_threads_and_orders_agree([135, 2100, 1030]);
}

/// For shapes that are too slow for the oracle: one thread on column-major operands, which the
/// other tests hold to it, gives the same bits as two threads on a row-major B.
fn assert_threads_and_orders_agree([m, n, k]: [usize; 3]) {
    let a = Rng(1).fill::<f64>(m * k, Values::Uniform);
    let by_cols = Rng(2).fill::<f64>(k * n, Values::Uniform);
    let by_rows: Vec<_> = (0..k * n).map(|at| by_cols[at / n + at % n * k]).collect();
    let product = |stream: Stream, b: &[f64], layout| {
        let mut c = Rng(3).fill::<f64>(m * n, Values::Uniform);
        let a = MatRef::new(&a, Layout::col_major(m, k)).unwrap();
        let out = MatMut::new(&mut c, Layout::col_major(m, n)).unwrap();
        gemm(&stream, 0.7, a, MatRef::new(b, layout).unwrap(), -1.3, out).unwrap();
        c
    };
    let expected = product(
        Device::cpu().serial_stream().unwrap(),
        &by_cols,
        Layout::col_major(k, n),
    );
    let got = in_pool(2, || {
        product(cpu_stream(), &by_rows, Layout::row_major(k, n))
    });
    assert_same_bits(&got, &expected, "two threads");
}

#[test]
fn one_to_seven_threads_give_the_same_bits() {
    for shape in [
        [150, 130, 170],
        [290, 70, 1030],
        [13, 11, 30_000],
        [2000, 1, 1100],
    ] {
        let case = Case::<f32>::plain(shape);
        for (threads, placements) in (1..=7).zip(every_order(0, 0)) {
            in_pool(threads, || case.assert_on(&[cpu_stream()], placements));
        }
    }
}

#[test]
fn large_products_inside_par_iter_share_a_stream() {
    let (stream, case) = ([cpu_stream()], Case::<f32>::plain([290, 70, 1030]));
    let orders: Vec<_> = every_order(0, 0).chain(every_order(1, 1)).collect();
    in_pool(4, || {
        orders
            .par_iter()
            .for_each(|&placements| case.assert_on(&stream, placements))
    });
}
