//! The kernel that gathers a strided view into the staging ring, or scatters the ring into one.
//!
//! The driver's copies take no negative or zero stride, and at most three axes. The core cannot use
//! the generated catalogue, which depends on it, so this one kernel is written directly in PTX.

use super::kernel::{Args, Kernel, Launch, Module};
use super::modules::Function;
use super::param::ParamType::{U32, U64};
use super::stream::StreamRef;
use crate::Result;
use crate::transfer::region::{Region, Runs};

static MODULE: Module = Module {
    name: "gather_scatter",
    target: 60,
    ptx: include_str!("gather_scatter.ptx"),
};

pub static KERNEL: Kernel = Kernel {
    symbol: "gather_scatter",
    modules: &[&MODULE],
    params: &[
        U64, U64, U64, U32, U32, U32, U64, U64, U64, U64, U64, U64, U64, U64,
    ],
    threads: 256,
    resident: 1,
    shared_bytes: 0,
    tile: [0, 0],
};

/// One piece of a transfer, in the staging ring.
#[derive(Clone, Copy)]
pub struct Piece {
    /// Its address, as the GPU sees the ring.
    pub address: u64,
    /// Where it starts among the region's bytes. It is a multiple of 4.
    pub offset: usize,
    /// At most half of the ring.
    pub bytes: usize,
}

/// Queues the copy of one piece: into the region if `is_upload`, and otherwise out of it.
///
/// # Safety
/// `function` is [`KERNEL`], and the piece lies within the region. Both stay allocated, and nothing
/// else writes them, until the stream has passed this point.
pub unsafe fn launch(
    stream: StreamRef<'_>,
    function: Function<'_>,
    region: &Region<'_>,
    piece: Piece,
    is_upload: bool,
) -> Result<()> {
    let Runs { bytes, loops } = region.runs();
    let low_bits = loops
        .iter()
        .fold(region.start.addr() | bytes, |bits, step| {
            bits | step.1 as usize
        });
    let unit = if low_bits.is_multiple_of(4) { 4 } else { 1 };
    let units = (piece.bytes / unit) as u32;
    let (counts, strides) = (
        loops.map(|step| step.0 as u64),
        loops.map(|step| step.1 as i64),
    );
    let args = (
        region.start,
        piece.address,
        (piece.offset / unit) as u64,
        units,
        unit as u32,
        u32::from(is_upload),
        (bytes / unit) as u64,
        counts[0],
        counts[1],
        counts[2],
        strides[0],
        strides[1],
        strides[2],
        strides[3],
    );
    let shape = Launch::linear(units.div_ceil(KERNEL.threads), KERNEL.threads);
    // SAFETY: these are the kernel's parameters, and with them it touches only the piece and the
    // matching bytes of the region.
    unsafe {
        stream.launch(
            KERNEL.symbol,
            function.handle,
            shape,
            args.addresses().as_mut(),
        )
    }
}
