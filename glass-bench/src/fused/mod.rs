//! The cases of `report fused`: whole algorithms, functions and decompositions, on any device.

mod decompositions;
mod examples;
mod functions;
mod jobs;
mod kalman;
#[cfg(test)]
mod plain_f64;
mod python;
mod race;
pub(crate) mod text;

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use glass_core::backend::simd::InstructionSet;
use glass_core::{Batch, Device, Layout, Scalar, Stream};
use glass_l3::fused::{Kernel, Tracer};
use glass_peers::Peers;

use crate::Bench;
use crate::gpu::{CUSOLVER, Cublas, Cusolver};
pub use race::{Outcome, Race};

/// The first word of every case's name.
pub const FILTER: &str = "fused";

pub(crate) fn is_filter(filter: &str) -> bool {
    filter.split('/').next() == Some(FILTER)
}

/// What the cases of one run share.
pub struct Context<'b> {
    bench: &'b Bench,
    /// On a CPU, a serial stream for each instruction set that has SIMD, the widest last.
    serial: Vec<Stream>,
    /// Whether to race a peer of this name.
    admit: &'b dyn Fn(&str) -> bool,
    peers: Option<Peers>,
    libraries: Option<(Cublas<'b>, Cusolver)>,
    options: Options,
}

/// The command line's part.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// Race the fused jobs against JAX and PyTorch too, which this interpreter has
    #[arg(long, value_name = "PYTHON")]
    pub python: Option<PathBuf>,
    /// Give each problem of the fused Kalman steps, functions and jobs this many of a GPU's lanes
    #[arg(long, value_name = "COUNT")]
    pub lanes: Option<u32>,
}

impl<'b> Context<'b> {
    /// Finds the device's peers.
    ///
    /// # Errors
    /// If a stream cannot be made.
    pub fn new(
        bench: &'b Bench,
        options: Options,
        admit: &'b dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let serial = instruction_sets(bench).map(|level| Device::cpu_at(level).serial_stream());
        let cublas = bench
            .is_gpu()
            .then(|| Cublas::new(&bench.stream).ok())
            .flatten();
        let libraries =
            cublas.and_then(|cublas| Some((Cusolver::new(&bench.stream, &cublas).ok()?, cublas)));
        Ok(Self {
            bench,
            serial: serial.collect::<Result<_, _>>()?,
            admit,
            peers: (!bench.is_gpu()).then(Peers::find),
            libraries: libraries.map(|(cusolver, cublas)| (cublas, cusolver)),
            options,
        })
    }

    /// The peers' versions, and what the first calls' times depend on.
    pub(crate) fn notes(&self) -> Result<Vec<(&'static str, String)>> {
        let mut notes = Vec::new();
        if let Some((_, cusolver)) = &self.libraries {
            notes.push((CUSOLVER, cusolver.version()?));
        }
        if self.bench.is_gpu() {
            let is_off = std::env::var_os("CUDA_CACHE_DISABLE").is_some_and(|value| value == "1");
            notes.push((
                "The driver's cache of compiled code",
                if is_off { "off" } else { "on" }.into(),
            ));
            notes.extend(
                self.options
                    .python
                    .as_deref()
                    .map(python::versions)
                    .transpose()?
                    .map(|versions| ("Python", versions)),
            );
        }
        Ok(notes)
    }

    fn stream(&self, place: Place) -> &Stream {
        match place {
            Place::Gpu | Place::Threads => &self.bench.stream,
            Place::Serial(index, _) => &self.serial[index],
        }
    }

    fn forced<T: Scalar>(&self, kernel: Kernel<T>) -> Result<Kernel<T>> {
        Ok(match self.options.lanes {
            Some(lanes) => kernel.with_lanes(lanes)?,
            None => kernel,
        })
    }

    fn kernel<T: Scalar>(&self, problem: impl FnOnce(&Tracer)) -> Result<Kernel<T>> {
        self.forced(Kernel::new(problem)?)
    }
}

fn instruction_sets(bench: &Bench) -> impl Iterator<Item = InstructionSet> {
    let levels = Vec::from_iter(InstructionSet::available().filter(|_| !bench.is_gpu()));
    let portable = usize::from(levels.len() > 1);
    levels.into_iter().skip(portable)
}

/// Where a case runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Gpu,
    /// One of [`Context::serial`], and its name.
    Serial(usize, &'static str),
    Threads,
}

/// The places that a device has, and whether its cases must be small.
struct Places {
    /// For a CPU, each instruction set on one thread, and then all of its threads.
    all: Vec<Place>,
    is_emulated: bool,
}

impl Places {
    /// The GPU, or one thread with the widest instruction set.
    fn main(&self) -> Place {
        self.all[self.all.len().saturating_sub(2)]
    }

    /// The emulator takes a few problems of each kind.
    fn count(&self, count: usize) -> usize {
        if self.is_emulated {
            count.min(40)
        } else {
            count
        }
    }
}

type Build = Box<dyn for<'c> Fn(&'c Context<'c>) -> Result<Race<'c>>>;

/// A name such as `fused/eigh/f32/6/100000`, and the way to set its race up.
pub struct Case {
    name: String,
    /// The cases of a group are summarised together.
    group: String,
    build: Build,
}

impl Case {
    /// `kind` is the words of the name that a group shares, and `size` the rest.
    fn new(
        kind: &str,
        size: impl fmt::Display,
        place: Place,
        build: impl for<'c> Fn(&'c Context<'c>) -> Result<Race<'c>> + 'static,
    ) -> Self {
        let group = match place {
            Place::Gpu => format!("{FILTER}/{kind}"),
            Place::Serial(_, name) => format!("{FILTER}/{kind}/{name}"),
            Place::Threads => format!("{FILTER}/{kind}/threads"),
        };
        Self {
            name: format!("{group}/{size}"),
            group,
            build: Box::new(build),
        }
    }

    /// Makes the operands, runs our call once, and checks its answer against each peer's.
    ///
    /// # Errors
    /// If a call fails, or an answer differs.
    pub fn set_up<'c>(&self, context: &'c Context<'c>) -> Result<Race<'c>> {
        (self.build)(context)
    }

    /// Whether setting it up starts other processes, which then compile while later cases are set up.
    pub(crate) fn starts_python(&self, context: &Context<'_>) -> bool {
        context.options.python.is_some() && self.group.contains(jobs::KIND)
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// The device's cases that some filter names. Each of a filter's words, or one of its `a,b`, is one of the name's.
///
/// # Errors
/// If a filter names none.
pub fn select(bench: &Bench, filters: &[&str]) -> Result<Vec<Case>> {
    let serial = instruction_sets(bench)
        .enumerate()
        .map(|(i, level)| Place::Serial(i, level.name()));
    let places = Places {
        all: serial
            .chain([if bench.is_gpu() {
                Place::Gpu
            } else {
                Place::Threads
            }])
            .collect(),
        is_emulated: bench.is_emulated(),
    };
    let mut cases = jobs::cases(&places);
    for of_a_type in [
        kalman::cases::<f32>,
        kalman::cases::<f64>,
        functions::cases::<f32>,
        functions::cases::<f64>,
        decompositions::cases::<f32>,
        decompositions::cases::<f64>,
    ] {
        cases.extend(of_a_type(&places));
    }
    let names = |filter: &str, case: &Case| {
        let has = |word: &str| case.name.split('/').any(|own| own == word);
        filter.split('/').all(|choices| choices.split(',').any(has))
    };
    for filter in filters {
        ensure!(
            cases.iter().any(|case| names(filter, case)),
            "no case is named by `{filter}`: `--list {FILTER}` shows them"
        );
    }
    cases.retain(|case| filters.iter().any(|filter| names(filter, case)));
    Ok(cases)
}

/// Uniform numbers from `-scale` to `scale`, made on the device.
fn random<T: Scalar>(
    stream: &Stream,
    [rows, cols, count]: [usize; 3],
    scale: f64,
    seed: u64,
) -> Result<Batch<T>> {
    let kernel = Kernel::<T>::new(|k| {
        let uniform = k.rng("seed").uniform(1, 1);
        k.output("x", (2.0 * uniform - 1.0) * k.input("scale", 1, 1));
    })?;
    let mut batch = stream.batch::<T>(Layout::col_major(rows, cols), count)?;
    kernel.run(
        stream,
        (seed, T::from(scale).unwrap_or_default(), batch.buffer_mut()),
    )?;
    Ok(batch)
}

/// Fails unless every number is within `tolerance` of ours, relative to the greatest of ours.
fn agree<T: Into<f64> + Copy>(peer: &str, theirs: &[T], ours: &[T], tolerance: f64) -> Result<()> {
    ensure!(
        theirs.len() == ours.len(),
        "{peer} gives {} numbers, not {}",
        theirs.len(),
        ours.len()
    );
    let greatest = ours
        .iter()
        .fold(0.0, |most: f64, &x| most.max(x.into().abs()));
    for (at, (&theirs, &ours)) in theirs.iter().zip(ours).enumerate() {
        let (theirs, ours): (f64, f64) = (theirs.into(), ours.into());
        ensure!(
            (theirs - ours).abs() <= tolerance * greatest,
            "number {at} is {theirs} by {peer}, and {ours} by us"
        );
    }
    Ok(())
}
