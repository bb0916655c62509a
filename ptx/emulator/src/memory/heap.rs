//! A context's allocations.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Mutex;

use super::Storage;
use crate::lock;

/// Device addresses start above every host address and are never used twice.
const FIRST_ADDRESS: u64 = 1 << 56;
/// Unused addresses between allocations, so that a stray access never reaches a neighbour.
const GAP: u64 = 1 << 32;
/// All that the driver promises. Allocations get exactly this, to expose code that expects more.
const ALIGNMENT: u64 = 256;
const FREES_REMEMBERED: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    Device,
    /// From a stream-ordered allocator.
    Pool,
    /// A module's variable.
    Module,
    Pinned,
    Managed,
}

impl Origin {
    pub fn is_on_host(self) -> bool {
        matches!(self, Self::Pinned | Self::Managed)
    }
}

pub(crate) struct Allocation {
    pub storage: Storage,
    pub origin: Origin,
    /// A free is queued behind other work.
    pub is_free_queued: bool,
    /// The stream-ordered allocation is queued, and has not run yet.
    pub awaited: bool,
}

struct Record {
    len: usize,
    /// The context's handle, until it is freed.
    owner: Option<usize>,
}

/// The allocations of all contexts, live and lately freed.
struct Registry {
    next_address: u64,
    records: BTreeMap<u64, Record>,
    freed: VecDeque<u64>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    next_address: FIRST_ADDRESS,
    records: BTreeMap::new(),
    freed: VecDeque::new(),
});

/// The handle of the context whose live allocation holds `address`.
pub(crate) fn owner_of(address: u64) -> Option<usize> {
    let registry = lock(&REGISTRY);
    let (base, record) = registry.records.range(..=address).next_back()?;
    record.owner.filter(|_| address - base < record.len as u64)
}

pub(crate) struct Heap {
    context: usize,
    allocations: BTreeMap<u64, Allocation>,
}

impl Heap {
    pub fn new(context: usize) -> Self {
        Self {
            context,
            allocations: BTreeMap::new(),
        }
    }

    /// `None` if the host has no room.
    pub fn allocate(&mut self, len: usize, origin: Origin) -> Option<u64> {
        let storage = match origin.is_on_host() {
            true => Storage::for_host(len)?,
            false => Storage::for_device(len)?,
        };
        let mut registry = lock(&REGISTRY);
        let mut base = storage.host_address();
        if !origin.is_on_host() {
            base = registry.next_address + ALIGNMENT;
            registry.next_address = (base + len as u64).next_multiple_of(GAP) + GAP;
        }
        let owner = Some(self.context);
        registry.records.insert(base, Record { len, owner });
        self.allocations.insert(
            base,
            Allocation {
                storage,
                origin,
                is_free_queued: false,
                awaited: origin == Origin::Pool,
            },
        );
        Some(base)
    }

    pub fn free(&mut self, base: u64) -> Option<Allocation> {
        let allocation = self.allocations.remove(&base)?;
        let mut registry = lock(&REGISTRY);
        // The host reuses its addresses, so only a device's are worth remembering.
        let record = registry.records.remove(&base);
        if let Some(record) = record.filter(|_| !allocation.origin.is_on_host()) {
            registry.records.insert(
                base,
                Record {
                    owner: None,
                    ..record
                },
            );
            registry.freed.push_back(base);
        }
        if registry.freed.len() > FREES_REMEMBERED {
            let oldest = registry.freed.pop_front();
            oldest.and_then(|oldest| registry.records.remove(&oldest));
        }
        Some(allocation)
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, &Allocation)> {
        self.allocations
            .iter()
            .map(|(&base, allocation)| (base, allocation))
    }

    /// The allocation that holds all `len` bytes at `address`, and their place in it.
    pub fn find(&mut self, address: u64, len: usize) -> Option<(&mut Allocation, Range<usize>)> {
        let (base, allocation) = self.allocations.range_mut(..=address).next_back()?;
        let start = (address - base) as usize;
        let end = start.checked_add(len)?;
        (end <= allocation.storage.len()).then_some((allocation, start..end))
    }

    /// As [`find`](Self::find), for work that is running now.
    pub fn reach(&mut self, address: u64, len: usize) -> Option<(&mut Allocation, Range<usize>)> {
        self.find(address, len)
            .filter(|(allocation, _)| !allocation.awaited)
    }

    /// Why `reach` failed.
    pub fn explain_unreached(&mut self, address: u64, len: usize) -> String {
        match self.find(address, len) {
            Some((allocation, _)) if allocation.awaited => {
                "is not ordered after its stream-ordered allocation".into()
            }
            _ => self.explain(address),
        }
    }

    /// Why `find` failed.
    pub fn explain(&self, address: u64) -> String {
        let registry = lock(&REGISTRY);
        let reach = if address < FIRST_ADDRESS { 0 } else { GAP / 2 };
        let nearest = registry
            .records
            .range(..=address.saturating_add(reach))
            .next_back();
        let nearest =
            nearest.filter(|&(&base, record)| address < base + record.len as u64 + GAP / 2);
        let Some((base, Record { len, owner })) = nearest else {
            return format!("is out of bounds: address {address:#x} is in no allocation");
        };
        let problem = match *owner {
            None => "is in freed memory",
            Some(owner) if owner != self.context => "is in another context's memory",
            Some(_) => "is out of bounds",
        };
        let offset = address.wrapping_sub(*base) as i64;
        format!("{problem}: offset {offset} of an allocation of {len} bytes")
    }
}
