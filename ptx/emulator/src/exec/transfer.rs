//! Moves a request's data, within the bounds of each variable or allocation.

use super::access::Request;
use super::interpreter::Interpreter;
use crate::error::{Error, Result, Status};
use crate::lanes::{self, Lanes, Mask, WARP_SIZE};
use crate::memory::{Extent, Layout, Space, Storage};
use crate::program::Action;

/// The lanes of a request that fall in one variable or allocation.
struct Places {
    lanes: Mask,
    /// In the storage.
    offsets: [usize; WARP_SIZE],
    /// The least of them.
    start: usize,
    /// The end of the furthest access.
    end: usize,
}

impl Places {
    /// Takes lanes from the first of `candidates` on, until one lies outside the extent.
    /// In local memory, each lane's copy is `lane_stride` after the last.
    fn within(
        extent: Extent,
        lane_stride: usize,
        request: &Request,
        candidates: Mask,
    ) -> Option<Self> {
        let width = request.access.width();
        let last = extent.size.checked_sub(width)? as u64;
        let (mut offsets, mut outside) = ([0; WARP_SIZE], 0 as Mask);
        let (mut start, mut end) = (usize::MAX, 0);
        for lane in lanes::each(candidates) {
            let offset = request.addresses[lane].wrapping_sub(extent.address);
            if offset > last {
                outside = Mask::MAX << lane;
                break;
            }
            offsets[lane] = extent.offset + offset as usize + lane * lane_stride;
            (start, end) = (start.min(offsets[lane]), end.max(offsets[lane] + width));
        }
        let lanes = candidates & !outside;
        (lanes != 0).then_some(Self {
            lanes,
            offsets,
            start,
            end,
        })
    }
}

impl<'job> Interpreter<'_, 'job> {
    /// A space's variables and the size of its dynamic part, unless it is made of allocations.
    fn layout(&self, space: Space) -> Option<(&'job Layout, usize)> {
        let job = self.launch.job;
        match space {
            Space::Shared => Some((&job.kernel.shared, job.shape.dynamic_shared_bytes as usize)),
            Space::Local | Space::Argument => Some((&job.kernel.local, 0)),
            Space::Param => Some((&job.kernel.parameters, 0)),
            Space::Generic | Space::Global | Space::Const => None,
        }
    }

    pub fn transfer(&mut self, request: &Request, mut remaining: Mask) -> Result {
        let &Request {
            access,
            space,
            addresses,
            ..
        } = request;
        let checks_written =
            self.launch.job.checks.unwritten && access.reads() && space != Space::Argument;
        while remaining != 0 {
            let address = addresses[lanes::first(remaining)];
            let region = match self.layout(space) {
                None => self
                    .launch
                    .heap
                    .reach(address, 1)
                    .map(|(allocation, range)| {
                        let (address, size) =
                            (address - range.start as u64, allocation.storage.len());
                        (
                            Extent {
                                address,
                                offset: 0,
                                size,
                            },
                            &mut allocation.storage,
                            0,
                        )
                    }),
                Some((layout, dynamic)) => {
                    layout
                        .near(address, dynamic)
                        .map(|(_, extent)| match space {
                            Space::Shared => (extent, &mut self.block.shared, 0),
                            Space::Param => (extent, &mut self.launch.parameters, 0),
                            _ => (extent, &mut self.warp.local, self.warp.local_stride),
                        })
                }
            };
            let Some((extent, storage, lane_stride)) = region else {
                return Err(self.out_of_bounds(request, remaining));
            };
            let Some(places) = Places::within(extent, lane_stride, request, remaining) else {
                return Err(self.out_of_bounds(request, remaining));
            };
            let offsets = || lanes::each(places.lanes).map(|lane| places.offsets[lane]);
            if checks_written
                && let Some(offset) = storage.first_unwritten(offsets(), access.width(), places.end)
            {
                let lanes = places.lanes & lanes::those(|lane| places.offsets[lane] == offset);
                let offset = addresses[lanes::first(lanes)] - extent.address;
                let problem = format!(
                    "is of never-written memory: offset {offset} of {} bytes",
                    extent.size
                );
                return Err(self.refuse(Status::LAUNCH_FAILED, request, lanes, &problem));
            }
            if access.writes() {
                storage.note_writes(offsets(), access.width(), places.end);
            }
            let exchange = match access.ty.size() {
                1 => exchange::<1>,
                2 => exchange::<2>,
                4 => exchange::<4>,
                _ => exchange::<8>,
            };
            let changed = exchange(request, &mut self.warp.registers, storage, &places);
            self.launch.signals += u64::from(changed && access.strong.is_some());
            remaining &= !places.lanes;
        }
        Ok(())
    }

    #[cold]
    fn out_of_bounds(&mut self, request: &Request, lanes: Mask) -> Error {
        let address = request.addresses[lanes::first(lanes)];
        let problem = match self
            .layout(request.space)
            .map(|(layout, dynamic)| layout.near(address, dynamic))
        {
            None => self.launch.heap.explain_unreached(address, 1),
            Some(None) => format!("is out of bounds: address {address:#x} is in no variable"),
            Some(Some((
                name,
                Extent {
                    address: start,
                    size,
                    ..
                },
            ))) => {
                let offset = address.wrapping_sub(start) as i64;
                format!("is out of bounds: offset {offset} of `{name}`, which has {size} bytes")
            }
        };
        self.refuse(Status::ILLEGAL_ADDRESS, request, lanes, &problem)
    }
}

#[inline(always)]
fn load<const SIZE: usize>(bytes: &[u8], at: usize) -> u64 {
    // Copying into a zeroed word would stall on store forwarding: see the `emulator_speed` example.
    match bytes[at..][..SIZE] {
        [a] => a.into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        ref word => u64::from_le_bytes(word.try_into().expect("an element has at most 8 bytes")),
    }
}

/// Returns whether that changed the bytes.
#[inline(always)]
fn store<const SIZE: usize>(bytes: &mut [u8], at: usize, value: u64) -> bool {
    let (old, new) = (&mut bytes[at..][..SIZE], &value.to_le_bytes()[..SIZE]);
    let changed = old != new;
    old.copy_from_slice(new);
    changed
}

/// Moves elements of `SIZE` bytes, and returns whether memory changed.
fn exchange<const SIZE: usize>(
    request: &Request,
    registers: &mut [Lanes],
    storage: &mut Storage,
    places: &Places,
) -> bool {
    let (instruction, ty) = (request.instruction, request.access.ty);
    let bytes = storage.bytes(places.start..places.end);
    let each = || {
        lanes::each(places.lanes)
            .map(|lane| (lane, places.offsets[lane].wrapping_sub(places.start)))
    };
    let mut changed = false;
    match &request.access.action {
        Action::Load => {
            for (element, &output) in instruction.outputs[..request.access.elements]
                .iter()
                .enumerate()
            {
                let (bytes, values) = (&bytes[element * SIZE..], &mut registers[output]);
                each().for_each(|(lane, at)| values[lane] = load::<SIZE>(bytes, at));
                if ty.is_signed() {
                    each().for_each(|(lane, _)| values[lane] = ty.extend(values[lane]));
                }
            }
        }
        Action::Store => {
            for (element, &input) in instruction.inputs[1..].iter().enumerate() {
                let (bytes, values) = (&mut bytes[element * SIZE..], &registers[input]);
                each().for_each(|(lane, at)| changed |= store::<SIZE>(bytes, at, values[lane]));
            }
        }
        Action::Atomic(update) => {
            let [a, b] = [1, instruction.inputs.len() - 1].map(|index| instruction.inputs[index]);
            for (lane, at) in each() {
                let old = ty.extend(load::<SIZE>(bytes, at));
                changed |= store::<SIZE>(
                    bytes,
                    at,
                    update(old, registers[a][lane], registers[b][lane]),
                );
                if let Some(&output) = instruction.outputs.first() {
                    registers[output][lane] = old;
                }
            }
        }
    }
    changed
}
