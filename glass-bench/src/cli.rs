//! The command line.

use anyhow::Result;

use crate::DeviceArgs;

/// Benchmarks, studies and tuning for GLASS-rs
///
/// With no command, it runs a large sum, a large product and a robot arm's gradient on the best
/// device, and checks each against the oracle. GLASS_DEVICE=cpu or cuda:N chooses the device.
#[derive(clap::Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    Report(crate::report::Args),
    Overview(crate::report::overview::Args),
    Tiling(crate::studies::tiling::Args),
    Tune(crate::tune::Args),
    GpuCheck(crate::gpu_check::Args),
    Ladder(crate::studies::ladder::Args),
    Header(crate::header::Args),
    Columns(crate::columns::Args),
    ControlLoop(crate::control_loop::Args),
    Solvers(crate::solvers::Args),
}

impl Cli {
    /// Runs the command.
    pub fn run(&self) -> Result<()> {
        match &self.command {
            None => crate::tour::run(&self.device.open()?),
            Some(Command::Report(args)) => crate::report::run(args),
            Some(Command::Overview(args)) => crate::report::overview::run(args),
            Some(Command::Tiling(args)) => crate::studies::tiling::run(args),
            Some(Command::Tune(args)) => crate::tune::run(args),
            Some(Command::GpuCheck(args)) => crate::gpu_check::run(args),
            Some(Command::Ladder(args)) => crate::studies::ladder::run(args),
            Some(Command::Header(args)) => crate::header::run(args),
            Some(Command::Columns(args)) => crate::columns::run(args),
            Some(Command::ControlLoop(args)) => crate::control_loop::run(args),
            Some(Command::Solvers(args)) => crate::solvers::run(args),
        }
    }
}
