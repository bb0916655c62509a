//! The command line.

use anyhow::{Context, Result, ensure};
use glass_core::Device;

use crate::{Bench, report};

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
    Report(report::Args),
    Overview(report::OverviewArgs),
    Tune(crate::tune::Args),
    GpuCheck(crate::gpu_check::Args),
    Tiling(crate::studies::tiling::Args),
    Ladder(crate::studies::ladder::Args),
    /// `report header`: a user's kernel on the device header, on a GPU or else the emulator
    Header {
        #[command(flatten)]
        length: Length,
        #[command(flatten)]
        device: DeviceArgs,
    },
    /// `report columns` on the CPU: its column reductions
    Columns(Length),
    /// `report control-loop` on a GPU: graphs, allocations, copies and whole ticks
    ControlLoop(Length),
    /// `report solvers` on the CPU: its factorisations and solves
    Solvers(Length),
}

#[derive(clap::Args)]
struct Length {
    /// Take fewer and shorter turns
    #[arg(long, short)]
    quick: bool,
}

impl Length {
    fn report(&self, filter: &str, bench: &Bench) -> Result<()> {
        let args = report::Args {
            filters: vec![filter.to_owned()],
            quick: self.quick,
            ..report::Args::default()
        };
        report::run_on(bench, &args)
    }
}

impl Cli {
    /// Runs the command.
    pub fn run(&self) -> Result<()> {
        let Some(command) = &self.command else {
            return crate::tour::run(&self.device.open()?);
        };
        match command {
            Command::Report(args) => report::run(args),
            Command::Overview(args) => args.run(),
            Command::Tune(args) => crate::tune::run(args),
            Command::GpuCheck(args) => crate::gpu_check::run(args),
            Command::Tiling(args) => crate::studies::tiling::run(args),
            Command::Ladder(args) => crate::studies::ladder::run(args),
            Command::Header { length, device } => length.report("header", &device.open_gpu()?),
            Command::Columns(length) => length.report("columns", &Bench::on(Device::cpu())?),
            Command::Solvers(length) => length.report("solvers", &Bench::on(Device::cpu())?),
            Command::ControlLoop(length) => {
                let bench = DeviceArgs::default().open()?;
                ensure!(
                    bench.is_gpu() && !bench.is_emulated(),
                    "control-loop goes by the wall clock, and so needs a real GPU, not {}",
                    bench.device
                );
                length.report("control-loop", &bench)
            }
        }
    }
}

/// The options that choose a device. `GLASS_DEVICE=cpu` or `cuda:N` chooses among real ones.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct DeviceArgs {
    /// Run on the emulated GPU, whose times are a function of its counts and not speeds
    #[arg(long)]
    pub emulator: bool,
}

impl DeviceArgs {
    /// Opens the emulator if it was asked for, and else the best device.
    pub fn open(&self) -> Result<Bench> {
        if !self.emulator {
            return Bench::on(Device::best()?);
        }
        glass_emulator::load()?;
        Bench::on(Device::cuda(0)?)
    }

    /// As [`open`](Self::open), with the emulator in place of the CPU, for a study of GPU kernels.
    pub fn open_gpu(&self) -> Result<Bench> {
        let bench = self.open()?;
        if bench.is_gpu() {
            return Ok(bench);
        }
        let emulator = Self { emulator: true }.open();
        emulator.context("there is no GPU, and the emulator cannot stand in")
    }
}
