//! The Panda arm's flange position and its gradient, by batched products on the best device.
//! The products, and the graph that sends them in one launch, are in `glass-bench/panda/src/kinematics.rs`.
//!
//! `cargo run --release -p glass-l3 --example panda`

use glass_l3::{Device, Result};
use glass_panda::Kinematics;

fn main() -> Result<()> {
    let device = Device::best()?;
    let stream = device.stream()?;
    let pose = [0.5, -0.5, 0.5, -2.0, 0.5, 2.0, 0.5];
    let mut kinematics = Kinematics::<f64>::new(&stream, 1)?;
    let flange = kinematics.evaluate(&stream, &[pose])?[0];
    print!("The flange at q = {pose:?}, on {device}:\n{flange}");
    Ok(())
}
