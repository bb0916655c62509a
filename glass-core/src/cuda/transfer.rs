//! Copies between the host and a GPU.

use std::slice;

use super::gpu::{Gpu, UPLOADING};
use super::ring::HALF;
use crate::cpu::non_temporal;
use crate::home::Access;
use crate::{Result, Slice, SliceMut};

/// An upload from pinned memory must wait for the stream, as the caller may then change the memory.
/// Copying this much to the ring costs less than the shortest such wait.
const MOST_PINNED_THROUGH_RING: usize = 32 << 10;

impl Gpu {
    /// `from` and `to` have the same length, and `to` is on this device.
    pub(crate) fn upload(&self, from: &[u8], to: SliceMut<'_, u8>) -> Result<()> {
        let (stream, start) = (self.track.stream(), to.raw().ptr.addr() as u64);
        self.with_host(UPLOADING, |workspace| {
            if from.len() > MOST_PINNED_THROUGH_RING && self.context.pinned.holds(from) {
                // SAFETY: the turn keeps `to` alive for the copy, which is over before `from` is given back.
                let copy = || unsafe { stream.copy_in(from.as_ptr(), start, from.len()) };
                return self.copy(to.access(), copy).and(self.finish());
            }
            let ring = workspace.ring(&self.context)?;
            for (piece, address) in from.chunks(HALF).zip((start..).step_by(HALF)) {
                let pinned = ring.claim(stream, piece.len())?;
                // SAFETY: the claim has room for the piece, and nothing else uses it.
                let room = unsafe { slice::from_raw_parts_mut(pinned, piece.len()) };
                match from.len() > HALF {
                    true => non_temporal::copy_slice(piece, room),
                    false => room.copy_from_slice(piece),
                }
                // SAFETY: the turn keeps `to` alive for the copy, and the ring keeps the claim.
                self.copy(to.access(), || unsafe {
                    stream.copy_in(pinned, address, piece.len())
                })?;
            }
            Ok(())
        })
    }

    /// `from` and `to` have the same length, and `from` is on this device.
    pub(crate) fn download(&self, from: Slice<'_, u8>, to: &mut [u8]) -> Result<()> {
        let (stream, start) = (self.track.stream(), from.raw.ptr.addr() as u64);
        self.with_host("a download cannot wait", |workspace| {
            if self.context.pinned.holds(to) {
                // SAFETY: the turn keeps `from` alive for the copy, which is over before `to` is given back.
                let copy = || unsafe { stream.copy_out(start, to.as_mut_ptr(), to.len()) };
                return self.copy(from.access(), copy).and(self.finish());
            }
            let ring = workspace.ring(&self.context)?;
            let is_large = to.len() > HALF;
            let deliver = |(piece, pinned): (&mut [u8], *mut u8)| {
                // SAFETY: it is called with a claim of the piece's size, whose copy has finished.
                let arrived = unsafe { slice::from_raw_parts(pinned, piece.len()) };
                match is_large {
                    true => non_temporal::copy_slice(arrived, piece),
                    false => piece.copy_from_slice(arrived),
                }
            };
            let mut on_its_way = None;
            for (piece, address) in to.chunks_mut(HALF).zip((start..).step_by(HALF)) {
                let pinned = ring.claim(stream, piece.len())?;
                // SAFETY: the claim has room for the piece, and the turn keeps `from` alive for the copy.
                self.copy(from.access(), || unsafe {
                    stream.copy_out(address, pinned, piece.len())
                })?;
                // Any piece but the last fills a half, so the one before this is in the other.
                if let Some(earlier) = on_its_way.replace((piece, pinned)) {
                    ring.wait_for_other_half()?;
                    deliver(earlier);
                }
            }
            self.finish()?;
            on_its_way.into_iter().for_each(deliver);
            Ok(())
        })
    }

    fn copy(&self, memory: Access<'_>, copy: impl FnOnce() -> Result<()>) -> Result<()> {
        self.in_turn(&[memory], None, copy)
    }
}
