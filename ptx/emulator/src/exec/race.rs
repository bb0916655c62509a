//! Finds races, by remembering who last touched each piece of memory.

use rustc_hash::FxHashMap;

use super::order::{Distance, Stamp, Viewpoint};
use crate::lanes::{self, Lanes, Mask};
use crate::program::{Access, Scope};

const CELLS_PER_PAGE: usize = 64;

#[derive(Clone, Copy, Default, PartialEq)]
struct Cell {
    write: Stamp,
    read: Stamp,
    /// Of the earlier reads, the furthest from being ordered. A write that barriers order after
    /// both of these reads is after all the others too.
    far_read: Stamp,
}

pub(super) enum Hazard {
    AfterWrite,
    AfterRead,
    /// A load through the read-only cache, of memory that this launch wrote.
    StaleCache,
}

pub(super) struct Race {
    pub lane: usize,
    pub earlier: Stamp,
    pub hazard: Hazard,
}

/// A cell for each granule of a state space that has been touched.
pub(super) struct Shadow {
    granule_bits: u32,
    directory: FxHashMap<u64, usize>,
    pages: Vec<[Cell; CELLS_PER_PAGE]>,
}

impl Shadow {
    pub fn new(granule: usize) -> Self {
        Self {
            granule_bits: granule.ilog2(),
            directory: FxHashMap::default(),
            pages: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.directory.clear();
        self.pages.clear();
    }

    fn page(&mut self, number: u64) -> usize {
        *self.directory.entry(number).or_insert_with(|| {
            self.pages.push([Cell::default(); CELLS_PER_PAGE]);
            self.pages.len() - 1
        })
    }

    /// Records an aligned access by the `active` lanes, in the viewer's segment `segment`.
    pub fn record(
        &mut self,
        view: &Viewpoint,
        segment: u32,
        access: &Access,
        addresses: &Lanes,
        active: Mask,
    ) -> Result<(), Race> {
        let span = access.width() >> self.granule_bits;
        let (mut page_number, mut page) = (u64::MAX, 0);
        for lane in lanes::each(active) {
            let index = addresses[lane] >> self.granule_bits;
            if index / CELLS_PER_PAGE as u64 != page_number {
                page_number = index / CELLS_PER_PAGE as u64;
                page = self.page(page_number);
            }
            let cells = &mut self.pages[page][index as usize % CELLS_PER_PAGE..][..span];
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
}

#[inline(always)]
fn visit(
    view: &Viewpoint,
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
