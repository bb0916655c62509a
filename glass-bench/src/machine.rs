//! Where a run took place.

use std::{env, fmt, fs};

use anyhow::Result;
use cudarc::driver::sys::cuDriverGetVersion;
use glass_core::backend::Backend;
use glass_peers::{HOW_TO_INSTALL, Peers};
use serde::{Deserialize, Serialize};

use crate::Bench;
use crate::gpu::EMULATED_TIMES;

/// The device, the software and the peers.
#[derive(Clone, Debug, Serialize, Deserialize)]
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

    /// Adds what each native library runs, or how to get it.
    pub fn note_cpu_peers(&mut self, peers: &Peers) {
        for (library, description) in peers.describe() {
            self.note(library.name(), description);
        }
        for (library, reason) in peers.missing() {
            self.note(
                library.name(),
                format!("not found ({reason}): {HOW_TO_INSTALL}"),
            );
        }
    }

    /// One line for under a plot's title.
    pub fn caption(&self) -> String {
        match self.notes.iter().find(|note| note.0 == "Processor") {
            _ if self.emulated => EMULATED_TIMES.to_owned(),
            Some((_, processor)) if !self.gpu => format!("{processor}; {}", self.device),
            _ => self.device.clone(),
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
