//! The copy baseline, a kernel that only moves bytes: the speed that nothing with the same traffic can beat.

use std::array;

use anyhow::Result;
use glass_core::backend::{Kernel, Launch};
use glass_core::{Stream, param_struct};

use super::harness::{THREADS, gpu_of};
use crate::catalogue::harness::{MOVE_BYTES_1, MOVE_BYTES_2, MOVE_BYTES_4};

const WORD: usize = 16;
/// A block's share is whole 128-byte cache lines.
const LINE_WORDS: usize = 8;

/// Memory at an address that is a multiple of 16. Bytes after the last whole 16 are left alone.
#[derive(Clone, Copy, Default)]
pub(crate) struct Region {
    pub address: u64,
    pub bytes: usize,
}

param_struct! {
    struct Span {
        words: u64,
        len: u64,
        share: u64,
    }
}

param_struct! {
    struct Traffic {
        reads: [Span; 3],
        writes: [Span; 2],
    }
}

/// The most words of one region that a thread takes. Which is fastest depends on the traffic.
#[derive(Clone, Copy)]
pub(crate) enum Depth {
    One = 1,
    Two = 2,
    Four = 4,
}

impl Depth {
    pub const ALL: [Self; 3] = [Self::One, Self::Two, Self::Four];

    fn kernel(self) -> &'static Kernel {
        match self {
            Self::One => &MOVE_BYTES_1,
            Self::Two => &MOVE_BYTES_2,
            Self::Four => &MOVE_BYTES_4,
        }
    }
}

/// Queues a kernel that reads each byte of `reads` once and writes each byte of `writes` once.
///
/// # Safety
/// The regions are live and ordered after this stream, and any two are the same or apart. What is
/// read has no 16 bytes with every bit set, on which the kernel traps.
pub(crate) unsafe fn move_bytes(
    stream: &Stream,
    reads: [Region; 3],
    writes: [Region; 2],
    depth: Depth,
) -> Result<()> {
    let longest = reads
        .iter()
        .chain(&writes)
        .map(|region| region.bytes / WORD)
        .max();
    let blocks = longest
        .unwrap_or(0)
        .div_ceil(THREADS as usize * depth as usize)
        .max(1);
    let span = |region: Region| {
        let len = region.bytes / WORD;
        Span {
            words: region.address,
            len: len as u64,
            share: len.div_ceil(blocks).next_multiple_of(LINE_WORDS) as u64,
        }
    };
    let traffic = Traffic {
        reads: reads.map(span),
        writes: writes.map(span),
    };
    let shape = Launch::linear(blocks.try_into()?, THREADS);
    let gpu = gpu_of(stream)?;
    let kernel = gpu.load(depth.kernel())?;
    // SAFETY: the caller vouches for the regions.
    Ok(gpu.enqueue(&[], |queue| unsafe {
        queue.launch(kernel, shape, (traffic,))
    })?)
}

/// The regions that `regions` gives, and empty ones after them.
pub(crate) fn padded<const N: usize>(regions: impl IntoIterator<Item = Region>) -> [Region; N] {
    let mut regions = regions.into_iter();
    array::from_fn(|_| regions.next().unwrap_or_default())
}
