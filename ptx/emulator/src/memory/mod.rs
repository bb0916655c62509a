//! The state spaces: where they lie among generic addresses, and what holds their bytes.

mod heap;
mod layout;
mod pages;
mod storage;

pub(crate) use heap::{Allocation, Heap, Origin, owner_of};
pub(crate) use layout::{Extent, Layout};
pub(crate) use storage::{Snapshot, Storage};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Space {
    Generic,
    Global,
    Const,
    Shared,
    Local,
    /// A kernel's parameters.
    Param,
    /// A device function's parameters, which live in local memory and may hold padding.
    Argument,
}

const SHARED_WINDOW: u64 = 0x7100_0000 << 32;
const LOCAL_WINDOW: u64 = 0x7200_0000 << 32;
const PARAM_WINDOW: u64 = 0x7300_0000 << 32;

/// What makes an address in `space` generic when added. Spaces with a window have 32-bit addresses.
pub(crate) fn window(space: Space) -> u64 {
    match space {
        Space::Shared => SHARED_WINDOW,
        Space::Local | Space::Argument => LOCAL_WINDOW,
        Space::Param => PARAM_WINDOW,
        Space::Generic | Space::Global | Space::Const => 0,
    }
}

pub(crate) fn space_of(generic_address: u64) -> Space {
    match generic_address >> 32 << 32 {
        SHARED_WINDOW => Space::Shared,
        LOCAL_WINDOW => Space::Local,
        PARAM_WINDOW => Space::Param,
        _ => Space::Global,
    }
}
