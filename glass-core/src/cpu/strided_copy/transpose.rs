//! Transposes, by squares of registers. A *column* runs along the destination's unit stride, and a *row*
//! along the source's.

use fearless_simd::prelude::*;

use super::Write;
use crate::cpu::simd::{Element, Isa, MOST_LANES, Vector, has_cheap_masked_stores};
use crate::loop_nest::{AXES, LoopNest, advanced};

/// The axis along which the source has a unit stride, if the nest is a transpose that fills enough of
/// a square to beat copying an element at a time.
#[inline(always)]
pub fn source_axis<S: Isa, T: Element>(nest: &LoopNest<T, 2>, write: Write<T>) -> Option<usize> {
    let (side, down) = (T::Vector::<S>::LEN, nest.axes[0]);
    let axis = (1..AXES).find(|&axis| nest.axes[axis].strides[0] == 1)?;
    let across = nest.axes[axis];
    let is_transpose = down.strides[1] == 1 && down.strides[0] > 1;
    let fills_a_square = 3 * down.count.min(side) * across.count.min(side) >= side * side;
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
    // Where it may, the last square on an axis overlaps its neighbour, and so is whole.
    let square_at = |done: usize, count: usize| match write.is_idempotent() && count >= side {
        true => (done.min(count - side), side),
        false => (done, side.min(count - done)),
    };
    // A full-width store may run past a short column into the ones behind it, if they are adjacent. That is
    // sound because this call owns those, and writes them afterwards.
    let can_overrun = write.is_idempotent() && to_stride == down.count && down.count < side;
    for volume in fourth.steps(nest.first) {
        for plane in third.steps(volume) {
            for done in (0..across.count).step_by(side) {
                let (col, cols) = square_at(done, across.count);
                for done in (0..down.count).step_by(side) {
                    let (row, rows) = square_at(done, down.count);
                    let [from, to] =
                        advanced(advanced(plane, across.strides, col), down.strides, row);
                    let mut square = [T::Vector::<S>::splat(simd, T::zero()); MOST_LANES];
                    // SAFETY: `rows` by `cols` elements from this corner are the nest's, and so are the
                    // columns that a store runs into.
                    unsafe {
                        if rows == side && cols == side {
                            Vector::load_transposed(simd, from, from_stride, &mut square);
                            store_square::<S, T>(&square, to, to_stride, write);
                            continue;
                        }
                        let present = T::Vector::<S>::first(simd, cols);
                        for (i, values) in square[..side].iter_mut().enumerate() {
                            let from = from.add(i.min(rows - 1) * from_stride);
                            *values = Vector::load_lanes(simd, from, present);
                        }
                        Vector::transpose(&mut square);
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
/// A whole square of the destination starts at `to`, with its columns `stride` apart.
#[inline(always)]
unsafe fn store_square<S: Isa, T: Element>(
    square: &[T::Vector<S>; MOST_LANES],
    to: *mut T,
    stride: usize,
    write: Write<T>,
) {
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
