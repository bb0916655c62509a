//! Times the emulator itself, with all its checks on. This says nothing of a GPU's speed.

use std::time::Instant;

use glass_core::{Layout, MatMut, MatRef, Result};
use glass_testkit::{emulator, gpu_stream};

fn time(name: &str, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let start = Instant::now();
    let (outcome, launches) = emulator().launches(work);
    let instructions: u64 = launches
        .iter()
        .map(|launch| launch.counts.instructions)
        .sum();
    println!(
        "{name}: {:.3?} for {instructions} warp instructions",
        start.elapsed()
    );
    outcome
}

fn main() -> Result<()> {
    let stream = gpu_stream();
    let ones = stream.upload(&vec![1f32; 1 << 22])?;
    time("sum of 2^22 floats", || {
        assert_eq!(glass_l1::sum(&stream, &ones)?, 4_194_304.0);
        Ok(())
    })?;

    let (shape, mut c) = (Layout::col_major(256, 256), stream.zeros(256 * 256)?);
    let a = MatRef::new(&ones, shape)?;
    time("gemm of 256^3", || {
        glass_l3::gemm(&stream, 1.0, a, a, 0.0, MatMut::new(&mut c, shape)?)?;
        assert_eq!(stream.download(&c)?, [256.0; 256 * 256]);
        Ok(())
    })
}
