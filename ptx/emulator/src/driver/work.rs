//! What a stream can be asked to do.

use std::ops::Range;
use std::sync::Arc;

use super::objects::{Context, Marker, Source, State, Target, Work};
use crate::error::{Result, Status};
use crate::memory::{Allocation, Snapshot};

pub(crate) enum Step {
    Done {
        nanoseconds: u64,
    },
    /// Try again once this context has reached a marker.
    After(Marker),
    /// Try again after something that needs another context's lock.
    Outside(Box<dyn FnOnce()>),
}

/// A made-up duration, so that code that times copies has something to measure.
fn transfer_of(bytes: usize) -> Step {
    Step::Done {
        nanoseconds: 1000 + bytes as u64 / 256,
    }
}

impl State {
    fn reach(
        &mut self,
        what: &str,
        address: u64,
        len: usize,
    ) -> Result<(&mut Allocation, Range<usize>)> {
        if self.heap.reach(address, len).is_none() {
            let problem = self.heap.explain_unreached(address, len);
            return Err(
                Status::ILLEGAL_ADDRESS.because(format!("{what}, of {len} bytes, {problem}"))
            );
        }
        self.resolve(Status::ILLEGAL_ADDRESS, what, address, len)
    }

    fn read(&mut self, address: u64, len: usize) -> Result<Snapshot> {
        let (allocation, range) = self.reach("a queued copy's source", address, len)?;
        Ok(allocation.storage.snapshot(range))
    }
}

impl Work {
    pub fn perform(&self, context: &Context, state: &mut State, queue: usize) -> Result<Step> {
        match self {
            Self::Nothing | Self::Hold { .. } => {}
            Self::Launch(launch) => {
                let nanoseconds = launch.run(context, state, queue)?;
                return Ok(Step::Done { nanoseconds });
            }
            Self::Copy { from, to, len } => return copy(state, from, to, *len),
            Self::Fill {
                address,
                len,
                pattern,
            } => {
                let (allocation, range) = state.reach("a queued memset", *address, *len)?;
                allocation.storage.fill(range, pattern);
                return Ok(transfer_of(*len));
            }
            Self::Allocate(base) => {
                if let Some((allocation, _)) = state.heap.find(*base, 1) {
                    allocation.awaited = false;
                }
            }
            Self::Free(base) => context.free_now(state, *base),
            Self::Record(time) => drop(time.set(state.queues[&queue].clock)),
            Self::Wait(marker, _) if marker.is_in(context) && !marker.is_reached(state) => {
                return Ok(Step::After(marker.clone()));
            }
            Self::Wait(marker, Some(time)) if time.get().is_none() => {
                let (marker, time) = (marker.clone(), Arc::clone(time));
                return Ok(Step::Outside(Box::new(move || {
                    // The other context's fault is not this one's, and must not hold it up.
                    let _ = marker.wait();
                    time.get_or_init(|| 0);
                })));
            }
            Self::Wait(_, time) => {
                let then = time
                    .as_ref()
                    .and_then(|time| time.get())
                    .copied()
                    .unwrap_or_default();
                let nanoseconds = then.saturating_sub(state.queues[&queue].clock);
                return Ok(Step::Done { nanoseconds });
            }
        }
        Ok(Step::Done { nanoseconds: 0 })
    }
}

fn copy(state: &mut State, from: &Source, to: &Target, len: usize) -> Result<Step> {
    let read;
    let snapshot = match (from, to) {
        (Source::Address(address), Target::Caller(deferred)) => {
            let _ = deferred.set(Ok(state.read(*address, len)?));
            return Ok(transfer_of(len));
        }
        (Source::Address(address), _) => {
            read = state.read(*address, len)?;
            &read
        }
        (Source::Pageable(snapshot), _) => snapshot,
        (Source::Peer(peer, address, deferred), _) => match deferred.get() {
            Some(fetched) => fetched.as_ref().map_err(Clone::clone)?,
            None => {
                let (peer, address, deferred) = (Arc::clone(peer), *address, Arc::clone(deferred));
                return Ok(Step::Outside(Box::new(move || {
                    deferred.get_or_init(|| peer.healthy()?.read(address, len));
                })));
            }
        },
    };
    if let Target::Address(address) = *to {
        let (allocation, range) = state.reach("a queued copy's destination", address, len)?;
        allocation.storage.restore(range.start, snapshot);
    }
    Ok(transfer_of(len))
}
