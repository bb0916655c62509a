//! Batches across streams, threads and the ticks of a control loop.

use glass_l3::{Buffer, Device, Layout, ListMut, ListRef, Result, Stream, gemm_batched_1d};
use glass_testkit::{allocations_in, gpu_stream, in_pool, streams};
use rayon::prelude::*;

use super::case::{Form, Recipe};
use super::every_call::EveryCall;

const ONE: Layout = Layout::col_major(1, 1);

#[test]
fn a_warm_call_allocates_nothing() {
    for stream in streams() {
        for size in [4, 7, 20] {
            let mut calls = EveryCall::new(&stream, [size; 3], 3);
            for (name, call) in EveryCall::CALLS {
                call(&mut calls, &stream).unwrap();
                let allocations = allocations_in(|| call(&mut calls, &stream).unwrap());
                assert_eq!(allocations, 0, "{name} at size {size} on {stream:?}");
            }
        }
    }
}

#[test]
fn an_owned_list_feeds_the_next_product_from_tick_to_tick() -> Result<()> {
    for stream in streams() {
        let owned = || ListMut::owned(&stream, ONE, vec![stream.zeros(1)?, stream.zeros(1)?]);
        let (mut x, mut squares, mut cubes) = (owned()?, owned()?, owned()?);
        for tick in [2.0f32, 3.0] {
            stream.upload_into(&[tick], x.get_mut(1)?)?;
            gemm_batched_1d(&stream, 1.0, &x.as_ref(), &x.as_ref(), 0.0, &mut squares)?;
            gemm_batched_1d(
                &stream,
                1.0,
                &x.as_ref(),
                &squares.as_ref(),
                0.0,
                &mut cubes,
            )?;
            assert_eq!(stream.download(cubes.get(1)?)?, [tick * tick * tick]);
        }
    }
    Ok(())
}

/// Queues `c = a * a`, and forgets both lists, so that no destructor can wait for the launch.
fn square_and_forget(stream: &Stream, a: &Buffer<f32>, c: &mut Buffer<f32>) -> Result<()> {
    let (a, mut c) = (
        ListRef::new(stream, ONE, [a])?,
        ListMut::new(stream, ONE, [c])?,
    );
    gemm_batched_1d(stream, 1.0, &a, &a, 0.0, &mut c)?;
    std::mem::forget((a, c));
    Ok(())
}

#[test]
fn a_forgotten_lists_members_stay_ordered_on_another_gpu_stream() -> Result<()> {
    let (first, second) = (gpu_stream(), gpu_stream());
    let (mut a, mut c) = (second.upload(&[3.0])?, second.zeros(1)?);
    square_and_forget(&first, &a, &mut c)?;
    second.upload_into(&[5.0], &mut a)?;
    assert_eq!(second.download(&a)?, [5.0]);
    assert_eq!(
        second.download(&c)?,
        [9.0],
        "the input was overwritten too soon"
    );

    square_and_forget(&first, &a, &mut c)?;
    second.upload_into(&[7.0], &mut c)?;
    second.synchronize()?;
    first.synchronize()?;
    assert_eq!(
        second.download(&c)?,
        [7.0],
        "the output was overwritten too soon"
    );
    Ok(())
}

#[test]
fn a_forgotten_lists_members_are_not_freed_under_a_gpu_launch() -> Result<()> {
    let (first, second) = (gpu_stream(), gpu_stream());
    let (a, mut c) = (second.upload(&[3.0])?, second.zeros(1)?);
    square_and_forget(&first, &a, &mut c)?;
    drop(a);
    assert_eq!(second.download(&c)?, [9.0]);

    square_and_forget(&first, &c, &mut second.zeros(1)?)?;
    first.synchronize()
}

#[test]
fn a_list_made_on_one_gpu_stream_runs_on_another_and_may_be_dropped_at_once() -> Result<()> {
    let (first, second) = (gpu_stream(), gpu_stream());
    let (a, mut c) = (first.upload(&[3.0f32])?, first.zeros(1)?);
    {
        let (a, mut c) = (
            ListRef::new(&first, ONE, [&a])?,
            ListMut::new(&first, ONE, [&mut c])?,
        );
        gemm_batched_1d(&second, 1.0, &a, &a, 0.0, &mut c)?;
    }
    assert_eq!(first.download(&c)?, [9.0]);
    Ok(())
}

#[test]
fn threads_may_share_a_stream() {
    let streams = streams();
    in_pool(3, || {
        (0..9).into_par_iter().for_each(|task| {
            Recipe::packed([task + 1; 3]).assert_plain::<f64>(&streams, Form::ALL[task % 3], 20);
        });
    });
}

#[test]
fn large_batches_inside_par_iter_do_not_deadlock() {
    let streams = [Device::cpu().stream().unwrap()];
    in_pool(3, || {
        Form::ALL.into_par_iter().for_each(|form| {
            Recipe::packed([16; 3]).assert_plain::<f32>(&streams, form, 1000);
        });
    });
}
