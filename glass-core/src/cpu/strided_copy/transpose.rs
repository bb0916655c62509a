//! Transposes, by squares of registers. A *column* runs along the destination's unit stride, and a *row*
//! along the source's.

use fearless_simd::prelude::*;

use super::Write;
use crate::cpu::simd::{
    Element, Isa, MOST_LANES, Vector, has_cheap_masked_stores, load_partial_square, prefetch,
};
use crate::loop_nest::{AXES, LoopNest};

/// The axis along which the source has a unit stride, if the nest is a transpose that fills enough of
/// a square to beat copying an element at a time.
#[inline(always)]
pub fn source_axis<S: Isa, T: Element>(nest: &LoopNest<T, 2>, write: Write<T>) -> Option<usize> {
    let (side, down) = (T::Vector::<S>::LEN, nest.axes[0]);
    let axis = (1..AXES).find(|&axis| nest.axes[axis].strides[0] == 1)?;
    let across = nest.axes[axis];
    let is_transpose = down.strides[1] == 1 && down.strides[0] > 1;
    // The rows or columns that a square has, on average.
    let filled = |count: usize| {
        if count >= 4 * side {
            side
        } else {
            count / count.div_ceil(side)
        }
    };
    let fills_a_square = down.count.min(across.count) >= side
        || 5 * filled(down.count) * filled(across.count) >= 2 * side * side;
    let stores_are_cheap = down.count >= side
        || has_cheap_masked_stores(S::KIND)
        || (write.is_idempotent()
            && across.strides[1] == down.count as isize
            && across.count >= side);
    (is_transpose && fills_a_square && stores_are_cheap).then_some(axis)
}

/// # Safety
/// As for [`strided_copy`](super::strided_copy), and `axis` is the nest's [`source_axis`].
#[inline(always)]
pub unsafe fn copy<S: Isa, T: Element>(
    simd: S,
    nest: &LoopNest<T, 2>,
    axis: usize,
    write: Write<T>,
) {
    let (side, mut axes) = (T::Vector::<S>::LEN, nest.axes);
    axes.swap(1, axis);
    let [down, across, third, fourth] = axes;
    let (from_stride, to_stride) = (down.strides[0] as usize, across.strides[1] as usize);
    let has_only_whole_squares = [down.count, across.count]
        .iter()
        .all(|&count| count % side == 0 || (count > side && write.is_idempotent()));
    // A full-width store may run past a short column into the ones behind it, if they are adjacent. That is
    // sound because this call owns those, and writes them afterwards.
    let can_overrun = write.is_idempotent() && to_stride == down.count && down.count < side;
    // Stores that cross cache lines wait for one line after another, unless the lines have been asked for.
    let prefetches = to_stride > side
        && !((nest.first[1].addr() / size_of::<T>()) | to_stride).is_multiple_of(side);
    for volume in fourth.steps(nest.first) {
        for [from, to] in third.steps(volume) {
            for done in (0..across.count).step_by(side) {
                if has_only_whole_squares {
                    // The last square on an axis overlaps its neighbour.
                    let col = done.min(across.count - side);
                    for row in (0..down.count)
                        .step_by(side)
                        .map(|done| done.min(down.count - side))
                    {
                        // SAFETY: the square's elements are the nest's.
                        unsafe {
                            let corner = [
                                from.add(row * from_stride + col),
                                to.add(col * to_stride + row),
                            ];
                            copy_square(simd, corner, [from_stride, to_stride], write, prefetches);
                        }
                    }
                    continue;
                }
                let (col, cols) = (done, side.min(across.count - done));
                for row in (0..down.count).step_by(side) {
                    let rows = side.min(down.count - row);
                    // SAFETY: `rows` by `cols` elements from this corner are the nest's, and so are the columns that
                    // a store runs into.
                    unsafe {
                        let corner @ [from, to] = [
                            from.add(row * from_stride + col),
                            to.add(col * to_stride + row),
                        ];
                        if rows == side && cols == side {
                            copy_square(simd, corner, [from_stride, to_stride], write, prefetches);
                            continue;
                        }
                        let square =
                            load_partial_square::<S, T>(simd, from, from_stride, [rows, cols]);
                        let room = (across.count - col) * rows;
                        for (j, &values) in square[..side].iter().enumerate() {
                            if j >= cols {
                                break;
                            } else if rows == side || (can_overrun && j * rows + side <= room) {
                                write.store::<S>(values, to.add(j * to_stride));
                            } else {
                                write.store_first::<S>(values, to.add(j * to_stride), rows);
                            }
                        }
                    }
                }
            }
        }
    }
}

/// # Safety
/// A whole square of each operand starts at its address, with its rows or columns at that stride.
#[inline(always)]
unsafe fn copy_square<S: Isa, T: Element>(
    simd: S,
    [from, to]: [*mut T; 2],
    [from_stride, stride]: [usize; 2],
    write: Write<T>,
    prefetches: bool,
) {
    let side = T::Vector::<S>::LEN;
    if prefetches {
        (0..side).for_each(|j| prefetch(to.wrapping_add(j * stride + side - 1)));
    }
    let mut square = [T::Vector::<S>::splat(simd, T::zero()); MOST_LANES];
    // SAFETY: the caller's promise.
    unsafe { Vector::load_transposed(simd, from, from_stride, &mut square) };
    let columns = square[..T::Vector::<S>::LEN].iter().enumerate();
    // SAFETY: the caller's promise.
    unsafe {
        // The plain copy has a loop of its own, with no test in it.
        if let Write::Copy = write {
            for (j, values) in columns {
                values.store(to.add(j * stride));
            }
        } else {
            for (j, &values) in columns {
                write.store::<S>(values, to.add(j * stride));
            }
        }
    }
}
