//! One call's scratch memory, as regions that know their lengths.

use super::scratch::Scratch;
use super::{CACHE_LINE, Cpu, PAGE};
use crate::Result;

/// Some elements of scratch memory, which start on a cache line.
#[derive(Clone, Copy)]
pub struct Region<T> {
    start: *mut T,
    len: usize,
}

// SAFETY: it only hands out addresses; whoever writes through them answers for data races.
unsafe impl<T> Sync for Region<T> {}

impl<T> Region<T> {
    /// No memory.
    pub const EMPTY: Self = Self::new(std::ptr::without_provenance_mut(CACHE_LINE), 0);

    /// The `len` elements at `start`, which is aligned to a cache line.
    #[inline(always)]
    pub const fn new(start: *mut T, len: usize) -> Self {
        Self { start, len }
    }

    /// The length of a region that can be [`split`](Self::split) into these. It saturates.
    #[inline(always)]
    pub fn total<const N: usize>(lens: [usize; N]) -> usize {
        let in_lines = |len: usize| len.checked_next_multiple_of(CACHE_LINE / size_of::<T>());
        let lens = lens.map(|len| in_lines(len).unwrap_or(usize::MAX));
        lens.into_iter().fold(0, usize::saturating_add)
    }

    /// Disjoint regions of these lengths.
    ///
    /// # Panics
    /// If they do not fit.
    #[inline(always)]
    pub fn split<const N: usize>(self, lens: [usize; N]) -> [Self; N] {
        let mut next = self.ptr(Self::total(lens));
        lens.map(|len| {
            let region = Self::new(next, len);
            next = next.wrapping_add(Self::total([len]));
            region
        })
    }

    /// The address of the first `len` elements.
    ///
    /// # Panics
    /// If there are fewer.
    #[inline(always)]
    pub fn ptr(self, len: usize) -> *mut T {
        assert!(len <= self.len, "a scratch region is too short");
        self.start
    }

    /// The same memory, for elements of another type.
    #[inline(always)]
    pub fn cast<U>(self) -> Region<U> {
        Region::new(
            self.start.cast(),
            self.len * size_of::<T>() / size_of::<U>(),
        )
    }
}

/// A region that all the workers of a call share, and one for each. They start on pages of their own, or
/// one core's prefetcher would take lines from its neighbour.
pub struct Workspace<T> {
    shared: Region<T>,
    own_len: usize,
    workers: usize,
    _memory: Option<Scratch>,
}

// SAFETY: as for `Region`. The scratch is only dropped, by the thread that owns the workspace.
unsafe impl<T> Sync for Workspace<T> {}

impl<T: Copy> Workspace<T> {
    /// Takes all the memory at once, and none if both lengths are 0.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory).
    #[inline]
    pub fn new(cpu: Cpu, shared_len: usize, own_len: usize, workers: usize) -> Result<Self> {
        let len = Self::len(shared_len, own_len, workers);
        let memory = match len {
            0 => None,
            len => Some(cpu.scratch(len.saturating_mul(size_of::<T>()))?),
        };
        let whole = |memory: &Scratch| Region::new(memory.ptr(), len);
        let whole = memory.as_ref().map_or(Region::EMPTY, whole);
        let mut workspace = Self::within(whole, shared_len, own_len, workers);
        workspace._memory = memory;
        Ok(workspace)
    }

    /// The same in memory that the caller has taken.
    ///
    /// # Panics
    /// If that has fewer than [`len`](Self::len) elements.
    #[inline]
    pub fn within(whole: Region<T>, shared_len: usize, own_len: usize, workers: usize) -> Self {
        let start = whole.ptr(Self::len(shared_len, own_len, workers));
        Self {
            shared: Region::new(start, Self::rounded(shared_len, workers)),
            own_len: Self::rounded(own_len, workers),
            workers,
            _memory: None,
        }
    }

    /// The elements in a workspace. It saturates.
    #[inline]
    pub fn len(shared_len: usize, own_len: usize, workers: usize) -> usize {
        let [shared_len, own_len] = [shared_len, own_len].map(|len| Self::rounded(len, workers));
        own_len.saturating_mul(workers).saturating_add(shared_len)
    }

    #[inline(always)]
    fn rounded(len: usize, workers: usize) -> usize {
        let mask = if workers > 1 { PAGE } else { CACHE_LINE } / size_of::<T>() - 1;
        len.saturating_add(mask) & !mask
    }

    /// The region that the workers share.
    #[inline(always)]
    pub fn shared(&self) -> Region<T> {
        self.shared
    }

    /// One worker's region.
    ///
    /// # Panics
    /// If there is no such worker.
    #[inline(always)]
    pub fn own(&self, worker: usize) -> Region<T> {
        assert!(worker < self.workers, "the workspace has no such worker");
        let offset = self.shared.len + worker * self.own_len;
        Region::new(self.shared.start.wrapping_add(offset), self.own_len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: *mut f64 = std::ptr::without_provenance_mut(4096);

    #[test]
    fn regions_are_disjoint_and_start_on_cache_lines() {
        let regions = Region::new(START, 24).split([1, 0, 9]);
        assert_eq!(regions.map(|each| each.ptr(0).addr()), [4096, 4160, 4160]);
    }

    #[test]
    #[should_panic(expected = "too short")]
    fn regions_that_do_not_fit_are_refused() {
        Region::new(START, 23).split([1, 0, 9]);
    }
}
