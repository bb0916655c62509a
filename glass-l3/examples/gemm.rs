//! Multiplies two 1024x1024 matrices on the best device, times it, and checks one element.

use std::time::Instant;

use glass_l3::{Device, Layout, MatMut, MatRef, Result, gemm};

const SIDE: usize = 1024;

fn main() -> Result<()> {
    let device = Device::best()?;
    let stream = device.stream()?;

    let host_a: Vec<f32> = (0..SIDE * SIDE).map(|i| (i as f32).sin()).collect();
    let host_b: Vec<f32> = (0..SIDE * SIDE).map(|i| (i as f32).cos()).collect();
    let (a, b) = (stream.upload(&host_a)?, stream.upload(&host_b)?);
    let mut c = stream.zeros::<f32>(SIDE * SIDE)?;

    // Each operand has a layout of its own.
    let (by_rows, by_cols) = (Layout::row_major(SIDE, SIDE), Layout::col_major(SIDE, SIDE));
    let (a, b) = (MatRef::new(&a, by_rows)?, MatRef::new(&b, by_cols)?);
    let mut multiply = || {
        gemm(&stream, 1.0, a, b, 0.0, MatMut::new(&mut c, by_cols)?)?;
        stream.synchronize()
    };

    // The first call starts threads or loads kernels, so the second is the one to time.
    multiply()?;
    let start = Instant::now();
    multiply()?;
    let time = start.elapsed();
    let gflops = 2.0 * SIDE.pow(3) as f64 / time.as_secs_f64() / 1e9;
    println!("{SIDE}x{SIDE}x{SIDE} on {device}: {time:.2?}, {gflops:.1} GFLOP/s");

    // Up to k = 1024 an element is one chain of fused multiply-adds, on every device.
    let terms = host_a.iter().zip(&host_b).take(SIDE);
    let chain = terms.fold(0.0, |chain, (&a, &b)| a.mul_add(b, chain));
    let corner = stream.download(c.slice(..1)?)?[0];
    assert_eq!(corner.to_bits(), chain.to_bits());
    println!("c[0, 0] = {corner}, the same bits as a plain loop");
    Ok(())
}
