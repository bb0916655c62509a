//! A program that has cudarc with candle's features, and uses a stream and a tensor's memory as candle makes them.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let theirs = cudarc::driver::CudaContext::new(0)?.per_thread_stream();
    let tensor = theirs.clone_htod(&[1.0f32, 2.0, 3.0])?;
    let ours = glass_l1::Stream::from_cudarc(&theirs)?;
    assert_eq!(glass_l1::sum(&ours, &tensor.slice(1..))?, 5.0);
    Ok(())
}
