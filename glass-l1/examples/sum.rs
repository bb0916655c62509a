//! Sums 2^25 ones in `f32` on the best device: twice as many as a plain loop can count.
//!
//! `cargo run --release -p glass-l1 --example sum`

use glass_l1::{Device, Layout};

fn main() -> glass_l1::Result<()> {
    let device = Device::best()?;
    let stream = device.stream()?;
    let ones = vec![1.0f32; 1 << 25];
    let x = stream.upload_batch(&ones, Layout::col_major(4, ones.len() / 4), 1)?;
    let every_fourth = x.view().get(0)?.row(0)?;

    println!("on {device}");
    println!("glass_l1::sum  {:.0}", glass_l1::sum(&stream, x.buffer())?);
    println!("a plain loop   {:.0}", ones.iter().sum::<f32>());
    println!(
        "every fourth   {:.0}",
        glass_l1::sum(&stream, every_fourth)?
    );
    Ok(())
}
