//! A case's operands on a device, and the answers found in them.

use std::ops::Range;

use anyhow::Result;
use glass_core::{Buffer, Stream};
use glass_peers::{Operands, Real, VectorOp, Work};
use rayon::prelude::*;

use super::{Case, GpuCase};
use crate::gpu::{CublasElement, harness};

/// An output up to this long is compared whole, and a longer one in evenly spread windows.
const WHOLE: usize = 1 << 22;
const WINDOWS: usize = 16;
const WINDOW: usize = 1 << 15;

/// `f32` or `f64`.
pub trait Element: CublasElement + Real + glass_cpu_ref::Real {}

impl Element for f32 {}
impl Element for f64 {}

/// Element `index` of an endless random sequence, uniform in (0, 1].
///
/// With no negative terms nothing cancels, so one relative bound suits every answer.
pub fn uniform(sequence: usize, index: usize) -> f32 {
    let mut bits = origin(sequence, index);
    for multiplier in [0x85eb_ca6b_u32, 0xc2b2_ae35] {
        bits = (bits ^ (bits >> 15)).wrapping_mul(multiplier);
    }
    ((bits >> 8) as i32 + 1) as f32 / (1 << 24) as f32
}

/// The number that [`uniform`] scrambles, which rises by one with the index.
pub(super) fn origin(sequence: usize, index: usize) -> u32 {
    (index as u32).wrapping_add((sequence as u32 + 1).wrapping_mul(0x9e37_79b9))
}

/// Evenly spread parts of `len` elements, or all of them if they are few or at most `whole`.
pub(super) fn windows(
    len: usize,
    width: usize,
    whole: usize,
) -> impl Iterator<Item = Range<usize>> {
    let (count, width) = if len <= whole.max(WINDOWS * width) {
        (1, len)
    } else {
        (WINDOWS, width)
    };
    let starts = (0..count).map(move |window| (len - width) * window / (WINDOWS - 1));
    starts.map(move |start| start..start + width)
}

/// The memory that every contender in a case works on, so that none is luckier in its addresses.
pub struct Job<'s, T: Element> {
    /// The benchmark.
    pub case: Case,
    /// Where the memory is.
    pub stream: &'s Stream,
    /// A, B and C, or x, y and nothing.
    pub buffers: [Buffer<T>; 3],
    /// Where a reduction on a GPU leaves its value.
    pub value: Buffer<T>,
    /// Where `iamax` on a GPU leaves its index.
    pub index: Buffer<u64>,
}

impl<'s, T: Element> Job<'s, T> {
    /// Allocates and fills the operands.
    pub fn new(stream: &'s Stream, case: Case) -> Result<Self> {
        Self::for_case(stream, case.into())
    }

    /// The same for any case that a GPU runs, whose call is then [`ours_for`](Self::ours_for).
    pub(crate) fn for_case(stream: &'s Stream, case: GpuCase) -> Result<Self> {
        let [a, b, c] = case.lens().map(|len| stream.zeros(len));
        let mut job = Self {
            case: case.base,
            stream,
            buffers: [a?, b?, c?],
            value: stream.zeros(case.results())?,
            index: stream.zeros(case.results())?,
        };
        for (operand, len) in case.lens().into_iter().enumerate() {
            job.fill(operand, 0..len)?;
        }
        if let Work::Vector(VectorOp::Iamax, len) = case.base.work {
            // Libraries differ on ties.
            let at = case.offset() + len / 3 * 2;
            stream.upload_into(&[2.0.into()], job.buffers[0].slice_mut(at..=at)?)?;
        }
        Ok(job)
    }

    fn fill(&mut self, operand: usize, range: Range<usize>) -> Result<()> {
        let write = |memory: &mut [T]| {
            memory
                .par_chunks_mut(WINDOW)
                .enumerate()
                .for_each(|(chunk, elements)| {
                    for (index, element) in (range.start + chunk * WINDOW..).zip(elements) {
                        *element = uniform(operand, index).into();
                    }
                });
        };
        let buffer = &mut self.buffers[operand];
        if let Ok(memory) = buffer.as_mut_slice() {
            write(&mut memory[range.clone()]);
        } else if !range.is_empty() {
            let (len, first) = (range.len(), origin(operand, range.start));
            let out = harness::address_of(self.stream, buffer.slice_mut(range)?)?;
            // SAFETY: `out` is a slice of that length, which has just been ordered after the stream.
            unsafe { harness::fill(self.stream, out, len, first) }?;
        }
        Ok(())
    }

    /// The operands as plain slices, on the CPU.
    pub fn operands(&mut self) -> Result<Operands<'_, T>> {
        let [a, b, c] = &mut self.buffers;
        Ok([a.as_mut_slice()?, b.as_mut_slice()?, c.as_mut_slice()?])
    }

    fn compared(&self) -> Vec<(usize, Range<usize>)> {
        let parts = |&operand: &usize| {
            windows(self.buffers[operand].len(), WINDOW, WHOLE).map(move |window| (operand, window))
        };
        self.case.outputs().iter().flat_map(parts).collect()
    }

    /// Runs `call` on fresh outputs and returns what it wrote, or else the value it gave.
    pub fn answer(&mut self, call: &mut dyn FnMut(&mut Self) -> Result<f64>) -> Result<Vec<f64>> {
        for (operand, range) in self.compared() {
            self.fill(operand, range)?;
        }
        self.stream
            .upload_into(&[T::nan()], self.value.slice_mut(..1)?)?;
        self.stream
            .upload_into(&[u64::MAX], self.index.slice_mut(..1)?)?;
        let returned = call(self)?;

        let mut answer = Vec::new();
        for (operand, range) in self.compared() {
            let window = self.stream.download(self.buffers[operand].slice(range)?)?;
            answer.extend(window.into_iter().map(Into::<f64>::into));
        }
        if answer.is_empty() {
            for window in windows(self.value.len(), WINDOW, WHOLE) {
                match self.case.work {
                    _ if !self.stream.device().is_cuda() && window.len() == 1 => {
                        answer.push(returned);
                    }
                    Work::Vector(VectorOp::Iamax, _) => {
                        let indices = self.stream.download(self.index.slice(window)?)?;
                        answer.extend(indices.into_iter().map(|index| index as f64));
                    }
                    _ => {
                        let values = self.stream.download(self.value.slice(window)?)?;
                        answer.extend(values.into_iter().map(Into::<f64>::into));
                    }
                }
            }
        }
        Ok(answer)
    }
}
