//! A workload's operands on a device, and the answers found in them.

use std::ops::Range;

use anyhow::Result;
use glass_core::{Buffer, Stream};
use glass_peers::{Operands, VectorOp, Work};

use super::Workload;
use crate::inputs;
use crate::suite::Element;

/// An output up to this long is compared whole, and a longer one in evenly spread windows.
const WHOLE: usize = 1 << 22;
const WINDOWS: usize = 16;
const WINDOW: usize = 1 << 15;

/// Evenly spread parts of `len` elements, or all of them if they are few or at most `whole`.
pub(crate) fn windows(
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
    /// The call.
    pub workload: Workload,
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
    pub fn new(stream: &'s Stream, workload: Workload) -> Result<Self> {
        let [a, b, c] =
            [0, 1, 2].map(|operand| inputs::random(stream, operand, workload.lens()[operand]));
        let mut job = Self {
            workload,
            stream,
            buffers: [a?, b?, c?],
            value: stream.zeros(workload.results())?,
            index: stream.zeros(workload.results())?,
        };
        if let Work::Vector(VectorOp::Iamax, len) = workload.work {
            // Libraries differ on ties.
            let at = workload.offset() + len / 3 * 2;
            stream.upload_into(&[2.0.into()], job.buffers[0].slice_mut(at..=at)?)?;
        }
        Ok(job)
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
        self.workload.outputs().iter().flat_map(parts).collect()
    }

    /// Runs `call` on fresh outputs, and returns its [`answer`](Self::answer).
    pub fn answer_of(
        &mut self,
        call: &mut dyn FnMut(&mut Self) -> Result<f64>,
    ) -> Result<Vec<f64>> {
        self.reset_outputs()?;
        let returned = call(self)?;
        self.answer(returned)
    }

    /// Undoes the last call, where answers are compared.
    pub(super) fn reset_outputs(&mut self) -> Result<()> {
        for (operand, range) in self.compared() {
            inputs::fill(self.stream, &mut self.buffers[operand], operand, range)?;
        }
        self.stream
            .upload_into(&[T::nan()], self.value.slice_mut(..1)?)?;
        self.stream
            .upload_into(&[u64::MAX], self.index.slice_mut(..1)?)?;
        Ok(())
    }

    /// What the last call wrote, or else the value that it `returned`.
    pub fn answer(&self, returned: f64) -> Result<Vec<f64>> {
        let mut answer = Vec::new();
        for (operand, range) in self.compared() {
            let window = self.stream.download(self.buffers[operand].slice(range)?)?;
            answer.extend(window.into_iter().map(Into::<f64>::into));
        }
        if answer.is_empty() {
            for window in windows(self.value.len(), WINDOW, WHOLE) {
                match self.workload.work {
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
