//! Copies between the host and a GPU, and within a GPU.
//!
//! Ordinary host memory goes through the stream's [staging ring](super::staging), half a ring at a
//! time. The driver copies each piece if the GPU's side is contiguous, and a kernel does otherwise.

use std::slice;

use super::allocation::Allocation;
use super::gather_scatter::{self, Piece};
use super::gpu::{Gpu, UPLOADING};
use super::modules::Function;
use super::staging::HALF;
use super::stream::Capture;
use crate::cpu::non_temporal;
use crate::memory_space::MemorySpace;
use crate::mode::Mode;
use crate::transfer::region::Region;
use crate::{Result, Slice};

/// An upload from pinned memory must wait for the stream, as the caller may then change the memory.
/// Copying this much to the ring costs less than the shortest such wait.
const MOST_PINNED_THROUGH_RING: usize = 32 << 10;

impl Gpu {
    /// # Safety
    /// `to` is the region of a mutable view on this device. It has as many bytes as `from`, which is
    /// not empty.
    pub(crate) unsafe fn upload(&self, from: &[u8], to: &Region<'_>) -> Result<()> {
        let (stream, start) = (self.stream_state.stream(), to.start.addr() as u64);
        let (scatter, operands) = (self.kernel_if_strided(to)?, [to.write_access()]);
        self.with_host(UPLOADING, |workspace| {
            if scatter.is_none()
                && from.len() > MOST_PINNED_THROUGH_RING
                && self.context.pinned.holds(from)
            {
                // SAFETY: `submit` keeps `to` alive for the copy, which ends before this call returns.
                let copy = || unsafe { stream.copy_in(from.as_ptr(), start, from.len()) };
                return self.submit(&operands, None, copy).and(self.finish());
            }
            let ring = workspace.ring(&self.context)?;
            for (piece, offset) in from.chunks(HALF).zip((0..).step_by(HALF)) {
                let (bytes, pinned) = (piece.len(), ring.claim(stream, piece.len())?);
                // SAFETY: the claim has room for the piece, and nothing else uses it.
                let staged = unsafe { slice::from_raw_parts_mut(pinned, bytes) };
                match from.len() > HALF {
                    true => non_temporal::copy_slice(piece, staged),
                    false => staged.copy_from_slice(piece),
                }
                let piece = Piece {
                    address: ring.device_address_of(pinned),
                    offset,
                    bytes,
                };
                // SAFETY: `submit` keeps `to` alive for the copy, and the ring keeps the claim.
                self.submit(&operands, None, || unsafe {
                    match scatter {
                        None => stream.copy_in(pinned, start + offset as u64, bytes),
                        Some(kernel) => gather_scatter::launch(stream, kernel, to, piece, true),
                    }
                })?;
            }
            Ok(())
        })
    }

    /// # Safety
    /// `from` is on this device. It has as many bytes as `to`, which is not empty.
    pub(crate) unsafe fn download(&self, from: &Region<'_>, to: &mut [u8]) -> Result<()> {
        let (stream, start) = (self.stream_state.stream(), from.start.addr() as u64);
        let (gather, operands) = (self.kernel_if_strided(from)?, [from.read_access()]);
        self.with_host("a download cannot wait", |workspace| {
            if gather.is_none() && self.context.pinned.holds(to) {
                // SAFETY: `submit` keeps `from` alive for the copy, which ends before this call returns.
                let copy = || unsafe { stream.copy_out(start, to.as_mut_ptr(), to.len()) };
                return self.submit(&operands, None, copy).and(self.finish());
            }
            let ring = workspace.ring(&self.context)?;
            let is_large = to.len() > HALF;
            let deliver = |(piece, pinned): (&mut [u8], *mut u8)| {
                // SAFETY: it is called with a claim of the piece's size, whose copy has finished.
                let staged = unsafe { slice::from_raw_parts(pinned, piece.len()) };
                match is_large {
                    true => non_temporal::copy_slice(staged, piece),
                    false => piece.copy_from_slice(staged),
                }
            };
            let mut in_flight = None;
            for (on_host, offset) in to.chunks_mut(HALF).zip((0..).step_by(HALF)) {
                let (bytes, pinned) = (on_host.len(), ring.claim(stream, on_host.len())?);
                let piece = Piece {
                    address: ring.device_address_of(pinned),
                    offset,
                    bytes,
                };
                // SAFETY: the claim has room for the piece, and `submit` keeps `from` alive for the copy.
                self.submit(&operands, None, || unsafe {
                    match gather {
                        None => stream.copy_out(start + offset as u64, pinned, bytes),
                        Some(kernel) => gather_scatter::launch(stream, kernel, from, piece, false),
                    }
                })?;
                // Every piece but the last fills a half, so the previous piece is in the other half.
                if let Some(previous) = in_flight.replace((on_host, pinned)) {
                    ring.wait_for_other_half()?;
                    deliver(previous);
                }
            }
            self.finish()?;
            in_flight.into_iter().for_each(deliver);
            Ok(())
        })
    }

    /// A new allocation with a copy of `from`, which is on this device.
    pub(crate) fn duplicate(&self, from: Slice<'_, u8>) -> Result<Allocation> {
        let (bytes, state) = (from.len(), &self.stream_state);
        if bytes == 0 {
            return self.allocate(0);
        }
        let copy = match state.capture()? {
            Capture::None => self.allocate(bytes)?,
            _ => Allocation::zeroed_outside_capture(&self.context, bytes)?,
        };
        let operands = [from.access(), MemorySpace(Some(&copy)).access(Mode::Write)];
        self.enqueue(&operands, |_| {
            // A graph records only kernels, so its pending ones must be queued before the copy.
            state.flush()?;
            // SAFETY: both ranges are operands, which outlive the copy, and the destination is new.
            unsafe {
                state
                    .stream()
                    .copy_within(from.raw.ptr.addr() as u64, copy.address(), bytes)
            }
        })?;
        Ok(copy)
    }

    fn kernel_if_strided(&self, region: &Region<'_>) -> Result<Option<Function<'_>>> {
        let is_strided = !region.runs().is_contiguous();
        is_strided
            .then(|| self.load(&gather_scatter::KERNEL))
            .transpose()
    }
}
