//! Property-tests your own CUDA kernel against `glass-cpu-ref`.
//!
//! `cargo run --release -p glass-l3 --example own_kernel`; with no GPU, add `-- --emulator`.
//!
//! Both kernels multiply matrices within the error bound. Only the one that takes its terms in
//! rising order has the library's bits, so the last check fails, and shows a simple case.

mod property;

use glass_l3::Device;
use property::Standard;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if std::env::args().any(|argument| argument == "--emulator") {
        glass_emulator::load()?;
    }
    let device = Device::cuda(0).map_err(|error| format!("{error}; try --emulator"))?;
    let stream = device.stream()?;
    for kernel in ["rising", "falling"] {
        for standard in [Standard::WithinBound, Standard::SameBits] {
            match property::check(&stream, kernel, standard) {
                Ok(()) => println!("{kernel}, {standard:?}: passes"),
                Err(failure) => println!("{kernel}, {standard:?}: {failure}"),
            }
        }
    }
    Ok(())
}
