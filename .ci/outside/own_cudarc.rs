//! A program outside the workspace that has cudarc already, with another CUDA version's bindings.

#![forbid(unsafe_code)]

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let theirs = cudarc::driver::CudaContext::new(0)?.new_stream()?;
    let ours = glass_l1::Stream::from_cudarc(&theirs)?;
    let mut y = theirs.clone_htod(&[1.0f32, 2.0])?;
    glass_l1::axpy(&ours, 10.0, &ours.upload(&[3.0, 4.0])?, &mut y)?;
    assert_eq!(theirs.clone_dtoh(&y)?, [31.0, 42.0]);
    println!("{}", ours.device());
    Ok(())
}
