//! A kernel launch: the limits checked when it is queued, and the report when it has run.

use std::fs::OpenOptions;
use std::io::Write;
use std::sync::Arc;

use super::machine::Machine;
use super::module::Function;
use super::objects::{Context, Launch, State, Work};
use super::stream::Stream;
use super::thread;
use crate::error::{Result, Status, invalid};
use crate::exec::{self, Job, Shape};
use crate::lock;
use crate::memory::Snapshot;
use crate::profile::{MAX_BLOCK, MAX_GRID};
use crate::report::{Counts, LaunchReport};

impl Function {
    /// How many blocks of this shape the whole device holds at once.
    pub fn resident_blocks(&self, shape: &Shape) -> u32 {
        self.blocks_per_sm(shape.threads(), shape.dynamic_shared_bytes as usize)
            * self.specs.multiprocessors
    }

    pub fn check_shape(&self, shape: &Shape) -> Result {
        let Shape {
            grid,
            block,
            dynamic_shared_bytes,
        } = *shape;
        let fits = |extents: [u32; 3], most: [u32; 3]| {
            (0..3).all(|axis| (1..=most[axis]).contains(&extents[axis]))
        };
        let required = self.kernel().bounds.required_block;
        let problem = if !fits(grid, MAX_GRID) {
            format!("grid {grid:?} is not within [1, 1, 1] to {MAX_GRID:?}")
        } else if !fits(block, MAX_BLOCK) {
            format!("block {block:?} is not within [1, 1, 1] to {MAX_BLOCK:?}")
        } else if let Some(required) = required.filter(|&required| required != block) {
            format!("block {block:?} is not the {required:?} that .reqntid demands")
        } else if shape.threads() > self.max_threads() {
            format!(
                "block {block:?} has more than the kernel's limit of {} threads",
                self.max_threads()
            )
        } else if dynamic_shared_bytes > self.max_dynamic_shared() {
            let limit = self.max_dynamic_shared();
            format!(
                "{dynamic_shared_bytes} bytes of dynamic shared memory are more than the kernel's limit of {limit}"
            )
        } else {
            return Ok(());
        };
        invalid(format!(
            "kernel `{}`: {problem}",
            self.kernel().signature.name
        ))
    }
}

impl Stream {
    pub fn launch(&self, function: Arc<Function>, shape: Shape, arguments: Snapshot) -> Result {
        let recorders = thread::with(|thread| thread.recorders.clone());
        let places = recorders.iter().map(|recorder| {
            let mut reports = lock(&recorder.reports);
            reports.push(None);
            (Arc::clone(recorder), reports.len() - 1)
        });
        let launch = Launch {
            function,
            shape,
            arguments,
            recorders: places.collect(),
        };
        let marker = self.enqueue(Work::Launch(Box::new(launch)))?;
        recorders
            .iter()
            .for_each(|recorder| lock(&recorder.markers).push(marker.clone()));
        thread::with(|thread| thread.usage.launches += 1);
        Ok(())
    }
}

impl Launch {
    /// Returns its emulated duration.
    pub fn run(&self, context: &Context, state: &mut State, queue: usize) -> Result<u64> {
        let (function, device) = (&self.function, &context.device);
        let launches = &mut state.queues.entry(queue).or_default().launches;
        *launches += 1;
        let job = Job {
            kernel: function.kernel(),
            shape: self.shape,
            arguments: &self.arguments,
            globals: &function.globals,
            checks: device.checks,
            reorders_mma: device.reorders_mma,
            multiprocessors: device.specs.multiprocessors,
            resident_blocks: function.resident_blocks(&self.shape).max(1) as usize,
            // It depends on this stream alone, so other threads do not disturb a rerun.
            seed: device.seed.rotate_left(32)
                ^ (*launches << 8)
                ^ u64::from(device.specs.multiprocessors),
        };
        let counts = exec::run(&job, &mut state.heap)?;
        self.report(counts)?;
        Ok(nanoseconds(
            &counts,
            self.shape.blocks().min(job.multiprocessors.into()),
        ))
    }

    fn report(&self, counts: Counts) -> Result {
        let report = LaunchReport {
            kernel: self.function.kernel().signature.name.clone(),
            grid: self.shape.grid,
            block: self.shape.block,
            dynamic_shared_bytes: self.shape.dynamic_shared_bytes,
            counts,
        };
        for (recorder, place) in &self.recorders {
            lock(&recorder.reports)[*place] = Some(report.clone());
        }
        let Some(path) = &Machine::get()?.settings.report else {
            return Ok(());
        };
        // One write for the line keeps it whole among those of other threads and processes.
        let file = OpenOptions::new().create(true).append(true).open(path);
        file.and_then(|mut file| file.write_all(report.json_line().as_bytes()))
            .map_err(|error| {
                Status::OPERATING_SYSTEM.because(format!(
                    "GLASS_EMULATOR_REPORT: {}: {error}",
                    path.display()
                ))
            })
    }
}

/// A made-up duration, so that code that times kernels has something to choose by.
fn nanoseconds(counts: &Counts, busy_multiprocessors: u64) -> u64 {
    let sectors = counts.global_load_sectors + counts.global_store_sectors;
    let work = counts.instructions + counts.shared_bank_conflicts + sectors + counts.atomics;
    2000 + work / busy_multiprocessors
}
