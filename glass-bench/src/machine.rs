//! Where a run took place.

use std::{env, fmt, fs};

use anyhow::Result;
use cudarc::driver::sys::cuDriverGetVersion;
use glass_core::backend::Backend;

use crate::Bench;
use crate::gpu::EMULATED_TIMES;

/// The device, the software and the peers.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "suite", derive(serde::Serialize, serde::Deserialize))]
pub struct Machine {
    /// The device that was timed.
    pub device: String,
    /// Whether it is a CUDA device.
    pub gpu: bool,
    /// Whether it is the emulator, whose times are a function of its counts and not speeds.
    pub emulated: bool,
    /// Further facts, by subject.
    pub notes: Vec<(String, String)>,
}

impl Machine {
    /// Describes the device and its host.
    pub fn describe(bench: &Bench) -> Result<Self> {
        let (gpu, emulated) = (bench.is_gpu(), bench.is_emulated());
        let mut machine = Self {
            device: bench.device.to_string(),
            gpu,
            emulated,
            notes: Vec::new(),
        };
        let (version, os, arch) = (
            env!("CARGO_PKG_VERSION"),
            env::consts::OS,
            env::consts::ARCH,
        );
        let checks = if cfg!(debug_assertions) {
            ", with debug assertions: pass --release"
        } else {
            ""
        };
        machine.note("GLASS-rs", format!("{version} on {arch} {os}{checks}"));
        if let Some(processor) = processor() {
            machine.note("Processor", processor);
        }
        match bench.stream.backend() {
            Backend::Cpu(cpu) => machine.note("Threads", cpu.threads().to_string()),
            Backend::Cuda(gpu) => {
                let (major, minor) = bench.stream.as_cudarc()?.context().compute_capability()?;
                let mut driver = 0;
                // SAFETY: the driver is loaded, and `driver` is the `int` that it writes.
                unsafe { cuDriverGetVersion(&mut driver) }.result()?;
                let (sms, cuda) = (
                    gpu.sm_count(),
                    format!("{}.{}", driver / 1000, driver % 1000 / 10),
                );
                machine.note(
                    "GPU",
                    format!(
                        "compute capability {major}.{minor}, {sms} SMs, driver for CUDA {cuda}"
                    ),
                );
            }
        }
        Ok(machine)
    }

    /// Adds a fact.
    pub fn note(&mut self, subject: &str, text: String) {
        self.notes.push((subject.to_owned(), text));
    }

    /// The hardware's name, and for a CPU its threads.
    pub fn title(&self) -> String {
        let note = |subject| Some(self.notes.iter().find(|note| note.0 == subject)?.1.as_str());
        let in_brackets = self
            .device
            .split_once('(')
            .and_then(|(_, rest)| rest.strip_suffix(')'));
        match (in_brackets, note("Processor"), note("Threads")) {
            (Some(name), ..) if self.gpu => name.to_owned(),
            (Some(set), Some(processor), Some(threads)) => {
                let name = processor.split(" (family").next().unwrap_or(processor);
                let name = name.replace("(R)", "").replace(" Processor", "");
                format!("{name}, {threads} threads, {set}")
            }
            _ => self.device.clone(),
        }
    }

    /// One line for under a plot's title.
    pub fn caption(&self) -> String {
        match self.emulated {
            true => EMULATED_TIMES.to_owned(),
            false => self.title(),
        }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "- Device: {}", self.device)?;
        if self.emulated {
            writeln!(f, "- {EMULATED_TIMES}")?;
        }
        self.notes
            .iter()
            .try_for_each(|(subject, text)| writeln!(f, "- {subject}: {text}"))
    }
}

fn processor() -> Option<String> {
    let info = fs::read_to_string("/proc/cpuinfo").ok()?;
    let field = |name: &str| {
        let mut fields = info.lines().filter_map(|line| line.split_once(':'));
        Some(fields.find(|field| field.0.trim() == name)?.1.trim())
    };
    // A virtual machine's name for its processor often leaves out the generation.
    Some(format!(
        "{} (family {}, model {})",
        field("model name")?,
        field("cpu family")?,
        field("model")?
    ))
}
