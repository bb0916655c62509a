//! What a control loop pays the host: for launches, allocations and copies.

mod calls;
mod contest;
mod memory;

use anyhow::{Result, ensure};

use crate::machine::Machine;
use crate::{DeviceArgs, conjugate_gradient, panda};

/// Poses at which the GPU and the CPU are compared, with the ticks in each round.
const POSES: [(usize, usize); 7] = [
    (1, 200),
    (64, 200),
    (256, 200),
    (1024, 100),
    (4096, 50),
    (16_384, 20),
    (100_000, 20),
];

/// Time graphs, allocations, copies and whole ticks on a GPU, by the wall clock
#[derive(Debug, clap::Args)]
pub struct Args {
    /// One short round of each race
    #[arg(long)]
    quick: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let bench = DeviceArgs::default().open()?;
    ensure!(
        bench.is_gpu() && !bench.is_emulated(),
        "control-loop goes by the wall clock, and so needs a real GPU, not {}",
        bench.device
    );
    println!("{}", Machine::describe(&bench)?);
    let mut contests = calls::contests(&bench.stream, args.quick)?;
    contests.extend(memory::contests(&bench.stream, args.quick)?);
    println!("{}", contest::text(&contests));
    println!(
        "{}",
        conjugate_gradient::text(&conjugate_gradient::measure(&bench, args.quick)?)
    );
    print!(
        "{}",
        panda::text(&panda::measure_at(&bench, &POSES, args.quick)?)
    );
    Ok(())
}
