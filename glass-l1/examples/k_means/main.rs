//! Clusters a million points by k-means on the best device.
//!
//! `cargo run --release -p glass-l1 --example k_means`

mod clusters;

use glass_l1::Device;

use clusters::{Clusters, blobs};

const POINTS: usize = 1_000_000;
const MEANS: [[f32; 3]; 4] = [
    [0.0, 0.0, 0.0],
    [3.0, 0.0, 1.0],
    [0.0, 3.0, 2.0],
    [2.0, 2.0, -2.0],
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::best()?;
    let stream = device.stream()?;
    let points = blobs(&MEANS, POINTS);
    let mut clusters = Clusters::new(&stream, 3, &points, &points[..3 * MEANS.len()])?;
    let steps = clusters.converge(1e-5, 100)?.ok_or("no convergence")?;

    println!("on {device}: converged within {steps} steps");
    let (centres, labels) = clusters.results()?;
    for (label, (centre, mean)) in (0..).zip(centres.chunks(3).zip(MEANS)) {
        let count = labels.iter().filter(|&&own| own == label).count();
        println!("{count} points round {centre:.3?}, drawn round {mean:?}");
    }
    Ok(())
}
