//! A program outside the workspace that depends on `glass-l1` alone.

fn main() -> Result<(), glass_l1::Error> {
    let device = glass_l1::Device::best()?;
    let stream = device.stream()?;
    let ones = stream.upload(&vec![1.0f32; 100_001])?;
    assert_eq!(glass_l1::sum(&stream, &ones)?, 100_001.0);
    match device.fallback_reason() {
        Some(reason) => println!("{device}: {reason}"),
        None => println!("{device}"),
    }
    assert_eq!(glass_l1::Device::cuda(0).is_ok(), device.is_cuda());
    Ok(())
}
