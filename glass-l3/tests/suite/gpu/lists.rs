//! Lists of matrices across GPU streams.

use glass_l3::{Buffer, Layout, ListMut, ListRef, Result, Stream, gemm_batched_1d};
use glass_testkit::gpu_stream;

const ONE: Layout = Layout::col_major(1, 1);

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
