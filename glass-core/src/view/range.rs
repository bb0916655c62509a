//! The checks on the ranges and indices that choose a part of a view.

use std::ops::{Bound, Range, RangeBounds};

use crate::{Result, error};

/// Resolves `range`, and refuses it unless it lies within `0..len`. `things`, such as "rows", is
/// for the error.
#[inline(always)]
pub fn within(range: impl RangeBounds<usize>, len: usize, things: &str) -> Result<Range<usize>> {
    // In 128 bits, so that `..=usize::MAX` does not overflow, and is out of bounds like any other
    // range.
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    if start > end || end > len as u128 {
        return Err(error!(
            OutOfBounds,
            "the range {start}..{end} is not within {len} {things}"
        ));
    }
    Ok(start as usize..end as usize)
}

/// Refuses an `index` that is not among `len` of `things`.
#[inline]
pub fn among(index: usize, len: usize, things: &str) -> Result<()> {
    if index >= len {
        return Err(error!(
            OutOfBounds,
            "the index {index} is not within {len} {things}"
        ));
    }
    Ok(())
}
