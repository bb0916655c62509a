//! Loads, stores and atomics, with their checks.

use super::interpreter::Interpreter;
use super::order::Viewpoint;
use super::race::{Hazard, Race};
use super::traffic;
use crate::error::{Error, Result, Status};
use crate::lanes::{self, Lanes, Mask, WARP_SIZE};
use crate::memory::{Extent, Layout, Storage, space_of, window};
use crate::program::{Access, Action, Instruction, Scope, Space};

/// The part of an instruction's access that falls in one state space.
struct Request<'a> {
    instruction: &'a Instruction,
    access: &'a Access,
    space: Space,
    addresses: &'a Lanes,
}

/// A variable or an allocation.
struct Region<'a> {
    storage: &'a mut Storage,
    extent: Extent,
    /// In local memory, each lane has its own copy.
    lane_stride: usize,
}

impl Interpreter<'_, '_> {
    pub fn access(&mut self, pc: usize, access: &Access, active: Mask) -> Result {
        let instruction = &self.launch.job.kernel.code[pc];
        let scope = access.strong.unwrap_or(Scope::Device);
        if access.releases {
            self.release(scope, active);
        }
        let bases = &self.warp.registers[instruction.inputs[0]];
        let addresses: Lanes = std::array::from_fn(|lane| bases[lane].wrapping_add(access.offset));
        let mut remaining = active;
        while remaining != 0 {
            let (mut space, mut lanes) = (access.space, remaining);
            if space == Space::Generic {
                space = space_of(addresses[lanes::first(remaining)]);
                lanes &= lanes::those(|lane| space_of(addresses[lane]) == space);
            }
            remaining &= !lanes;
            let significant = if window(space) == 0 {
                u64::MAX
            } else {
                u32::MAX.into()
            };
            let addresses = &std::array::from_fn(|lane| addresses[lane] & significant);
            self.serve(
                &Request {
                    instruction,
                    access,
                    space,
                    addresses,
                },
                lanes,
            )?;
            if access.writes() && matches!(space, Space::Global | Space::Shared) {
                self.warp.stored |= lanes;
                lanes::each(lanes).for_each(|lane| self.warp.last_store[lane] = pc);
            }
        }
        if access.strong.is_some() {
            if access.writes() {
                self.launch.history.publish(self.block.number);
            }
            if access.reads() {
                self.warp.clock.observe(&self.launch.history);
                self.warp.poll.looked = true;
            }
        }
        if access.acquires {
            self.acquire(scope);
        }
        Ok(())
    }

    fn serve(&mut self, request: &Request, active: Mask) -> Result {
        let &Request {
            access,
            space,
            addresses,
            ..
        } = request;
        let excess = access.width() as u64 - 1;
        if addresses.iter().fold(0, |all, address| all | address) & excess != 0 {
            let misaligned = active & lanes::those(|lane| addresses[lane] & excess != 0);
            if misaligned != 0 {
                let problem = format!(
                    "is misaligned: address {:#x}",
                    addresses[lanes::first(misaligned)]
                );
                return Err(self.refuse(Status::MISALIGNED_ADDRESS, request, misaligned, &problem));
            }
        }
        if space == Space::Param && access.writes() {
            return Err(self.refuse(
                Status::ILLEGAL_ADDRESS,
                request,
                active,
                "is to read-only memory",
            ));
        }
        // A race comes first, as it is often why the memory has not been written yet.
        if self.launch.job.checks.races && matches!(space, Space::Global | Space::Shared) {
            self.check_races(request, active)?;
        }
        if matches!(access.action, Action::Atomic(_)) {
            // No order among the lanes is promised.
            let later = active & !(Mask::MAX << self.launch.rng.u32(..32));
            self.transfer(request, active & !later)?;
            self.transfer(request, later)?;
        } else {
            self.transfer(request, active)?;
        }
        traffic::count(&mut self.launch.counts, access, space, addresses, active);
        Ok(())
    }

    fn layout(&self, space: Space) -> Option<(&Layout, usize)> {
        let job = self.launch.job;
        match space {
            Space::Shared => Some((&job.kernel.shared, job.shape.dynamic_shared_bytes as usize)),
            Space::Local | Space::Argument => Some((&job.kernel.local, 0)),
            Space::Param => Some((&job.kernel.parameters, 0)),
            Space::Generic | Space::Global | Space::Const => None,
        }
    }

    /// Moves the data, one variable or allocation at a time.
    fn transfer(&mut self, request: &Request, mut remaining: Mask) -> Result {
        let checks_written = self.launch.job.checks.unwritten && request.space != Space::Argument;
        while remaining != 0 {
            let address = request.addresses[lanes::first(remaining)];
            let variable = self
                .layout(request.space)
                .map(|(layout, dynamic)| layout.near(address, dynamic));
            let region = match variable {
                None => self
                    .launch
                    .heap
                    .find(address, 1)
                    .map(|(allocation, range)| Region {
                        extent: Extent {
                            address: address - range.start as u64,
                            offset: 0,
                            size: allocation.storage.len(),
                        },
                        storage: &mut allocation.storage,
                        lane_stride: 0,
                    }),
                Some(variable) => variable.map(|(_, extent)| extent).map(|extent| {
                    let (storage, lane_stride) = match request.space {
                        Space::Shared => (&mut self.block.shared, 0),
                        Space::Param => (&mut self.launch.parameters, 0),
                        _ => (&mut self.warp.local, self.warp.local_stride),
                    };
                    Region {
                        storage,
                        extent,
                        lane_stride,
                    }
                }),
            };
            let Some(region) = region else {
                return Err(self.out_of_bounds(request, remaining));
            };
            let mut offsets = [0; WARP_SIZE];
            let inside = region.locate(request, remaining, &mut offsets);
            if inside == 0 {
                return Err(self.out_of_bounds(request, remaining));
            }
            if checks_written && request.access.reads() {
                let width = request.access.width();
                if let Some(lane) = lanes::each(inside)
                    .find(|&lane| !region.storage.is_written(offsets[lane], width))
                {
                    let offset = request.addresses[lane] - region.extent.address;
                    let problem = format!(
                        "is of never-written memory: offset {offset} of {} bytes",
                        region.extent.size
                    );
                    return Err(self.refuse(Status::LAUNCH_FAILED, request, 1 << lane, &problem));
                }
            }
            let exchange = match request.access.ty.size() {
                1 => exchange::<1>,
                2 => exchange::<2>,
                4 => exchange::<4>,
                _ => exchange::<8>,
            };
            let signalled = exchange(
                request,
                &mut self.warp.registers,
                region.storage,
                &offsets,
                inside,
            );
            self.launch.signals += u64::from(signalled);
            remaining &= !inside;
        }
        Ok(())
    }

    fn check_races(&mut self, request: &Request, active: Mask) -> Result {
        let thread = self.thread(0);
        let Some(segment) = self.launch.history.segment(&mut self.warp.clock, thread) else {
            let problem = "comes after more synchronisations than the race check can follow";
            return Err(self.refuse(Status::NOT_SUPPORTED, request, active, problem));
        };
        let view = Viewpoint {
            history: &self.launch.history,
            clock: &self.warp.clock,
            block: thread.block,
            warp: thread.warp,
        };
        let shadow = match request.space {
            Space::Shared => &mut self.block.shadow,
            _ => &mut self.launch.global_shadow,
        };
        let outcome = shadow.record(&view, segment, request.access, request.addresses, active);
        outcome.map_err(
            |Race {
                 lane,
                 earlier,
                 hazard,
             }| {
                let other = self.launch.describe(self.launch.history.author(earlier));
                let problem = match hazard {
                    Hazard::AfterWrite => format!("races with a write by {other}"),
                    Hazard::AfterRead => format!("races with an earlier access by {other}"),
                    Hazard::StaleCache => format!(
                        "goes through the read-only cache, and so races with a write by {other}"
                    ),
                };
                self.refuse(Status::LAUNCH_FAILED, request, 1 << lane, &problem)
            },
        )
    }

    #[cold]
    fn out_of_bounds(&self, request: &Request, lanes: Mask) -> Error {
        let address = request.addresses[lanes::first(lanes)];
        let variable = self
            .layout(request.space)
            .map(|(layout, dynamic)| layout.near(address, dynamic));
        let problem = match variable {
            None => self.launch.heap.explain(address),
            Some(None) => format!("is out of bounds: address {address:#x} is in no variable"),
            Some(Some((name, extent))) => {
                let offset = address.wrapping_sub(extent.address) as i64;
                format!(
                    "is out of bounds: offset {offset} of `{name}`, which has {} bytes",
                    extent.size
                )
            }
        };
        self.refuse(Status::ILLEGAL_ADDRESS, request, lanes, &problem)
    }

    #[cold]
    fn refuse(&self, status: Status, request: &Request, lanes: Mask, problem: &str) -> Error {
        let space = match request.space {
            Space::Generic | Space::Global => "global",
            Space::Const => "constant",
            Space::Shared => "shared",
            Space::Local => "local",
            Space::Param | Space::Argument => "parameter",
        };
        let action = match request.access.action {
            Action::Load => "load",
            Action::Store => "store",
            Action::Atomic(_) => "atomic",
        };
        let cause = format!(
            "a {space} {action} of {} bytes {problem}",
            request.access.width()
        );
        self.fault(status, request.instruction, lanes, &cause)
    }
}

impl Region<'_> {
    /// The lanes, from the first of `lanes` on, whose access lies inside. Gives their offsets.
    fn locate(&self, request: &Request, lanes: Mask, offsets: &mut [usize; WARP_SIZE]) -> Mask {
        let Some(last) = self.extent.size.checked_sub(request.access.width()) else {
            return 0;
        };
        for lane in lanes::each(lanes) {
            let offset = request.addresses[lane].wrapping_sub(self.extent.address);
            if offset > last as u64 {
                return lanes & ((1 << lane) - 1);
            }
            offsets[lane] = self.extent.offset + offset as usize + lane * self.lane_stride;
        }
        lanes
    }
}

/// Moves elements of `SIZE` bytes. Returns whether a strong store changed memory.
fn exchange<const SIZE: usize>(
    request: &Request,
    registers: &mut [Lanes],
    storage: &mut Storage,
    offsets: &[usize; WARP_SIZE],
    active: Mask,
) -> bool {
    let Request {
        instruction,
        access,
        ..
    } = request;
    let load = |storage: &mut Storage, offset| {
        let mut bytes = [0; 8];
        bytes[..SIZE].copy_from_slice(storage.load(offset, SIZE));
        access.ty.extend(u64::from_le_bytes(bytes))
    };
    let mut signalled = false;
    let mut store = |storage: &mut Storage, offset, value: u64| {
        let (old, new) = (storage.store(offset, SIZE), &value.to_le_bytes()[..SIZE]);
        signalled |= access.strong.is_some() && old != new;
        old.copy_from_slice(new);
    };
    match &access.action {
        Action::Load => {
            for (element, &output) in instruction.outputs.iter().enumerate() {
                let values = &mut registers[output];
                lanes::each(active)
                    .for_each(|lane| values[lane] = load(storage, offsets[lane] + element * SIZE));
            }
        }
        Action::Store => {
            for (element, &input) in instruction.inputs[1..].iter().enumerate() {
                let values = &registers[input];
                lanes::each(active)
                    .for_each(|lane| store(storage, offsets[lane] + element * SIZE, values[lane]));
            }
        }
        Action::Atomic(update) => {
            let [a, b] = [1, instruction.inputs.len() - 1].map(|index| instruction.inputs[index]);
            for lane in lanes::each(active) {
                let old = load(storage, offsets[lane]);
                store(
                    storage,
                    offsets[lane],
                    update(old, registers[a][lane], registers[b][lane]),
                );
                if let Some(&output) = instruction.outputs.first() {
                    registers[output][lane] = old;
                }
            }
        }
    }
    signalled
}
