//! Batches across streams, threads and the ticks of a control loop.

use glass_l3::{Device, Layout, ListMut, Result, gemm_batched_1d};
use glass_testkit::{in_pool, streams};
use rayon::prelude::*;

use crate::case::{Form, Recipe};

const ONE: Layout = Layout::col_major(1, 1);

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

#[test]
fn threads_may_share_a_stream() {
    let streams = streams();
    in_pool(3, || {
        (0..9).into_par_iter().for_each(|task| {
            Recipe::packed([task + 1; 3]).assert_plain::<f64>(
                &streams,
                Form::BATCHED[task % 3],
                20,
            );
        });
    });
}

#[test]
fn large_batches_inside_par_iter_do_not_deadlock() {
    let streams = [Device::cpu().stream().unwrap()];
    in_pool(3, || {
        Form::BATCHED.into_par_iter().for_each(|form| {
            Recipe::packed([16; 3]).assert_plain::<f32>(&streams, form, 1000);
        });
    });
}
