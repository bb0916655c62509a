//! Finds races, by remembering who last touched each piece of memory.

use rustc_hash::FxHashMap;

use super::in_flight::Destination;
use super::order::{Distance, Observer, Stamp};
use crate::lanes::{self, Lanes, Mask};
use crate::program::{Access, Scope};

const PAGE_BYTES: usize = 256;

#[derive(Clone, Copy, Default, PartialEq)]
struct Cell {
    write: Stamp,
    /// `Stamp::IN_FLIGHT` while the write is a copy that has not been waited for.
    read: Stamp,
    /// Of the earlier reads, the furthest from being ordered. A write that barriers order after
    /// both of these reads is after all the others too.
    far_read: Stamp,
}

pub(super) enum Hazard {
    AfterWrite,
    AfterRead,
    InFlight,
    /// A load through the read-only cache, of memory that this launch wrote.
    StaleCache,
}

pub(super) struct Race {
    pub lane: usize,
    pub earlier: Stamp,
    pub hazard: Hazard,
}

/// The cells of `PAGE_BYTES` of memory. Accesses are aligned, so it is exact to give one cell to
/// each granule as wide as the narrowest access so far.
#[derive(Clone, Copy)]
struct Page {
    first_cell: usize,
    granule_bits: u32,
}

/// What is known of the touched parts of a state space.
#[derive(Default)]
pub(super) struct Shadow {
    pages: FxHashMap<usize, Page>,
    cells: Vec<Cell>,
}

impl Shadow {
    pub fn clear(&mut self) {
        self.pages.clear();
        self.cells.clear();
    }

    /// A page, with granules no wider than `2^granule_bits` bytes.
    fn page(&mut self, number: usize, granule_bits: u32) -> Page {
        let (first_cell, count) = (self.cells.len(), PAGE_BYTES >> granule_bits);
        let new = Page {
            first_cell,
            granule_bits,
        };
        let page = self.pages.entry(number).or_insert_with(|| {
            self.cells.resize(first_cell + count, Cell::default());
            new
        });
        if page.granule_bits > granule_bits {
            for cell in 0..count {
                let whole = page.first_cell + (cell >> (page.granule_bits - granule_bits));
                self.cells.push(self.cells[whole]);
            }
            *page = new;
        }
        *page
    }

    /// Records an aligned access by the `active` lanes, in the viewer's segment `segment`.
    pub fn record(
        &mut self,
        view: &Observer,
        segment: u32,
        access: &Access,
        addresses: &Lanes,
        active: Mask,
    ) -> Result<(), Race> {
        let width = access.width();
        let mut current = None;
        for lane in lanes::each(active) {
            let (number, offset) = (
                addresses[lane] as usize / PAGE_BYTES,
                addresses[lane] as usize % PAGE_BYTES,
            );
            let page = match current {
                Some((known, page)) if known == number => page,
                _ => current.insert((number, self.page(number, width.ilog2()))).1,
            };
            let first = page.first_cell + (offset >> page.granule_bits);
            let cells = &mut self.cells[first..][..width >> page.granule_bits];
            let stamp = Stamp::new(segment, access.strong.is_some(), lane);
            // The granules of a wide access mostly share their past.
            let mut before = cells[0];
            let mut after = visit(view, access, before, stamp, lane)?;
            for cell in cells {
                if *cell != before {
                    before = *cell;
                    after = visit(view, access, before, stamp, lane)?;
                }
                *cell = after;
            }
        }
        Ok(())
    }

    /// Completes a copy that `record` has seen, as a write in `segment`.
    pub fn land(&mut self, segment: u32, destination: &Destination, active: Mask) {
        let mut current = None;
        for lane in lanes::each(active) {
            let address = destination.addresses[lane] as usize;
            let number = address / PAGE_BYTES;
            let page = match current {
                Some((known, page)) if known == number => page,
                _ => current.insert((number, self.pages[&number])).1,
            };
            let first = page.first_cell + ((address % PAGE_BYTES) >> page.granule_bits);
            self.cells[first..][..destination.width >> page.granule_bits].fill(Cell {
                write: Stamp::new(segment, false, lane),
                ..Cell::default()
            });
        }
    }
}

#[inline(always)]
fn visit(
    view: &Observer,
    access: &Access,
    mut cell: Cell,
    stamp: Stamp,
    lane: usize,
) -> Result<Cell, Race> {
    let follow = |earlier: Stamp, hazard| {
        let distance = view.distance(earlier, lane);
        let both_strong = || match access.strong {
            Some(Scope::Block) => earlier.is_strong() && distance != Distance::OtherBlock,
            scope => earlier.is_strong() && scope.is_some(),
        };
        match distance == Distance::Ordered || both_strong() || view.has_acquired(earlier) {
            true => Ok(()),
            false => Err(Race {
                lane,
                earlier,
                hazard,
            }),
        }
    };
    if cell.read == Stamp::IN_FLIGHT {
        let (earlier, hazard) = (cell.write, Hazard::InFlight);
        return Err(Race {
            lane,
            earlier,
            hazard,
        });
    }
    follow(cell.write, Hazard::AfterWrite)?;
    if access.writes() {
        follow(cell.read, Hazard::AfterRead)?;
        follow(cell.far_read, Hazard::AfterRead)?;
        if !stamp.is_strong() {
            cell = Cell::default();
        } else if !cell.write.is_strong() && !cell.write.is_nobody() {
            // Later atomics need not follow this one, but they must follow the plain store.
            cell.far_read = cell.write;
        }
        cell.write = stamp;
        if access.asynchronous {
            cell.read = Stamp::IN_FLIGHT;
        }
    } else if access.non_coherent && !cell.write.is_nobody() {
        let (earlier, hazard) = (cell.write, Hazard::StaleCache);
        return Err(Race {
            lane,
            earlier,
            hazard,
        });
    } else {
        let distance = view.distance(cell.read, lane);
        if distance != Distance::Ordered && distance >= view.distance(cell.far_read, lane) {
            cell.far_read = cell.read;
        }
        cell.read = stamp;
    }
    Ok(cell)
}
