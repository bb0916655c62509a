//! A program outside the workspace that depends on `glass-l3` alone.

use glass_l3::{Device, Layout, MatMut, MatRef};

fn main() -> Result<(), glass_l3::Error> {
    let device = Device::best()?;
    let stream = device.stream()?;
    let (ones, mut product) = (stream.upload(&[1.0f32; 1600])?, stream.zeros(1600)?);
    let shape = Layout::col_major(40, 40);
    let a = MatRef::new(&ones, shape)?;
    glass_l3::gemm(&stream, 1.0, a, a, 0.0, MatMut::new(&mut product, shape)?)?;
    assert_eq!(stream.download(&product)?, [40.0; 1600]);
    println!("{device}");
    Ok(())
}
