//! Random operands, the same on every device.

use std::ops::Range;

use anyhow::Result;
use glass_core::{Buffer, Scalar, Stream};
use rayon::prelude::*;

use crate::gpu::harness;

/// The elements that a thread writes at a time.
const CHUNK: usize = 1 << 15;

/// Element `index` of an endless random sequence, uniform in (0, 1].
///
/// With no negative terms nothing cancels, so one relative bound suits every answer.
pub fn uniform(sequence: usize, index: usize) -> f32 {
    let mut bits = counter(sequence, index);
    for multiplier in [0x85eb_ca6b_u32, 0xc2b2_ae35] {
        bits = (bits ^ (bits >> 15)).wrapping_mul(multiplier);
    }
    ((bits >> 8) as i32 + 1) as f32 / (1 << 24) as f32
}

/// The number that [`uniform`] hashes, which rises by one with the index.
pub(crate) fn counter(sequence: usize, index: usize) -> u32 {
    (index as u32).wrapping_add((sequence as u32).wrapping_add(1).wrapping_mul(0x9e37_79b9))
}

/// The first `len` elements of a sequence, made on the stream's device.
pub(crate) fn random<T: Scalar + From<f32>>(
    stream: &Stream,
    sequence: usize,
    len: usize,
) -> Result<Buffer<T>> {
    let mut buffer = stream.zeros(len)?;
    fill(stream, &mut buffer, sequence, 0..len).map(|()| buffer)
}

/// Writes that range of a sequence to the same range of `buffer`.
pub(crate) fn fill<T: Scalar + From<f32>>(
    stream: &Stream,
    buffer: &mut Buffer<T>,
    sequence: usize,
    range: Range<usize>,
) -> Result<()> {
    if let Ok(memory) = buffer.as_mut_slice() {
        let chunks = memory[range.clone()].par_chunks_mut(CHUNK).enumerate();
        chunks.for_each(|(chunk, elements)| {
            for (index, element) in (range.start + chunk * CHUNK..).zip(elements) {
                *element = uniform(sequence, index).into();
            }
        });
    } else if !range.is_empty() {
        let (len, first) = (range.len(), counter(sequence, range.start));
        let out = harness::address_of(stream, buffer.slice_mut(range)?)?;
        // SAFETY: `out` is a slice of that length, which has just been ordered after the stream.
        unsafe { harness::fill(stream, out, len, first) }?;
    }
    Ok(())
}
