//! The `tiling` command: textbook GPU products, with and without shared-memory tiles, beside the
//! library's kernel. The kernels are in `glass-bench/kernels/tiling.cu`.

mod matrix;
mod study;
pub mod tables;
mod tally;
mod variant;

use std::io::{self, Write};

use anyhow::Result;
use glass_peers::Dims;

use crate::{DeviceArgs, GpuTimer};
pub use study::{Meter, Outcome, Padding, Study};
pub use tally::Tally;
pub use variant::{Style, Variant};

/// Neither is a multiple of 16, so that the usual run shows what padding costs.
const USUAL_SIZE: usize = 1000;
const EMULATED_SIZE: usize = 72;

/// Compare GPU products with no tiles, padded tiles and guarded tiles, at widths 1 to 32
///
/// On a GPU it prints times beside cuBLAS; on the emulator, counts. Each variant is checked against
/// the oracle. With no GPU, the emulator is used.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A is M x K and B is K x N [default: 1000 each, or 72 on the emulator]
    #[arg(num_args = 3, value_names = ["M", "N", "K"], action = clap::ArgAction::Set,
          value_parser = clap::value_parser!(u32).range(1..=1 << 30))]
    sizes: Vec<u32>,
    #[command(flatten)]
    device: DeviceArgs,
}

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    let bench = args.device.open_gpu()?;
    let [m, n, k] = match args.sizes[..] {
        [m, n, k] => [m, n, k].map(|size| size as usize),
        _ if bench.is_emulated() => [EMULATED_SIZE; 3],
        _ => [USUAL_SIZE; 3],
    };
    let (dims, out) = (Dims { m, n, k }, &mut io::stdout());
    writeln!(
        out,
        "Tiling study of {m}x{n}x{k} in f32 on {}\n",
        bench.device
    )?;
    let mut study = Study::new(&bench.stream, dims)?;
    if bench.is_emulated() {
        tables::counts(out, &mut study, dims, &mut Tally::of)?;
    } else {
        tables::times(out, &mut study, dims, &GpuTimer::new(&bench.stream)?)?;
    }
    tables::occupancy(out, &bench.device.limits()?)?;
    Ok(writeln!(out, "\nEvery variant equals the oracle.")?)
}
