//! Working memory that each thread keeps, so that a warm call allocates nothing.

use std::cell::Cell;

use super::block::Block;
use crate::Result;

const PAGE: usize = 4096;
/// A larger block goes back to the allocator. The work that fills it takes far longer than that.
const MOST_KEPT: usize = 256 << 20;

thread_local! {
    /// A stack, so that nested uses each get the block that they had last time. A block is taken
    /// out while in use, so nothing is borrowed across a join.
    static SPARE: Cell<Vec<Block>> = const { Cell::new(Vec::new()) };
}

/// Memory that goes back to its thread when dropped.
pub struct Scratch(Option<Block>);

impl Scratch {
    pub(super) fn take(bytes: usize) -> Result<Self> {
        let spare = with_spares(Vec::pop).flatten();
        Ok(Self(Some(
            match spare.filter(|block| block.capacity() >= bytes) {
                Some(block) => block,
                None => Block::zeroed(bytes, PAGE)?,
            },
        )))
    }

    /// The start of the memory. Threads may write disjoint parts through it.
    #[inline]
    pub fn ptr<T>(&self) -> *mut T {
        self.0
            .as_ref()
            .map_or(std::ptr::null_mut(), Block::ptr)
            .cast()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let block = self.0.take().filter(|block| block.capacity() <= MOST_KEPT);
        with_spares(|spares| {
            if spares.try_reserve(1).is_ok() {
                spares.extend(block);
            }
        });
    }
}

/// `None` while the thread is being torn down.
fn with_spares<R>(change: impl FnOnce(&mut Vec<Block>) -> R) -> Option<R> {
    let visit = |cell: &Cell<Vec<Block>>| {
        let mut spares = cell.take();
        let result = change(&mut spares);
        cell.set(spares);
        result
    };
    SPARE.try_with(visit).ok()
}
