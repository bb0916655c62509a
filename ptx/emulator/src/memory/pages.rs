//! Zeroed host memory that costs nothing until it is touched.

use std::ops::Range;

use memmap2::{MmapMut, MmapOptions};

/// Below this, the heap is cheaper than a mapping.
const SMALLEST_MAPPING: usize = 1 << 20;

pub(super) struct Pages {
    start: *mut u8,
    len: usize,
    _owner: (Vec<u8>, Option<MmapMut>),
}

// SAFETY: `start` points into `_owner`, which moves with it.
unsafe impl Send for Pages {}

impl Pages {
    /// `None` if the host has no room.
    pub fn new(len: usize) -> Option<Self> {
        if len >= SMALLEST_MAPPING {
            return Self::mapped(len);
        }
        Some(Self::on_heap(len))
    }

    pub fn on_heap(len: usize) -> Self {
        let mut bytes = vec![0; len];
        Self {
            start: bytes.as_mut_ptr(),
            len,
            _owner: (bytes, None),
        }
    }

    /// Aligned to a page.
    pub fn mapped(len: usize) -> Option<Self> {
        let mut mapping = MmapOptions::new()
            .len(len)
            .no_reserve_swap()
            .map_anon()
            .ok()?;
        Some(Self {
            start: mapping.as_mut_ptr(),
            len,
            _owner: (Vec::new(), Some(mapping)),
        })
    }

    pub fn address(&self) -> u64 {
        self.start.expose_provenance() as u64
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Borrows no more than `range`: the program may be using the rest of a pinned allocation.
    #[inline(always)]
    pub fn bytes(&mut self, range: Range<usize>) -> &mut [u8] {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the range lies within the owned memory, which `self` lends exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(range.start), range.len()) }
    }
}
