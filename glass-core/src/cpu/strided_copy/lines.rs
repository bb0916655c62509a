//! Lines whose strides are small on both sides, a register at a time.

use fearless_simd::prelude::*;

use super::Write;
use crate::cpu::simd::{Element, Isa, Kind, Vector, Window, has_cheap_masked_stores, window_span};
use crate::loop_nest::LoopNest;

/// A masked store pays for this many contiguous elements.
const FEWEST_MASKED: usize = 4;
/// After a line that spans less than this, the next line is prefetched, not what follows it in memory.
const SHORT_LINE_BYTES: usize = 16 << 10;

/// Makes the copy if the first axis suits, and tells whether it did.
///
/// # Safety
/// As for [`strided_copy`](super::strided_copy).
#[inline(always)]
pub unsafe fn try_copy<S: Isa, T: Element>(
    simd: S,
    nest: &LoopNest<T, 2>,
    write: Write<T>,
) -> bool {
    let (lanes, len, strides) = (
        T::Vector::<S>::LEN,
        nest.axes[0].count,
        nest.axes[0].strides,
    );
    let can_mask = has_cheap_masked_stores(S::KIND);
    // SAFETY: the caller's promise, and each branch has the strides that it asks for.
    unsafe {
        if strides == [1, 1] && (len >= lanes || (can_mask && len >= FEWEST_MASKED)) {
            for line in nest.lines() {
                copy_contiguous(simd, line, len, write);
            }
            return true;
        }
        if const { matches!(S::KIND, Kind::Avx2 | Kind::Avx512) }
            && len >= 2 * lanes
            && (strides[1] == 1 || can_mask)
            && let Some(span) = window_span(S::KIND, strides)
        {
            match span {
                1 => copy_by_windows::<S, T, 1>(simd, nest, write),
                2 => copy_by_windows::<S, T, 2>(simd, nest, write),
                _ => copy_by_windows::<S, T, 3>(simd, nest, write),
            }
            return true;
        }
    }
    false
}

/// # Safety
/// Both addresses have `len` adjacent elements of their operands.
#[inline(always)]
unsafe fn copy_contiguous<S: Isa, T: Element>(
    simd: S,
    [from, to]: [*mut T; 2],
    len: usize,
    write: Write<T>,
) {
    let lanes = T::Vector::<S>::LEN;
    let (whole, rest) = (len - len % lanes, len % lanes);
    // SAFETY: every lane that is touched is below `len`.
    unsafe {
        for at in (0..whole).step_by(lanes) {
            write.store::<S>(Vector::load(simd, from.add(at)), to.add(at));
        }
        if rest > 0 && whole > 0 && write.is_idempotent() {
            let last = len - lanes;
            write.store::<S>(Vector::load(simd, from.add(last)), to.add(last));
        } else if rest > 0 {
            let values =
                Vector::load_lanes(simd, from.add(whole), T::Vector::<S>::first(simd, rest));
            write.store_first::<S>(values, to.add(whole), rest);
        }
    }
}

/// # Safety
/// As for [`try_copy`]. `SPAN` is the [`window_span`] of the first axis, which has a register's worth.
#[inline(always)]
unsafe fn copy_by_windows<S: Isa, T: Element, const SPAN: usize>(
    simd: S,
    nest: &LoopNest<T, 2>,
    write: Write<T>,
) {
    let (lanes, [along, next, ..]) = (T::Vector::<S>::LEN, nest.axes);
    let is_short = next.count > 1 && along.count * SPAN * size_of::<T>() < SHORT_LINE_BYTES;
    // The side that takes masked accesses is the one to align, and to prefetch.
    let masked = usize::from(along.strides[1] != 1);
    for line in nest.lines() {
        let mut from = Window::<S, T, SPAN>::new(simd, line[0], along.strides[0]);
        let mut to = Window::<S, T, SPAN>::new(simd, line[1], along.strides[1]);
        let leader = if masked == 0 { &from } else { &to };
        let ahead = if is_short {
            next.strides[masked]
        } else {
            leader.well_ahead()
        };
        let (mut left, mut part) = (along.count, leader.positions_to_boundary());
        // Once for the elements before the aligned windows, and once for those after them.
        while left > 0 {
            // SAFETY: each window, or its part, holds elements of this line.
            unsafe {
                if part != 0 {
                    copy_window(&mut from, &mut to, Some([0, part]), write);
                    left -= part;
                }
                while left >= lanes {
                    if masked == 0 { &from } else { &to }.prefetch(ahead);
                    copy_window(&mut from, &mut to, None, write);
                    left -= lanes;
                }
            }
            part = left;
        }
    }
}

/// Copies a window's elements, or a part of them, and slides both windows past those.
#[inline(always)]
unsafe fn copy_window<S: Isa, T: Element, const SPAN: usize>(
    from: &mut Window<S, T, SPAN>,
    to: &mut Window<S, T, SPAN>,
    part: Option<[usize; 2]>,
    write: Write<T>,
) {
    // SAFETY: the caller vouches for those elements of both operands.
    unsafe {
        let values = write.apply::<S>(
            from.load(part),
            #[inline(always)]
            || to.load(part),
        );
        to.store(part, values);
    }
    let positions = part.map_or(T::Vector::<S>::LEN, |[_, end]| end) as isize;
    from.slide(positions);
    to.slide(positions);
}
