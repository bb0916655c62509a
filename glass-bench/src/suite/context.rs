//! What the cases of one run share: streams, clocks and the peers that were found.

use std::cell::{Cell, OnceCell};
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use glass_core::backend::simd::InstructionSet;
use glass_core::{Device, Stream};
use glass_peers::{HOW_TO_INSTALL, Peers};

use super::fused::Python;
use super::{Case, Element, Workload, for_type};
use crate::compare::{Clock, Comparison, Role, Runner, peer_name};
use crate::machine::Machine;
use crate::stopwatch::Pace;
use crate::vendors::{CUB, CUBLAS, CUSOLVER, Cub, Cublas, Cusolver};
use crate::{Bench, GpuTimer};

/// How cases are timed, and against whom.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Fewer and shorter turns.
    pub quick: bool,
    /// Leaves out the libraries that are timed only for interest.
    pub rivals_only: bool,
    /// Leaves out the libraries that do not have this in their names.
    pub peer: Option<String>,
    /// An interpreter that has JAX and PyTorch.
    pub python: Option<PathBuf>,
    /// The lanes of a GPU that each problem of a fused kernel gets.
    pub lanes: Option<u32>,
}

/// A device, and the peers that were found for it.
pub struct Context<'b> {
    /// The device and the peers, in words.
    pub machine: Machine,
    pub(super) bench: &'b Bench,
    pub(super) options: Options,
    /// On the CPU.
    pub(super) cpu_peers: Option<Peers>,
    pub(super) cusolver: Option<Cusolver>,
    pub(super) cublas: Option<Cublas<'b>>,
    pub(super) cub: Option<Cub<'b>>,
    pub(super) python: Option<Python>,
    /// Whether cases are being set up only to compile their kernels, and so need no peers.
    pub(super) is_compiling: Cell<bool>,
    timer: Option<GpuTimer<'b>>,
    /// Streams on the CPU: one with threads, and a serial one for each of [`instruction_sets`].
    cpu: OnceCell<(Stream, Vec<Stream>)>,
}

/// Those of this CPU that have SIMD, the widest last, or else the portable code.
pub(super) fn instruction_sets() -> Vec<InstructionSet> {
    let all = Vec::from_iter(InstructionSet::available());
    all[usize::from(all.len() > 1)..].to_vec()
}

/// Which stream a case runs on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// The device that is measured.
    Device,
    /// All of the CPU's threads.
    Threads,
    /// One of them, with the instruction set that the device has.
    Serial,
    /// One of them, with this entry of [`instruction_sets`].
    SerialAt(usize),
}

impl<'b> Context<'b> {
    /// Finds the device's peers. One that is missing gets a note.
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(bench: &'b Bench, options: Options) -> Result<Self> {
        let mut context = Self {
            machine: Machine::describe(bench)?,
            bench,
            options,
            cpu_peers: None,
            cusolver: None,
            cublas: None,
            cub: None,
            python: None,
            is_compiling: Cell::new(false),
            timer: bench
                .is_gpu()
                .then(|| GpuTimer::new(&bench.stream))
                .transpose()?,
            cpu: OnceCell::new(),
        };
        match bench.is_gpu() {
            true => context.find_gpu_peers(),
            false => context.find_cpu_peers(),
        }
        Ok(context)
    }

    fn find_cpu_peers(&mut self) {
        let peers = self.cpu_peers.insert(Peers::find());
        for (library, description) in peers.describe() {
            self.machine.note(library.name(), description);
        }
        for (library, reason) in peers.missing() {
            self.machine.note(
                library.name(),
                format!("not found ({reason}): {HOW_TO_INSTALL}"),
            );
        }
    }

    fn find_gpu_peers(&mut self) {
        fn noted<L>(
            machine: &mut Machine,
            name: &str,
            library: Result<L>,
            version: impl Fn(&L) -> String,
        ) -> Option<L> {
            let note = library
                .as_ref()
                .map_or_else(|error| format!("not timed: {error:#}"), version);
            machine.note(name, note);
            library.ok()
        }
        let (machine, stream) = (&mut self.machine, &self.bench.stream);
        self.cublas = noted(machine, CUBLAS, Cublas::new(stream), Cublas::version);
        self.cub = noted(machine, CUB, Cub::new(stream), Cub::version);
        let cublas = self.cublas.as_ref().context("it needs cuBLAS");
        let cusolver = cublas.and_then(|cublas| Cusolver::new(stream, cublas));
        self.cusolver = noted(machine, CUSOLVER, cusolver, Cusolver::version);
        if let Some(interpreter) = &self.options.python {
            self.python = noted(
                machine,
                "Python",
                Python::new(interpreter),
                Python::versions,
            );
        }
        let is_off = std::env::var_os("CUDA_CACHE_DISABLE").is_some_and(|value| value == "1");
        machine.note(
            "The driver's cache of compiled code",
            if is_off { "off" } else { "on" }.into(),
        );
    }

    /// Whether the options let a library's call of this name be timed.
    pub(super) fn wants(&self, name: &str, role: Role) -> bool {
        match &self.options.peer {
            Some(wanted) => name.to_lowercase().contains(&wanted.to_lowercase()),
            None => role != Role::Other || !self.options.rivals_only,
        }
    }

    /// Whether to enter it now.
    pub(super) fn admits(&self, name: &str, role: Role) -> bool {
        !self.is_compiling.get() && self.wants(name, role)
    }

    /// The names of a workload's peers on the CPU, with nothing allocated.
    pub fn cpu_peers_of(&self, case: &Case) -> Vec<String> {
        fn names<T: Element>(peers: &Peers, workload: Workload) -> Vec<String> {
            peers
                .offering::<T>(workload.work)
                .iter()
                .map(|peer| peer_name(peer.library.name(), &peer.variant))
                .collect()
        }
        let found = self.cpu_peers.as_ref().zip(case.workload());
        found
            .map(|(peers, workload)| for_type!(workload.precision, names(peers, workload)))
            .unwrap_or_default()
    }

    /// The measured device's.
    pub fn stream(&self) -> &Stream {
        &self.bench.stream
    }

    pub(super) fn stream_at(&self, place: Place) -> Result<&Stream> {
        if self.cpu.get().is_none() {
            let forced = instruction_sets().into_iter().map(Device::cpu_at);
            let serial = [Device::cpu()]
                .into_iter()
                .chain(forced)
                .map(|device| device.serial_stream());
            _ = self
                .cpu
                .set((Device::cpu().stream()?, serial.collect::<Result<_, _>>()?));
        }
        let (threads, serial) = self.cpu.get().context("the CPU has no stream")?;
        Ok(match place {
            Place::Device => self.stream(),
            Place::Threads => threads,
            Place::Serial => &serial[0],
            Place::SerialAt(set) => &serial[1 + set],
        })
    }

    /// Events on a GPU, and the host's on the CPU.
    pub(super) fn clock(&self) -> Clock<'_> {
        self.timer.as_ref().map_or(Clock::Host, Clock::Events)
    }

    /// `clock`, unless that would time the emulator itself.
    pub(super) fn unless_emulated<'c>(&'c self, clock: Clock<'c>) -> Clock<'c> {
        if self.bench.is_emulated() {
            self.clock()
        } else {
            clock
        }
    }

    /// A comparison at the pace that suits [`clock`](Self::clock) there.
    pub(super) fn comparison<'c>(&self, place: Place, ours: Runner<'c>) -> Comparison<'c> {
        let pace = match place {
            Place::Serial | Place::SerialAt(_) => Pace::SERIAL,
            _ if self.bench.is_gpu() => Pace::GPU,
            _ => Pace::CPU,
        };
        Comparison::new(pace, ours)
    }

    pub(super) fn adjusted(&self, pace: Pace) -> Pace {
        match (self.bench.is_emulated(), self.options.quick) {
            (true, _) => Pace::EMULATED,
            (_, true) => pace.quick(),
            _ => pace,
        }
    }
}
