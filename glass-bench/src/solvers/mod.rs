//! The batched solvers against their peers.

mod cpu;

use anyhow::Result;
use glass_core::Device;
use glass_peers::Peers;

use crate::Bench;
use crate::machine::Machine;
use crate::race::Pace;

/// Race the Cholesky and LU solvers against other libraries
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Fewer and shorter turns
    #[arg(long)]
    quick: bool,
    /// The matrices' sizes, in place of the usual ones
    #[arg(long, value_delimiter = ',', value_parser = clap::value_parser!(u16).range(1..=256))]
    sizes: Vec<u16>,
}

pub fn run(args: &Args) -> Result<()> {
    let sizes: Vec<_> = args.sizes.iter().map(|&size| usize::from(size)).collect();
    let (bench, peers) = (Bench::on(Device::cpu())?, Peers::find());
    let mut machine = Machine::describe(&bench)?;
    machine.note_cpu_peers(&peers);
    println!("{machine}");
    let pace = if args.quick { Pace::QUICK } else { Pace::FULL };
    print!(
        "{}",
        cpu::text(&cpu::measure(&bench.device, &peers, &sizes, pace)?)
    );
    Ok(())
}
