//! The reduction ladder: five sum kernels, each of which removes the last one's bottleneck.

mod steps;

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cudarc::driver::sys::CUdevice_attribute::{
    CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
};
use glass_core::{Buffer, Stream};
use glass_emulator::Counts;

use crate::inputs::uniform;
use crate::table::{duration, table, three_digits};
use crate::{DeviceArgs, EMULATED_TIMES, GpuTimer};
use steps::{STEPS, Step};

/// The input has this many more elements than are measured, to check a sum with a tail.
const TAIL: usize = 3;
const CPU_LOOP: &str = "a loop on one CPU core";

/// Compare five sum kernels, the library's sum and a plain CPU loop
///
/// Each is checked against an f64 sum. A GPU gives times, and the emulator gives counts that
/// explain them. With no GPU, the emulator is used.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    device: DeviceArgs,
    /// The number of elements [default: 2^28 on a GPU, 2^20 on the emulator]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    len: Option<u32>,
    /// Print times on the emulator too, which exercises the timing code and means nothing more
    #[arg(long)]
    timed: bool,
}

/// Runs the study and prints it.
pub fn run(args: &Args) -> Result<()> {
    let bench = args.device.open_gpu()?;
    let is_emulated = bench.is_emulated();
    let len = args
        .len
        .unwrap_or(if is_emulated { 1 << 20 } else { 1 << 28 }) as usize;
    let mut study = Study::new(&bench.stream, len)?;
    println!(
        "Summing {len} floats from {{-1, 0, 1}} on {}.\n",
        bench.device
    );

    let mut lens = vec![1, 31, 257, 4099];
    lens.retain(|&short| short < len);
    lens.extend([len, len + TAIL]);
    lens.iter().try_for_each(|&len| study.check(len))?;
    println!("All five steps, the library and {CPU_LOOP} equal the f64 sum at lengths {lens:?}.\n");

    if is_emulated {
        println!(
            "For each element, by the emulator's counts (barriers and instructions by warp):\n"
        );
        println!("{}", study.counts()?);
    }
    if is_emulated && args.timed {
        println!("{EMULATED_TIMES}\n");
    }
    if !is_emulated || args.timed {
        println!("{}", study.times()?);
    }
    Ok(())
}

struct Study<'s> {
    stream: &'s Stream,
    len: usize,
    host: Vec<f32>,
    x: Buffer<f32>,
    total: Buffer<f32>,
}

impl<'s> Study<'s> {
    /// Values of both signs keep every partial sum small and exact, in any order. Positive ones
    /// would stall the first step at 2^24.
    fn new(stream: &'s Stream, len: usize) -> Result<Self> {
        let mut host = Vec::new();
        host.try_reserve_exact(len + TAIL)
            .with_context(|| format!("{len} floats"))?;
        host.extend((0..len + TAIL).map(|i| (3.0 * uniform(0, i)).ceil() - 2.0));
        let (x, total) = (stream.upload(&host)?, stream.zeros(1)?);
        Ok(Self {
            stream,
            len,
            host,
            x,
            total,
        })
    }

    fn queue(&mut self, step: Step, len: usize) -> Result<()> {
        step.queue(self.stream, self.x.slice(..len)?, self.total.slice_mut(..)?)
    }

    fn check(&mut self, len: usize) -> Result<()> {
        let expected: f64 = self.host[..len].iter().copied().map(f64::from).sum();
        let mut sums = vec![(CPU_LOOP, self.host[..len].iter().sum())];
        for step in STEPS {
            self.stream.upload_into(&[0.0], &mut self.total)?;
            self.queue(step, len)?;
            sums.push((step.label, self.stream.download(&self.total)?[0]));
        }
        for (label, sum) in sums {
            ensure!(
                f64::from(sum) == expected,
                "{label}: {len} elements gave {sum}, not {expected}"
            );
        }
        Ok(())
    }

    fn counts(&mut self) -> Result<String> {
        let (emulator, len) = (glass_emulator::load()?, self.len);
        let mut rows = Vec::new();
        for step in STEPS {
            let (outcome, launches) = emulator.launches(|| self.queue(step, len));
            outcome?;
            let each = |count: fn(&Counts) -> u64| {
                let total: u64 = launches.iter().map(|launch| count(&launch.counts)).sum();
                format!("{:.6}", total as f64 / len as f64)
            };
            let first = launches
                .first()
                .context("the emulator reported no launch")?;
            rows.push([
                step.label.to_owned(),
                format!("{} x {}", first.grid[0], first.block[0]),
                each(|counts| counts.atomics),
                each(|counts| counts.barriers),
                each(|counts| counts.global_loads),
                each(|counts| counts.global_load_sectors),
                each(|counts| counts.instructions),
            ]);
        }
        let columns = [
            ("Kernel", -29),
            ("Grid", 10),
            ("Atomics", 8),
            ("Barriers", 8),
            ("Loads", 8),
            ("Sectors", 8),
            ("Instructions", 12),
        ];
        Ok(table(&columns, rows))
    }

    fn times(&mut self) -> Result<String> {
        let (len, timer) = (self.len, GpuTimer::evicting_by_writes(self.stream)?);
        let bytes = len * size_of::<f32>();
        let (peak, copy) = (
            peak_bandwidth(self.stream)?,
            crate::limits::copy_bandwidth(&timer, bytes)?,
        );
        let row = |label: &str, seconds: f64, on_gpu: bool| {
            let rate = bytes as f64 / seconds;
            let share = |limit: f64| match on_gpu && limit > 0.0 {
                true => format!("{:.1}%", 100.0 * rate / limit),
                false => String::new(),
            };
            [
                label.to_owned(),
                duration(seconds),
                three_digits(rate / 1e9),
                share(peak),
                share(copy),
            ]
        };
        let mut rows = Vec::new();
        for step in STEPS {
            rows.push(row(
                step.label,
                timer.median_seconds(&mut || self.queue(step, len))?,
                true,
            ));
        }
        let start = Instant::now();
        black_box(black_box(&self.host[..len]).iter().sum::<f32>());
        rows.push(row(CPU_LOOP, start.elapsed().as_secs_f64(), false));

        let columns = [
            ("Kernel", -29),
            ("Time", 8),
            ("GB/s", 6),
            ("Of peak", 7),
            ("Of a copy", 9),
        ];
        Ok(format!(
            "Peak bandwidth is {:.0} GB/s, and a device copy reads and writes {:.0} GB/s.\n\n{}",
            peak / 1e9,
            copy / 1e9,
            table(&columns, rows)
        ))
    }
}

/// Bytes a second, from the memory's clock and width, at two transfers a cycle.
fn peak_bandwidth(stream: &Stream) -> Result<f64> {
    let context = stream.as_cudarc()?.context();
    let kilohertz = context.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)?;
    let bits = context.attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)?;
    Ok(2.0 * 1e3 * f64::from(kilohertz) * f64::from(bits) / 8.0)
}
