//! The cases of `report fused`: whole algorithms, functions and decompositions, on any device.

mod decompositions;
mod examples;
mod functions;
mod jobs;
mod kalman;
#[cfg(test)]
mod plain_f64;
mod python;

use std::collections::HashMap;
use std::fmt;

use anyhow::Result;
use glass_core::{Batch, Layout, Stream, VecRef};
use glass_l3::fused::Kernel;
pub(super) use python::Python;

use super::context::{Place, instruction_sets};
use super::{Case, Context, Element, FUSED, Platform};
use crate::compare::{COPY, Comparison, Role};
use crate::gpu::copy_baseline::{Depth, Region, move_bytes, padded};
use crate::inputs;

/// Marks the cases whose kernels are kept once they are compiled, or that have peers in Python.
const COMPILED_AHEAD: &str = "compiled-ahead";

pub(super) fn cases(platform: Platform) -> Vec<Case> {
    let of_types = [
        jobs::cases,
        kalman::cases::<f32>,
        kalman::cases::<f64>,
        functions::cases::<f32>,
        functions::cases::<f64>,
        decompositions::cases::<f32>,
        decompositions::cases::<f64>,
    ];
    of_types.map(|cases| cases(platform)).concat()
}

impl Platform {
    /// The GPU; or each of the CPU's instruction sets on one thread, and then all of its threads.
    fn places(self) -> Vec<Place> {
        let sets = if self == Self::Cpu {
            instruction_sets().len()
        } else {
            0
        };
        (0..sets)
            .map(Place::SerialAt)
            .chain([Place::Device])
            .collect()
    }

    /// The GPU, or one thread with the widest instruction set.
    fn main_place(self) -> Place {
        let places = self.places();
        places[places.len().saturating_sub(2)]
    }

    /// The emulator takes a few problems of each kind.
    fn count(self, count: usize) -> usize {
        if self == Self::Emulator {
            count.min(40)
        } else {
            count
        }
    }

    /// A case that is named like `fused/kalman/avx2/f32/4x2/2000`.
    fn fused_case(
        self,
        (kind, place): (&str, Place),
        rest: impl fmt::Display,
        set_up: impl for<'c> Fn(&'c Context<'c>) -> Result<Comparison<'c>> + 'static,
    ) -> Case {
        let group = match place {
            Place::SerialAt(set) => format!("{FUSED}/{kind}/{}", instruction_sets()[set].name()),
            _ if self == Self::Cpu => format!("{FUSED}/{kind}/threads"),
            _ => format!("{FUSED}/{kind}"),
        };
        Case::custom(&group, rest, set_up)
    }
}

impl Context<'_> {
    /// JAX and PyTorch take about a minute to compile, and must not do it while anything is timed. So they
    /// start together here, and meanwhile our own kernels are compiled. It gives those first calls' seconds.
    pub(crate) fn compile_ahead(&self, cases: &[Case]) -> HashMap<String, f64> {
        let Some(python) = &self.python else {
            return HashMap::new();
        };
        self.is_compiling.set(true);
        // A failure happens again, and is recorded, when the case is timed.
        let first_call =
            |case: &Case| Some((case.name.clone(), case.set_up(self).ok()?.found.first_call?));
        let first_calls = cases
            .iter()
            .filter(|case| case.aliases.contains(&COMPILED_AHEAD))
            .filter_map(first_call)
            .collect();
        self.is_compiling.set(false);
        python.wait_until_compiled();
        first_calls
    }

    fn forced<T: Element>(&self, kernel: Kernel<T>) -> Result<Kernel<T>> {
        Ok(match self.options.lanes {
            Some(lanes) => kernel.with_lanes(lanes)?,
            None => kernel,
        })
    }

    /// Enters a kernel that only reads and writes this many bytes, at each of its depths.
    fn against_copy<'c>(
        &'c self,
        mut comparison: Comparison<'c>,
        read: usize,
        written: usize,
    ) -> Result<Comparison<'c>> {
        let stream = self.stream();
        for depth in Depth::ALL {
            let (from, mut to) = (stream.zeros::<u8>(read)?, stream.zeros::<u8>(written)?);
            let mut copy = move || {
                let from = Region {
                    address: stream.kernel_arg(&from)?.address(),
                    bytes: read,
                };
                let to = Region {
                    address: stream.kernel_arg_mut(&mut to)?.address(),
                    bytes: written,
                };
                // SAFETY: both are whole buffers that are ordered after the stream, and the first is zeros.
                unsafe { move_bytes(stream, padded([from]), padded([to]), depth) }
            };
            copy()?;
            comparison = comparison.against(Role::Copy, COPY, self.clock().calling(copy));
        }
        Ok(comparison)
    }
}

/// What `work` returns, and the seconds that it takes until the stream is idle.
fn first_call<R>(stream: &Stream, work: impl FnOnce() -> Result<R>) -> Result<(R, f64)> {
    let (start, result) = (
        stream.synchronize().map(|()| std::time::Instant::now())?,
        work()?,
    );
    stream.synchronize()?;
    Ok((result, start.elapsed().as_secs_f64()))
}

impl Comparison<'_> {
    fn after_first_call(mut self, seconds: f64, tolerance: f64) -> Self {
        (self.found.first_call, self.found.tolerance) = (Some(seconds), tolerance);
        self
    }
}

/// Uniform numbers from `low` to `high`, made on the device.
fn random<T: Element>(
    s: &Stream,
    [rows, cols, count]: [usize; 3],
    [low, high]: [f32; 2],
    sequence: usize,
) -> Result<Batch<T>> {
    let (mut batch, len) = (
        s.batch::<T>(Layout::col_major(rows, cols), count)?,
        rows * cols * count,
    );
    inputs::fill(s, batch.buffer_mut(), sequence, 0..len)?;
    glass_l1::scal(s, (high - low).into(), batch.buffer_mut())?;
    glass_l1::axpy(
        s,
        low.into(),
        VecRef::strided(&s.upload(&[T::one()])?, len, 0)?,
        batch.buffer_mut(),
    )?;
    Ok(batch)
}

/// The largest difference between two answers, relative to the greatest number of ours; 1 for a NaN.
fn scaled_difference<T: Into<f64> + Copy>(theirs: &[T], ours: &[T]) -> Result<f64> {
    anyhow::ensure!(
        theirs.len() == ours.len(),
        "it gives {} numbers, not {}",
        theirs.len(),
        ours.len()
    );
    let greatest = ours
        .iter()
        .fold(f64::MIN_POSITIVE, |most, &x| most.max(x.into().abs()));
    let gaps = theirs
        .iter()
        .zip(ours)
        .map(|(&theirs, &ours)| (theirs.into() - ours.into()).abs() / greatest);
    Ok(gaps
        .map(|gap| if gap.is_finite() { gap } else { 1.0 })
        .fold(0.0, f64::max))
}
